//! Draws a timing diagram.

use std::fmt::Write;
use std::ops::Range;

use certes_lasso::log::Time;
use certes_lasso::mtl::{Interval, Truth};
use maud::{Markup, html};

use super::{round_step, shortened};

/// `page.css` gives the labels the same heights.
const RULER: usize = 44;
const ROW: usize = 28;
/// The width that a desktop shows without scrolling, and the most of it that the labels take.
const VIEW: f64 = 1_050.0;
const WIDEST_LABELS: f64 = 330.0;
const CHARACTER: f64 = 7.3;
const VALUE_CHARACTER: f64 = 6.7;

#[derive(Default)]
pub(super) struct Diagram {
    pub(super) steps: Range<u64>,
    /// The steps that should be in view together.
    pub(super) focus: Range<u64>,
    /// The time of a log's first row, if what are called steps here are nanoseconds after it.
    pub(super) origin: Option<Time>,
    /// Whether the steps are too many to scroll through, so that they share the width of the view.
    pub(super) is_fitted: bool,
    /// The first turn of the loop.
    pub(super) cycle: Option<Range<u64>>,
    pub(super) windows: Vec<Window>,
    /// The step at which something fails, and what to call it.
    pub(super) failure: Option<(u64, &'static str)>,
    /// The first step that is too late.
    pub(super) deadline: Option<u64>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Window {
    /// `asked` or `achieved`.
    pub(super) kind: &'static str,
    pub(super) interval: String,
    pub(super) steps: Range<u64>,
}

pub(super) struct Row {
    pub(super) label: String,
    pub(super) is_formula: bool,
    pub(super) stretches: Vec<(Range<u64>, Level)>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Level {
    Low,
    High,
    Unknown,
    /// The signal has no value, as an input has none after the last state.
    Absent,
    Value(String),
}

impl From<Truth> for Level {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::True => Self::High,
            Truth::False => Self::Low,
            Truth::Unknown => Self::Unknown,
        }
    }
}

impl Row {
    /// Joins the stretches that have one level.
    pub(super) fn new(
        label: String,
        is_formula: bool,
        levels: impl IntoIterator<Item = (Range<u64>, Level)>,
    ) -> Self {
        let mut stretches: Vec<(Range<u64>, Level)> = Vec::new();
        for (steps, level) in levels {
            match stretches.last_mut() {
                Some((stretch, last)) if *last == level => stretch.end = steps.end,
                _ => stretches.push((steps, level)),
            }
        }
        Self { label, is_formula, stretches }
    }
}

/// A diagram with its scale.
struct Sheet<'a> {
    diagram: &'a Diagram,
    cell: f64,
}

impl Diagram {
    /// Draws the windows of an operator, each over the steps that it covers, and brings the finite ones into focus.
    pub(super) fn add_windows(
        &mut self,
        written: Interval,
        achieved: Option<Interval>,
        covered: impl Fn(Interval) -> Range<u64>,
    ) {
        for (kind, interval) in [("asked", Some(written)), ("achieved", achieved)] {
            let Some(interval) = interval else { continue };
            let steps = covered(interval);
            if interval.upper().is_some() && steps.end < u64::MAX {
                self.focus = self.focus.start.min(steps.start)..self.focus.end.max(steps.end);
            }
            self.windows.push(Window { kind, interval: interval.to_string(), steps });
        }
    }

    pub(super) fn render(&self) -> Markup {
        let length = |steps: &Range<u64>| (steps.end - steps.start).max(1) as f64;
        let needed = self.rows.iter().flat_map(|row| &row.stretches).map(|(steps, level)| match level {
            Level::Value(text) => (text.chars().count() as f64 * CHARACTER + 16.0) / length(steps),
            _ => 0.0,
        });
        let longest = self.rows.iter().map(|row| row.label.chars().count()).fold(18, usize::max);
        let view = VIEW - WIDEST_LABELS.min(longest as f64 * 7.9 + 22.0);
        if self.origin.is_some() || self.is_fitted {
            return Sheet { diagram: self, cell: view / length(&self.steps) }.render();
        }
        let readable = needed.fold(18.0, f64::max).min(150.0).max((view / length(&self.steps)).min(120.0));
        let fitting = if self.windows.is_empty() {
            f64::MAX
        } else {
            view / length(&self.focus).min(length(&self.steps))
        };
        Sheet { diagram: self, cell: readable.min(fitting) }.render()
    }
}

impl Sheet<'_> {
    /// Where a step starts, held within the sheet.
    fn x(&self, step: u64) -> f64 {
        let Range { start, end } = self.diagram.steps;
        ((step.clamp(start, end) - start) as f64 * self.cell).round()
    }

    fn render(&self) -> Markup {
        let Diagram { steps, focus, cycle, windows, failure, deadline, rows, .. } = self.diagram;
        let first_row = RULER + ROW * (windows.len() + usize::from(cycle.is_some()));
        let (width, bottom) = (self.x(steps.end), first_row + ROW * rows.len());
        let is_divide = |at: usize| at > 0 && rows[at].is_formula && !rows[at - 1].is_formula;
        html! { div.diagram {
            div.labels {
                div.ruler { @if self.diagram.origin.is_some() { "time" } @else { "step" } }
                @if cycle.is_some() { div.quiet { "loop" } }
                @for window in windows { div.(window.kind) { (window.kind) " " (window.interval) } }
                @for (at, row) in rows.iter().enumerate() { div.code.divide[is_divide(at)] title=(row.label) { (row.label) } }
            }
            div.waves tabindex="0" data-focus=(self.x(focus.start)) {
                svg width=(width + 1.0) height=(bottom + ROW) role="img" aria-label="timing diagram" {
                    (self.ruler(bottom))
                    @if let Some(cycle) = cycle { (self.cycle(cycle, bottom)) }
                    @if let Some((step, words)) = failure.filter(|(step, _)| steps.contains(step)) {
                        @let (left, right) = (self.x(step), self.x(step + 1));
                        rect.failure x=(left) y=(RULER) width=((right - left).max(2.0)) height=(bottom - RULER + 4) {}
                        @let is_crowded = deadline.is_some_and(|late| self.x(late) - left < 100.0);
                        @if !is_crowded { (self.note(left, bottom, words)) }
                    }
                    @for (at, window) in windows.iter().enumerate() {
                        (self.window(window, first_row - ROW * (windows.len() - at)))
                    }
                    @for (at, row) in rows.iter().enumerate() {
                        @if is_divide(at) { path.axis d=(format!("M0 {}H{width}", first_row + ROW * at)) {} }
                        (self.row(row, first_row + ROW * at))
                    }
                    @if let Some(late) = deadline.filter(|late| (steps.start..=steps.end).contains(late)) {
                        path.deadline d=(format!("M{} {RULER}V{}", self.x(late), bottom + 4)) {}
                        (self.note(self.x(late), bottom, "deadline missed"))
                    }
                }
            }
        } }
    }

    fn note(&self, x: f64, bottom: usize, words: &str) -> Markup {
        let last = self.x(self.diagram.steps.end) - words.len() as f64 * CHARACTER;
        html! { text.note x=(x.min(last).max(0.0)) y=(bottom + 19) { (words) } }
    }

    fn ruler(&self, bottom: usize) -> Markup {
        let Diagram { steps, origin, .. } = self.diagram;
        let label = |step: u64| origin.map_or(step.to_string(), |origin| origin.plus(step).brief());
        let room = |text: String| (text.chars().count() as f64 * CHARACTER + 10.0) / self.cell;
        // Marks lie on round times, so their labels are seldom longer than that of the last, cut to milliseconds.
        let widest = if origin.is_some() {
            label(steps.end / 1_000_000 * 1_000_000) + "000"
        } else {
            label(steps.end)
        };
        let every = round_step(room(widest));
        let multiples =
            |of: u64| (steps.start.div_ceil(of)..steps.end.div_ceil(of)).map(move |count| count * of);
        let lines = multiples(if self.cell >= 10.0 { 1 } else { every });
        html! {
            path.grid d=(String::from_iter(lines.map(|step| format!("M{} {}V{bottom}", self.x(step), RULER - 16)))) {}
            @for step in multiples(every) { text.tick x=(self.x(step) + 3.0) y=(RULER - 6) { (label(step)) } }
        }
    }

    fn cycle(&self, cycle: &Range<u64>, bottom: usize) -> Markup {
        let (left, right, end) = (self.x(cycle.start), self.x(cycle.end), self.x(self.diagram.steps.end));
        let words = if right - left > 130.0 { "↺ repeats for ever" } else { "↺" };
        html! {
            rect.again x=(right) y=(RULER) width=(end - right) height=(bottom - RULER) {}
            @if right > left {
                rect.cycle x=(left) y=(RULER + 5) width=(right - left) height=(ROW - 10) rx="4" {}
                text.cycle x=(left + 5.0) y=(RULER + 18) { (words) }
            }
            @if end - right > 110.0 { text.tick x=(right + 6.0) y=(RULER + 18) { "the loop again" } }
        }
    }

    fn window(&self, window: &Window, top: usize) -> Markup {
        let (left, right) = (self.x(window.steps.start), self.x(window.steps.end));
        html! {
            rect.window.(window.kind) x=(left) y=(top + 7) width=((right - left).max(2.0)) height=(ROW - 14) rx="3" {}
            @if window.steps.end > self.diagram.steps.end { text.onward x=(right - 14.0) y=(top + 18) { "→" } }
        }
    }

    fn row(&self, row: &Row, top: usize) -> Markup {
        let (high, middle, low) = (top + 6, top + ROW / 2, top + ROW - 6);
        let (mut wave, mut filled, mut is_joined) = (String::new(), String::new(), false);
        for (steps, level) in &row.stretches {
            let (left, right) = (self.x(steps.start), self.x(steps.end));
            let is_binary = matches!(level, Level::High | Level::Low);
            let y = if *level == Level::High { high } else { low };
            if is_binary {
                let _ = write!(wave, "{}{left} {y}H{right}", if is_joined { 'L' } else { 'M' });
            }
            if *level == Level::High {
                let _ = write!(filled, "M{left} {low}V{high}H{right}V{low}z");
            }
            is_joined = is_binary;
        }
        html! { g.row.formula[row.is_formula] {
            path.filled d=(filled) {}
            path.wave d=(wave) {}
            @for (steps, level) in &row.stretches {
                @let (left, right) = (self.x(steps.start), self.x(steps.end));
                @let (slant, room) = (((right - left) / 2.0).min(4.0), ((right - left - 6.0) / VALUE_CHARACTER) as usize);
                @match level {
                    Level::Value(text) => {
                        path.bus d=(format!("M{left} {middle}L{0} {high}H{1}L{right} {middle}L{1} {low}H{0}z", left + slant, right - slant)) {
                            title { (shortened(text, 400)) }
                        }
                        @if room > 0 { text.value x=(left + 4.0) y=(middle + 4) { (shortened(text, room)) } }
                    }
                    Level::Unknown => {
                        rect.unknown x=(left) y=(high) width=(right - left) height=(low - high) {}
                        @if room > 0 { text.value x=(left + 6.0) y=(middle + 4) { "?" } }
                    }
                    Level::High | Level::Low | Level::Absent => {}
                }
            }
        } }
    }
}
