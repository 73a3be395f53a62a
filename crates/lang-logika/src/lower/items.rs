//! Definitions as procedures, functions and axioms.
//!
//! A generic definition is lowered once with abstract types, and again for each list of type arguments.
//! A pure one takes the top-level variables that it depends on as further parameters.

use certes_syntax::Span;
use certes_vcgen::{Clause, Definition, Expr, Function, Procedure, Var};

use super::scope::Binding;
use super::{Frame, Lowerer};
use crate::Result;
use crate::ast::{Def, Role};
use crate::contract::clauses;
use crate::types::{Ty, listed};

/// Beyond one for each definition.
const MAX_INSTANCES: usize = 1_000;

#[derive(Clone)]
pub(super) struct Instance<'t, 'a> {
    pub(super) def: &'t Def<'a>,
    pub(super) types: Vec<Ty>,
    /// Its name and its variables: the parameters, then those for top-level variables.
    pub(super) function: Function,
    pub(super) parameters: Vec<Ty>,
    pub(super) result: Ty,
    /// Whether a specification calls this method, so that it needs a function too.
    pub(super) as_function: bool,
}

impl<'t, 'a> Lowerer<'t, 'a> {
    /// Does work in the frame of a definition with these type arguments.
    pub(super) fn inside<T>(&mut self, def: &Def<'a>, types: &[Ty], work: impl FnOnce(&mut Self) -> T) -> T {
        let types =
            def.type_parameters.iter().map(|(name, _)| name.text).zip(types.iter().cloned()).collect();
        let frame = Frame {
            role: Some(def.role()),
            types,
            is_helper: def.has("helper"),
            is_below_invariants: self.outline.is_below_invariants(def.name.text),
            ..Frame::default()
        };
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = work(self);
        self.frame = outer;
        result
    }

    fn own_types(&self, def: &Def<'a>) -> Vec<Ty> {
        def.type_parameters.iter().map(|(name, _)| self.catalog.parameter(name.text)).collect()
    }

    pub(super) fn captured_by(&self, def: &Def<'a>) -> &'t [&'a str] {
        if def.role() == Role::Method { &[] } else { self.outline.variables_of(def.name.text) }
    }

    /// The position of an instance, which is lowered later if it is new. `span` is where it is needed.
    pub(super) fn instance(&mut self, def: &'t Def<'a>, types: Vec<Ty>, span: Span) -> Result<usize> {
        let key = (def.name.text, types);
        if let Some(at) = self.instances.get_index_of(&key) {
            return Ok(at);
        }
        if self.instances.len() >= self.outline.defs.len() + MAX_INSTANCES {
            return self
                .unsupported(span, format!("using generic definitions at more than {MAX_INSTANCES} types"));
        }
        let types = key.1.clone();
        let (parameters, result) = self.inside(def, &types, |this| -> Result<_> {
            let parameters = def.parameters.iter().map(|parameter| this.parameter_type(parameter));
            let result = match (&def.result, def.role()) {
                (Some(result), Role::Method | Role::PureMethod) => this.resolve(result)?,
                (Some(result), Role::Function | Role::Uninterpreted) => this.value_type(result)?,
                (None, Role::Method | Role::PureMethod | Role::Function | Role::Uninterpreted) => {
                    return this.error(def.name.span, format!("`{}` needs a result type", def.name.text));
                }
                _ => Ty::Unit,
            };
            Ok((parameters.collect::<Result<Vec<_>>>()?, result))
        })?;
        let own = def.parameters.iter().zip(&parameters);
        let mut vars: Vec<_> =
            own.map(|(parameter, ty)| Var::new(parameter.name.text, ty.lowered())).collect();
        for name in self.captured_by(def) {
            let Some((global, _)) = self.globals.get(name) else {
                return self
                    .error(span, format!("`{}` needs `{name}`, which is declared later", def.name.text));
            };
            vars.push(Var::new(*name, global.ty.lowered()));
        }
        let name = match types == self.own_types(def) {
            true => def.name.text.to_owned(),
            false => format!("{}[{}]", def.name.text, listed(&types)),
        };
        let function = Function::new(name, &vars, result.lowered());
        Ok(self
            .instances
            .insert_full(key, Instance { def, types, function, parameters, result, as_function: false })
            .0)
    }

    pub(super) fn definitions(&mut self) -> Result<()> {
        for &(def, _) in self.outline.defs.values().filter(|(def, _)| def.role() != Role::Invariant) {
            self.instance(def, self.own_types(def), def.name.span)?;
        }
        let mut procedures = Vec::new();
        for at in 0.. {
            let Some((_, instance)) = self.instances.get_index(at) else { break };
            let instance = instance.clone();
            let procedure = self.inside(instance.def, &instance.types, |this| {
                this.frame.instance = Some(at);
                this.definition(&instance)
            })?;
            procedures.extend(procedure.map(|procedure| (instance.def.name.span, procedure)));
        }
        procedures.sort_by_key(|(span, _)| *span);
        procedures.into_iter().for_each(|(_, procedure)| self.add(|program| program.procedure(procedure)));
        for Instance { def, function, .. } in
            std::mem::take(&mut self.instances).into_values().filter(|found| found.as_function)
        {
            self.add(|program| {
                program.function(Definition::computed_by(&function, function.name()).at(def.name.span))
            });
        }
        Ok(())
    }

    /// Gives the parameters, and after them the top-level variables of a pure definition, these values.
    pub(super) fn bind_parameters(&mut self, instance: &Instance<'t, 'a>, values: &[Expr]) -> Result<()> {
        self.capture_globals(instance, values);
        let mut parameters = instance.def.parameters.iter().zip(values).zip(&instance.parameters);
        parameters.try_for_each(|((parameter, value), ty)| {
            self.bind(parameter.name, Binding::new(parameter.name, value, ty.clone()))
        })
    }

    fn capture_globals(&mut self, instance: &Instance<'t, 'a>, values: &[Expr]) {
        let captured = values[instance.parameters.len()..].iter().cloned();
        self.frame.captured = self.captured_by(instance.def).iter().copied().zip(captured).collect();
    }

    fn definition(&mut self, instance: &Instance<'t, 'a>) -> Result<Option<Procedure>> {
        let (def, function) = (instance.def, &instance.function);
        let values: Vec<_> = function.parameters().iter().map(Var::expr).collect();
        if def.has("memoize") {
            self.check_memoized(instance)?;
        }
        self.frame.owner = function.name().to_owned();
        self.capture_globals(instance, &values);
        let invariants = self.outline.invariants_of(def.name.text).map(|name| self.invariant(name));
        let invariants = invariants.collect::<Result<Vec<_>>>()?.concat();
        self.bind_parameters(instance, &values)?;
        let meaning = match def.role() {
            Role::Function => {
                let body = self.specifying(|this| this.typed(&def.body, &instance.result))?.expr;
                self.check_stored(&def.body, &instance.result)?;
                let earlier = self.earlier_fields(instance)?;
                self.class_invariants_on_entry(def)?
                    .into_iter()
                    .chain(earlier)
                    .fold(Definition::new(function, body), Definition::requires)
            }
            Role::Uninterpreted => Definition::uninterpreted(function),
            Role::Fact if !self.frame.captured.is_empty() => {
                return self.unsupported(def.name.span, "a fact about variables");
            }
            Role::Fact => {
                let valid = self.class_invariants_on_entry(def)?;
                for node in clauses(def.body.arguments_of("Fact").unwrap_or_default()) {
                    let claim = valid
                        .iter()
                        .rfold(self.claim(node)?, |claim, valid| valid.condition().implies(claim));
                    let closed = if values.is_empty() {
                        claim
                    } else {
                        Expr::forall(function.parameters(), claim).at(node.span)
                    };
                    self.add(|program| program.axiom(closed));
                }
                return Ok(None);
            }
            _ => return self.method(instance, invariants).map(Some),
        };
        self.add(|program| program.function(meaning.at(def.name.span)));
        Ok(None)
    }

    /// Those of a definition's parameters, and of the top-level variables that it reaches.
    pub(super) fn class_invariants_on_entry(&mut self, def: &Def<'a>) -> Result<Vec<Clause>> {
        let parameters = def.parameters.iter().filter_map(|parameter| self.find(parameter.name.text));
        let globals = self.outline.variables_of(def.name.text).iter().filter_map(|name| self.global(name));
        let mut clauses = Vec::new();
        for binding in Vec::from_iter(parameters.chain(globals)) {
            clauses.extend(self.invariant_clauses(&binding.value, &binding.ty, def.name.span)?);
        }
        Ok(clauses)
    }

    pub(super) fn invariant(&mut self, name: &'a str) -> Result<Vec<Clause>> {
        let (parts, label) =
            (self.outline.defs[name].0.body.arguments_of("Invariant"), format!("invariant {name}"));
        clauses(parts.unwrap_or_default())
            .map(|node| Ok(Clause::labelled(&label, self.claim(node)?)))
            .collect()
    }
}

/// Each part may guard those after it.
pub(super) fn conjunction(parts: Vec<Expr>) -> Option<Expr> {
    parts.into_iter().reduce(|both, and| both.and(and))
}
