//! Plugs a state machine written in Rust into the explicit engine: a sender that retries over a lossy link.

use std::convert::Infallible;
use std::error::Error;

use certes_model_check::mtl::{Context, Formula, Interval};
use certes_model_check::{Budget, Checker, Fairness, Model, Outcome, Sink};

const TIMEOUT: u8 = 3;

struct Link {
    /// How many frames in a row it may lose. With no limit, it is only assumed not to lose them all.
    most_losses: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum State {
    Idle,
    Sending { lost: u8 },
    Waiting { lost: u8, left: u8 },
    Delivered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Signal {
    Busy,
    Delivered,
}

impl Model for Link {
    type State = State;
    type Label = &'static str;
    type Atom = Signal;
    type Error = Infallible;

    fn initial(&self, out: &mut Sink<State>) -> Result<(), Infallible> {
        out.push(State::Idle);
        Ok(())
    }

    fn successors(&self, &state: &State, out: &mut Sink<(&'static str, State)>) -> Result<(), Infallible> {
        match state {
            State::Idle | State::Delivered => out.push(("send", State::Sending { lost: 0 })),
            State::Sending { lost } => {
                out.push(("deliver", State::Delivered));
                let lost = self.most_losses.map_or(Some(0), |most| (lost < most).then_some(lost + 1));
                out.extend(lost.map(|lost| ("lose", State::Waiting { lost, left: TIMEOUT })));
            }
            State::Waiting { lost, left: 1 } => out.push(("resend", State::Sending { lost })),
            State::Waiting { lost, left } => out.push(("wait", State::Waiting { lost, left: left - 1 })),
        }
        Ok(())
    }

    fn holds(&self, signal: &Signal, state: &State) -> Result<bool, Infallible> {
        Ok(match signal {
            Signal::Busy => matches!(state, State::Sending { .. } | State::Waiting { .. }),
            Signal::Delivered => *state == State::Delivered,
        })
    }

    fn fairness(&self) -> Vec<Fairness<Signal>> {
        vec![Fairness::Justice(Signal::Delivered)]
    }
}

fn deadline(most_losses: Option<u8>) -> Result<Outcome, Box<dyn Error>> {
    let soon = Formula::atom(Signal::Delivered).eventually(Interval::new(0, 4)?);
    let context = Context::only_candidate(Formula::atom(Signal::Busy).implies(soon).always(Interval::ALL))?;
    Ok(Checker::new(Link { most_losses }).weaken(&context, &Budget::unlimited())?.outcome().clone())
}

fn main() -> Result<(), Box<dyn Error>> {
    for most_losses in [Some(0), Some(2), None] {
        println!("at most {most_losses:?} losses: {:?}", deadline(most_losses)?);
    }
    Ok(())
}

#[test]
fn each_loss_costs_a_timeout_and_fairness_alone_gives_no_bound() {
    assert_eq!(deadline(Some(0)).unwrap(), Outcome::Holds);
    assert_eq!(deadline(Some(2)).unwrap(), Outcome::Weakened(Interval::new(0, 9).unwrap()));
    assert_eq!(deadline(None).unwrap(), Outcome::Unbounded(Interval::ALL));
}
