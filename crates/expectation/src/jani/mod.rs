//! The executable fragment as a model for probabilistic model checkers, such as Storm and the Modest Toolset.

mod expression;

use serde_json::{Value as Json, json};

use crate::dag::Dag;
use crate::error::Result;
use crate::exact::flow::{END, Flow, Point};
use crate::program::effects::{FirstValues, statements};
use crate::program::stmt::Action;
use crate::{Budget, Calculus, Choice, Direction, Expr, Procedure, Program, Stmt, Type, Var};
use expression::{Names, beyond, not};

/// Transient: what a step adds to `wp`, what it takes from `wlp`, and whether the run is over.
const REWARD: &str = "reward";
const LOSS: &str = "loss";
const STOPPED: &str = "stopped";

/// The location after the end, or after a statement that gives 0.
const DONE: &str = "done";
/// The location after a statement that gives ∞, which collects reward for ever.
const INFINITE: &str = "infinite";

struct Exporter<'a> {
    dag: Dag<'a>,
    procedure: &'a Procedure,
    names: Names,
    /// The variables whose arbitrary first value may be read.
    read_unset: Vec<Var>,
    edges: Vec<Json>,
    /// Who resolves the choices, if there are any.
    chooser: Option<Direction>,
}

impl Program {
    /// A procedure as a JANI model: a Markov chain, or a decision process if it has choices.
    ///
    /// Inputs become open constants, as do the first values of variables that are read before they are set. A
    /// Boolean `pre` restricts the initial states. Rules are ignored. The model has these properties:
    ///
    /// | name | value |
    /// | --- | --- |
    /// | `wp` | the expected `post` with all costs, by least fixed points |
    /// | `wlp_complement` | 1 less `wlp`, only for a procedure of that calculus |
    /// | `termination` | the least probability of stopping |
    ///
    /// It fails with a [limitation](crate::Error::is_limitation) on calls, lists, domains, quantifiers, recursive
    /// functions, `havoc` of numbers, assertions that are not Boolean, and a mix of demonic and angelic choice.
    pub fn to_jani(&self, procedure: &str) -> Result<String> {
        let (procedure, budget) = (self.procedure(procedure)?, Budget::unlimited());
        let mut first_values =
            FirstValues { unset: procedure.outputs.iter().cloned().collect(), ..FirstValues::default() };
        first_values.block(procedure.statements());
        first_values.expr(&procedure.combined(&procedure.post));
        let exporter = Exporter {
            dag: Dag::new(self, &budget),
            procedure,
            names: Names::reserving(&[REWARD, LOSS, STOPPED]),
            read_unset: first_values.read.into_iter().collect(),
            edges: Vec::new(),
            chooser: None,
        };
        Ok(format!("{:#}", exporter.model().map_err(|error| error.at(procedure.span))?))
    }
}

fn location(point: usize) -> String {
    format!("l{point}")
}

fn assignment(name: &str, value: Json) -> Json {
    json!({"ref": name, "value": value})
}

fn destination(target: &str, assignments: Vec<Json>) -> Json {
    json!({"location": target, "assignments": assignments})
}

impl Exporter<'_> {
    fn is_wlp(&self) -> bool {
        self.procedure.calculus == Some(Calculus::Wlp)
    }

    fn expr(&mut self, expr: &Expr) -> Result<Json> {
        self.names.expr(&self.dag.simplify(expr)?)
    }

    fn model(mut self) -> Result<Json> {
        let procedure = self.procedure;
        if !procedure.has_body() {
            return Err(beyond("a procedure without a body"));
        }
        let mut constants: Vec<_> =
            procedure.inputs.iter().map(|var| self.names.declaration(var)).collect::<Result<_>>()?;
        let locals = statements(procedure.statements()).filter_map(|statement| {
            if let Action::Declare(var, _) = &statement.action { Some(var) } else { None }
        });
        let (mut variables, mut first_values) = (Vec::new(), Vec::new());
        for var in procedure.outputs.iter().chain(locals) {
            let mut declaration = self.names.declaration(var)?;
            declaration["initial-value"] = if *var.ty() == Type::Bool { json!(false) } else { json!(0) };
            if self.read_unset.contains(var) {
                let first = Var::new(format!("first_{var}"), var.ty().clone());
                constants.push(self.names.declaration(&first)?);
                declaration["initial-value"] = self.names.of(&first).into();
            }
            first_values.push((var, declaration["initial-value"].clone()));
            variables.push(declaration);
        }
        for (name, ty, value) in
            [(REWARD, "real", json!(0)), (LOSS, "real", json!(0)), (STOPPED, "bool", json!(false))]
        {
            variables.push(json!({"name": name, "type": ty, "transient": true, "initial-value": value}));
        }

        let flow = Flow::of(procedure.statements());
        self.finish(&location(END), &procedure.combined(&procedure.post))?;
        for (here, Point { statement, next }) in flow.points.iter().enumerate() {
            let Some(statement) = statement else { continue };
            let added = self.statement(&location(here), statement, next.map(location), &first_values);
            added.map_err(|error| error.at(statement.span))?;
        }
        self.edge(DONE, json!(true), destination(DONE, Vec::new()));
        self.edge(INFINITE, json!(true), destination(INFINITE, vec![assignment(REWARD, json!(1))]));
        let stopped = [DONE, INFINITE]
            .map(|name| json!({"name": name, "transient-values": [assignment(STOPPED, json!(true))]}));
        let locations = Vec::from_iter(
            (0..flow.points.len()).map(|point| json!({"name": location(point)})).chain(stopped),
        );

        let boolean = procedure.pre.iter().filter(|clause| clause.expectation.as_condition().is_some());
        let pre = procedure
            .direction
            .worst_of(boolean.map(|clause| &clause.expectation).filter(|pre| pre.as_literal().is_none()));
        Ok(json!({
            "jani-version": 1,
            "name": procedure.name,
            "type": if self.chooser.is_some() { "mdp" } else { "dtmc" },
            "features": ["derived-operators"],
            "constants": constants,
            "variables": variables,
            "restrict-initial": {"exp": self.expr(&procedure.direction.is_nontrivial(&pre))?},
            "properties": self.properties(),
            "automata": [{"name": "body", "locations": locations, "initial-locations": [location(flow.entry)], "edges": self.edges}],
            "system": {"elements": [{"automaton": "body"}]},
        }))
    }

    fn properties(&self) -> Vec<Json> {
        let total = |chooser: Direction, name| json!({"op": chooser.pick("Emin", "Emax"), "exp": name, "accumulate": ["steps"]});
        let chooser = self.chooser.unwrap_or(Direction::Lower);
        let stops = json!({"op": "Pmin", "exp": {"op": "F", "exp": STOPPED}});
        // Storm cannot read arithmetic on the value of a property, such as a difference from 1.
        let wlp = self.is_wlp().then(|| ("wlp_complement", total(chooser.dual(), LOSS)));
        let all = [("wp", total(chooser, REWARD)), ("termination", stops)].into_iter().chain(wlp);
        let at_start =
            |values| json!({"op": "filter", "fun": "values", "values": values, "states": {"op": "initial"}});
        all.map(|(name, values)| json!({"name": name, "expression": at_start(values)})).collect()
    }

    fn edge(&mut self, source: &str, guard: Json, destination: Json) {
        self.edges.push(json!({"location": source, "guard": {"exp": guard}, "destinations": [destination]}));
    }

    /// Ends the run with a value where the guard holds.
    fn stop(&mut self, source: &str, guard: Json, value: &Expr) -> Result<()> {
        if value.is_infinity() && self.is_wlp() {
            return Err(beyond("an infinite value under wlp"));
        }
        let destination = if value.is_infinity() {
            destination(INFINITE, Vec::new())
        } else {
            let mut gains = vec![assignment(REWARD, self.expr(value)?)];
            if self.is_wlp() {
                gains.push(assignment(LOSS, self.expr(&(Expr::from(1) - value))?));
            }
            destination(DONE, gains)
        };
        self.edge(source, guard, destination);
        Ok(())
    }

    fn finish(&mut self, source: &str, post: &Expr) -> Result<()> {
        let Some(condition) = post.as_condition().filter(|_| post.as_literal().is_none()) else {
            return self.stop(source, json!(true), post);
        };
        let condition = self.expr(&condition)?;
        self.stop(source, not(condition.clone()), &0.into())?;
        self.stop(source, condition, &Expr::infinity())
    }

    fn choose(&mut self, chooser: Direction) -> Result<()> {
        if self.chooser.replace(chooser) == Some(chooser.dual()) {
            Err(beyond("a mix of demonic and angelic choice"))
        } else {
            Ok(())
        }
    }

    fn statement(
        &mut self,
        here: &str,
        statement: &Stmt,
        next: [String; 2],
        first_values: &[(&Var, Json)],
    ) -> Result<()> {
        let go =
            |this: &mut Self, assignments| this.edge(here, json!(true), destination(&next[0], assignments));
        match &statement.action {
            Action::Block(_) => go(self, Vec::new()),
            Action::Declare(var, _) => {
                let name = self.names.of(var);
                go(
                    self,
                    first_values
                        .iter()
                        .filter(|(own, _)| *own == var)
                        .map(|(_, value)| assignment(&name, value.clone()))
                        .collect(),
                );
            }
            Action::Assign(var, value) => {
                let set = assignment(&self.names.of(var), self.expr(value)?);
                go(self, vec![set]);
            }
            Action::Sample(var, distribution) => {
                let outcome = |(probability, value): &(Expr, Expr)| {
                    let mut outcome =
                        destination(&next[0], vec![assignment(&self.names.of(var), self.expr(value)?)]);
                    outcome["probability"] = json!({"exp": self.expr(probability)?});
                    Ok(outcome)
                };
                let outcomes: Vec<_> = distribution.outcomes.iter().map(outcome).collect::<Result<_>>()?;
                self.edges.push(json!({"location": here, "destinations": outcomes}));
            }
            Action::Havoc(direction, vars) => {
                if vars.len() > 8 || vars.iter().any(|var| *var.ty() != Type::Bool) {
                    return Err(beyond("a choice among more values than eight truth values have"));
                }
                self.choose(*direction)?;
                let names = indexmap::IndexSet::<_>::from_iter(vars.iter().map(|var| self.names.of(var)));
                for bits in 0..1u32 << names.len() {
                    go(
                        self,
                        names
                            .iter()
                            .zip(0..)
                            .map(|(name, at)| assignment(name, json!(bits >> at & 1 == 1)))
                            .collect(),
                    );
                }
            }
            Action::Assert(direction, e) | Action::Assume(direction, e) => {
                let condition = e
                    .as_condition()
                    .ok_or_else(|| beyond("an assertion or assumption that is not Boolean"))?;
                let passes = self.expr(&direction.pick(condition.clone(), !condition))?;
                let side = if matches!(statement.action, Action::Assert(..)) {
                    direction.dual()
                } else {
                    *direction
                };
                self.stop(here, not(passes.clone()), &side.best())?;
                self.edge(here, passes, destination(&next[0], Vec::new()));
            }
            Action::Tick(_) if self.is_wlp() => return Err(beyond("a cost under wlp")),
            Action::Tick(cost) => {
                let gain = assignment(REWARD, self.expr(cost)?);
                go(self, vec![gain]);
            }
            Action::If(..) | Action::While(_) => {
                let condition = self.expr(&statement.reads()[0])?;
                self.edge(here, not(condition.clone()), destination(&next[1], Vec::new()));
                self.edge(here, condition, destination(&next[0], Vec::new()));
            }
            Action::Choose(choice @ (Choice::Demonic | Choice::Angelic), _) => {
                self.choose(if *choice == Choice::Demonic { Direction::Lower } else { Direction::Upper })?;
                next.iter().for_each(|target| self.edge(here, json!(true), destination(target, Vec::new())));
            }
            Action::Call(_) => return Err(beyond("a call")),
            Action::Choose(Choice::Additive, _) | Action::Weigh(_) => {
                return Err(beyond("a weight that is no probability"));
            }
            Action::Compare(..) | Action::Validate(_) | Action::Negate(_) => {
                return Err(beyond("a comparison of expectations"));
            }
        }
        Ok(())
    }
}
