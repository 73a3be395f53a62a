use std::collections::BTreeMap;
use std::ops::Range;

use certes_model_check::mtl::{Atom, AtomKind, Comparison, Formula, Operand};
use certes_model_check::system::{
    EngineKind, Expr, Fault, Op, Phase, SystemChecker, SystemError, SystemRun, Timer, Value,
};
use certes_model_check::{Budget, CheckError, Delay, Extremum, Oracle, Vacuity, Verdict};
use certes_syntax::{Diagnostic, Source, Span};

use crate::ast::{Form, Id, Tree};
use crate::lower::{Lowering, MAIN, Names, Target, lower};
use crate::parser::Parser;
use crate::places::Places;
use crate::specification::Question;
use crate::{Answer, Finding, Kind, Report, Specification};

/// So many definitions of about one value are told apart.
const MOST_LIMITS: usize = 16;

/// An SMV file, flattened and ready to check. The crate's first example uses one.
#[derive(Debug)]
pub struct Model {
    places: Places,
    tree: Tree,
    names: Names,
    whole: Variant,
    /// The model without its `COMPASSION`, which is how NuSMV reads CTL and `COMPUTE`.
    branching: Option<Variant>,
    fairness: BTreeMap<Span, bool>,
    warnings: Vec<Diagnostic>,
    /// The definitions that were given other values, with those.
    #[cfg_attr(not(feature = "assurance"), expect(dead_code, reason = "only a claim's scope lists them"))]
    pub(crate) replaced: Vec<(String, String)>,
}

#[derive(Debug)]
struct Variant {
    checker: SystemChecker,
    specifications: Vec<Specification>,
}

fn is_branching(specification: &Specification) -> bool {
    matches!(specification.kind(), Kind::Ctl | Kind::Minimum | Kind::Maximum)
}

impl Model {
    /// Parses, flattens and type-checks a file.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        Self::parse_with(source, [])
    }

    /// As [`parse`](Self::parse), with other expressions for some `DEFINE`s, each given by its full name.
    pub fn parse_with<'a>(
        source: &Source,
        constants: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Diagnostic> {
        let (mut places, mut tree, mut warnings) = (Places::default(), Tree::default(), Vec::new());
        places.add(source);
        let modules = Parser::new(&places, &mut tree, Span::new(0, source.text().len())).modules()?;
        let (mut replaced, mut given) = (Vec::new(), Vec::new());
        for (name, value) in constants {
            given.push((name.to_owned(), value.to_owned()));
            let start = places.add(&Source::new(format!("the value of {name}"), value));
            replaced.push((
                name,
                Parser::new(&places, &mut tree, Span::new(start, start + value.len())).whole_expression()?,
            ));
        }
        let variant = |keeps_compassion| {
            let flat = lower(&places, &tree, &modules, &replaced, keeps_compassion)?;
            let checker = SystemChecker::new(flat.system).map_err(|error| match error {
                SystemError::Circular { span, .. } => places.error(span, error.to_string()),
                _ => Diagnostic::error(error.to_string()),
            })?;
            Ok::<_, Diagnostic>((
                Variant { checker, specifications: flat.specifications },
                flat.names,
                flat.fairness,
            ))
        };
        let ((whole, names, fairness), mut branching) = (variant(true)?, None);
        let compassion = fairness.iter().find_map(|(&span, is_compassion)| is_compassion.then_some(span));
        if let Some(span) = compassion.filter(|_| whole.specifications.iter().any(is_branching)) {
            warnings.push(
                places.point(Diagnostic::warning("as in NuSMV, CTL and COMPUTE ignore COMPASSION"), span),
            );
            branching = Some(variant(false)?.0);
        }
        Ok(Self { places, tree, names, whole, branching, fairness, warnings, replaced: given })
    }

    /// Uses this engine from now on.
    #[must_use]
    pub fn with_engine(self, kind: EngineKind) -> Self {
        self.with_checkers(|checker| checker.with_engine(kind))
    }

    /// The engine that gave the [`checker`](Self::checker)'s latest answer.
    pub fn engine(&self) -> EngineKind {
        self.whole.checker.engine()
    }

    /// Changes the settings of the checkers, of which a model may have two.
    #[must_use]
    pub fn with_checkers(self, configure: impl Fn(SystemChecker) -> SystemChecker) -> Self {
        let choose = |variant: Variant| Variant { checker: configure(variant.checker), ..variant };
        Self { whole: choose(self.whole), branching: self.branching.map(choose), ..self }
    }

    /// What may not mean what the author thinks.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// What the [`checker`](Self::checker)'s searches have shown that may not be as the author thinks.
    pub fn search_warnings(&self) -> Vec<Diagnostic> {
        let dead_end = "a reachable state has no successor, and temporal properties ignore runs that end";
        Vec::from_iter(self.has_dead_end().then(|| Diagnostic::warning(dead_end)))
    }

    pub(crate) fn has_dead_end(&self) -> bool {
        [&self.whole].into_iter().chain(&self.branching).any(|variant| variant.checker.stats().has_dead_end)
    }

    /// The file.
    pub fn source(&self) -> &Source {
        self.places.first()
    }

    /// Each `DEFINE` of `main` that is a number or a truth value, as it is written. Results hold at these.
    pub fn constants(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_literal = |id: Id| {
            let node = &self.tree.nodes[id];
            let unsigned = if node.form == Form::Negate { &self.tree.nodes[node.operands[0]] } else { node };
            matches!(unsigned.form, Form::Constant(_))
        };
        let literals = self.names.main_definitions().filter(move |&(_, value)| is_literal(value));
        literals.map(|(name, value)| (name, self.places.text(self.tree.span(value))))
    }

    /// The value of a `DEFINE`, given by its full name, if that is a constant integer.
    pub fn constant(&self, name: &str) -> Option<i128> {
        let named = self.names.definitions().find(|definition| definition.0 == name);
        self.integer(named?.1)
    }

    fn integer(&self, expr: Expr) -> Option<i128> {
        match self.whole.checker.system().value_of(expr)? {
            Value::Int(value) | Value::Word { value, .. } => value.try_into().ok(),
            _ => None,
        }
    }

    /// The phases of some positions of one of the [`checker`](Self::checker)'s runs. See [`SystemChecker::phases`].
    pub fn phases(
        &self,
        run: &SystemRun,
        positions: Range<u64>,
        atoms: impl IntoIterator<Item = Expr>,
    ) -> Vec<Phase> {
        self.whole.checker.phases(run, positions, atoms)
    }

    /// The `DEFINE`s that may be the constant which a timer runs to, with their values. A timer often stops a step
    /// short of its constant, or a step past it.
    pub fn limits(&self, timer: &Timer) -> Vec<(&str, i128)> {
        let valued = self.names.definitions().filter_map(|(name, expr)| Some((name, self.integer(expr)?)));
        let near = Vec::from_iter(
            valued.filter(|(_, value)| value.abs_diff(timer.constant) <= timer.rate.unsigned_abs()),
        );
        let rank =
            |&(name, value): &(&str, i128)| (self.share_a_line(&timer.name, name), value == timer.constant);
        let ranked = Vec::from_iter(near.into_iter().take(MOST_LIMITS).map(|limit| (rank(&limit), limit)));
        let best = ranked.iter().map(|&(rank, _)| rank).max().filter(|&rank| rank != (false, false));
        ranked.into_iter().filter(|&(rank, _)| Some(rank) == best).map(|(_, limit)| limit).collect()
    }

    /// Whether some line names a variable, or the instance that it is in, together with a definition.
    fn share_a_line(&self, variable: &str, definition: &str) -> bool {
        let definition = definition.rsplit('.').next().unwrap_or(definition);
        self.source().text().lines().filter(|line| line.contains(definition)).any(|line| {
            let words = || line.split(|c: char| !c.is_alphanumeric() && !"_-$#".contains(c));
            words().any(|word| word == definition)
                && words().any(|word| variable.split(['.', '[']).any(|part| part == word))
        })
    }

    /// Has the bounds of the [`checker`](Self::checker)'s formulas count this variable, given by its full name, and
    /// not steps. See [`SystemChecker::set_clock`].
    pub fn set_clock(&mut self, name: &str) -> Result<(), Diagnostic> {
        let start = self.places.add(&Source::new("the clock", name));
        let span = Span::new(start, start + name.len());
        let root = Parser::new(&self.places, &mut self.tree, span).whole_expression()?;
        let target = Target::Checker(&mut self.whole.checker);
        let clock = Lowering::new(&self.places, &self.tree, &mut self.names, target).single(root, MAIN)?;
        self.whole.checker.set_clock(clock).map_err(|error| self.places.error(span, error.to_string()))
    }

    /// The file's specifications in order, each once for every instance of its module.
    pub fn specifications(&self) -> &[Specification] {
        &self.whole.specifications
    }

    /// Where the fairness conditions stand that a question of this kind takes as given.
    pub fn fairness(&self, kind: Kind) -> impl Iterator<Item = Span> {
        let applies =
            move |is_compassion: bool| kind == Kind::Ltl || kind != Kind::Invariant && !is_compassion;
        self.fairness.iter().filter(move |&(_, &is_compassion)| applies(is_compassion)).map(|(&span, _)| span)
    }

    /// The checker, for questions of your own over [`atom`](Self::atom)s. It keeps `COMPASSION` even for CTL, so
    /// each of its temporal answers rests on the [`fairness`](Self::fairness) of [`Kind::Ltl`].
    pub fn checker(&mut self) -> &mut SystemChecker {
        &mut self.whole.checker
    }

    /// Answers each of the [`specifications`](Self::specifications).
    pub fn check(&mut self, budget: &Budget) -> Result<Report, CheckError<SystemRun, Fault>> {
        let unanswered = (Answer::Unsupported("PSL is not supported"), EngineKind::Auto);
        let mut answers = vec![unanswered; self.specifications().len()];
        let is_split = self.branching.is_some();
        self.whole.answer(|each| !(is_split && is_branching(each)), &mut answers, budget)?;
        if let Some(branching) = &mut self.branching {
            branching.answer(is_branching, &mut answers, budget)?;
        }
        let has_delay = answers.iter().any(|(answer, _)| matches!(answer, Answer::Delay(_)));
        let vacuity_of_delays = if has_delay { self.vacuity_of_delays(budget)? } else { None };
        #[cfg(feature = "assurance")]
        let mut bases = std::collections::HashMap::new();
        let findings =
            self.specifications().iter().zip(answers).map(|(specification, (answer, engine))| Finding {
                specification: specification.clone(),
                vacuity: match &answer {
                    Answer::Verdict(Verdict::Holds(vacuity)) => vacuity.clone(),
                    Answer::Delay(_) => vacuity_of_delays.clone(),
                    _ => None,
                },
                answer,
                engine,
                #[cfg(feature = "assurance")]
                basis: std::sync::Arc::clone(
                    bases.entry(specification.kind()).or_insert_with_key(|&kind| self.basis(kind).into()),
                ),
            });
        Ok(Report { findings: findings.collect() })
    }

    /// A delay is measured on the fair runs, of which there may be none.
    fn vacuity_of_delays(
        &mut self,
        budget: &Budget,
    ) -> Result<Option<Vacuity>, CheckError<SystemRun, Fault>> {
        let variant = self.branching.as_mut().unwrap_or(&mut self.whole);
        variant.checker.vacuity(&Formula::constant(true), budget)
    }

    /// An atom of a formula that was parsed from `source`, with its names read in `main`. It may use `prev`.
    pub fn atom(&mut self, atom: &Atom, source: &Source) -> Result<Expr, Diagnostic> {
        let root = match atom.kind() {
            AtomKind::Test(operand) => self.operand(operand, atom, source, false)?,
            AtomKind::Compare(left, comparison, right) => {
                let operator = match comparison {
                    Comparison::Eq => Op::Eq,
                    Comparison::Ne => Op::Ne,
                    Comparison::Lt => Op::Lt,
                    Comparison::Le => Op::Le,
                    Comparison::Gt => Op::Gt,
                    Comparison::Ge => Op::Ge,
                };
                let operands =
                    vec![self.operand(left, atom, source, false)?, self.operand(right, atom, source, true)?];
                self.tree.add(Form::Binary(operator), operands, atom.span().shifted(self.places.add(source)))
            }
            _ => {
                return Err(Diagnostic::unsupported("this form of atom is not supported in SMV")
                    .at(source, atom.span()));
            }
        };
        let target = Target::Checker(&mut self.whole.checker);
        Lowering::new(&self.places, &self.tree, &mut self.names, target).condition(root, MAIN)
    }

    /// Parses an operand where it stands in `source`, or by itself if the atom was built by hand.
    fn operand(
        &mut self,
        operand: &Operand,
        atom: &Atom,
        source: &Source,
        is_last: bool,
    ) -> Result<Id, Diagnostic> {
        // Quotes make a value, as they do on a log. SMV lets them be part of a name too.
        let (quoted, is_value) = (operand.to_string(), matches!(operand, Operand::Text(_)));
        let text = if is_value && self.names.is_symbol(&quoted) { &quoted } else { operand.text() };
        let is_literal = || text.parse::<num_bigint::BigInt>().is_ok() || ["TRUE", "FALSE"].contains(&text);
        if is_value && !self.names.is_symbol(text) && !is_literal() {
            return Err(Diagnostic::error(format!("{quoted} is not a value of any enumeration"))
                .at(source, atom.span()));
        }
        let around = source.slice(atom.span());
        let start = match if is_last { around.rfind(text) } else { around.find(text) } {
            Some(offset) if source.text().get(atom.span().range()).is_some() => {
                self.places.add(source) + atom.span().start() + offset
            }
            _ => self.places.add(&Source::new(source.name(), text)),
        };
        Parser::new(&self.places, &mut self.tree, Span::new(start, start + text.len())).whole_expression()
    }

    /// A failed check as a message that points into the file, or into the formula to blame.
    pub fn explain(&self, error: &CheckError<SystemRun, Fault>) -> Diagnostic {
        match error {
            CheckError::Model { error, run, .. } => {
                self.places.error(error.span(), error.to_string()).with_help(match run.length() {
                    0 => "it happens in an initial state".to_owned(),
                    states => format!("it happens in or just after state {} of a run", states - 1),
                })
            }
            other => Diagnostic::error(other.to_string()),
        }
    }
}

impl Variant {
    fn answer(
        &mut self,
        picks: impl Fn(&Specification) -> bool,
        answers: &mut [(Answer, EngineKind)],
        budget: &Budget,
    ) -> Result<(), CheckError<SystemRun, Fault>> {
        let picked = || self.specifications.iter().enumerate().filter(|(_, each)| picks(each));
        let property = |(index, each): (usize, &Specification)| match &each.question {
            Question::Holds(property) => Some((index, property.clone())),
            _ => None,
        };
        let (indices, properties): (Vec<_>, Vec<_>) = picked().filter_map(property).unzip();
        let verdicts = self.checker.check_all(&properties, budget)?;
        for ((index, verdict), &engine) in indices.into_iter().zip(verdicts).zip(self.checker.engines()) {
            answers[index] = (Answer::Verdict(verdict), engine);
        }
        for (index, each) in picked() {
            if let Question::Delay(from, to) = &each.question {
                let extremum =
                    if each.kind() == Kind::Minimum { Extremum::Least } else { Extremum::Greatest };
                let answer = match self.checker.delay(extremum, from, to, budget)? {
                    Delay::Unknown(reason) => Answer::Verdict(Verdict::Unknown(reason)),
                    delay => Answer::Delay(delay),
                };
                answers[index] = (answer, self.checker.engine());
            }
        }
        Ok(())
    }
}
