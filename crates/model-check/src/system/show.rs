//! Runs as text.

use std::fmt;

use super::{SystemRun, Valuation};

fn changes(now: &Valuation, before: Option<&Valuation>) -> String {
    let mut earlier = before.into_iter().flat_map(Valuation::iter);
    let changed = now.iter().filter(|pair| earlier.next().as_ref() != Some(pair));
    Vec::from_iter(changed.map(|(name, value)| format!("{name} = {value}"))).join(", ")
}

/// A line for each state, with what changed and the inputs of the step that leaves it.
impl fmt::Display for SystemRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut inputs = self.steps().map(|step| step.label);
        for (at, state) in self.states().iter().enumerate() {
            let then =
                inputs.next().flatten().map(|inputs| changes(inputs, None)).filter(|text| !text.is_empty());
            let then = then.map(|inputs| format!("  [then {inputs}]")).unwrap_or_default();
            writeln!(f, "{at:>3}  {}{then}", changes(state, at.checked_sub(1).map(|at| &self.states()[at])))?;
        }
        self.loop_start().map_or(Ok(()), |start| write!(f, "     then back to state {start}, for ever"))
    }
}
