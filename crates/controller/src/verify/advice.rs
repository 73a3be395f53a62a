//! Signs that a specification says too little: what never changes, never fires or cannot happen at all.

use certes_model_check::system::{Moment, SystemChecker};
use certes_model_check::{Property, Verdict as Checked};

use super::attempt::{Attempt, Effort};
use super::explore::Explored;
use super::scans::Scans;
use super::{Advice, Finding, Kind, Verdict};
use crate::circuit::{Encoding, FALSE, Wire};
use crate::{Op, Reason, Span};

const MAX_STATES: u64 = 1 << 20;

/// What simulation never saw happen, as the wire that says it does not.
struct Suspicion {
    goal: Wire,
    message: String,
    span: Option<Span>,
    invariant: Option<usize>,
}

/// How the assumptions allow no scan, at power-on or later.
pub(super) struct Blocked(String);

impl Blocked {
    /// The plant goes on where the assumptions do not, so nothing about scans was checked from there.
    pub(super) fn mark(&self, findings: &mut [Finding]) {
        for finding in findings {
            if finding.obligation.kind == Kind::Step || !finding.premises().is_empty() {
                finding.verdict.set_unchecked(&self.0);
            }
        }
    }
}

pub(super) fn add(
    scans: &mut Scans<'_>,
    explored: &Explored,
    findings: &mut [Finding],
    advice: &mut Vec<Advice>,
) -> Option<Blocked> {
    let no_scan = (!explored.has_scanned).then(|| scans.ask(FALSE, Effort::ONE_SCAN, None));
    if !matches!(no_scan, None | Some(Attempt::Refuted(_))) {
        // Its search leaves out the assumptions on other inputs, which is sound only if those can be met.
        for finding in findings.iter_mut().filter(|finding| finding.obligation.kind == Kind::Liveness) {
            if !matches!(finding.verdict, Verdict::Unknown(_)) {
                finding.verdict =
                    Verdict::Unknown(Reason::inconclusive("the assumptions are not known to allow a scan"));
            }
        }
    }
    if let Some(Attempt::Proved { used, .. }) = no_scan {
        let (premises, message) =
            (scans.premises_of(&used), "the assumptions contradict each other, so no scan is allowed");
        let span = premises.last().map(|premise| premise.span);
        advice.push(Advice { message: message.to_owned(), span, is_certain: true, premises });
        return Some(Blocked(message.to_owned()));
    }
    let dead_end = dead_end(scans);
    let blocked = match (&no_scan, &dead_end) {
        (Some(Attempt::NotInductive(..) | Attempt::Unknown(_)), _) => {
            Some(Blocked("the assumptions are not known to allow a scan".to_owned()))
        }
        (_, Some(found)) if found.is_certain => Some(Blocked(found.message.clone())),
        _ => None,
    };
    advice.extend(dead_end);
    let suspicions = suspicions(scans, explored);
    let attempts = scans.job.each(&suspicions, |suspicion| scans.ask(suspicion.goal, Effort::LIGHT, None));
    for (Suspicion { message, span, invariant, .. }, attempt) in suspicions.into_iter().zip(attempts) {
        match (attempt, invariant) {
            (Attempt::Refuted(_), _) => {}
            (Attempt::Proved { .. }, Some(number)) => {
                let finding =
                    findings.iter_mut().filter(|finding| finding.obligation.kind == Kind::Step).nth(number);
                finding
                    .into_iter()
                    .for_each(|finding| finding.verdict.set_vacuity(Some("its left side never holds")));
            }
            (Attempt::Proved { used, .. }, None) => {
                advice.push(Advice { message, span, is_certain: true, premises: scans.premises_of(&used) })
            }
            (Attempt::NotInductive(..) | Attempt::Unknown(_), _) => {
                let message = format!("it was not ruled out that {message}");
                advice.push(Advice { message, span, is_certain: false, premises: Vec::new() });
            }
        }
    }
    blocked
}

fn suspicions(scans: &mut Scans<'_>, explored: &Explored) -> Vec<Suspicion> {
    let (controller, unrolled, mut found) = (scans.job.controller, &mut scans.unrolled, Vec::new());
    for (position, var) in controller
        .state
        .iter()
        .enumerate()
        .filter(|(position, var)| var.is_output() && !explored.changed[*position])
    {
        let stays = Vec::from_iter(unrolled.state[position].iter().map(|leaf| {
            let (first, next) = unrolled.circuit.registers[leaf].clone();
            unrolled.circuit.against(next, Op::Eq, first)
        }));
        let message = format!("the output `{}` never changes: it is {} for ever", var.name(), var.initial());
        found.push(Suspicion { goal: unrolled.circuit.all(stays), message, span: None, invariant: None });
    }
    for (position, (name, span, _)) in
        controller.firings.iter().enumerate().filter(|(position, _)| !explored.fired[*position])
    {
        let goal = unrolled.circuit.not(unrolled.fired[position]);
        found.push(Suspicion {
            goal,
            message: format!("{name} never fires"),
            span: Some(*span),
            invariant: None,
        });
    }
    for (number, invariant) in
        controller.invariants.iter().enumerate().filter(|(number, _)| !explored.triggered[*number])
    {
        let Some(triggered) = invariant.trigger().map(|trigger| unrolled.after(trigger)) else { continue };
        let message = format!("the left side of {} never holds", invariant.name);
        found.push(Suspicion {
            goal: unrolled.circuit.not(triggered),
            message,
            span: Some(invariant.span),
            invariant: Some(number),
        });
    }
    found
}

/// Assumptions that mention the state can allow the first scans and then none, which hides all that follows.
fn dead_end(scans: &Scans<'_>) -> Option<Advice> {
    let circuit = &scans.unrolled.circuit;
    let given = &scans.unrolled.assumptions;
    let is_register = |leaf: &Wire| circuit.registers.contains_key(leaf);
    let first = given.iter().position(|&wire| circuit.leaves([wire], false).iter().any(is_register))?;
    let premises = &scans.premises;
    let search = || {
        let roots = Vec::from_iter(premises.iter().map(|(_, wire)| *wire));
        let (encoding, mut system) = Encoding::new(circuit, &roots).ok()?;
        roots.iter().try_for_each(|&wire| system.constrain(Moment::Next, encoding.expr(wire))).ok()?;
        let mut checker = SystemChecker::new(system).ok()?.with_solver(scans.job.solver.clone());
        checker.check(&Property::NoDeadlock, &scans.job.share().with_states(MAX_STATES)).ok()
    };
    let (message, is_certain) = match search() {
        Some(Checked::Holds(_)) => return None,
        Some(Checked::Refuted(run)) => {
            let scans = run.map_or(0, |run| run.length().saturating_sub(1));
            (format!("the assumptions can allow {scans} scans and then no input at all"), true)
        }
        _ => (
            "it was not ruled out that the assumptions allow no input in some reachable state".to_owned(),
            false,
        ),
    };
    Some(Advice { message, span: Some(premises[first].0.span), is_certain, premises: Vec::new() })
}
