//! Random programs: what is proved never fails in the interpreter, and every real failure replays.

use std::sync::Arc;
use std::time::Duration;

use certes_testkit::{Rng, seeds};
use certes_vcgen::{
    Budget, Definition, Expr, Function, Halt, InferOptions, Loop, Op, Procedure, Program, QueryLimits, Stmt,
    Type, Value, Var, Verdict,
};

struct Generator<'a> {
    rng: &'a mut Rng,
    numbers: Vec<Var>,
    /// How many of the numbers, from the first, may be written.
    writable: usize,
    items: &'a Var,
    table: &'a Var,
    byte: Var,
    triangle: &'a Function,
    /// Whether it is writing `main`, which has the map and the byte, and may call `helper`.
    in_main: bool,
}

impl Generator<'_> {
    fn target(&mut self) -> Var {
        self.numbers[self.rng.usize(0..self.writable)].clone()
    }

    fn number(&mut self, depth: u8) -> Expr {
        let below = depth.saturating_sub(1);
        match self.rng.u8(0..if depth == 0 { 4 } else { 17 }) {
            0 => self.rng.i64(-2..5).into(),
            4 | 5 => self.number(below) + self.number(below),
            6 => self.number(below) - self.number(below),
            7 => self.number(below) * self.rng.i64(-2..4),
            8 => self.number(below) / self.rng.i64(-2..4),
            9 => self.number(0) % self.number(0),
            10 => self.items.get(self.number(below)),
            11 => self.items.length(),
            12 => self.condition(below).ite(self.number(below), self.number(below)),
            13 => self.triangle.call([self.number(0)]),
            14 if self.in_main => self.table.get(self.number(0)),
            _ => self.numbers[self.rng.usize(0..self.numbers.len())].expr(),
        }
    }

    fn condition(&mut self, depth: u8) -> Expr {
        let below = depth.saturating_sub(1);
        match self.rng.u8(0..if depth == 0 { 1 } else { 12 }) {
            1..=4 => {
                let op =
                    self.rng.choice([Op::And, Op::Or, Op::Or, Op::Implies, Op::StrictOr, Op::Xor]).unwrap();
                Expr::apply(op, [self.condition(below), self.condition(below)])
            }
            5 => {
                let at = Var::new("k", Type::Int);
                let (end, body) = (
                    self.items.length() + i64::from(self.rng.u8(0..6) == 0),
                    self.items.get(&at).le(self.number(0)),
                );
                if self.rng.bool() {
                    Expr::forall_in(&at, 0, end, body)
                } else {
                    Expr::exists_in(&at, 0, end, body)
                }
            }
            6 => Expr::apply(self.rng.choice([Op::Eq, Op::Ne]).unwrap(), [self.sequence(), self.items.old()]),
            7 if self.in_main => self.table.contains(self.number(0)),
            8 if self.in_main => (&self.byte + 200).gt(&self.byte),
            _ => Expr::apply(
                self.rng.choice([Op::Lt, Op::Le, Op::Ge, Op::Eq, Op::Ne]).unwrap(),
                [self.number(depth), self.number(below)],
            ),
        }
    }

    /// Half of these are nearly always true, so that executions get past them.
    fn claim(&mut self) -> Expr {
        if self.rng.bool() { self.number(1).differs(self.rng.i64(-9..9)) } else { self.condition(2) }
    }

    fn sequence(&mut self) -> Expr {
        match self.rng.u8(0..5) {
            0 => self.items.concat(Expr::seq(Type::Int, [self.number(0)])),
            1 => Expr::seq(Type::Int, [self.number(0)]).concat(self.items),
            2 => Expr::apply(Op::Repeat, [self.number(0), self.number(0)]),
            3 => self.items.updated(self.number(0), self.number(0)),
            _ => self.items.expr(),
        }
    }

    fn block(&mut self, depth: u8, in_loop: bool) -> Vec<Stmt> {
        (0..self.rng.usize(1..4)).map(|_| self.statement(depth, in_loop)).collect()
    }

    fn looping(&mut self, depth: u8) -> Stmt {
        let (counter, bound) = (Var::new("i", Type::Int), self.number(0));
        let mut looping = Loop::new(counter.lt(bound).and(counter.lt(4))).invariant(counter.ge(0));
        self.numbers.push(counter.clone());
        for _ in 0..self.rng.usize(0..3) {
            looping = looping.invariant(self.claim());
        }
        looping = match self.rng.u8(0..6) {
            0 => looping.decreases(self.number(1)),
            1 => looping.modifies([&counter, &self.target()]),
            2 => looping.unrolled(2),
            3 => looping
                .before_guard([Stmt::assign(&self.target(), self.number(1))])
                .unrolled(self.rng.usize(0..2)),
            _ => looping,
        };
        let body = [vec![Stmt::assign(&counter, &counter + 1)], self.block(depth, true)].concat();
        self.numbers.pop();
        Stmt::block([Stmt::declare(&counter, 0), looping.body(body)])
    }

    fn statement(&mut self, depth: u8, in_loop: bool) -> Stmt {
        match self.rng.u8(if depth == 0 { 5 } else { 0 }..20) {
            0..=2 => Stmt::if_else(
                self.condition(1),
                self.block(depth - 1, in_loop),
                self.block(depth - 1, in_loop),
            ),
            3 | 4 => self.looping(depth - 1),
            5..=8 => Stmt::assert(self.claim()),
            9 => Stmt::assume(self.claim()),
            10 => Stmt::havoc(&self.target()),
            11 => Stmt::assign(self.items.get(self.number(0)), self.number(1)),
            12 if self.in_main => Stmt::assign(self.items, self.sequence()),
            13 if self.in_main => Stmt::assign(self.table.get(self.number(0)), self.number(1)),
            14 | 15 if self.in_main => {
                Stmt::call("helper", [self.number(1), self.items.expr()], [&self.target()])
            }
            16 => {
                let exits = [Stmt::return_now(), Stmt::stop(), Stmt::break_loop(), Stmt::continue_loop()];
                Stmt::if_then(
                    self.condition(0),
                    [exits[self.rng.usize(0..if in_loop { 4 } else { 2 })].clone()],
                )
            }
            _ => Stmt::assign(&self.target(), self.number(2)),
        }
    }
}

/// A program, and the inputs of its `main`.
fn generate(rng: &mut Rng) -> (Program, [Var; 6]) {
    let [global, x, y, p, r, n] = crate::ints(["g", "x", "y", "p", "r", "n"]);
    let [items, theirs] = ["a", "b"].map(|name| Var::new(name, Type::seq(Type::Int)));
    let (table, byte) = (Var::new("m", Type::map(Type::Int, Type::Int)), Var::new("w", Type::unsigned(8)));
    let triangle = Function::new("triangle", [&n], Type::Int);
    let definition = Definition::new(&triangle, n.le(0).or(n.gt(4)).ite(0, &n + triangle.call([&n - 1])));
    let numbers = vec![global.clone(), p.clone()];
    let mut with = Generator {
        rng,
        numbers,
        writable: 1,
        items: &theirs,
        table: &table,
        byte: byte.clone(),
        triangle: &triangle,
        in_main: false,
    };

    let helper = Procedure::new("helper")
        .parameter(&p)
        .fixed_length_reference(&theirs)
        .result(&r)
        .requires(with.claim());
    (with.numbers, with.writable) = (vec![global.clone(), r.clone(), p], 2);
    let helper = helper
        .ensures(with.claim())
        .ensures(r.ge(global.old()).or(with.condition(0)))
        .body(with.block(1, false));
    let helper = if with.rng.u8(0..4) == 0 { helper.inlined() } else { helper };

    (with.numbers, with.writable, with.items, with.in_main) =
        (vec![global.clone(), x.clone(), y.clone()], 3, &items, true);
    let main = [&x, &y, &items, &table, &byte].into_iter().fold(Procedure::new("main"), Procedure::reference);
    let main = main.ensures(with.claim()).body([with.block(2, false), with.block(1, false)].concat());
    let program = Program::builder()
        .global(&global)
        .function(definition)
        .procedure(helper)
        .procedure(main)
        .build()
        .unwrap();
    (program, [global, x, y, items, table, byte])
}

fn value(rng: &mut Rng, ty: &Type) -> Value {
    match ty {
        Type::Seq(element) => {
            Value::Seq(Arc::new((0..rng.usize(0..5)).map(|_| value(rng, element)).collect()))
        }
        Type::Map(key, element) => Value::Map(Arc::new(
            (0..rng.usize(0..6)).map(|_| (value(rng, key), value(rng, element))).collect(),
        )),
        Type::Machine { .. } => rng.i64(0..256).into(),
        _ => rng.i64(-3..6).into(),
    }
}

#[test]
fn proofs_and_failures_agree_with_the_interpreter() {
    let (pool, budget) = (
        crate::pool().with_limits(QueryLimits::new().with_time(Duration::from_millis(300))),
        Budget::unlimited(),
    );
    let (mut proved, mut replayed, mut met, mut missed) = (0, 0, 0, 0);
    for (seed, mut rng) in seeds(40).enumerate() {
        let (program, inputs) = generate(&mut rng);
        let report = program.conditions().unwrap().prove(&pool, &budget);
        let mut failures = Vec::new();
        for _ in 0..300 {
            let inputs = inputs.clone().map(|var| (var.clone(), value(&mut rng, var.ty())));
            if let Err(Halt::Failed(failure)) =
                program.run("main", &inputs, |var| Some(value(&mut rng, var.ty())), &budget)
            {
                failures.push(failure);
            }
        }
        for finding in report.findings() {
            let (obligation, verdict) = (finding.obligation(), finding.verdict());
            // A repeated body has several obligations for one check, which is safe only if all are proved.
            let failure = failures.iter().find(|failure| failure.violates(obligation));
            let copies = || {
                report
                    .findings()
                    .iter()
                    .filter(|copy| failure.is_some_and(|failure| failure.violates(copy.obligation())))
            };
            met += usize::from(failure.is_some());
            missed += usize::from(
                failure.is_some()
                    && copies().all(|finding| !matches!(finding.verdict(), Verdict::Refuted(_))),
            );
            match verdict {
                Verdict::Holds(_) => {
                    proved += 1;
                    assert!(
                        failure.is_none() || copies().any(|copy| !copy.verdict().holds()),
                        "seed {seed}: {obligation:?}, {failure:?}"
                    );
                }
                Verdict::Refuted(counterexample) => {
                    replayed += 1;
                    let mut choices = counterexample.choices().iter().map(|(_, value)| value.clone());
                    let run =
                        program.run(obligation.owner(), counterexample.inputs(), |_| choices.next(), &budget);
                    assert!(
                        matches!(&run, Err(Halt::Failed(failure)) if failure.violates(obligation)),
                        "seed {seed}: {run:?}"
                    );
                }
                _ => {}
            }
        }
    }
    println!(
        "{proved} proved, {replayed} replayed; the search missed {missed} of the {met} failures that testing met"
    );
    assert!(proved > 100 && replayed > 100 && missed * 10 <= met, "{proved} {replayed} {missed} {met}");
}

/// Inference adds only what the prover then confirms, and hides no failure.
#[test]
fn inferred_clauses_hold_in_the_interpreter() {
    let pool = crate::pool().with_limits(QueryLimits::new().with_time(Duration::from_millis(300)));
    let budget = Budget::unlimited();
    let options = InferOptions::new().with_time(Duration::from_millis(400));
    let mut runs = 0;
    for (seed, mut rng) in seeds(12).enumerate() {
        let (program, inputs) = generate(&mut rng);
        let inferred = program.infer_with(&options, &pool, &budget).unwrap();
        for _ in 0..50 {
            let inputs = inputs.clone().map(|var| (var.clone(), value(&mut rng, var.ty())));
            let [before, after] = [&program, inferred.program()].map(|each| {
                let mut rng = rng.clone();
                let ending = each.run("main", &inputs, |var| Some(value(&mut rng, var.ty())), &budget);
                ending.map_err(|halt| halt.to_string())
            });
            assert_eq!(before, after, "seed {seed}: {:?}", inferred.loops());
            runs += usize::from(before.is_ok() && !inferred.loops().is_empty());
        }
    }
    assert!(runs > 0);
}
