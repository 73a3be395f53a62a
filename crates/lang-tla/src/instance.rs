//! A specification under one configuration, compiled.

use certes_model_check::Budget;
use certes_model_check::mtl::{self, AtomKind, Comparison, Function, Operand};
use certes_syntax::{Diagnostic, Source, Span};
use rustc_hash::FxHashMap;

use crate::compile::{Compiled, Compiler, Replacement, Replacements};
use crate::eval::{Evaluator, Pool};
use crate::parser::ast::{DefinitionForm, Name, Place};
use crate::parser::config;
use crate::parser::parse_expression;
use crate::plan::{Plan, Requests};
use crate::program::{NodeId, Program};
use crate::resolve::{Body, Definition, Resolved, Resolver, Symbol, TermId};
use crate::value::Heap;
use crate::{Atom, Config, Fault, Specification, settings};

/// Our `prev`, under a name that no specification has.
const PREVIOUS: &str = "certes_prev";
/// Each atom with `prev` doubles the initial states.
const MOST_HISTORIES: usize = 16;

/// A specification with its constants fixed, compiled and ready to search. The crate's first example
/// checks one.
#[derive(Debug)]
pub struct Instance {
    pub(crate) resolved: Resolved,
    pub(crate) program: Program,
    pub(crate) plan: Plan,
    pub(crate) pool: Pool,
    /// The atoms with `prev`, each as an action from a state to the one before it.
    pub(crate) histories: Vec<NodeId>,
    /// What the timed model's bounds count, as it is written and compiled.
    pub(crate) clock: Option<(String, NodeId)>,
    /// Why nothing may rest on the specification's fairness.
    pub(crate) outdated_fairness: Option<Diagnostic>,
    replacements: Replacements,
    pub(crate) config: config::Config,
    warnings: Vec<Diagnostic>,
}

impl Instance {
    /// Compiles a specification under a configuration. `budget` bounds the evaluation of constants.
    pub fn new(specification: &Specification, config: &Config, budget: &Budget) -> Result<Self, Fault> {
        if let Some(error) = specification.first_error() {
            return Err(error.clone().into());
        }
        let (mut resolved, mut warnings) =
            (Resolved::clone(&specification.resolved), specification.diagnostics().to_vec());
        let (parsed, vocabulary) = config.parse(&mut resolved)?;
        let heap = Heap::new(vocabulary);
        let replacements = settings::replacements(&resolved, (config, &parsed), &heap, &mut warnings)?;
        let requests = Requests::new(&mut resolved, &parsed)?;
        let variables =
            resolved.variables.iter().map(|&id| resolved.definitions[id].name.text.clone()).collect();
        let mut program = Program::new(heap, variables, budget);
        let plan =
            Plan::new(&resolved, &requests, &mut Compiler::new(&resolved, &replacements, &mut program))
                .map_err(|problem| problem.explained(&resolved))?;
        if let Some(&(_, place)) = plan.behaviour.as_ref().and_then(|behaviour| behaviour.assumed.first()) {
            let message = "this conjunct counts only for liveness: a run that refutes an invariant, or a log, may not satisfy it";
            warnings.push(resolved.at(place, Diagnostic::warning(message)));
        }
        let outdated_fairness =
            plan.behaviour.iter().flat_map(|behaviour| &behaviour.liveness).find_map(|&place| {
                specification.further_fairness.iter().find_map(|each| each.forbids(&resolved.locate(place)))
            });
        Ok(Self {
            outdated_fairness,
            resolved,
            program,
            plan,
            pool: Pool::default(),
            histories: Vec::new(),
            clock: None,
            replacements,
            config: parsed,
            warnings,
        })
    }

    /// What in the specification or the configuration may not be as the user meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The names of the variables.
    pub fn variables(&self) -> &[String] {
        &self.program.variables
    }

    /// Each constant and each overridden definition, with its value or else the name of what replaces it.
    /// A name that is only made a model value is left out, and one that differs between modules has each value.
    pub fn constants(&self) -> Vec<(String, String)> {
        let (heap, mut constants) = (&self.program.heap, Vec::new());
        let qualified =
            self.config.settings.iter().map(|setting| &setting.name).filter(|name| name.text.contains('!'));
        let qualified = FxHashMap::from_iter(
            qualified.filter_map(|name| Some((settings::named(&self.resolved, name).ok()?, &name.text))),
        );
        for (&id, &replacement) in &self.replacements {
            let name = qualified.get(&id).copied().unwrap_or(&self.resolved.definitions[id].name.text);
            let value = match replacement {
                Replacement::Value(value) if heap.as_model_value(value) == Some(name) => continue,
                Replacement::Substituted => continue,
                Replacement::Value(value) | Replacement::Table(value) => heap.show(value),
                Replacement::Definition(other) => {
                    let value = self.plan.replaced.get(&other).and_then(|&value| heap.brief_and_exact(value));
                    value.unwrap_or_else(|| self.resolved.definitions[other].name.text.clone())
                }
            };
            constants.push((name.clone(), value));
        }
        constants.sort();
        constants.dedup();
        constants.dedup_by(|(name, value), (earlier, values)| {
            (name == earlier).then(|| *values += &format!(" and {value}")).is_some()
        });
        constants
    }

    /// Compiles a predicate on states, or an action. It may use the root module's names and model values.
    pub fn predicate(&mut self, source: &Source) -> Result<Atom, Fault> {
        let node = self.compile(source, |compiler, term| compiler.expression(term))?;
        Ok(Atom::new(&self.program, node))
    }

    /// Has the bounds of the [timed model](Self::timed_model) count this integer, such as `now`, and not steps: a
    /// step takes as long as it grows in that step. `VIEW` then applies, and should leave out the clock's own value.
    /// Set it before compiling any [atom](Self::atom).
    pub fn set_clock(&mut self, clock: &Source) -> Result<(), Fault> {
        let Atom { node, is_about_steps, .. } = self.predicate(clock)?;
        let whole = Span::new(0, clock.text().len());
        if is_about_steps || !self.program.reads_state(node, 0) {
            return Err(Diagnostic::error("a clock must be an integer variable").at(clock, whole).into());
        }
        if self.plan.view.is_none() && self.plan.constraints.is_empty() {
            let message =
                format!("no VIEW leaves {} out of the states, so they may never run out", clock.text());
            self.warnings.push(Diagnostic::warning(message));
        }
        self.clock = Some((clock.text().to_owned(), node));
        Ok(())
    }

    /// Whether an atom could tell apart states that the view takes as one, by their times.
    fn reads_hidden_clock(&self, atom: &Atom) -> bool {
        let Some((_, clock)) = self.clock.as_ref().filter(|_| self.plan.view.is_some()) else { return false };
        let clocks = self.program.variables_read(*clock);
        self.program.variables_read(atom.node).iter().any(|variable| clocks.contains(variable))
    }

    /// Compiles an atom of an MTL formula that was read from `formula`.
    ///
    /// A word on the right of a comparison that names nothing is a string, if the specification has
    /// that string. A variable's name or a definition's may be followed by `[key]` or `.field`.
    /// An atom with `prev` needs the [timed model](Self::timed_model), and may be true or false in the first state.
    pub fn atom(&mut self, atom: &mtl::Atom, formula: &Source) -> Result<Atom, Fault> {
        if self.calls(atom, Function::Missing) {
            let message = "on a model, `missing` is not supported";
            return Err(Diagnostic::unsupported(message).at(formula, atom.span()).into());
        }
        let text = match atom.kind() {
            AtomKind::Test(operand) => self.operand(operand),
            AtomKind::Compare(left, comparison, right) => {
                let symbol = if *comparison == Comparison::Ne { "#" } else { comparison.symbol() };
                format!("{} {symbol} {}", self.operand(left), self.operand(right))
            }
            _ => atom.to_string(),
        };
        let source = Source::new(formula.name(), text);
        let compiled = match self.calls(atom, Function::Previous) {
            true => self.looking_back(&source),
            false => self.predicate(&source),
        };
        if compiled.as_ref().is_ok_and(|compiled| self.reads_hidden_clock(compiled)) {
            let message = "under a VIEW, an atom cannot read the clock";
            return Err(Diagnostic::unsupported(message).at(formula, atom.span()).into());
        }
        compiled.map_err(|fault| match fault.diagnostic().source() {
            Some(source) if source.name() == formula.name() => fault.moved(formula, atom.span()),
            _ => fault,
        })
    }

    /// Between braces, a definition of the specification hides our function of the same name.
    fn calls(&self, atom: &mtl::Atom, function: Function) -> bool {
        let is_call = |operand: &Operand| operand.as_call().is_some_and(|(called, _)| called == function);
        atom.operands().any(is_call)
            || atom.calls(function) && !self.resolved.names.contains_key(function.name())
    }

    /// Compiles an atom with `prev` as an action that is read backwards: what is primed is the earlier state.
    fn looking_back(&mut self, source: &Source) -> Result<Atom, Fault> {
        let is_hidden = self.resolved.names.contains_key("prev");
        let with_previous_as = |meaning: &str| {
            let alias =
                if is_hidden { String::new() } else { format!("prev(certes_x) == {PREVIOUS}(certes_x)") };
            let text = format!("LET {PREVIOUS}(certes_x) == {meaning} {alias} IN\n{}", source.text());
            Source::new(source.name(), text)
        };
        let refuse = |why: String| Err(Diagnostic::unsupported(why).at(source, Span::default()).into());
        if source.text().contains("ENABLED") || self.predicate(&with_previous_as("certes_x"))?.is_about_steps
        {
            return refuse("an atom with `prev` cannot also have primes or `ENABLED`".into());
        }
        if self.histories.len() == MOST_HISTORIES {
            return refuse(format!("at most {MOST_HISTORIES} atoms may have `prev`"));
        }
        let backwards = self.predicate(&with_previous_as("(certes_x)'"))?;
        self.histories.push(backwards.node);
        Ok(backwards.as_history(self.histories.len() - 1))
    }

    fn operand(&self, operand: &Operand) -> String {
        let heap = &self.program.heap;
        match operand {
            Operand::Text(text) => format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")),
            _ if let Some((Function::Previous, signal)) = operand.as_call() => {
                format!("{PREVIOUS}({signal})")
            }
            Operand::Name(name)
                if !self.resolved.names.contains_key(name)
                    && heap.model_value(name).is_none()
                    && self.resolved.has_string(name) =>
            {
                format!("\"{name}\"")
            }
            _ => format!("({})", operand.text()),
        }
    }

    /// Compiles an expression that is no part of the specification.
    pub(crate) fn compile<T>(
        &mut self,
        source: &Source,
        work: impl FnOnce(&mut Compiler<'_>, TermId) -> Compiled<T>,
    ) -> Result<T, Fault> {
        self.name_model_values();
        let parsed = parse_expression(source, self.resolved.add_source(source))?;
        let term = Resolver::extra(&mut self.resolved, &parsed.tree)?;
        // A state may now need to carry its level, and so be packed in another way.
        self.pool = Pool::default();
        let compiled = work(&mut Compiler::new(&self.resolved, &self.replacements, &mut self.program), term);
        compiled.map_err(|problem| problem.explained(&self.resolved))
    }

    fn name_model_values(&mut self) {
        for value in self.program.heap.model_values() {
            let (resolved, text) = (&mut self.resolved, self.program.heap.key_text(value));
            if !resolved.names.contains_key(&text) {
                let id = resolved.definitions.len();
                resolved.definitions.push(Definition {
                    name: Name { text: text.clone(), place: Place::default() },
                    parameters: Vec::new(),
                    scope: 0,
                    home: None,
                    body: Body::Constant,
                    form: DefinitionForm::Operator,
                    is_recursive: false,
                    labels: Vec::new(),
                });
                resolved.names.insert(text, Symbol::Definition(id));
                self.replacements.insert(id, Replacement::Value(value));
            }
        }
    }

    #[inline]
    pub(crate) fn evaluate<T>(
        &self,
        work: impl FnOnce(&mut Evaluator<'_>) -> crate::eval::Eval<T>,
    ) -> Result<T, Fault> {
        let done = self.pool.with(|scratch| Evaluator::new(&self.program, scratch).finish(work));
        done.map_err(|problem| problem.explained(&self.resolved))
    }
}
