//! Runs as text.

use std::fmt;

use super::{Stretch, SystemRun, Valuation};

/// A shorter stretch has a line for each state.
const SHORTEST_SUMMED_UP: u64 = 8;

fn changes(now: &Valuation, before: Option<&Valuation>) -> String {
    let mut earlier = before.into_iter().flat_map(Valuation::iter);
    let changed = now.iter().filter(|pair| earlier.next().as_ref() != Some(pair));
    Vec::from_iter(changed.map(|(name, value)| format!("{name} = {value}"))).join(", ")
}

/// What follows its first state, as in "for 29999 steps t counts up to 29999".
impl fmt::Display for Stretch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last = self.state(self.length);
        let counting = self.rates.iter().map(|&(variable, rate)| {
            let way = if rate > 0 { "up" } else { "down" };
            let by = if rate.abs() == 1 { String::new() } else { format!(" by {}", rate.abs()) };
            format!("{} counts {way}{by} to {}", last.names[variable], last.values[variable])
        });
        let counting = if self.rates.is_empty() {
            "nothing changes".into()
        } else {
            Vec::from_iter(counting).join(", ")
        };
        write!(f, "for {} steps {counting}", self.length - 1)
    }
}

/// A line for each state, with what changed and the inputs of the step that leaves it. A long stretch has two.
impl fmt::Display for SystemRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut before = None;
        for stretch in self.stretches().iter() {
            let is_summed_up = stretch.length >= SHORTEST_SUMMED_UP;
            for offset in 0..if is_summed_up { 1 } else { stretch.length } {
                let at = stretch.start + offset;
                let is_left = self.loop_start().is_some() || at + 1 < self.length();
                let then = stretch.inputs().filter(|inputs| is_left && inputs.iter().len() > 0);
                let then =
                    then.map(|inputs| format!("  [then {}]", changes(inputs, None))).unwrap_or_default();
                let state = stretch.state(offset);
                writeln!(f, "{at:>3}  {}{then}", changes(&state, before.as_ref()))?;
                before = Some(state);
            }
            if is_summed_up {
                writeln!(f, "     {stretch}")?;
                before = Some(stretch.state(stretch.length));
            }
        }
        self.loop_start().map_or(Ok(()), |start| write!(f, "     then back to state {start}, for ever"))
    }
}
