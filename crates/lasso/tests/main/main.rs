//! Tests of the public API.

mod bounds;
mod edges;
#[cfg(all(feature = "csv", feature = "jsonl"))]
mod logs;
mod marking;
mod monitor;
mod outcome;
#[cfg(all(feature = "csv", feature = "jsonl", feature = "nusmv"))]
mod readers;
mod recursion;
mod rounds;
mod stretches;
mod timed;
mod twin;
mod weakener;
mod weakening;

use certes_lasso::Trace;
use certes_lasso::mtl::{Context, Formula, Interval, Truth, parse};
use certes_testkit::{ATOMS, Word, weakenings};

fn trace(word: &Word) -> Trace<usize> {
    let len = word.rows.len();
    let empty = word.loop_start.map_or(Trace::log(len), |start| Trace::lasso(len, start)).unwrap();
    (0..ATOMS).fold(empty, |trace, atom| trace.with(atom, word.rows.iter().map(|row| row[atom])).unwrap())
}

/// A word over `p` and `q`, from strings of `0`, `1` and `?`.
fn word(p: &str, q: &str, loop_start: Option<usize>) -> Word {
    let cell = |c| if c == '?' { Truth::Unknown } else { Truth::from(c == '1') };
    Word {
        rows: p.chars().zip(q.chars()).map(|(p, q)| [cell(p), cell(q), Truth::False]).collect(),
        loop_start,
    }
}

fn over_p_and_q(text: &str) -> Formula<usize> {
    parse(text).unwrap().map(|atom| usize::from(atom.to_string() == "q"))
}

/// Tries every bound in order of strength, up to a width past which none can differ.
fn brute_force(
    context: &Context<usize>,
    widest: u64,
    holds: impl Fn(&Formula<usize>) -> bool,
) -> Option<Interval> {
    weakenings(context, widest).into_iter().find(|&interval| holds(&context.fill(interval)))
}
