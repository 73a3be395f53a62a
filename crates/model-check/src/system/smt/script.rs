//! The text of a certificate.
//!
//! Each check stands alone between two resets, with the same definitions before it. Every solver takes that without
//! a flag, and can use its best method on each.

use std::fmt::Write;
use std::sync::Arc;

use certes_smt_bridge::{BitOp, Op, Sort, Substitution, Term, View};

use super::encode::{Encoded, Encoder};
use super::inquiry::Inquiry;
use super::link::Solved;
use super::machine::{Machine, Outline, Target};
use crate::system::Type;
use crate::system::legs::{Leg, Legs};
use crate::system::observer::Observed;
use crate::system::replay::Problem;
use crate::system::terms::{FIRST_SYMBOL, Id, Number};

/// How many bits count the positions of a stretch of a run.
const POSITION_BITS: u32 = 64;

/// Z3 4.8.12 takes time exponential in the conditionals of a definition, unless they stand under a quantifier. So a
/// definition with more than these gets one that binds nothing.
const MOST_BARE_CONDITIONALS: usize = 6;
const IDLE_QUANTIFIER: &str = "(exists ((unused Bool))";

pub(super) struct Script {
    machine: Arc<Machine>,
    /// Those of the machine's variables.
    names: Vec<String>,
    /// What the numbers of symbols stand for.
    legend: String,
    /// The start and the step, each of the system and of its monitor.
    relations: [(&'static str, Term); 4],
    start_fails: Term,
    target: Target,
    /// The variable of the target that stands for a hole's width, with its value.
    width: Option<(Term, u64)>,
    lemmas: Vec<Term>,
    /// The depth of the induction.
    steps: usize,
}

/// Which variables a function takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arity {
    State,
    Step,
}

fn symbol(variable: &Term) -> &str {
    if let View::Call(function, _) = variable.view() { function.symbol() } else { "" }
}

fn applied(head: &str, operands: impl IntoIterator<Item = String>) -> String {
    let operands = Vec::from_iter(operands);
    match (head, &operands[..]) {
        ("and", []) => "true".to_owned(),
        ("or", []) => "false".to_owned(),
        ("and" | "or", [only]) => only.clone(),
        ("and" | "or", _) => format!("({head}\n  {})", operands.join("\n  ")),
        (_, []) => head.to_owned(),
        _ => format!("({head} {})", operands.join(" ")),
    }
}

fn not(condition: String) -> String {
    applied("not", [condition])
}

fn count(number: u64, sort: &Sort) -> Encoded {
    Encoder::literal(&Number::from_integer(number.into()), Type::Int, sort)
}

impl Script {
    /// `lemmas` are an inductive invariant, given which no breach follows `steps` states without one.
    pub(super) fn new(
        problem: &Problem,
        own: usize,
        machine: Arc<Machine>,
        breaches: &[Id],
        lemmas: Vec<Term>,
        steps: usize,
    ) -> Solved<Self> {
        let terms = &problem.system.terms;
        let mut encoder = Encoder::with(terms, machine.vectors);
        let mut relation = |is_step: bool, is_own: bool| -> Encoded {
            let relation = if is_step { &problem.relations.step } else { &problem.relations.start };
            let is_picked = |variable: usize| machine.cone.contains(variable) && (variable < own) == is_own;
            let assignments =
                relation.assignments.iter().filter(|each| is_picked(each.variable)).map(|each| each.holds);
            let parts = assignments.chain(relation.constraints.iter().copied().filter(|_| is_own));
            let mut parts = parts.map(|part| encoder.at(part, 0)).collect::<Encoded<Vec<_>>>()?;
            for variable in machine.cone.variables().filter(|&variable| is_picked(variable)) {
                let is_input = terms.variables[variable].is_input;
                parts.extend(
                    (is_step || !is_input)
                        .then(|| encoder.domain(variable, usize::from(is_step && !is_input)))
                        .transpose()?,
                );
            }
            Term::all(parts)
        };
        let relations = [
            ("system-start", relation(false, true)?),
            ("system-step", relation(true, true)?),
            ("monitor-start", relation(false, false)?),
            ("monitor-step", relation(true, false)?),
        ];
        // A position follows an `@`, so no name may have one of its own.
        let name = |&(variable, _): &(usize, Type)| {
            terms.variables[variable].name.replace('%', "%25").replace('@', "%40")
        };
        let symbols = (0..).map(|code| {
            (code, terms.value(&Number::from_integer((FIRST_SYMBOL + code).into()), Type::Symbol))
        });
        let symbols = symbols.map_while(|(code, value)| {
            matches!(value, crate::system::Value::Symbol(_))
                .then(|| format!("{code} is {:?}", value.to_string()))
        });
        let lemmas =
            [machine.domain.clone()].into_iter().chain(lemmas).filter(|lemma| lemma.as_bool() != Some(true));
        Ok(Self {
            names: machine.variables.iter().map(name).collect(),
            legend: Vec::from_iter(symbols).join(", "),
            relations,
            start_fails: machine.encode(terms, problem.relations.start.fails)?,
            target: Inquiry::target(&machine, problem, breaches)?,
            width: None,
            lemmas: lemmas.collect(),
            steps,
            machine,
        })
    }

    /// Only the check that a run ends in a violation.
    pub(super) fn of_run(observed: &Observed, run: &Legs) -> Solved<String> {
        let breaches = [observed.is_violated];
        let machine = Machine::new(
            &observed.problem,
            Outline { roots: &breaches, prefers_integers: true, ..Outline::default() },
        )?;
        let script = Self::new(&observed.problem, observed.own, machine.into(), &breaches, Vec::new(), 0)?;
        Ok(script.run(&script.definitions()?, run, None)?)
    }

    /// Restates the target with a name for the width of the observer's hole.
    pub(super) fn name_width(&mut self, observed: &Observed, width: u64) -> Solved<()> {
        let encode = |id| self.machine.encode(&observed.problem.system.terms, id);
        let Some(own) = observed.width.filter(|own| self.machine.cone.contains(own.variable)) else {
            return Ok(());
        };
        let own = encode(own.now)?;
        let parameter = Term::var("interval@width", own.sort().clone());
        let faults = Inquiry::target(&self.machine, &observed.problem, &[observed.atom_fails])?;
        self.target = Target {
            state: encode(observed.is_violated)?.and(&own.equals(&parameter)?)?.or(&faults.state)?,
            ..faults
        };
        self.width = Some((parameter, width));
        Ok(())
    }

    /// The state variables and then the inputs, with this after each name.
    fn variables(&self, suffix: &str) -> Vec<Term> {
        let named =
            |(name, term): (&String, Term)| Term::var(&format!("{name}{suffix}"), term.sort().clone());
        self.names.iter().zip(self.machine.at(0)).map(named).collect()
    }

    /// Of a state and its inputs, and of the next state, those that a function takes.
    fn operands<T: Clone>(&self, arity: Arity, now: &[T], next: &[T]) -> Vec<T> {
        let states = self.machine.states().len();
        if arity == Arity::State { now[..states].to_vec() } else { [now, &next[..states]].concat() }
    }

    fn call(&self, function: &str, arity: Arity, now: &[Term], next: &[Term]) -> String {
        applied(function, self.operands(arity, now, next).iter().map(Term::to_string))
    }

    fn at(&self, function: &str, arity: Arity, position: usize) -> String {
        let [now, next] = [position, position + 1].map(|position| self.variables(&format!("@{position}")));
        self.call(function, arity, &now, &next)
    }

    /// That a state is a violation, with this for a hole's width.
    fn is_violation(&self, state: &[Term], width: &str) -> String {
        let operands = self.operands(Arity::State, state, state);
        applied(
            "violation",
            self.width.iter().map(|_| width.to_owned()).chain(operands.iter().map(Term::to_string)),
        )
    }

    fn definitions(&self) -> Encoded<String> {
        let [now, next] = ["", "@next"].map(|suffix| self.variables(suffix));
        let own = [self.machine.at(0), self.machine.states_at(1)].concat();
        let mut renaming = Substitution::new(own.into_iter().zip(self.operands(Arity::Step, &now, &next)))?;
        let mut text = String::new();
        let mut define = |name: &str, first: Option<&Term>, arity, body: String| {
            let parameters = first.cloned().into_iter().chain(self.operands(arity, &now, &next));
            let parameters =
                Vec::from_iter(parameters.map(|each| format!("({} {})", symbol(&each), each.sort())))
                    .join(" ");
            let _ = writeln!(text, "(define-fun {name} ({parameters}) Bool\n  {body})");
        };
        let mut spelt = |term: &Term| match renaming.apply(term).to_string() {
            body if body.matches("(ite ").count() > MOST_BARE_CONDITIONALS => {
                format!("{IDLE_QUANTIFIER} {body})")
            }
            body => body,
        };
        for (name, relation) in &self.relations {
            define(
                name,
                None,
                if name.ends_with("start") { Arity::State } else { Arity::Step },
                spelt(relation),
            );
        }
        for (name, arity) in [("start", Arity::State), ("step", Arity::Step)] {
            let parts =
                ["system", "monitor"].map(|part| self.call(&format!("{part}-{name}"), arity, &now, &next));
            define(name, None, arity, applied("and", parts));
        }
        let parameter = self.width.as_ref().map(|(parameter, _)| parameter);
        define("violation", parameter, Arity::State, spelt(&self.target.state));
        define("violating-step", None, Arity::Step, spelt(&self.target.step));
        define("failing-start", None, Arity::State, spelt(&self.start_fails));
        for (number, lemma) in (1..).zip(&self.lemmas) {
            define(&format!("lemma-{number}"), None, Arity::State, spelt(lemma));
        }
        let lemmas = (1..=self.lemmas.len())
            .map(|number| self.call(&format!("lemma-{number}"), Arity::State, &now, &next));
        define("invariant", None, Arity::State, applied("and", lemmas));
        if let Some((parameter, width)) = &self.width {
            let _ = writeln!(
                text,
                "(define-fun width () {} {})",
                parameter.sort(),
                count(*width, parameter.sort())?
            );
        }
        Ok(text)
    }

    fn check(&self, claim: &str, definitions: &str, unknowns: &[Term], denial: &str) -> String {
        let logic = match self.machine.uses_bits() {
            true if definitions.contains(IDLE_QUANTIFIER) => "BV",
            true => "QF_BV",
            false => "ALL",
        };
        let mut text = format!("; Check: {claim}.\n(set-logic {logic})\n{definitions}");
        for unknown in unknowns {
            let _ = writeln!(text, "(declare-const {} {})", symbol(unknown), unknown.sort());
        }
        text + &format!("(assert {denial})\n(check-sat)\n(reset)\n\n")
    }

    /// The whole script, perhaps with a run that violates the formula at another width.
    pub(super) fn finish(&self, witness: Option<(&Legs, u64)>) -> Solved<String> {
        let definitions = self.definitions()?;
        let check = |claim: &str, last: usize, denial: Vec<String>| {
            let unknowns =
                Vec::from_iter((0..=last).flat_map(|position| self.variables(&format!("@{position}"))));
            self.check(claim, &definitions, &unknowns, &applied("and", denial))
        };
        let of_state = |function: &str, position| self.at(function, Arity::State, position);
        let step = |position| self.at("step", Arity::Step, position);
        let is_bad = |position: usize| {
            let by_step = applied("and", [step(position), self.at("violating-step", Arity::Step, position)]);
            applied("or", [self.is_violation(&self.variables(&format!("@{position}")), "width"), by_step])
        };
        let mut text = String::new();
        if !self.legend.is_empty() {
            let _ = writeln!(text, "; Among the values of enumerations, {}.", self.legend);
        }
        let is_wrong = applied("or", [not(of_state("invariant", 0)), of_state("failing-start", 0)]);
        text += &check("the invariant holds at the start", 0, vec![of_state("start", 0), is_wrong]);
        text += &check(
            "each step keeps the invariant",
            1,
            vec![of_state("invariant", 0), step(0), not(of_state("invariant", 1))],
        );
        let steps = self.steps;
        let good = (0..steps).flat_map(|position| [step(position), not(is_bad(position))]);
        let invariant = (0..=steps).map(|position| of_state("invariant", position));
        let denial = invariant.chain(good).chain([is_bad(steps)]).collect();
        if steps == 0 {
            text += &check("the invariant implies the property", 1, denial);
        } else {
            let later =
                |rest, position| applied("or", [is_bad(position), applied("and", [step(position), rest])]);
            let early = (0..steps).rev().fold("false".to_owned(), later);
            text += &check(
                &format!("the property holds at the first {steps} positions"),
                steps,
                vec![of_state("start", 0), early],
            );
            text += &check(
                &format!("with the invariant, it holds after any {steps} positions at which it does"),
                steps + 1,
                denial,
            );
        }
        if let Some((run, width)) = witness {
            text += &self.run(&definitions, run, Some(width))?;
        }
        Ok(text)
    }

    /// The variables of a leg, `offset` positions after its first.
    fn values(&self, leg: &Leg, offset: &Term) -> Encoded<Vec<Term>> {
        let value = |(&(variable, ty), term): (&(usize, Type), Term)| {
            let first = Encoder::literal(&leg.row[variable], ty, term.sort())?;
            let Some(&(_, rate)) = leg.rates.iter().find(|(other, _)| *other == variable) else {
                return Ok(first);
            };
            let rate = Encoder::literal(&Number::from_integer(rate.into()), Type::Int, term.sort())?;
            let Sort::BitVec { width, .. } = *term.sort() else { return first.plus(&offset.times(&rate)?) };
            let resize = match offset.sort() {
                Sort::Int => BitOp::FromInt(width),
                _ if width > POSITION_BITS => BitOp::ZeroExtend(width - POSITION_BITS),
                _ => BitOp::Extract(width - 1, 0),
            };
            let change =
                Term::apply(Op::Bits(BitOp::Mul), [Term::apply(Op::Bits(resize), [offset.clone()])?, rate])?;
            Term::apply(Op::Bits(BitOp::Add), [first, change])
        };
        self.machine.variables.iter().zip(self.machine.at(0)).map(value).collect()
    }

    fn run(&self, definitions: &str, run: &Legs, width: Option<u64>) -> Encoded<String> {
        let sort = if self.machine.uses_bits() { Sort::bit_vec(POSITION_BITS)? } else { Sort::Int };
        let offset = Term::var("stretch@offset", sort.clone());
        let add = if self.machine.uses_bits() { Op::Bits(BitOp::Add) } else { Op::Add };
        let later = Term::apply(add, [offset.clone(), count(1, &sort)?])?;
        let mut facts = Vec::new();
        let mut last: Option<Vec<Term>> = None;
        for leg in &run.legs {
            let first = self.values(leg, &count(0, &sort)?)?;
            facts.push(match &last {
                None => self.call("start", Arity::State, &first, &first),
                Some(before) => self.call("step", Arity::Step, before, &first),
            });
            let end = count(leg.length - 1, &sort)?;
            if leg.length > 1 {
                let is_before = Encoder::is_less(&offset, &count(0, &sort)?, Type::Int)?;
                let is_inside = is_before.not()?.and(&Encoder::is_less(&offset, &end, Type::Int)?)?;
                let step =
                    self.call("step", Arity::Step, &self.values(leg, &offset)?, &self.values(leg, &later)?);
                facts.push(applied("=>", [is_inside.to_string(), step]));
            }
            last = Some(self.values(leg, &end)?);
        }
        let width = self
            .width
            .as_ref()
            .zip(width)
            .map(|((parameter, _), width)| count(width, parameter.sort()))
            .transpose()?;
        facts.push(last.map_or("false".to_owned(), |last| {
            self.is_violation(&last, &width.map(|width| width.to_string()).unwrap_or_default())
        }));
        let claim = format!("this run of {} states breaks the next stronger bound", Legs::length(&run.legs));
        Ok(self.check(&claim, definitions, &[offset], &not(applied("and", facts))))
    }
}
