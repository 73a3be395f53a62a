//! No proved bound may contradict the exact value, and no bound that is called false may be true.

use std::collections::BTreeMap;

use crate::Calculus::{Ert, Uwlp, Wlp, Wp};
use crate::Direction::{Lower, Upper};
use crate::*;

use super::generate::{Dialect, Generator, literal, states, table};

fn trivial(direction: Direction) -> Expr {
    if direction == Lower { 0.into() } else { Expr::infinity() }
}

/// A procedure that starts `x` and `b` from its inputs, and has no `pre` yet.
struct Subject {
    inputs: [Var; 2],
    outputs: [Var; 2],
    calculus: Option<Calculus>,
    body: Vec<Stmt>,
    post: Expr,
    /// A procedure that the body calls.
    callee: Option<Procedure>,
}

impl Subject {
    fn new(generator: &Generator, calculus: Option<Calculus>, body: Vec<Stmt>, post: &Expr) -> Self {
        let inputs = [Var::new("x0", Type::UInt), Var::new("b0", Type::Bool)];
        Self {
            inputs,
            outputs: [generator.x.clone(), generator.b.clone()],
            calculus,
            body,
            post: post.clone(),
            callee: None,
        }
    }

    fn procedure(&self, name: &str, direction: Direction) -> Procedure {
        let start = self.outputs.iter().zip(&self.inputs).map(|(output, input)| Stmt::assign(output, input));
        let procedure = self.calculus.into_iter().fold(Procedure::new(name, direction), Procedure::calculus);
        let procedure =
            self.outputs.iter().fold(self.inputs.iter().fold(procedure, Procedure::input), Procedure::output);
        procedure.post(&self.post).body(start.chain(self.body.clone()))
    }

    /// The exact value from each state. None if the program is refused, or mixes fixed points.
    fn values(&self, direction: Direction) -> Option<Vec<Value>> {
        let builder = self.callee.clone().into_iter().fold(Program::builder(), ProgramBuilder::procedure);
        let program = builder.procedure(self.procedure("p", direction)).build().ok()?;
        states().map(|inputs| program.evaluate("p", &inputs, &Budget::unlimited()).ok()).collect()
    }

    fn bounded_by(&self, name: &str, direction: Direction, values: &[Value]) -> Procedure {
        self.procedure(name, direction).pre(table(
            &self.inputs[0],
            &self.inputs[1],
            values,
            trivial(direction),
        ))
    }
}

/// A bound just beyond the value, if there is one.
fn beyond(value: &Value, direction: Direction) -> Option<Value> {
    let step = BigRational::new(1.into(), 1000.into());
    match (value.as_real(), direction) {
        (Some(number), Lower) => Some((number + step).into()),
        (Some(number), Upper) => (*number >= step).then(|| (number - step).into()),
        (None, Lower) => None,
        (None, Upper) => Some(1000.into()),
    }
}

/// The value in one state made false as a bound, and trivial in the others.
fn false_bound(generator: &mut Generator, values: &[Value], direction: Direction) -> Option<Vec<Value>> {
    let at = generator.rng.usize(..values.len());
    let mut bound = vec![trivial(direction).as_literal()?.clone(); values.len()];
    bound[at] = beyond(&values[at], direction)?;
    Some(bound)
}

fn options(generator: &mut Generator) -> Options {
    Options::new().with_cases_from(generator.pick(&[0, usize::MAX]))
}

#[test]
fn without_loops_the_exact_value_is_the_strongest_bound() {
    let (pool, mut undecided, mut total) = (super::pool(), 0, 0);
    for rng in certes_testkit::seeds(8) {
        let mut generator = Generator::new(rng);
        let (mut builder, mut truths) = (Program::builder(), Vec::new());
        for _ in 0..20 {
            let (body, post) = (generator.block(Dialect::Everything, 2), generator.expectation(2));
            let subject = Subject::new(&generator, None, body, &post);
            for direction in [Lower, Upper] {
                let values = subject.values(direction).unwrap();
                let wrong = false_bound(&mut generator, &values, direction);
                for (bound, is_true) in [(values, true)].into_iter().chain(wrong.zip(Some(false))) {
                    builder = builder.procedure(subject.bounded_by(
                        &format!("p{}", truths.len()),
                        direction,
                        &bound,
                    ));
                    truths.push(is_true);
                }
            }
        }
        let program = builder.build().unwrap();
        let report = program.prove_with(&options(&mut generator), &pool, &Budget::unlimited());
        for (procedure, is_true) in program.procedures().zip(truths) {
            total += 1;
            match (report.verdict(procedure.name()).unwrap(), is_true) {
                (Verdict::Holds(_), true) | (Verdict::Refuted(_), false) => {}
                (
                    Verdict::Unknown(Reason::Solver(smt::Reason::Timeout(_) | smt::Reason::Incomplete(_))),
                    _,
                ) => undecided += 1,
                (verdict, _) => panic!("the bound is {is_true}, but: {verdict}\n{procedure:#?}"),
            }
        }
    }
    assert!(undecided * 10 < total, "{undecided} of {total} are undecided");
}

const RULES: [&str; 8] = ["invariant", "k-induction", "unroll", "omega", "ast", "past", "ost", "call"];

/// A loop, for which annotations are made from exact values and then often spoilt.
struct Sketch {
    guard: Expr,
    body: Vec<Stmt>,
    rest: Vec<Stmt>,
    post: Expr,
}

impl Sketch {
    fn with(&self, generator: &Generator, calculus: Option<Calculus>, rule: Rule) -> Subject {
        let looped = Stmt::while_loop(&self.guard, rule, self.body.clone());
        Subject::new(generator, calculus, [vec![looped], self.rest.clone()].concat(), &self.post)
    }

    /// The value of the loop under some calculus, which may not be the one that is claimed.
    fn some_fixed_point(&self, generator: &mut Generator, likely: Calculus, outside: Expr) -> Option<Expr> {
        let calculus = generator.pick(&[likely, likely, likely, Wp, Wlp, Uwlp]);
        let mut values = self.with(generator, Some(calculus), Rule::unroll(0)).values(Lower)?;
        if generator.rng.u8(..3) == 0 {
            let (at, direction) = (generator.rng.usize(..values.len()), generator.direction());
            values[at] = beyond(&values[at], direction).unwrap_or(1.into());
        }
        Some(match generator.rng.u8(..6) {
            0 => generator.expectation(1),
            _ => table(&generator.x, &generator.b, &values, outside),
        })
    }

    /// The expected number of iterations, with costs.
    fn iterations(&self, generator: &Generator) -> Option<Vec<Value>> {
        let counted = Self {
            body: [vec![Stmt::tick(1)], self.body.clone()].concat(),
            rest: vec![],
            post: 0.into(),
            guard: self.guard.clone(),
        };
        counted.with(generator, Some(Ert), Rule::unroll(0)).values(Upper)
    }

    fn rule(
        &self,
        generator: &mut Generator,
        name: &str,
        direction: Direction,
        calculus: Option<Calculus>,
    ) -> Option<Rule> {
        let (x, b) = (generator.x.clone(), generator.b.clone());
        let by_iteration = calculus.unwrap_or(if direction == Lower { Wp } else { Uwlp });
        let by_induction = calculus.unwrap_or(if direction == Lower { Uwlp } else { Wp });
        let finite = |values: Vec<Value>| {
            Vec::from_iter(values.into_iter().map(|n| if n == Value::Infinity { 4.into() } else { n }))
        };
        let iterations = table(&x, &b, &finite(self.iterations(generator)?), 0.into());
        let rule = match name {
            "invariant" | "k-induction" => {
                let k = if name == "invariant" { 1 } else { generator.rng.u32(2..4) };
                return Some(Rule::k_induction(
                    k,
                    self.some_fixed_point(generator, by_induction, trivial(direction))?,
                ));
            }
            "unroll" => Rule::unroll(generator.rng.u32(..5)),
            "omega" => {
                let n = Var::new("n", Type::UInt);
                let start = match by_iteration {
                    Wlp => 1.into(),
                    Uwlp => Expr::infinity(),
                    _ => 0.into(),
                };
                let limit = self.some_fixed_point(
                    generator,
                    by_iteration,
                    if start.as_literal() == Some(&0.into()) { 0.into() } else { Expr::infinity() },
                )?;
                let delay = generator.pick(&[0.into(), x.expr(), iterations.clone(), iterations]);
                Rule::omega_invariant(&n, delay.le(&n).ite(limit, start))
            }
            "ast" => {
                let variant = generator.pick(&[
                    x.expr(),
                    0.into(),
                    0.into(),
                    &x + b.expr().ite(1, 0),
                    iterations.clone(),
                    iterations,
                ]);
                let invariant =
                    generator.pick(&[true.into(), x.expr().lt(3), x.expr().lt(3), x.expr().lt(2)]);
                let [probability, decrease] = [(); 2].map(|()| {
                    if generator.rng.u8(..4) > 0 {
                        Expr::ratio(1, 50)
                    } else {
                        generator.rng.i32(0..2).into()
                    }
                });
                return Some(Rule::ast(
                    invariant,
                    variant,
                    &Var::new("v", Type::UReal),
                    probability,
                    decrease,
                ));
            }
            "past" => {
                let ranking =
                    generator.pick(&[iterations.clone(), iterations * 2, &x * 2, self.guard.iverson() * 3]);
                return Some(Rule::past(ranking, Expr::ratio(1, 2), 1));
            }
            _ => {
                let invariant = self.some_fixed_point(generator, Wp, self.post.clone())?;
                return Some(Rule::ost(
                    invariant,
                    iterations * generator.pick(&[1, 3, 3]),
                    generator.pick(&[0, 50, 50]),
                    &self.post,
                ));
            }
        };
        Some(match generator.rng.u8(..6) {
            0 => rule.with_terminator(generator.pick(&[0.into(), 1.into(), Expr::infinity(), x.expr()])),
            _ => rule,
        })
    }
}

fn subject(generator: &mut Generator, rule: &str, direction: Direction, name: &str) -> Option<Subject> {
    let (fitting, dialects) = match rule {
        "ast" | "ost" => (Some(Wp), [Dialect::Plain, Dialect::Plain, Dialect::Costs, Dialect::Assertions]),
        "past" => (Some(Ert), [Dialect::Plain, Dialect::Costs, Dialect::Costs, Dialect::Assertions]),
        _ => (
            generator.pick(&[Some(Wp), Some(Wlp), Some(Uwlp), Some(Ert)]),
            [Dialect::Plain, Dialect::Plain, Dialect::Costs, Dialect::Assertions],
        ),
    };
    let calculus = generator.pick(&[fitting, fitting, fitting, fitting, None, None, Some(Wlp), Some(Uwlp)]);
    let dialect = generator.pick(&dialects);
    let post = if calculus == Some(Wlp) || generator.rng.bool() {
        generator.event()
    } else {
        generator.expectation(1)
    };
    let post = if rule == "ast" && generator.rng.u8(..3) > 0 { 1.into() } else { post };
    let rest = if rule != "ost" && generator.rng.u8(..3) == 0 { generator.block(dialect, 0) } else { vec![] };
    // Outside the states that the evaluator visits, the loop does not run.
    let guard = generator.condition(0).and(generator.x.expr().lt(3));
    let mut sketch = Sketch { guard, body: generator.block(dialect, 1), rest, post };
    if matches!(rule, "ast" | "past" | "ost") && generator.rng.u8(..3) > 0 {
        // Few random loops end. This one does, unless a choice or a condition can avoid the reset.
        let reset = [
            Stmt::sample(&generator.x, Distribution::uniform(0, 2)),
            Stmt::sample(&generator.b, Distribution::bernoulli(1, 1)),
        ];
        sketch.body.push(match generator.rng.u8(..4) {
            0 => Stmt::choose(Choice::Demonic, reset, generator.block(dialect, 0)),
            1 => Stmt::if_else(generator.condition(0), reset, generator.block(dialect, 0)),
            _ => Stmt::block(reset),
        });
    }
    if generator.rng.u8(..8) == 0 {
        let inner = generator.pick(&[Rule::unroll(3), Rule::invariant(1), Rule::invariant(0)]);
        sketch.body.push(Stmt::while_loop(generator.condition(0), inner, generator.block(Dialect::Plain, 0)));
    }
    let annotation =
        sketch.rule(generator, if rule == "call" { "invariant" } else { rule }, direction, calculus)?;
    let looped = sketch.with(generator, calculus, annotation);
    if rule != "call" {
        return Some(looped);
    }
    let callee = looped.bounded_by(&format!("{name} callee"), direction, &looped.values(direction)?);
    let call = Stmt::call(callee.name(), looped.outputs.iter().map(Var::expr), &looped.outputs);
    let post = if generator.rng.bool() { sketch.post } else { generator.expectation(1) };
    Some(Subject { callee: Some(callee), ..Subject::new(generator, calculus, vec![call], &post) })
}

#[test]
fn no_rule_contradicts_the_exact_value() {
    let (pool, mut tally) = (super::pool(), BTreeMap::<_, u32>::new());
    for (seed, rng) in certes_testkit::seeds(24).enumerate() {
        let mut generator = Generator::new(rng);
        let (mut builder, mut cases) = (Program::builder(), Vec::new());
        for (number, &rule) in RULES.iter().cycle().take(5 * RULES.len()).enumerate() {
            let is_lower = matches!(rule, "ast" | "ost") && generator.rng.u8(..5) > 0;
            let direction = if is_lower { Lower } else { generator.direction() };
            let Some(subject) = subject(&mut generator, rule, direction, &number.to_string()) else {
                continue;
            };
            let Some(values) = subject.values(direction) else { continue };
            builder = subject.callee.clone().into_iter().fold(builder, ProgramBuilder::procedure);

            let mut weak = vec![trivial(direction).as_literal().unwrap().clone(); values.len()];
            let at = generator.rng.usize(..values.len());
            let slack = if direction == Lower {
                literal(&values[at]).min(1) * Expr::ratio(1, 2)
            } else {
                literal(&values[at]) + 9
            };
            weak[at] = Subject::new(&generator, None, vec![], &slack).values(direction).unwrap().remove(0);
            let is_informative = trivial(direction).as_literal() != Some(&weak[at]);
            let wrong = false_bound(&mut generator, &values, direction).map(|bound| (bound, false, true));
            for (bound, is_true, counts) in
                [(values, true, false), (weak, true, is_informative)].into_iter().chain(wrong)
            {
                let procedure = subject.bounded_by(&format!("p{}", cases.len()), direction, &bound);
                builder = builder.procedure(procedure.clone());
                cases.push((rule, procedure, is_true, counts));
            }
        }
        let report =
            builder.build().unwrap().prove_with(&options(&mut generator), &pool, &Budget::unlimited());
        for (rule, procedure, is_true, counts) in cases {
            let verdict = report.verdict(procedure.name()).unwrap();
            let (word, is_wrong) = match verdict {
                Verdict::Holds(proof) if proof.premises().is_empty() => ("proved", !is_true),
                Verdict::Refuted(_) => ("false", is_true),
                Verdict::Unknown(
                    Reason::Solver(smt::Reason::WrongModel | smt::Reason::Failed(_)) | Reason::Limit(_),
                ) => ("broken", true),
                _ => ("other", false),
            };
            assert!(!is_wrong, "seed {seed}, {rule}: the bound is {is_true}, but: {verdict}\n{procedure:#?}");
            *tally.entry((rule, word)).or_default() += u32::from(counts);
        }
    }
    // The annotations must be good often enough for an unsound rule to show.
    for key in RULES.map(|rule| (rule, "proved")).into_iter().chain([("unroll", "false")]) {
        assert!(tally.get(&key).is_some_and(|&count| count >= 2), "{key:?} is too rare: {tally:?}");
    }
}
