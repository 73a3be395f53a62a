//! A formula's violations as a Promela never claim, so that Spin needs no `X` operator.

use std::fmt::Write;

use certes_base::Budget;
use certes_lasso::Reason;
use certes_mtl_core::ltl::{self, Syntax};
use certes_mtl_core::{Atom, Formula};
use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::{ExternalError, Halt};
use crate::tableau::{Automaton, Gates};

/// Each state has a move for every valuation of the atoms, and the C compiler must get through them.
const MOST_MOVES: usize = 100_000;
/// Each move of the claim prints this, and then the atoms' values as the bits of a number.
pub(super) const MARK: &str = "certes_letter ";

/// The claim, which is called `certes`.
pub(super) fn claim(gates: &Gates<Atom>, budget: &Budget) -> Result<String, Halt> {
    let too_large = || {
        Halt::Unknown(Reason::GaveUp(format!("the never claim would pass the limit of {MOST_MOVES} moves")))
    };
    let texts = gates.atoms.iter().map(|atom| ltl::export(&Formula::atom(atom.clone()), Syntax::Spin));
    let texts: Vec<String> = texts.collect::<Result<_, _>>().map_err(ExternalError::from)?;
    let letters = 1_usize
        .checked_shl(texts.len() as u32)
        .filter(|&letters| letters <= MOST_MOVES)
        .ok_or_else(too_large)?;
    let mut automaton = Automaton::new(gates);
    // A state counts the promises that have been kept in turn, and accepts when all have.
    let (promises, mut states) =
        (automaton.eventualities(), IndexSet::from([(Automaton::<Atom>::INITIAL, 0)]));
    let label = |index: usize, kept: usize| {
        format!("{}certes_{index}", if kept == promises { "accept_" } else { "" })
    };
    let (mut text, mut index, mut moves) = (String::from("never certes {\n"), 0, 0);
    while let Some(&(state, kept)) = states.get_index(index) {
        let _ = writeln!(text, "{}:\n  if\n  :: false", label(index, kept));
        for letter in 0..letters {
            let literals = texts.iter().enumerate().map(|(bit, atom)| {
                format!(" && ({})", if letter >> bit & 1 == 1 { atom.clone() } else { negated(atom) })
            });
            let guard: String = literals.collect();
            for found in automaton.moves(
                state,
                &FixedBitSet::with_capacity_and_blocks(texts.len(), [letter]),
                &FixedBitSet::new(),
                1,
                budget,
            )? {
                let first = if kept == promises { 0 } else { kept };
                let kept =
                    (first..promises).find(|promise| found.postponed.contains(promise)).unwrap_or(promises);
                let target = label(states.insert_full((found.target, kept)).0, kept);
                // The test itself prints, since a `d_step` cannot look into a process and Spin loops on an `atomic`.
                let print = format!("c_expr {{ (Printf(\"\\n{MARK}{letter}\\n\"), 1) }}");
                let _ = writeln!(text, "  :: (true{guard} && {print}) -> goto {target}");
                moves += 1;
            }
        }
        text += "  fi;\n";
        index += 1;
        if moves > MOST_MOVES {
            return Err(too_large());
        }
    }
    Ok(text + "}\n")
}

/// Promela lets no `!` stand above a test of a channel, so it is pushed down to the test, which has a dual.
fn negated(condition: &str) -> String {
    const DUALS: [(&str, &str); 4] =
        [("empty", "nempty"), ("nempty", "empty"), ("full", "nfull"), ("nfull", "full")];
    let condition = condition.trim();
    let mut words = condition.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if !words.any(|word| DUALS.iter().any(|(test, _)| *test == word)) {
        return format!("!({condition})");
    }
    let mut depth = 0;
    let mut outermost = Vec::new();
    for (at, letter) in condition.char_indices() {
        outermost.extend((depth == 0).then_some(at));
        depth += i32::from(letter == '(') - i32::from(letter == ')');
    }
    for (operator, dual) in [("||", "&&"), ("&&", "||")] {
        if let Some(&at) = outermost.iter().find(|&&at| condition[at..].starts_with(operator)) {
            let sides = [&condition[..at], &condition[at + operator.len()..]];
            let [left, right] = sides.map(|side| certes_base::deeper(|| negated(side)));
            return format!("({left} {dual} {right})");
        }
    }
    let (head, rest) = condition.split_once('(').unwrap_or_default();
    match (DUALS.iter().find(|(test, _)| *test == head.trim()), rest.strip_suffix(')')) {
        (Some((_, dual)), _) => format!("{dual}({rest}"),
        (None, Some(inner)) if outermost == [0] => certes_base::deeper(|| negated(inner)),
        _ => format!("!({condition})"),
    }
}
