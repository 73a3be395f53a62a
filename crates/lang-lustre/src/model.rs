//! One node, ready to be asked about.

use std::fmt;

use certes_model_check::lasso::{Answer, Counterexample, Trace};
use certes_model_check::mtl::{Atom, AtomKind, Comparison, Context, Formula, Interval, Operand, Truth};
use certes_model_check::system::{EngineKind, Expr, Fault, SystemChecker, SystemRun};
use certes_model_check::{Budget, CheckError, Oracle, Property, Reason, Vacuity, Verdict};
use certes_syntax::{Diagnostic, Source, Span};

use crate::ast::{Binary, Form, Id};
use crate::lower::{Flat, Request, check_atom, lower};
use crate::parser::Parser;
use crate::replay::{Replay, replay};
use crate::{Finding, Instants, Kind, Program, Specification};

pub(crate) type Checked<T> = Result<T, CheckError<SystemRun, Fault>>;
type Configure = Box<dyn Fn(SystemChecker) -> SystemChecker + Send + Sync>;

/// A node with its calls inlined. It is an [`Oracle`] over its [`atom`](Self::atom)s, as in the crate's first example.
pub struct Model {
    program: Program,
    node: usize,
    atoms: Vec<Id>,
    trusts_subranges: bool,
    configure: Configure,
    flat: Flat,
    checker: SystemChecker,
}

/// An atom of a formula, as a [`Model`] knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Condition(usize);

/// Why a [`Model`] has no answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// Something has no value on a run, as after a division by zero. The run leads up to that instant.
    Fault(Diagnostic, Box<Instants>),
    /// A check could not be finished, through no fault of the node.
    Unfinished(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(diagnostic, _) => diagnostic.fmt(f),
            Self::Unfinished(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}

fn unfinished(why: impl ToString) -> Error {
    Error::Unfinished(why.to_string())
}

fn not_replayed() -> Error {
    unfinished("a counterexample did not stand when the Lustre interpreter replayed it")
}

fn build(request: Request<'_>) -> Result<(Flat, SystemChecker), Diagnostic> {
    let (system, flat) = lower(request)?;
    Ok((flat, SystemChecker::new(system).map_err(|error| Diagnostic::error(error.to_string()))?))
}

impl Model {
    pub(crate) fn new(program: Program, node: usize) -> Result<Self, Diagnostic> {
        let Program { source, tree, .. } = &program;
        let (flat, checker) =
            build(Request { source, tree, node: &tree.nodes[node], atoms: &[], trusts_subranges: true })?;
        Ok(Self {
            program,
            node,
            atoms: Vec::new(),
            trusts_subranges: true,
            configure: Box::new(|checker| checker),
            flat,
            checker,
        })
    }

    /// Changes the settings of the checker.
    #[must_use]
    pub fn with_checker(
        self,
        configure: impl Fn(SystemChecker) -> SystemChecker + Send + Sync + 'static,
    ) -> Self {
        Self { checker: configure(self.checker), configure: Box::new(configure), ..self }
    }

    /// Uses this engine from now on.
    #[must_use]
    pub fn with_engine(self, kind: EngineKind) -> Self {
        self.with_checker(move |checker| checker.with_engine(kind))
    }

    /// The file.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The name of the node.
    pub fn node(&self) -> &str {
        &self.program.tree.nodes[self.node].name.text
    }

    /// The checker, which tells of the latest search.
    pub fn checker(&self) -> &SystemChecker {
        &self.checker
    }

    /// What must hold of the node and of those that it calls, in the order of the file.
    pub fn specifications(&self) -> impl ExactSizeIterator<Item = &Specification> {
        self.flat.duties.iter().map(|duty| &duty.specification)
    }

    /// Where the assertions and assumptions stand that every answer takes as given.
    pub fn assumptions(&self) -> impl Iterator<Item = Span> {
        self.flat.premises.iter().map(|premise| premise.span)
    }

    fn request(&self) -> Request<'_> {
        let Program { source, tree, .. } = &self.program;
        Request {
            source,
            tree,
            node: &tree.nodes[self.node],
            atoms: &self.atoms,
            trusts_subranges: self.trusts_subranges,
        }
    }

    fn rebuild(&mut self) -> Result<(), Error> {
        let (flat, checker) = build(self.request()).map_err(|error| Error::Fault(error, Box::default()))?;
        self.flat = flat;
        self.checker = (self.configure)(checker);
        Ok(())
    }

    /// An atom of a formula that was parsed from `source`, over the node's variables. Between braces it is any
    /// expression of Lustre, in which integers and reals may mix, and `prev`, `abs`, `min` and `max` are known.
    pub fn atom(&mut self, atom: &Atom, source: &Source) -> Result<Condition, Diagnostic> {
        let size = self.program.tree.expressions.len();
        let parsed = self.parse_atom(atom).and_then(|id| check_atom(self.request(), id).map(|()| id));
        let id = parsed.map_err(|error| {
            self.program.tree.expressions.truncate(size);
            error.at(source, atom.span())
        })?;
        self.atoms.push(id);
        Ok(Condition(self.atoms.len() - 1))
    }

    fn parse_atom(&mut self, atom: &Atom) -> Result<Id, Diagnostic> {
        let Program { source, tree, .. } = &mut self.program;
        let beyond = Span::new(source.text().len(), source.text().len());
        let mut operand = |operand: &Operand| match operand {
            Operand::Text(text) if !tree.members.contains_key(operand.text()) => {
                Err(Diagnostic::error(format!("\"{text}\" is not a value of any enumeration")))
            }
            _ => Parser::stray(operand.text(), tree, true, beyond),
        };
        let (left, comparison, right) = match atom.kind() {
            AtomKind::Test(tested) => return operand(tested),
            AtomKind::Compare(left, comparison, right) => (operand(left)?, comparison, operand(right)?),
            _ => return Err(Diagnostic::unsupported("this form of atom is not supported in Lustre")),
        };
        let operator = match comparison {
            Comparison::Eq => Binary::Equal,
            Comparison::Ne => Binary::Unequal,
            Comparison::Lt => Binary::Less,
            Comparison::Le => Binary::AtMost,
            Comparison::Gt => Binary::Greater,
            Comparison::Ge => Binary::AtLeast,
        };
        Ok(tree.add(Form::Binary(operator, left, right), beyond))
    }

    /// Puts a question to the checker, with the system's expression for each atom.
    ///
    /// A subrange is first taken at its word, which keeps a finite node finite. After a fault, which may only be
    /// that a variable has left its subrange, the question is put again without that.
    pub(crate) fn ask<T>(
        &mut self,
        budget: &Budget,
        question: impl Fn(&mut SystemChecker, &Flat) -> Checked<T>,
    ) -> Result<T, Error> {
        if self.flat.atoms.len() < self.atoms.len() {
            self.rebuild()?;
        }
        match question(&mut self.checker, &self.flat) {
            Ok(answer) => Ok(answer),
            Err(CheckError::Model { error, .. }) if self.trusts_subranges && error.is_out_of_domain() => {
                self.trusts_subranges = false;
                self.rebuild()?;
                self.ask(budget, question)
            }
            Err(CheckError::Model { error, run, .. }) => {
                let instants = self.replay(&run, budget).map_err(unfinished)?.instants;
                let mut diagnostic = Diagnostic::error(error.to_string());
                if error.span().start() < self.program.source.text().len() {
                    diagnostic = diagnostic.at(&self.program.source, error.span());
                }
                let help = match instants.rows().len() {
                    0 => "it happens at the first instant".to_owned(),
                    count => format!("it happens at or just after instant {} of a run", count - 1),
                };
                Err(Error::Fault(diagnostic.with_help(help), instants.into()))
            }
            Err(other) => Err(unfinished(other)),
        }
    }

    fn replay(&self, run: &SystemRun, budget: &Budget) -> Result<Replay, Reason> {
        let tree = &self.program.tree;
        Ok(replay((tree, &tree.nodes[self.node]), &self.flat.choices, &self.atoms, run, budget)?)
    }

    /// Answers each of the [`specifications`](Self::specifications).
    pub fn check_all(&mut self, budget: &Budget) -> Result<Vec<Finding>, Error> {
        let is_supported = |specification: &Specification| specification.kind != Kind::Reachability;
        let verdicts = self.ask(budget, |checker, flat| {
            let supported = flat.duties.iter().filter(|duty| is_supported(&duty.specification));
            let properties = Vec::from_iter(supported.map(|duty| duty.property.clone()));
            let verdicts =
                if properties.is_empty() { Vec::new() } else { checker.check_all(&properties, budget)? };
            Ok(Vec::from_iter(verdicts.into_iter().zip(checker.engines().to_vec())))
        })?;
        let some_hold = verdicts.iter().any(|(verdict, _)| matches!(verdict, Verdict::Holds(_)));
        let mut verdicts = verdicts.into_iter();
        let mut findings = Vec::new();
        for duty in &self.flat.duties {
            let found = if is_supported(&duty.specification) { verdicts.next() } else { None };
            let engine = found.as_ref().map_or(EngineKind::Auto, |(_, engine)| *engine);
            let verdict =
                found.map(|(verdict, _)| self.replayed_verdict(verdict, &duty.key, budget)).transpose()?;
            findings.push(Finding { specification: duty.specification.clone(), verdict, engine });
        }
        if some_hold && let Some(doubt) = self.doubt_about_assumptions(budget)? {
            for finding in &mut findings {
                match &mut finding.verdict {
                    Some(Verdict::Holds(own)) if own.is_none() || doubt.checks_nothing() => {
                        *own = Some(doubt.clone())
                    }
                    _ => {}
                }
            }
        }
        Ok(findings)
    }

    fn replayed_verdict(
        &self,
        verdict: Verdict<SystemRun>,
        key: &str,
        budget: &Budget,
    ) -> Result<Verdict<Instants>, Error> {
        Ok(match verdict {
            Verdict::Holds(vacuity) => Verdict::Holds(vacuity),
            Verdict::Unknown(reason) => Verdict::Unknown(reason),
            Verdict::Refuted(run) => match self.replay(&run.ok_or_else(not_replayed)?, budget) {
                Ok(Replay { is_run: true, last: Some(last), instants, .. }) if last.broken.contains(key) => {
                    Verdict::Refuted(Some(instants))
                }
                Ok(_) => return Err(not_replayed()),
                Err(reason) => Verdict::Unknown(reason),
            },
        })
    }

    /// Assertions may allow no instant at all, or no run that goes on for ever.
    fn doubt_about_assumptions(&mut self, budget: &Budget) -> Result<Option<Vacuity>, Error> {
        if self.flat.premises.is_empty() {
            return Ok(None);
        }
        self.ask(budget, |checker, flat| {
            Ok(match checker.check(&Property::Invariant(flat.takes_no_step), budget)? {
                Verdict::Holds(_) => Some(Vacuity::AssumptionsAllowNoStep),
                Verdict::Unknown(reason) => Some(Vacuity::RunsInDoubt(reason)),
                Verdict::Refuted(_) => match checker.vacuity(&Formula::constant(true), budget)? {
                    Some(Vacuity::NoFairRun) => Some(Vacuity::AssumptionsAllowNoStep),
                    other => other,
                },
            })
        })
    }

    /// The engine's counterexample as the interpreter has it, which must violate the formula by its own values.
    fn replayed_answer(
        &self,
        answer: Answer<Expr, SystemRun>,
        formula: &Formula<Condition>,
        budget: &Budget,
    ) -> Result<Answer<Condition, Instants>, Error> {
        let found = match answer {
            Answer::Holds => return Ok(Answer::Holds),
            Answer::NoneWithin(depth) => return Ok(Answer::NoneWithin(depth)),
            Answer::Unknown(reason) => return Ok(Answer::Unknown(reason)),
            Answer::Refuted(found) => found,
            _ => return Err(unfinished("the checker's answer is of a new kind")),
        };
        let replay = match self.replay(found.witness(), budget) {
            Ok(replay) => replay,
            Err(reason) => return Ok(Answer::Unknown(reason)),
        };
        let length = found.trace().length();
        let shape =
            found.trace().loop_start().map_or(Trace::log(length), |start| Trace::lasso(length, start));
        let mut trace = shape.map_err(unfinished)?;
        for &atom in formula.atoms() {
            let value = |instant: usize| replay.atoms.get(instant)?[atom.0];
            let values = (0..length).map(|instant| value(instant).map_or(Truth::Unknown, Truth::from));
            trace = trace.with(atom, values).map_err(unfinished)?;
        }
        if !replay.is_run || trace.mark(formula).map_err(unfinished)?.verdict() != Truth::False {
            return Err(not_replayed());
        }
        Ok(Answer::Refuted(Counterexample::new(trace, replay.instants)))
    }
}

impl Flat {
    fn atom(&self, atom: Condition) -> Checked<Expr> {
        self.atoms
            .get(atom.0)
            .copied()
            .ok_or_else(|| CheckError::Replay("an atom belongs to another model".into()))
    }

    pub(crate) fn formula(&self, formula: &Formula<Condition>) -> Checked<Formula<Expr>> {
        formula.try_map(|&atom| self.atom(atom))
    }

    pub(crate) fn context(&self, context: &Context<Condition>) -> Checked<Context<Expr>> {
        context.try_map(|&atom| self.atom(atom))
    }
}

impl Oracle<Condition> for Model {
    type Witness = Instants;
    type Error = Error;

    fn check(
        &mut self,
        formula: &Formula<Condition>,
        budget: &Budget,
    ) -> Result<Answer<Condition, Instants>, Error> {
        let answer =
            self.ask(budget, |checker, flat| Oracle::check(checker, &flat.formula(formula)?, budget))?;
        self.replayed_answer(answer, formula, budget)
    }

    fn check_hole(
        &mut self,
        context: &Context<Condition>,
        interval: Interval,
        budget: &Budget,
    ) -> Result<Answer<Condition, Instants>, Error> {
        let answer =
            self.ask(budget, |checker, flat| checker.check_hole(&flat.context(context)?, interval, budget))?;
        self.replayed_answer(answer, &context.fill(interval), budget)
    }

    fn has_finite_bound(
        &mut self,
        context: &Context<Condition>,
        budget: &Budget,
    ) -> Result<Option<bool>, Error> {
        self.ask(budget, |checker, flat| checker.has_finite_bound(&flat.context(context)?, budget))
    }

    fn vacuity(&mut self, formula: &Formula<Condition>, budget: &Budget) -> Result<Option<Vacuity>, Error> {
        let vacuity = self.ask(budget, |checker, flat| checker.vacuity(&flat.formula(formula)?, budget))?;
        // What is left open may be whether any run goes on at all.
        if matches!(vacuity, Some(Vacuity::NotRuledOut(_)))
            && let Some(doubt) = self.doubt_about_assumptions(budget)?.filter(Vacuity::checks_nothing)
        {
            return Ok(Some(doubt));
        }
        Ok(vacuity.map(
            |vacuity| if vacuity == Vacuity::NoFairRun { Vacuity::AssumptionsAllowNoStep } else { vacuity },
        ))
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model")
            .field("node", &self.node())
            .field("checker", &self.checker)
            .finish_non_exhaustive()
    }
}
