//! A plot of whole numbers, some of which may be infinite.

use maud::{Markup, html};

use super::{Tone, round_step, shortened};

const LEFT: f64 = 70.0;
const RIGHT: f64 = 690.0;
const TOP: f64 = 28.0;
const BOTTOM: f64 = 320.0;
/// The room at the end of an axis for what is not a number.
const BAND: f64 = 44.0;
/// More labels than this would cover each other. Each point still has its tooltip.
const MOST_LABELS: usize = 24;

pub(super) struct Plot {
    pub(super) caption: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
    pub(super) series: Vec<Series>,
    /// What was asked: a level, or with an `x` a point.
    pub(super) asked: Option<(Option<u64>, u64)>,
    pub(super) is_staircase: bool,
}

#[derive(Default)]
pub(super) struct Axis {
    pub(super) name: String,
    /// If there are any, a coordinate is a position among them.
    pub(super) categories: Vec<String>,
    /// What stands for a coordinate of `None`.
    pub(super) beyond: &'static str,
    /// Whether coordinates are nanoseconds.
    pub(super) is_time: bool,
}

pub(super) struct Series {
    pub(super) name: String,
    pub(super) points: Vec<Point>,
}

pub(super) struct Point {
    pub(super) x: Option<u64>,
    pub(super) y: Option<u64>,
    pub(super) tone: Tone,
    pub(super) label: String,
    pub(super) tooltip: String,
}

pub(super) fn amount(value: u64, is_time: bool) -> String {
    if is_time { certes_base::time::spelt(value) } else { value.to_string() }
}

struct Scale {
    ticks: Vec<(f64, String)>,
    place: Box<dyn Fn(Option<u64>) -> f64>,
}

impl Axis {
    fn scale(&self, values: &[Option<u64>], from: f64, to: f64) -> Scale {
        let has_beyond = values.contains(&None);
        let end = if has_beyond { to - BAND * (to - from).signum() } else { to };
        let (last, step, inset) = match self.categories.len() as u64 {
            0 => {
                let most = values.iter().flatten().max().map_or(1, |most| most + 1);
                let step = round_step(most as f64 / 8.0);
                (most.next_multiple_of(step), step, 0.0)
            }
            count => (count - 1, count.div_ceil(12), 0.5),
        };
        let place = move |value: Option<u64>| {
            let share = |value| (value as f64 + inset) / (last as f64 + 2.0 * inset);
            value.map_or(to, |value| from + (end - from) * share(value)).round()
        };
        let label = |value: u64| {
            self.categories
                .get(value as usize)
                .map_or_else(|| amount(value, self.is_time), |name| shortened(name, 16))
        };
        let ticks = (0..=last / step).map(|tick| (place(Some(tick * step)), label(tick * step)));
        Scale {
            ticks: ticks.chain(has_beyond.then(|| (to, self.beyond.to_owned()))).collect(),
            place: Box::new(place),
        }
    }
}

impl Plot {
    pub(super) fn render(&self) -> Markup {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let asked_x = self.asked.and_then(|(x, _)| x);
        let xs = Vec::from_iter(points().map(|point| point.x).chain(asked_x.map(Some)));
        let ys = Vec::from_iter(points().map(|point| point.y).chain(self.asked.map(|(_, y)| Some(y))));
        let (x, y) = (self.x.scale(&xs, LEFT, RIGHT), self.y.scale(&ys, BOTTOM, TOP));
        let at = |point: &Point| ((x.place)(point.x), (y.place)(point.y));
        let line = |series: &Series| {
            let segment = |pair: &[Point]| {
                let ((x0, y0), (x1, y1)) = (at(&pair[0]), at(&pair[1]));
                match self.is_staircase {
                    true => format!("M{x0} {y0}H{x1}V{y1}"),
                    false if pair.iter().all(|point| point.y.is_some()) => format!("M{x0} {y0}L{x1} {y1}"),
                    false => String::new(),
                }
            };
            String::from_iter(series.points.windows(2).map(segment))
        };
        let has_labels = points().count() <= MOST_LABELS;
        html! { figure {
            figcaption { (self.caption) }
            svg.plot viewBox="0 0 760 372" role="img" aria-label=(self.caption) {
                @for (place, label) in &x.ticks {
                    path.grid d=(format!("M{place} {TOP}V{BOTTOM}")) {}
                    text.tick x=(place) y=(BOTTOM + 18.0) text-anchor="middle" { (label) }
                }
                @for (place, label) in &y.ticks {
                    path.grid d=(format!("M{LEFT} {place}H{RIGHT}")) {}
                    text.tick x=(LEFT - 8.0) y=(place + 4.0) text-anchor="end" { (label) }
                }
                path.axis d=(format!("M{LEFT} {TOP}V{BOTTOM}H{RIGHT}")) {}
                text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 44.0) text-anchor="middle" { (self.x.name) }
                text x="4" y="12" { (self.y.name) }
                @if let Some((_, level)) = self.asked {
                    @let level = (y.place)(Some(level));
                    @if asked_x.is_some() {
                        path.asked.cross d=(format!("M{} {level}m-6 -6l12 12m0 -12l-12 12", (x.place)(asked_x))) {}
                        text.asked x=((x.place)(asked_x) + 10.0) y=(level + 18.0) { "asked" }
                    } @else {
                        path.asked d=(format!("M{LEFT} {level}H{RIGHT}")) {}
                        text.asked x=(RIGHT + 6.0) y=(level + 4.0) { "asked" }
                    }
                }
                @for (number, series) in self.series.iter().enumerate() {
                    path.series.{"s" (number % 6)} d=(line(series)) {}
                    @for point in &series.points {
                        @let (x, y) = at(point);
                        circle.(point.tone.class()) cx=(x) cy=(y) r="5.5" { title { (point.tooltip) } }
                        @if has_labels {
                            text.label x=(x + if self.is_staircase { 8.0 } else { 0.0 }) y=(y - 10.0)
                                text-anchor=(if self.is_staircase { "start" } else { "middle" }) { (point.label) }
                        }
                    }
                }
            }
            @if self.series.len() > 1 && !self.is_staircase {
                p.legend { @for (number, series) in self.series.iter().enumerate() {
                    span { svg width="28" height="10" { path.series.{"s" (number % 6)} d="M0 5h28" {} } " " (series.name) }
                } }
            }
        } }
    }
}
