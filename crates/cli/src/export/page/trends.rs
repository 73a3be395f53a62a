//! Pareto fronts and sweeps as plots.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};
use serde_json::Value;

use super::plot::{Axis, Plot, Point, Series, amount};
use super::{Tone, left_out};
use crate::export::results::{Results, items, plain, settings};

const MOST_PLOTS: usize = 24;

pub(super) fn plots(results: &Results<'_>) -> Markup {
    let mut plots = front(results.field("front"));
    let mut sweeps: IndexMap<_, Vec<&Value>> = IndexMap::new();
    for row in results.rows().iter().filter(|row| row["constants"].is_object() && row["written"].is_array()) {
        sweeps.entry([plain(&row["id"]), plain(&row["path"])]).or_default().push(row);
    }
    plots.extend(sweeps.values().map(|rows| degradation(rows)));
    html! {
        @for plot in plots.iter().take(MOST_PLOTS) { (plot.render()) }
        (left_out(MOST_PLOTS, plots.len(), "plots"))
    }
}

/// A plot for each pair of bounds.
fn front(front: &Value) -> Vec<Plot> {
    let (bounds, found) = (items(&front["bounds"]), items(&front["points"]));
    let is_time = bounds.iter().all(|bound| bound["nanoseconds"].is_array());
    let [written, intervals] = if is_time { ["nanoseconds"; 2] } else { ["written", "intervals"] };
    let number = |value: Option<u64>| value.map_or("∞".to_owned(), |value| amount(value, is_time));
    let plot = |(x, y): (usize, usize)| {
        let [asked_x, asked_y] = [x, y].map(|bound| bounds[bound][written][1].as_u64());
        let mut points = Vec::from_iter(found.iter().map(|point| {
            let [x, y] = [x, y].map(|bound| point[intervals][bound][1].as_u64());
            let tone = Tone::of_row(point);
            Point {
                x,
                y,
                tone,
                label: format!("{}, {}", number(x), number(y)),
                tooltip: plain(&point["formula"]),
            }
        }));
        points.sort_by_key(|point| point.x.unwrap_or(u64::MAX).abs_diff(asked_x.unwrap_or(u64::MAX)));
        let axis = |bound: usize| {
            let name = format!(
                "{}: the end of its window{}",
                plain(&bounds[bound]["name"]),
                if is_time { "" } else { ", in steps" }
            );
            Axis { name, is_time, beyond: "∞", ..Axis::default() }
        };
        let caption = format!(
            "The trade-off. At each point, no bound can be tightened without loosening another.{}{}",
            if bounds.len() > 2 { " This plot shows two of the bounds." } else { "" },
            if front["complete"] == true {
                ""
            } else {
                " The search was cut short, so there may be more points."
            },
        );
        // Steps between points would mislead where a third bound differs too.
        let series = match bounds.len() {
            2 => vec![Series { name: String::new(), points }],
            _ => {
                points.into_iter().map(|point| Series { name: String::new(), points: vec![point] }).collect()
            }
        };
        let asked = asked_x.zip(asked_y).map(|(x, y)| (Some(x), y));
        Plot { caption, x: axis(x), y: axis(y), series, asked, is_staircase: true }
    };
    let pairs = (0..bounds.len()).flat_map(|x| (x + 1..bounds.len()).map(move |y| (x, y)));
    pairs.filter(|_| !found.is_empty()).map(plot).collect()
}

fn degradation(rows: &[&Value]) -> Plot {
    let (x, series) = swept(rows);
    let name = rows[0]["id"].as_str().unwrap_or("the requirement");
    Plot {
        caption: format!("The strongest bound that {name} meets, as {} changes.", x.name),
        x,
        y: Axis { name: "the end of the window, in steps".to_owned(), beyond: "no bound", ..Axis::default() },
        series,
        asked: rows[0]["written"][1].as_u64().map(|asked| (None, asked)),
        is_staircase: false,
    }
}

/// The constant with the most values lies along the axis, and each setting of the others is a series.
fn swept(rows: &[&Value]) -> (Axis, Vec<Series>) {
    let names = rows.iter().take(1).filter_map(|row| row["constants"].as_object()).flat_map(|all| all.keys());
    let values =
        |name: &String| IndexSet::<_>::from_iter(rows.iter().map(|row| plain(&row["constants"][name])));
    let (name, values) = names
        .map(|name| (name.clone(), values(name)))
        .max_by_key(|(_, values)| values.len())
        .unwrap_or_default();
    let mut series: IndexMap<String, Vec<Point>> = IndexMap::new();
    for row in rows {
        let mut others = row["constants"].as_object().cloned().unwrap_or_default();
        let x = others.shift_remove(&name).and_then(|value| values.get_index_of(&plain(&value)));
        let (outcome, margin) = (plain(&row["outcome"]), &row["margin"]["interval"]);
        let y = if margin.is_array() { margin } else { &row["interval"] }[1].as_u64();
        let label = match outcome.as_str() {
            "impossible" => "none".to_owned(),
            "unknown" => format!("{}?", number(y)),
            _ => number(y),
        };
        let (tone, tooltip) = (Tone::of_row(row), format!("{}: {outcome}", settings(&row["constants"])));
        let point = Point { x: x.map(|x| x as u64), y, tone, label, tooltip };
        series.entry(settings(&others.into())).or_default().push(point);
    }
    let series = series.into_iter().map(|(name, points)| Series { name, points });
    (Axis { name, categories: values.into_iter().collect(), ..Axis::default() }, series.collect())
}

fn number(value: Option<u64>) -> String {
    value.map_or("∞".to_owned(), |value| value.to_string())
}
