//! Export to plain LTL, for checkers that have no intervals.
//!
//! ```
//! use certes_mtl_core::{ltl, parse};
//!
//! let formula = parse("G(state = busy -> F[1,2] done)")?;
//! assert_eq!(ltl::export(&formula, ltl::Syntax::NuSmv)?, "G ((state = busy) -> (X (done | (X done))))");
//! assert_eq!(ltl::export(&formula, ltl::Syntax::Spin)?, "[] ((state == busy) -> (X (done || (X done))))");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::{
    Atom, AtomKind, Comparison, Formula, Interval, MAX_EXPANSION, Node, Operand, Side, Span, Subformula,
    Temporal, TooLarge,
};

/// A checker's way of writing LTL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// NuSMV and nuXmv.
    NuSmv,
    /// Spin. Its `X` needs a build with `-DNXT`.
    Spin,
}

/// Why a formula has no LTL text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// Its intervals are too wide to unroll.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// It looks back, and the syntax cannot.
    #[error("Spin's LTL has no past operators")]
    Past,
    /// An atom's text would mean something else there.
    #[error("`{text}` would not be read as one atom in this syntax")]
    #[non_exhaustive]
    Atom {
        /// The atom.
        text: String,
        /// Where it stands in the formula.
        span: Span,
    },
}

/// An equivalent formula in which every interval is `[0,inf]`: bounds become nests of `X`. It has no
/// `W`, `M`, `rise`, `fall` or `first()`, and no `last()`, since LTL speaks of runs that never end.
pub fn unroll<A: Clone>(formula: &Formula<A>) -> Result<Formula<A>, TooLarge> {
    let mut stack: Vec<Formula<A>> = Vec::new();
    let mut allowance = MAX_EXPANSION as u64;
    for at in formula.subformulas() {
        let mut operands = stack.split_off(stack.len() - at.node().arity());
        let mut node = at.node().clone();
        // The operators that LTL lacks write their last operand twice.
        let mut copy = |operand: &Formula<A>| {
            allowance = allowance.checked_sub(operand.size() as u64).ok_or(TooLarge)?;
            Ok(operand.clone())
        };
        match (&node, &operands[..]) {
            (Node::First, _) => (node, operands) = (Node::WeakPrevious, vec![Formula::constant(false)]),
            (Node::Last, _) => node = Node::Constant(false),
            (Node::Rise, [p]) => {
                (node, operands) = (Node::And, vec![copy(p)?, (!p.clone()).under(Node::Previous)])
            }
            (Node::Fall, [p]) => {
                (node, operands) = (Node::And, vec![!copy(p)?, p.clone().under(Node::Previous)])
            }
            (&Node::Timed(Temporal::WeakUntil, interval), [p, q]) => {
                operands = vec![copy(q)?, p.clone().or(q.clone())];
                node = Node::Timed(Temporal::Release, interval);
            }
            (&Node::Timed(Temporal::StrongRelease, interval), [p, q]) => {
                operands = vec![copy(q)?, p.clone().and(q.clone())];
                node = Node::Timed(Temporal::Until, interval);
            }
            _ => {}
        }
        stack.extend(match node {
            Node::Timed(operator, interval) => {
                let step_size = operands.iter().map(|operand| operand.size() as u64).sum::<u64>() + 3;
                let copying_steps =
                    interval.width().unwrap_or(0) + u64::from(operator.counts_from_zero()) * interval.lower();
                let added = copying_steps.saturating_mul(step_size).saturating_add(interval.lower());
                allowance = allowance.checked_sub(added).ok_or(TooLarge)?;
                operands.pop().map(|q| unroll_timed(operator, interval, operands.pop(), q))
            }
            node => Formula::apply(node, operands),
        });
    }
    stack.pop().ok_or(TooLarge)
}

fn unroll_timed<A: Clone>(
    operator: Temporal,
    interval: Interval,
    p: Option<Formula<A>>,
    q: Formula<A>,
) -> Formula<A> {
    let (met_now, kept_now) =
        if operator.is_existential() { (Node::Or, Node::And) } else { (Node::And, Node::Or) };
    let step = match (operator.is_past(), operator.is_existential()) {
        (false, _) => Node::Next,
        (true, true) => Node::Previous,
        (true, false) => Node::WeakPrevious,
    };
    let guarded = |later: Formula<A>| match &p {
        Some(p) => p.clone().followed_by(later).under(kept_now.clone()),
        None => later,
    };
    let window = match (interval.width(), &p) {
        (Some(width), _) => (0..width).fold(q.clone(), |later, _| {
            q.clone().followed_by(guarded(later.under(step.clone()))).under(met_now.clone())
        }),
        (None, Some(p)) => p.clone().followed_by(q).under(Node::Timed(operator, Interval::ALL)),
        (None, None) => q.under(Node::Timed(operator, Interval::ALL)),
    };
    (0..interval.lower()).fold(window, |later, _| {
        let later = later.under(step.clone());
        if operator.counts_from_zero() { guarded(later) } else { later }
    })
}

enum Piece<'a> {
    Whole(Subformula<'a, &'a str>),
    Text(&'a str),
}

/// The [unrolled](unroll) formula as text. Every operand is in parentheses, because checkers
/// disagree on precedence.
pub fn export(formula: &Formula<Atom>, syntax: Syntax) -> Result<String, ExportError> {
    use Piece::{Text, Whole};
    let texts = formula.try_map(|atom| atom_text(atom, syntax))?;
    let unrolled = unroll(&texts.map(String::as_str))?;
    let mut out = String::new();
    let mut pending = vec![Whole(unrolled.root())];
    while let Some(piece) = pending.pop() {
        let at = match piece {
            Whole(at) => at,
            Text(text) => {
                out.push_str(text);
                continue;
            }
        };
        let symbol = symbol(at.node(), syntax)?;
        let nested = at.node().arity() > 0 && at.index() != unrolled.root().index();
        pending.extend(nested.then_some(Text(")")));
        match (at.operand(Side::Left), at.operand(Side::Right)) {
            (Some(left), Some(right)) => {
                pending.extend([Whole(right), Text(" "), Text(symbol), Text(" "), Whole(left)])
            }
            (Some(only), None) => pending.extend([Whole(only), Text(" "), Text(symbol)]),
            _ => pending.push(Text(symbol)),
        }
        pending.extend(nested.then_some(Text("(")));
    }
    Ok(out)
}

fn symbol<'a>(node: &Node<&'a str>, syntax: Syntax) -> Result<&'a str, ExportError> {
    let (nusmv, spin) = match *node {
        Node::Atom(text) => (text, Some(text)),
        Node::Constant(true) => ("TRUE", Some("true")),
        Node::Constant(false) => ("FALSE", Some("false")),
        Node::Not => ("!", Some("!")),
        Node::And => ("&", Some("&&")),
        Node::Or => ("|", Some("||")),
        Node::Implies => ("->", Some("->")),
        Node::Iff => ("<->", Some("<->")),
        Node::Next => ("X", Some("X")),
        Node::Previous => ("Y", None),
        Node::WeakPrevious => ("Z", None),
        Node::First => ("first()", None),
        Node::Last => ("last()", None),
        Node::Rise => ("rise", None),
        Node::Fall => ("fall", None),
        Node::Timed(Temporal::Eventually, _) => ("F", Some("<>")),
        Node::Timed(Temporal::Always, _) => ("G", Some("[]")),
        Node::Timed(Temporal::Until | Temporal::UntilFromZero, _) => ("U", Some("U")),
        Node::Timed(Temporal::Release | Temporal::ReleaseFromZero, _) => ("V", Some("V")),
        Node::Timed(past, _) => (past.symbol(), None),
    };
    match syntax {
        Syntax::NuSmv => Ok(nusmv),
        Syntax::Spin => spin.ok_or(ExportError::Past),
    }
}

fn atom_text(atom: &Atom, syntax: Syntax) -> Result<String, ExportError> {
    let operand = |operand| {
        operand_text(operand, syntax)
            .ok_or_else(|| ExportError::Atom { text: atom.to_string(), span: atom.span() })
    };
    Ok(match atom.kind() {
        AtomKind::Test(only) => operand(only)?,
        AtomKind::Compare(left, comparison, right) => {
            let doubled = syntax == Syntax::Spin && *comparison == Comparison::Eq;
            format!(
                "({} {} {})",
                operand(left)?,
                if doubled { "==" } else { comparison.symbol() },
                operand(right)?
            )
        }
    })
}

/// The operand's text, unless some of it would act outside the atom.
fn operand_text(operand: &Operand, syntax: Syntax) -> Option<String> {
    let (operators, comments): (&[&str], &[&str]) = match syntax {
        Syntax::NuSmv => (&["X", "F", "G", "U", "V", "Y", "Z", "O", "H", "S", "T"], &["--"]),
        Syntax::Spin => (
            &[
                "X",
                "U",
                "V",
                "W",
                "always",
                "eventually",
                "until",
                "implies",
                "equivalent",
                "release",
                "next",
            ],
            &["//", "/*", "{", "}"],
        ),
    };
    match (operand, syntax) {
        (Operand::Name(name), Syntax::Spin) if name == "TRUE" || name == "FALSE" => Some(name.to_lowercase()),
        (Operand::Name(name), Syntax::Spin) if name.contains(['-', '$', '#']) => None,
        (Operand::Name(text) | Operand::Number(text), _) => {
            (!operators.contains(&text.as_str())).then(|| text.clone())
        }
        (Operand::Text(_) | Operand::Call(..), _) => None,
        (Operand::Braced(text), _) => {
            let depth = text.chars().try_fold(0_usize, |depth, c| match c {
                '(' => Some(depth + 1),
                ')' => depth.checked_sub(1),
                _ => Some(depth),
            });
            let contained = depth == Some(0) && !comments.iter().any(|comment| text.contains(comment));
            contained.then(|| format!("({})", text.split_whitespace().collect::<Vec<_>>().join(" ")))
        }
    }
}
