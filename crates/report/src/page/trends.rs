//! Pareto fronts and sweeps as plots.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::plot::{Axis, Plot, Point, Series, amount};
use super::{Tone, left_out};
use crate::bounds::{Bound, Front, Row};
use crate::results::{Results, settings};
use crate::verdict::Outcome;

const MOST_PLOTS: usize = 24;

pub(super) fn plots(results: &Results<'_>) -> Markup {
    let mut plots = Vec::new();
    if let Some(front) = results.report.front.as_ref().filter(|front| !front.points.is_empty()) {
        let count = front.bounds.len();
        let pairs = (0..count).flat_map(|x| (x + 1..count).map(move |y| [x, y]));
        plots.extend(pairs.map(|pair| tradeoff(front, pair)));
    }
    let mut sweeps: IndexMap<_, Vec<(&Row, &Bound)>> = IndexMap::new();
    for row in results.report.rows().iter().filter(|row| !row.constants.is_empty()) {
        if let Some(bound) = row.bound() {
            sweeps.entry((&row.id, &bound.path)).or_default().push((row, bound));
        }
    }
    plots.extend(sweeps.values().map(|rows| degradation(rows)));
    html! {
        @for plot in plots.iter().take(MOST_PLOTS) { (plot.render()) }
        (left_out(MOST_PLOTS, plots.len(), "plots"))
    }
}

fn number(value: Option<u64>, is_time: bool) -> String {
    value.map_or("∞".to_owned(), |value| amount(value, is_time))
}

fn unit(is_time: bool) -> &'static str {
    if is_time { "" } else { ", in steps" }
}

/// The plot of two of a front's bounds.
fn tradeoff(front: &Front, pair: [usize; 2]) -> Plot {
    let bounds = pair.map(|index| &front.bounds[index]);
    let is_time = front.bounds.iter().all(|bound| bound.nanoseconds.is_some());
    let [asked_x, asked_y] =
        bounds.map(|bound| bound.nanoseconds.filter(|_| is_time).unwrap_or(bound.written).1);
    let mut points = Vec::from_iter(front.points.iter().filter_map(|row| {
        let found = row.point()?;
        let intervals = found.nanoseconds.as_ref().filter(|_| is_time).unwrap_or(&found.intervals);
        let (x, y) = (intervals.get(pair[0])?.1, intervals.get(pair[1])?.1);
        let label = format!("{}, {}", number(x, is_time), number(y, is_time));
        Some(Point { x, y, tone: Tone::of_row(row), label, tooltip: found.formula.clone() })
    }));
    points.sort_by_key(|point| point.x.unwrap_or(u64::MAX).abs_diff(asked_x.unwrap_or(u64::MAX)));
    let [x, y] = bounds.map(|bound| {
        let name = format!("{}: the end of its window{}", bound.name, unit(is_time));
        Axis { name, is_time, beyond: "∞", ..Axis::default() }
    });
    let caption = format!(
        "The trade-off. At each point, no bound can be tightened without loosening another.{}{}",
        if front.bounds.len() > 2 { " This plot shows two of the bounds." } else { "" },
        if front.complete { "" } else { " The search was cut short, so there may be more points." },
    );
    // Steps between points would mislead where a third bound differs too.
    let series = match front.bounds.len() {
        2 => vec![Series { name: String::new(), points }],
        _ => points.into_iter().map(|point| Series { name: String::new(), points: vec![point] }).collect(),
    };
    let asked = asked_x.zip(asked_y).map(|(x, y)| (Some(x), y));
    Plot { caption, x, y, series, asked, is_staircase: true }
}

/// The constant with the most values lies along the axis, and each setting of the others is a series.
fn degradation(rows: &[(&Row, &Bound)]) -> Plot {
    let (first, first_bound) = rows[0];
    let is_time = rows.iter().all(|(_, bound)| bound.written_nanoseconds.is_some());
    let values = |name| IndexSet::<_>::from_iter(rows.iter().filter_map(|(row, _)| row.constants.get(name)));
    let axes = first.constants.keys().map(|name| (name.clone(), values(name)));
    let (name, values) = axes.max_by_key(|(_, values)| values.len()).unwrap_or_default();

    let mut series: IndexMap<String, Vec<Point>> = IndexMap::new();
    for (row, bound) in rows {
        let mut others = row.constants.clone();
        let x = others.shift_remove(&name).and_then(|value| values.get_index_of(&&value));
        let strongest = match (&bound.margin, is_time) {
            (Some(margin), true) => margin.nanoseconds,
            (Some(margin), false) => Some(margin.interval),
            (None, true) => bound.nanoseconds.flatten(),
            (None, false) => bound.interval,
        };
        let y = strongest.and_then(|(_, upper)| upper);
        let label = match row.outcome {
            Outcome::Impossible => "none".to_owned(),
            Outcome::Unknown => format!("{}?", number(y, is_time)),
            _ => number(y, is_time),
        };
        let tooltip = format!("{}: {}", settings(&row.constants), row.outcome.word());
        let point = Point { x: x.map(|x| x as u64), y, tone: Tone::of_row(row), label, tooltip };
        series.entry(settings(&others)).or_default().push(point);
    }
    let requirement = first.id.as_deref().unwrap_or("the requirement");
    let (_, asked) = first_bound.written_nanoseconds.filter(|_| is_time).unwrap_or(first_bound.written);
    Plot {
        caption: format!("The strongest bound that {requirement} meets, as {name} changes."),
        x: Axis { name, categories: values.into_iter().cloned().collect(), ..Axis::default() },
        y: Axis {
            name: format!("the end of the window{}", unit(is_time)),
            is_time,
            beyond: "no bound",
            ..Axis::default()
        },
        series: series.into_iter().map(|(name, points)| Series { name, points }).collect(),
        asked: asked.map(|asked| (None, asked)),
        is_staircase: false,
    }
}
