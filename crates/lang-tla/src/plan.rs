//! What a configuration asks for: the behaviours, the bounds on the search, and the things to check.

use certes_syntax::Diagnostic;
use rustc_hash::FxHashMap;

use crate::compile::{Behaviour, Compiled, Compiler, Part};
use crate::fault::{Cause, Problem};
use crate::parser::ast::{Name, Place};
use crate::parser::config::{Config, Replacement, Section};
use crate::program::NodeId;
use crate::resolve::{Body, DefinitionId, Resolved, TermId, TermKind};
use crate::symmetry::Symmetry;
use crate::value::Value;
use crate::{Kind, settings};

/// The names in a configuration, as terms.
pub(crate) struct Requests {
    named: Vec<Request>,
    /// The definitions without parameters that replace others.
    replacing: Vec<(DefinitionId, TermId)>,
    checks_deadlock: bool,
}

struct Request {
    section: Section,
    /// As it is defined.
    name: Name,
    body: Place,
    term: TermId,
}

#[derive(Debug)]
pub(crate) struct Goal {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Where its name is defined, and what it says.
    pub(crate) place: Place,
    pub(crate) statement: Place,
    pub(crate) parts: Result<Vec<Part>, Problem>,
}

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) behaviour: Option<Behaviour>,
    pub(crate) constraints: Vec<NodeId>,
    pub(crate) action_constraints: Vec<NodeId>,
    pub(crate) view: Option<NodeId>,
    pub(crate) alias: Option<NodeId>,
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) goals: Vec<Goal>,
    /// The values of the definitions that replace others, where those are at hand.
    pub(crate) replaced: FxHashMap<DefinitionId, Value>,
}

impl Requests {
    pub(crate) fn new(resolved: &mut Resolved, config: &Config) -> Result<Self, Diagnostic> {
        let mut named = Vec::new();
        for (section, name) in config.named() {
            let id = settings::named(resolved, name)?;
            let definition = resolved.definitions[id].clone();
            if !definition.parameters.is_empty() {
                return Err(resolved.error(
                    name.place,
                    format!("`{}` takes arguments, so it cannot be named here", name.text),
                ));
            }
            let body =
                if let Body::Term(body) = definition.body { resolved.terms[body].place } else { name.place };
            let place =
                if resolved.is_built_in(definition.name.place) { name.place } else { definition.name.place };
            let term = resolved.add_term(TermKind::Apply(id, Vec::new()), place, 0);
            named.push(Request { section: *section, name: Name { place, ..definition.name }, body, term });
        }
        let mut replacing = Vec::new();
        for setting in &config.settings {
            if let Replacement::Definition(name) = &setting.replacement
                && let id = settings::named(resolved, name)?
                && resolved.definitions[id].parameters.is_empty()
            {
                replacing.push((id, resolved.add_term(TermKind::Apply(id, Vec::new()), name.place, 0)));
            }
        }
        let wrong = match [Section::Specification, Section::Init, Section::Next]
            .map(|section| config.one(section))
        {
            [Some(_), Some(name), _] | [Some(_), _, Some(name)] => {
                Some((name, "give SPECIFICATION, or INIT and NEXT, but not both"))
            }
            [None, Some(name), None] | [None, None, Some(name)] => {
                Some((name, "INIT and NEXT must be given together"))
            }
            [None, None, None] => {
                (config.one(Section::Invariant).or(config.one(Section::Property))).map(|name| {
                    (name, "there are no behaviours to check this on: give SPECIFICATION, or INIT and NEXT")
                })
            }
            _ => None,
        };
        match wrong {
            Some((name, message)) => Err(resolved.error(name.place, message)),
            None => Ok(Self { named, replacing, checks_deadlock: config.check_deadlock.unwrap_or(true) }),
        }
    }

    fn term(&self, section: Section) -> Option<TermId> {
        self.named.iter().find(|request| request.section == section).map(|request| request.term)
    }
}

/// Compiles a term that may read only the first `states` of a step's two states.
fn about(compiler: &mut Compiler<'_>, states: usize, term: TermId, place: Place) -> Compiled<NodeId> {
    let node = compiler.expression(term)?;
    if (states..2).any(|state| compiler.program.reads_state(node, state)) {
        let message =
            if states == 0 { "this must not depend on variables" } else { "this must not have primes" };
        return Err(Problem::new(Cause::Meaningless, place, message));
    }
    Ok(node)
}

impl Plan {
    pub(crate) fn new(
        resolved: &Resolved,
        requests: &Requests,
        compiler: &mut Compiler<'_>,
    ) -> Compiled<Self> {
        let mut plan = Self::default();
        for (name, term) in &resolved.assumptions {
            let place = resolved.terms[*term].place;
            let node = about(compiler, 0, *term, place)?;
            let name = name
                .as_ref()
                .map_or_else(|| format!("ASSUME {}", resolved.quote(place)), |name| name.text.clone());
            let parts = Ok(vec![Part::Initial(compiler.atom(node))]);
            plan.goals.push(Goal { name, kind: Kind::Assumption, place, statement: place, parts });
        }
        plan.behaviour = match [Section::Specification, Section::Init, Section::Next]
            .map(|section| requests.term(section))
        {
            [Some(specification), ..] => Some(compiler.specification(specification)?),
            [_, Some(init), Some(next)] => Some(compiler.init_and_next(init, next)?),
            _ => None,
        };
        for request in &requests.named {
            plan.add(request, compiler)?;
        }
        if let Some(behaviour) = plan.behaviour.as_ref().filter(|_| requests.checks_deadlock) {
            let place = compiler.program.facts(behaviour.next).place;
            plan.goals.push(Goal {
                name: "no deadlock".into(),
                kind: Kind::Deadlock,
                place,
                statement: place,
                parts: Ok(Vec::new()),
            });
        }
        let is_searched_for = |goal: &Goal| {
            goal.kind == Kind::Deadlock
                || goal.parts.iter().flatten().any(|part| matches!(part, Part::Invariant(..)))
        };
        if let Some(behaviour) = plan.behaviour.as_ref().filter(|_| !plan.goals.iter().any(is_searched_for)) {
            let (place, always) =
                (compiler.program.facts(behaviour.next).place, compiler.constant(Value::TRUE));
            let parts = Ok(vec![Part::Invariant(compiler.atom(always), None)]);
            plan.goals.push(Goal {
                name: "no Assert fails".into(),
                kind: Kind::Assertion,
                place,
                statement: place,
                parts,
            });
        }
        for &(id, term) in &requests.replacing {
            plan.replaced.extend(
                compiler
                    .expression(term)
                    .ok()
                    .and_then(|node| compiler.program.constant(node))
                    .map(|value| (id, value)),
            );
        }
        Ok(plan)
    }

    fn add(
        &mut self,
        &Request { section, ref name, body, term }: &Request,
        compiler: &mut Compiler<'_>,
    ) -> Compiled<()> {
        let (kind, parts) = match section {
            Section::Invariant => (Kind::Invariant, compiler.invariant(term).map(|part| vec![part])),
            Section::Property => (Kind::Property, compiler.property(term)),
            Section::Postcondition => (
                Kind::Postcondition,
                about(compiler, 0, term, name.place).map(|node| vec![Part::Initial(compiler.atom(node))]),
            ),
            Section::Possible => {
                let (always, node) = (compiler.constant(Value::TRUE), compiler.expression(term)?);
                (
                    Kind::Possibility,
                    Ok(vec![Part::Invariant(compiler.atom(always), Some(compiler.atom(node)))]),
                )
            }
            _ => return self.bound(section, term, name.place, compiler),
        };
        if let Err(problem) = &parts
            && (problem.cause != Cause::Unsupported || compiler.has_open_function())
        {
            return Err(problem.clone());
        }
        self.goals.push(Goal { name: name.text.clone(), kind, place: name.place, statement: body, parts });
        Ok(())
    }

    fn bound(
        &mut self,
        section: Section,
        term: TermId,
        place: Place,
        compiler: &mut Compiler<'_>,
    ) -> Compiled<()> {
        match section {
            Section::Constraint => self.constraints.push(about(compiler, 1, term, place)?),
            Section::ActionConstraint => self.action_constraints.push(compiler.expression(term)?),
            Section::View => self.view = Some(about(compiler, 1, term, place)?),
            Section::Alias => self.alias = Some(compiler.expression(term)?),
            Section::Symmetry => {
                let node = about(compiler, 0, term, place)?;
                let node = compiler.placed(node, place);
                self.symmetry = Some(compiler.compute(|evaluator| Symmetry::new(evaluator, node))?);
            }
            _ => {}
        }
        Ok(())
    }
}
