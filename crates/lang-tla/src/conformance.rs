//! Whether a log of real code is a behaviour of an instance.

mod cell;

use certes_model_check::log::{self, Options, Table, names};
use certes_model_check::{Budget, Conformance, Follower, Model as _, Reason, Sink};
use certes_syntax::{Diagnostic, Source};

use self::cell::Matcher;
use crate::fault::Cause;
use crate::program::NodeId;
use crate::resolve::{Body, Symbol};
use crate::{Action, Failure, Fault, Instance, Model, State, Trace};

/// How a log's rows are spaced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Each row is one step on from the row before. A log that fits only if some rows take no step is
    /// [unknown](Followed::idle_rows): TLA+ allows that, but it is also how a frozen implementation looks.
    #[default]
    EveryStep,
    /// Each row is exactly one step on, though a dead end repeats. A row that takes no step departs.
    Lockstep,
    /// Steps that change nothing that the latest row records may also go unlogged.
    HiddenSteps,
    /// Each row is one step on, or no step.
    Stutter,
    /// Both of the last two.
    HiddenStepsAndStutter,
}

impl Pace {
    pub(crate) fn hides_steps(self) -> bool {
        matches!(self, Self::HiddenSteps | Self::HiddenStepsAndStutter)
    }

    pub(crate) fn stutters(self) -> bool {
        matches!(self, Self::Stutter | Self::HiddenStepsAndStutter)
    }
}

/// A message names this many rows that take no step.
const MOST_NAMED: usize = 10;

/// The result of [`Instance::follow`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Followed {
    /// Whether some behaviour fits the log.
    pub conformance: Conformance<Trace>,
    /// The columns that were compared with the model.
    pub observed: Vec<String>,
    /// The columns that name nothing in the model's state.
    pub ignored: Vec<String>,
    /// If the log departs: the step from the end of the run that comes nearest to the row.
    pub nearest: Option<Nearest>,
    /// If the log fits only where some rows take no step: those rows, or with hidden steps the first of them.
    pub idle_rows: Vec<usize>,
    /// How many rows the log has.
    pub rows: usize,
    #[cfg(feature = "assurance")]
    pub(crate) scope: certes_assurance::Scope,
}

/// A step of the model that nearly fits a row.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nearest {
    /// Its action, or `None` for an initial state.
    pub action: Option<String>,
    /// Each column that it does not fit.
    pub differences: Vec<Difference>,
}

/// A column in which a step and a row differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The column.
    pub column: String,
    /// What the row has.
    pub logged: String,
    /// What the step gives.
    pub model: String,
}

/// For each row, its cells in the observed columns.
type Rows = Vec<Vec<(usize, NodeId, serde_json::Value)>>;

impl Instance {
    /// How to [open](log::open) a log of this instance.
    pub fn log_options(&self) -> Options {
        let names = self.resolved.names.keys().filter(|name| self.has_a_value(name));
        Options::new().with_wanted(names).with_values_whole()
    }

    /// Reads a log from its text.
    pub fn read_log(&self, source: &Source) -> Result<Table, Diagnostic> {
        let options = self.log_options();
        let budget = Budget::unlimited();
        let rows = log::open(source.text().as_bytes(), &options, &budget);
        rows.and_then(|rows| Table::read(rows, &options, &budget)).map_err(|error| {
            Diagnostic::error(error.to_string())
                .at(source, source.line_span(error.line_number()).unwrap_or_default())
        })
    }

    /// The expression that a column stands for: a name of the root module, perhaps with keys or fields.
    fn observable(&self, column: &str) -> Option<String> {
        let column = column.trim();
        let (name, path) = column.split_at(column.find(['[', '.']).unwrap_or(column.len()));
        let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        if name.chars().all(is_word) && self.has_a_value(name) {
            return Some(column.into());
        }
        let mut alike = self.variables().iter().filter(|variable| variable.eq_ignore_ascii_case(name));
        alike.next().filter(|_| alike.next().is_none()).map(|variable| format!("{variable}{path}"))
    }

    /// Whether a name is a variable, or the user's own constant or definition with no parameters.
    fn has_a_value(&self, name: &str) -> bool {
        let Some(&Symbol::Definition(id)) = self.resolved.names.get(name) else { return false };
        let definition = &self.resolved.definitions[id];
        matches!(definition.body, Body::Variable(_))
            || definition.parameters.is_empty()
                && !self.resolved.is_built_in(definition.name.place)
                && self.program.heap.model_value(name).is_none()
    }

    /// Decides whether a log is the start of a behaviour. Its first row is an initial state.
    ///
    /// A column is a variable, a definition about one state, or a part of one, as `pc[p1]`. What a row leaves
    /// out may have any value. Constraints, fairness, `VIEW` and `SYMMETRY` are set aside. A column that
    /// nearly names a variable is an error, since to ignore it would hide what it shows.
    pub fn follow(&mut self, log: &Table, pace: Pace, budget: &Budget) -> Result<Followed, Failure> {
        self.program.budget = budget.clone();
        let (mut nodes, mut observed, mut ignored) = (Vec::new(), Vec::new(), Vec::new());
        for column in log.columns() {
            let source = self.observable(column).map(|text| Source::new("a column of the log", text));
            let node =
                source.map(|source| self.compile(&source, |compiler, term| compiler.state_function(term)));
            let node = node.transpose()?.flatten().filter(|&node| !self.program.reads_state(node, 1));
            if node.is_some() { &mut observed } else { &mut ignored }.push(column.clone());
            nodes.push(node);
        }
        for column in &ignored {
            if let Some(name) =
                names::near_miss(column, self.variables().iter().map(String::as_str), log.columns())
            {
                let message =
                    format!("the log's column `{}` is nearly the variable `{name}`", column.escape_debug());
                return Err(Diagnostic::error(message)
                    .with_help("give it that name, or one unlike it")
                    .into());
            }
        }
        let matcher = Matcher::new(&self.program.heap, &self.resolved);
        let cells = |row| {
            log.cells(row)
                .map(|(column, cell)| (column, cell.to_json()))
                .filter(|(_, cell)| !matcher.is_blank(cell))
                .filter_map(|(column, cell)| Some((column, nodes[column]?, matcher.structured(&cell))))
        };
        let rows: Rows = (0..log.rows()).map(|row| cells(row).collect()).collect();
        if !rows.iter().flatten().any(|(_, node, _)| self.program.reads_state(*node, 0)) {
            let help = format!("the variables are: {}", self.variables().join(", "));
            return Err(Diagnostic::error("the log records nothing of the model's state")
                .with_help(help)
                .into());
        }
        let model_that = |stutters: bool| {
            let mut model = Model::new(self, self.behaviour()?, false);
            model.is_timed = !stutters;
            Ok::<_, Diagnostic>(model)
        };
        let model = model_that(pace.stutters())?;
        let comparison = Comparison { model: &model, rows, matcher };
        let search = |model: &Model<'_>| {
            let follower = Follower::new(model);
            let follower = if pace.hides_steps() { follower.with_hidden_steps() } else { follower };
            follower
                .follow(log.rows(), |row, state| comparison.fits(row, state), budget)
                .map_err(|error| model.explain(error))
        };
        let mut found = search(&model)?;
        let mut idle_rows = Vec::new();
        if let Conformance::Departs { row, .. } = found
            && matches!(pace, Pace::EveryStep | Pace::HiddenSteps)
        {
            found = search(&model_that(true)?)?;
            if let Conformance::Conforms(run) = &found {
                let idle = run
                    .steps()
                    .zip(1..)
                    .filter_map(|(step, row)| step.label.is_none().then_some(row))
                    .collect();
                idle_rows = if pace.hides_steps() { vec![row] } else { idle };
                found = Conformance::Unknown(Reason::GaveUp(fits_only_idle(&idle_rows)));
            }
        }
        let (conformance, nearest) = match found {
            Conformance::Departs { row, run } => {
                let nearest = comparison.nearest(log, row, run.states().last(), budget);
                let mut differences = nearest.iter().flat_map(|nearest| &nearest.differences);
                if let Some(Difference { column, logged, .. }) = differences.find(|each| {
                    each.model.parse::<i32>().is_ok() && comparison.matcher.is_unreadable_number(&each.logged)
                }) {
                    let message = format!(
                        "line {} of the log: `{column}` is a number, but `{logged}` is not one that can be read",
                        log.line(row)
                    );
                    let help =
                        "write digits with no unit and no mark of thousands, or nothing if it is not known";
                    return Err(Diagnostic::error(message).with_help(help).into());
                }
                (Conformance::Departs { row, run: model.trace(&run) }, nearest)
            }
            other => (other.map(|run| model.trace(&run)), None),
        };
        Ok(Followed {
            conformance,
            observed,
            ignored,
            nearest,
            idle_rows,
            rows: log.rows(),
            #[cfg(feature = "assurance")]
            scope: self.conformance_scope(pace),
        })
    }
}

fn fits_only_idle(rows: &[usize]) -> String {
    let named = Vec::from_iter(rows.iter().take(MOST_NAMED).map(usize::to_string)).join(", ");
    let more = if rows.len() > MOST_NAMED {
        format!(" and {} more", rows.len() - MOST_NAMED)
    } else {
        String::new()
    };
    format!("the log fits only if no step is taken at row {named}{more}")
}

struct Comparison<'a> {
    model: &'a Model<'a>,
    rows: Rows,
    matcher: Matcher<'a>,
}

impl Comparison<'_> {
    /// A column's value in a state, or `None` where it has none, as `queue[3]` when the queue is short.
    fn value(&self, node: NodeId, state: &State) -> Result<Option<crate::value::Value>, Fault> {
        let value = self.model.instance.evaluate(|evaluator| {
            self.model.layout.load(evaluator, 0, state);
            evaluator.value(node)
        });
        value
            .map(Some)
            .or_else(|fault| if fault.cause() == Cause::Meaningless { Ok(None) } else { Err(fault) })
    }

    fn fits(&self, row: usize, state: &State) -> Result<bool, Fault> {
        for (_, node, cell) in &self.rows[row] {
            if !self.value(*node, state)?.is_some_and(|value| self.matcher.matches(cell, value)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn differences(&self, log: &Table, row: usize, state: &State) -> Vec<Difference> {
        let heap = &self.model.instance.program.heap;
        let difference = |(column, node, cell): &(usize, NodeId, serde_json::Value)| {
            let own = match self.value(*node, state).ok().flatten() {
                Some(value) if self.matcher.matches(cell, value) => return None,
                value => value.map_or("undefined".into(), |value| heap.brief(value)),
            };
            Some(Difference {
                column: log.columns()[*column].clone(),
                logged: cell.as_str().map_or(cell.to_string(), String::from),
                model: own,
            })
        };
        self.rows[row].iter().filter_map(difference).collect()
    }

    fn nearest(&self, log: &Table, row: usize, from: Option<&State>, budget: &Budget) -> Option<Nearest> {
        let mut sink = Sink::<(Action, State)>::new(budget);
        let instance = self.model.instance;
        match from {
            Some(from) => self.model.successors(from, &mut sink).ok()?,
            None => instance
                .evaluate(|evaluator| {
                    self.model.steps(evaluator, None, |action, state| sink.push((action, state)))
                })
                .ok()?,
        }
        let candidates =
            sink.take().ok()?.map(|(action, state)| (self.differences(log, row, &state), action, state));
        let (differences, action, state) = candidates.min_by_key(|(differences, ..)| differences.len())?;
        Some(Nearest { action: from.map(|from| self.model.action(from, action, &state)), differences })
    }
}
