//! Calls of the script's own definitions.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{Expr, Op, Stmt, Var};

use super::arguments::{Inference, Site};
use super::statements::root_of;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Def, Name, Role};
use crate::contract::{Contract, Place};
use crate::types::Ty;

/// The value that a method of a class is called on.
pub(super) struct Receiver {
    pub(super) value: Typed,
    pub(super) may_alias: bool,
    pub(super) span: Span,
}

impl<'t, 'a> Lowerer<'t, 'a> {
    pub(super) fn may_write(&self, def: &Def<'a>) -> Result<bool> {
        let contract = Contract::of(self.source, def)?;
        Ok(def.role() == Role::Method
            && (!contract.modifies.is_empty() || self.infers_writes(def, &contract)))
    }

    /// The instance that a call is of, and the values of its parameters, captured variables included.
    pub(super) fn pass(
        &mut self,
        def: &'t Def<'a>,
        receiver: Option<Receiver>,
        site: Site<'_, 'a>,
    ) -> Result<(usize, Vec<Expr>)> {
        let (name, span) = (def.name.text, site.span);
        if def.as_member().is_some() != receiver.is_some() {
            return self.unsupported(span, format!("this use of `{name}`"));
        }
        let first = usize::from(receiver.is_some());
        let parameters: Vec<_> = def.parameters[first..].iter().collect();
        self.check_count(name, parameters.len(), site)?;

        // 1. The type arguments are those of the receiver's class, and then those that are written or shown.
        let mut known: Vec<_> =
            receiver.iter().flat_map(|receiver| receiver.value.ty.parts()).cloned().collect();
        known.extend(self.written_types(name, def.type_parameters.len() - known.len(), site)?);
        let mut inference = Inference::new(&def.type_parameters, &known);
        let mut aliases = Vec::from_iter(receiver.iter().map(|receiver| receiver.may_alias));
        let mut passed = Vec::from_iter(receiver.map(|receiver| (0, receiver.value, receiver.span)));
        let arguments = self.evaluate_arguments(name, &parameters, site.arguments, &mut inference)?;
        passed.extend(arguments.into_iter().map(|(at, value, span)| (first + at, value, span)));
        if let (Some(result), Some(expected)) = (&def.result, site.expected) {
            inference.learn(self.catalog, &self.catalog.resolve(result, &inference.environment())?, expected);
        }
        let instance = self.instance(def, self.inferred(inference, span)?, span)?;

        // 2. What the callee writes must be known by name.
        aliases.extend(site.arguments.iter().map(|argument| self.may_alias(&argument.value)));
        for ((_, value, span), may_alias) in passed.iter().zip(aliases) {
            if value.ty.is_mutable() && may_alias && self.may_write(def)? {
                let what = "passing a mutable value that a branch or a call chooses to a method that writes";
                return self.unsupported(*span, what);
            }
        }
        let types = self.instances[instance].parameters.clone();
        let mut values: Vec<_> =
            self.in_order(passed, &types, span)?.into_iter().map(|(_, value)| value).collect();
        values.extend(self.captured_by(def).iter().filter_map(|name| Some(self.global(name)?.value)));
        Ok((instance, values))
    }

    /// `name` is where the callee is named.
    pub(super) fn call(
        &mut self,
        def: &'t Def<'a>,
        name: Span,
        receiver: Option<Receiver>,
        site: Site<'_, 'a>,
    ) -> Result<Typed> {
        let span = site.span;
        self.remarks.outline.refer(name, def.name.span);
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
        let (at, values) = self.pass(def, receiver, site)?;
        let (instance, is_method) =
            (&mut self.instances[at], matches!(def.role(), Role::Method | Role::PureMethod));
        let (function, ty) = (instance.function.clone(), instance.result.clone());
        if !is_method || self.frame.in_specification {
            instance.as_function |= is_method;
            let value = function.call(values).at(span);
            self.require_invariants(&value, &ty, span)?;
            return Ok(self.value(value, ty));
        }
        let result = ty.has_values().then(|| self.temporary(span, &ty));

        self.call_method(at, values, result.as_ref(), span)?;
        Ok(result.map_or_else(|| self.unit(), |result| self.value(&result, ty)))
    }

    /// The element that `a(i).b(j)` names now, whatever is later written to `i` and `j`.
    fn with_fixed_indices(&mut self, place: &Expr, span: Span) -> Expr {
        let (base, index) = match place.as_operation() {
            Some((Op::Index, [base, index])) => (base, index),
            Some((Op::Field(name), [base])) => {
                return with_stack(|| self.with_fixed_indices(base, span)).field(name);
            }
            _ => return place.clone(),
        };
        let base = with_stack(|| self.with_fixed_indices(base, span));
        let span = place.span().unwrap_or(span);
        if index.as_literal().is_some() {
            return base.get(index).at(span);
        }
        let fixed = self.temporary(index.span().unwrap_or(span), &Ty::Z);
        self.emit(Stmt::declare(&fixed, index).at(span));
        base.get(&fixed).at(span)
    }

    pub(super) fn call_method(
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
            self.refuse_borrowed(None, span)?;
        }
        if is_inferred && !self.frame.recalled.is_empty() {
            return self.unsupported(span, "`Old` or `At` beside a call that is inlined");
        }
        let is_listed = |name: Name<'a>| contract.modifies.iter().any(|listed| listed.root.text == name.text);
        let is_parameter =
            |name: &&Name<'a>| def.parameters.iter().any(|parameter| parameter.name.text == name.text);
        let listed = contract
            .modifies
            .iter()
            .map(|place| &place.root)
            .filter(|name| !is_parameter(name))
            .map(|name| name.text);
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

        self.refuse_real_in_ghost_code(&written, span)?;
        for Place { root, fields } in &contract.modifies {
            let position = def.parameters.iter().position(|parameter| parameter.name.text == root.text);
            let place = position.map(|at| values[at].clone()).or_else(|| Some(self.global(root.text)?.value));
            if let Some(place) = place {
                self.note_written(&place, fields);
            }
        }
        self.frame.unknown_writes += usize::from(is_inferred);

        // vcgen looks after variables. A part goes through a variable, and is then written back.
        let mut write_back = Vec::new();
        let mut partly_written = Vec::new();
        let places = values.clone();
        for (position, root) in &references {
            if values[*position].as_var().is_some() || !(written.contains(root) || is_inferred) {
                continue;
            }
            if reached.contains(root)
                || references
                    .iter()
                    .any(|(other, _)| other != position && may_overlap(&places[*other], &places[*position]))
            {
                return self.unsupported(
                    span,
                    "passing a part of a variable that the callee also reaches otherwise",
                );
            }
            let name = format!("{}.{}", def.name.text, def.parameters[*position].name.text);
            let element = Var::new(name, instance.parameters[*position].lowered());
            let place = std::mem::replace(&mut values[*position], element.expr());
            let place = self.with_fixed_indices(&place, span);
            self.emit(Stmt::declare(&element, &place).at(span));
            write_back.push(Stmt::assign(place, &element).at(span));
            partly_written.push(root);
        }
        let call = Stmt::declare_by_call(instance.function.name(), values, result).at(span);
        self.frame.writes += usize::from(is_inferred);
        self.write(&written, [call].into_iter().chain(write_back), span)?;
        partly_written.into_iter().try_for_each(|root| self.require_invariants_again(root, span))
    }
}

/// Whether two places may share a part. Only different variables, or different fields on the way, show that they do not.
fn may_overlap(one: &Expr, other: &Expr) -> bool {
    let steps = |mut place: &Expr| {
        let mut steps = Vec::new();
        while let Some((op @ (Op::Index | Op::Field(_)), [base, ..])) = place.as_operation() {
            steps.push(op.clone());
            place = base;
        }
        steps.into_iter().rev()
    };
    root_of(one) == root_of(other) && steps(one).zip(steps(other)).all(|(own, other)| own == other)
}
