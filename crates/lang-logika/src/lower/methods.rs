//! Methods as procedures, with their contracts.

use certes_syntax::Span;
use certes_vcgen::{Clause, Expr, Procedure, Stmt, Var};

use super::Lowerer;
use super::frames::Modified;
use super::items::{Instance, conjunction};
use crate::Result;
use crate::ast::{Def, Form, Node, Role};
use crate::contract::{Case, Contract};
use crate::types::Ty;

impl<'t, 'a> Lowerer<'t, 'a> {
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

    pub(super) fn method(
        &mut self,
        instance: &Instance<'t, 'a>,
        invariants: Vec<Clause>,
    ) -> Result<Procedure> {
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
                self.check_stored(&def.body, &ty)?;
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
