//! Calls of the script's own definitions.

use std::collections::HashMap;

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Expr, Op, Stmt, Var};

use super::statements::root_of;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Def, Form, Name, Node, Role, TypeName};
use crate::contract::Contract;
use crate::types::Ty;

type Inferred<'a> = HashMap<&'a str, Option<Ty>>;

/// Learns type parameters from the type of an argument. A mismatch is found when types are compared.
fn infer<'a>(written: &TypeName<'a>, found: &Ty, inferred: &mut Inferred<'a>) {
    let parts = match found {
        Ty::Sequence(sequence) => vec![&sequence.index, &sequence.element],
        Ty::Function(parts) => parts.iter().collect(),
        _ => Vec::new(),
    };
    if let Some(slot) = inferred.get_mut(written.name.text) {
        slot.get_or_insert_with(|| found.clone());
    }
    written
        .arguments
        .iter()
        .rev()
        .zip(parts.into_iter().rev())
        .for_each(|(written, found)| infer(written, found, inferred));
}

impl<'t, 'a> Lowerer<'t, 'a> {
    /// For each argument in the order written, the position of its parameter.
    fn positions(&self, def: &Def<'a>, arguments: &[Argument<'a>], span: Span) -> Result<Vec<usize>> {
        let (name, count) = (def.name.text, def.parameters.len());
        if arguments.len() != count {
            return self.error(span, format!("`{name}` takes {count} arguments, not {}", arguments.len()));
        }
        let mut taken = vec![false; count];
        let position = |(at, argument): (usize, &Argument<'a>)| {
            let named = |given: Name<'a>| {
                def.parameters.iter().position(|parameter| parameter.name.text == given.text)
            };
            match argument.name.map_or(Some(at), named) {
                Some(at) if !std::mem::replace(&mut taken[at], true) => Ok(at),
                Some(at) => self
                    .error(argument.value.span, format!("`{}` is given twice", def.parameters[at].name.text)),
                None => self.error(argument.value.span, format!("`{name}` has no parameter of this name")),
            }
        };
        arguments.iter().enumerate().map(position).collect()
    }

    /// Whether an argument may be another name for a sequence, although it is no variable or element.
    fn may_alias(&self, mut node: &Node<'a>) -> bool {
        while let Form::Apply(base, _) | Form::Specialise(base, _) = &*node.form {
            node = base;
        }
        let is_call = |name: Name<'a>| match self.find(name.text) {
            Some(binding) => binding.ty.holds_functions(),
            None => self.outline.defs.contains_key(name.text),
        };
        matches!(*node.form, Form::If(..) | Form::Block(_)) || node.as_name().is_some_and(is_call)
    }

    fn may_write(&self, def: &Def<'a>) -> Result<bool> {
        let contract = Contract::of(self.source, def)?;
        Ok(def.role() == Role::Method
            && (!contract.modifies.is_empty() || self.infers_writes(def, &contract)))
    }

    pub(super) fn type_arguments(
        &self,
        def: &Def<'a>,
        written: &[TypeName<'a>],
        span: Span,
    ) -> Result<Vec<Ty>> {
        if written.len() != def.type_parameters.len() {
            return self.error(
                span,
                format!("`{}` takes {} type arguments", def.name.text, def.type_parameters.len()),
            );
        }
        written.iter().map(|ty| self.value_type(ty)).collect()
    }

    /// The instance that a call is of, and the values of its parameters, captured variables included.
    pub(super) fn pass(
        &mut self,
        def: &'t Def<'a>,
        types: &[TypeName<'a>],
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<(usize, Vec<Expr>)> {
        let positions = self.positions(def, arguments, span)?;
        let mut inferred: Inferred<'a> =
            def.type_parameters.iter().map(|(name, _)| (name.text, None)).collect();
        let given = (!types.is_empty() || inferred.is_empty())
            .then(|| self.type_arguments(def, types, span))
            .transpose()?;
        let known = given.map(|types| self.instance(def, types, span)).transpose()?;
        let mut values = Vec::new();
        for (argument, &at) in arguments.iter().zip(&positions) {
            let expected = known.map(|instance| self.instances[instance].parameters[at].clone());
            let value = self.operand(&argument.value, expected.as_ref())?;
            if value.ty.is_mutable() && self.may_alias(&argument.value) && self.may_write(def)? {
                return self.unsupported(
                    argument.value.span,
                    "passing a sequence that a branch or a call chooses to a method that writes",
                );
            }
            def.parameters[at].ty.iter().for_each(|written| infer(written, &value.ty, &mut inferred));
            values.push(value);
        }
        self.pin(&mut values, span)?;
        let instance = match (
            known,
            def.type_parameters.iter().map(|(name, _)| inferred[name.text].clone()).collect(),
        ) {
            (Some(instance), _) => instance,
            (None, Some(types)) => self.instance(def, types, span)?,
            (None, None) => {
                return self.unsupported(span, "leaving out a type argument that no argument shows");
            }
        };
        let mut ordered = vec![Expr::from(true); values.len()];
        for ((value, argument), at) in values.into_iter().zip(arguments).zip(positions) {
            ordered[at] =
                self.conform(value, &self.instances[instance].parameters[at], argument.value.span)?.expr;
        }
        ordered.extend(self.captured_by(def).iter().filter_map(|name| Some(self.global(name)?.value)));
        Ok((instance, ordered))
    }

    pub(super) fn call(
        &mut self,
        def: &'t Def<'a>,
        callee: &Node<'a>,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Typed> {
        let (name, types) = callee.unspecialised();
        self.remarks.outline.refer(name.span, def.name.span);
        match (def.role(), self.frame.in_specification) {
            (Role::Invariant | Role::Fact | Role::Theorem, _) => {
                return self.unsupported(span, "using a named claim as a value");
            }
            (Role::Method, true) => {
                return self.error(
                    span,
                    format!("`{}` is not `@pure`, so a specification cannot call it", def.name.text),
                );
            }
            // A pure caller holds copies of the top-level variables, and the callee would use the originals.
            (Role::Method, false)
                if self.frame.role.is_some_and(|caller| caller != Role::Method)
                    && !self.outline.variables_of(def.name.text).is_empty() =>
            {
                let what = "a call from a `@pure` method of one that is not, and uses top-level variables,";
                return self.unsupported(span, what);
            }
            _ => {}
        }
        let (at, values) = self.pass(def, types, arguments, span)?;
        let (instance, is_method) =
            (&mut self.instances[at], matches!(def.role(), Role::Method | Role::PureMethod));
        let (function, ty) = (instance.function.clone(), instance.result.clone());
        if !is_method || self.frame.in_specification {
            instance.as_function |= is_method;
            return Ok(self.value(function.call(values), ty));
        }
        let result = ty.has_values().then(|| self.temporary(span, &ty));

        self.call_method(at, values, result.as_ref(), span)?;
        Ok(result.map_or_else(|| self.unit(), |result| self.value(&result, ty)))
    }

    /// The element that `a(i)(j)` names now, whatever is later written to `i` and `j`.
    fn with_fixed_indices(&mut self, place: &Expr, span: Span) -> Expr {
        let Some((Op::Index, [base, index])) = place.as_operation() else { return place.clone() };
        let base = with_stack(|| self.with_fixed_indices(base, span));
        let span = place.span().unwrap_or(span);
        if index.as_literal().is_some() {
            return base.get(index).at(span);
        }
        let fixed = self.temporary(index.span().unwrap_or(span), &Ty::Z);
        self.emit(Stmt::declare(&fixed, index).at(span));
        base.get(&fixed).at(span)
    }

    fn call_method(
        &mut self,
        at: usize,
        mut values: Vec<Expr>,
        result: Option<&Var>,
        span: Span,
    ) -> Result<()> {
        let instance = self.instances[at].clone();
        let (def, contract) = (instance.def, Contract::of(self.source, instance.def)?);
        let is_inferred = def.role() == Role::Method && self.infers_writes(def, &contract);
        if is_inferred {
            self.refuse_in_ghost_code(span, "a call that is inlined")?;
        }
        if is_inferred && !self.frame.recalled.is_empty() {
            return self.unsupported(span, "`Old` or `At` beside a call that is inlined");
        }
        let is_listed = |name: Name<'a>| contract.modifies.iter().any(|listed| listed.text == name.text);
        let is_parameter =
            |name: &&Name<'a>| def.parameters.iter().any(|parameter| parameter.name.text == name.text);
        let listed = contract.modifies.iter().filter(|name| !is_parameter(name)).map(|name| name.text);
        let reached = self.outline.variables_of(def.name.text).iter().copied();
        let global = |name| self.global(name)?.value.as_var().cloned();
        let (mut written, reached): (Vec<_>, Vec<_>) =
            (listed.filter_map(global).collect(), reached.filter_map(global).collect());
        let references: Vec<_> = (0..def.parameters.len())
            .filter(|&position| instance.parameters[position].is_mutable())
            .filter_map(|position| Some((position, root_of(&values[position])?.clone())))
            .collect();
        let is_modified = |position: usize| is_inferred || is_listed(def.parameters[position].name);
        written.extend(
            references.iter().filter(|(position, _)| is_modified(*position)).map(|(_, root)| root.clone()),
        );

        // vcgen looks after variables. An element goes through a variable, and is then written back.
        let mut write_back = Vec::new();
        for (position, root) in &references {
            if values[*position].as_var().is_some() || !(written.contains(root) || is_inferred) {
                continue;
            }
            if reached.contains(root)
                || references.iter().any(|(other, same)| other != position && same == root)
            {
                return self.unsupported(
                    span,
                    "passing an element of a sequence that the callee also reaches otherwise",
                );
            }
            let name = format!("{}.{}", def.name.text, def.parameters[*position].name.text);
            let element = Var::new(name, instance.parameters[*position].lowered());
            let place = std::mem::replace(&mut values[*position], element.expr());
            let place = self.with_fixed_indices(&place, span);
            self.emit(Stmt::declare(&element, &place).at(span));
            write_back.push(Stmt::assign(place, &element).at(span));
        }
        let call = Stmt::declare_by_call(instance.function.name(), values, result).at(span);
        self.frame.writes += usize::from(is_inferred);
        self.write(&written, [call].into_iter().chain(write_back), span)
    }
}
