//! Definitions as procedures, functions and axioms.
//!
//! A generic definition is lowered once with abstract types, and again for each list of type arguments.
//! A pure one takes the top-level variables that it depends on as further parameters.

use certes_syntax::Span;
use certes_vcgen::{Clause, Definition, Expr, Function, Procedure, Stmt, Var};

use super::frames::Modified;
use super::scope::Binding;
use super::{Frame, Lowerer};
use crate::Result;
use crate::ast::{Def, Form, Node, Role};
use crate::contract::{Case, Contract, clauses};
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
        self.frame.owner = function.name().to_owned();
        self.capture_globals(instance, &values);
        let invariants = self.outline.invariants_of(def.name.text).map(|name| self.invariant(name));
        let invariants = invariants.collect::<Result<Vec<_>>>()?.concat();
        self.bind_parameters(instance, &values)?;
        let meaning = match def.role() {
            Role::Function => {
                let body = self.specifying(|this| this.typed(&def.body, &instance.result))?.expr;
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
    fn class_invariants_on_entry(&mut self, def: &Def<'a>) -> Result<Vec<Clause>> {
        let parameters = def.parameters.iter().filter_map(|parameter| self.find(parameter.name.text));
        let globals = self.outline.variables_of(def.name.text).iter().filter_map(|name| self.global(name));
        let mut clauses = Vec::new();
        for binding in Vec::from_iter(parameters.chain(globals)) {
            clauses.extend(self.invariant_clauses(&binding.value, &binding.ty, def.name.span)?);
        }
        Ok(clauses)
    }

    /// The postconditions that need not be written: the frames of records, and the invariants of classes.
    fn implied_postconditions(&mut self, modified: &[Modified], span: Span) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        for each in modified {
            if each.binding.ty.is_record() {
                clauses.extend(self.unchanged(each, each.var.old())?);
            }
            clauses.extend(self.invariant_clauses(&each.binding.value, &each.binding.ty, span)?);
        }
        if let Some((result, ty)) = self.frame.result.clone() {
            clauses.extend(self.invariant_clauses(&result.expr(), &ty, span)?);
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

    /// Logika does not hold what is inlined against a `Modifies` clause.
    pub(super) fn infers_writes(&self, def: &Def<'a>, contract: &Contract<'_, 'a>) -> bool {
        let mut callees =
            self.outline.defs[def.name.text].1.free.iter().filter_map(|name| self.outline.defs.get(name));
        !contract.is_written
            && (self.is_inlined(def, contract) || callees.any(|(callee, _)| callee.has("inline")))
    }

    fn is_inlined(&self, def: &Def<'a>, contract: &Contract<'_, 'a>) -> bool {
        def.has("inline")
            || (self.options.interprocedural.is_some()
                && !(self.options.keeps_contracts && contract.is_written))
    }

    fn method(&mut self, instance: &Instance<'t, 'a>, invariants: Vec<Clause>) -> Result<Procedure> {
        let (def, contract) = (instance.def, Contract::of(self.source, instance.def)?);
        let (mut procedure, is_pure) =
            (Procedure::new(instance.function.name()).at(def.name.span), def.role() != Role::Method);
        for (at, var) in instance.function.parameters().iter().enumerate() {
            procedure = match instance.parameters.get(at).filter(|ty| !is_pure && ty.is_mutable()) {
                Some(Ty::Sequence(_)) => procedure.fixed_length_reference(var),
                Some(_) => procedure.reference(var),
                None => procedure.parameter(var),
            };
        }
        self.frame.read_only.extend(instance.function.parameters().iter().filter(|_| is_pure).cloned());
        if def.is_lemma() {
            procedure = procedure.lemma();
        }
        if let (Role::Theorem, [conclusion], [proof]) =
            (def.role(), &contract.common.ensures[..], &contract.body[..])
            && let Form::Deduce(steps) = &*proof.form
        {
            self.check_conclusion(conclusion, steps);
        }
        if instance.result.has_values() {
            let result = Var::new("Res", instance.result.lowered());
            procedure = procedure.result(&result);
            self.frame.result = Some((result, instance.result.clone()));
        }
        let implied = self.class_invariants_on_entry(def)?.into_iter().chain(invariants.iter().cloned());
        let own = self.preconditions(&contract)?.into_iter().map(Clause::from);
        procedure = implied.chain(own).fold(procedure, Procedure::requires);
        let modified = self.modified(&contract.modifies)?;
        let implied = self.implied_postconditions(&modified, def.name.span)?.into_iter();
        let restored = invariants.into_iter().filter(|_| !is_pure);
        procedure = implied
            .chain(self.postconditions(&contract)?)
            .chain(restored)
            .fold(procedure, Procedure::ensures);
        if self.is_inlined(def, &contract) {
            procedure = procedure.inlined();
        }
        contract.reads.iter().try_for_each(|place| self.lookup(place.root).map(drop))?;
        if !self.infers_writes(def, &contract) {
            procedure = procedure.modifies(modified.iter().map(|each| &each.var));
        }

        self.frame.recalled = self.outline.defs[def.name.text].1.recalled.clone();
        for name in self.frame.recalled.keys().copied().collect::<Vec<_>>() {
            self.find(name).into_iter().for_each(|binding| self.start_history(name, &binding.value));
        }
        let end = self.scoped(|this| this.sequence(&contract.body, Some(&instance.result)))?;
        match (self.frame.result.clone(), &end.ty) {
            (Some((result, ty)), found) if found.has_values() => {
                let span = end.expr.span().unwrap_or(def.name.span);
                let value = self.conform(end, &ty, span)?;
                self.emit(Stmt::assign(&result, value.expr));
            }
            (Some((_, ty)), Ty::Unit) => {
                return self
                    .error(def.name.span, format!("`{}` can end without returning a {ty}", def.name.text));
            }
            _ => {}
        }
        Ok(procedure.body(std::mem::take(&mut self.frame.emitted)))
    }

    pub(super) fn claims(&mut self, nodes: &[&Node<'a>]) -> Result<Vec<Expr>> {
        nodes.iter().map(|node| self.claim(node)).collect()
    }

    fn applies(&mut self, case: &Case<'_, 'a>) -> Result<Option<Expr>> {
        Ok(conjunction(self.claims(&case.requires)?))
    }

    /// A call must meet the preconditions of at least one case.
    fn preconditions(&mut self, contract: &Contract<'_, 'a>) -> Result<Vec<Expr>> {
        let mut preconditions = self.claims(&contract.common.requires)?;
        let cases =
            contract.cases.iter().map(|case| self.applies(case)).collect::<Result<Option<Vec<_>>>>()?;
        preconditions.extend(cases.into_iter().flatten().reduce(|either, or| either.or(or)));
        Ok(preconditions)
    }

    /// The preconditions of a definition, for these values of its parameters.
    pub(super) fn preconditions_at(
        &mut self,
        instance: &Instance<'t, 'a>,
        contract: &Contract<'_, 'a>,
        values: &[Expr],
    ) -> Result<Vec<Expr>> {
        self.inside(instance.def, &instance.types, |this| {
            this.bind_parameters(instance, values).and_then(|()| this.preconditions(contract))
        })
    }

    fn postconditions(&mut self, contract: &Contract<'_, 'a>) -> Result<Vec<Clause>> {
        let mut postconditions = Vec::new();
        for (at, case) in [&contract.common].into_iter().chain(&contract.cases).enumerate() {
            let condition = if at == 0 { None } else { self.applies(case)? };
            self.frame.in_ensures = true;
            for node in &case.ensures {
                let claim = self.claim(node)?;
                let claim = condition
                    .iter()
                    .fold(claim, |claim, condition| condition.old().implies(claim).at(node.span));
                postconditions.push(
                    case.label.map_or_else(|| claim.clone().into(), |label| Clause::labelled(label, &claim)),
                );
            }
            self.frame.in_ensures = false;
        }
        Ok(postconditions)
    }
}

/// Each part may guard those after it.
pub(super) fn conjunction(parts: Vec<Expr>) -> Option<Expr> {
    parts.into_iter().reduce(|both, and| both.and(and))
}
