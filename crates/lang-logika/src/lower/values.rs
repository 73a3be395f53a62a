//! New values: tuples, strings, and instances of classes and their copies.

use certes_syntax::Span;
use certes_vcgen::{Clause, Expr, Op, Var};

use super::arguments::{Inference, Site};
use super::items::Instance;
use super::subtypes::construct;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Class, Name, Node, OF_CLASS, Role};
use crate::types::{Data, Ty};

impl<'t, 'a> Lowerer<'t, 'a> {
    pub(super) fn tuple(&mut self, items: &[&Node<'a>], expected: Option<&Ty>, span: Span) -> Result<Typed> {
        let hints = match expected {
            Some(Ty::Tuple(hints)) => &hints[..],
            _ => &[],
        };
        let mut parts = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let part = self.operand(item, hints.get(at))?;
            // Widening the parts one by one spares rebuilding the whole.
            let ty =
                self.join(&part.ty, &part.ty, hints.get(at), item.span)?.unwrap_or_else(|| part.ty.clone());
            parts.push(self.conform(part, &ty, item.span)?);
        }
        self.pin(&mut parts, span)?;
        let ty = self.catalog.tuple(&Vec::from_iter(parts.iter().map(|part| part.ty.clone())), span)?;
        Ok(self.value(construct(&ty, "", parts.into_iter().map(|part| part.expr)), ty))
    }

    /// Strings are told apart by how they are written, so none may have two spellings.
    pub(super) fn string(&self, text: &str, span: Span) -> Result<Typed> {
        if text.contains('\\') {
            return self.unsupported(span, "a string with an escape, as a value,");
        }
        let ty = self.catalog.string();
        Ok(self.value(construct(&ty, &format!("\"{text}\""), []), ty))
    }

    pub(super) fn instantiate(&mut self, class: &'t Class<'a>, site: Site<'_, 'a>) -> Result<Typed> {
        let (name, span) = (class.name.text, site.span);
        let given = class.fields.iter().filter(|field| field.initialiser.is_none());
        let parameters: Vec<_> = given.map(|field| &field.parameter).collect();
        self.check_count(name, parameters.len(), site)?;
        let mut known = self.written_types(name, class.type_parameters.len(), site)?;
        if let (true, Some(Ty::Data(expected))) = (known.is_empty(), site.expected)
            && self.catalog.lineage(name).any(|ancestor| self.catalog.extends(&expected.class, ancestor))
        {
            known.clone_from(&expected.arguments);
        }
        let mut inference = Inference::new(&class.type_parameters, &known);
        let passed = self.evaluate_arguments(name, &parameters, site.arguments, &mut inference)?;
        for (argument, (_, value, _)) in site.arguments.iter().zip(&passed) {
            self.check_stored(&argument.value, &value.ty)?;
        }
        let arguments = self.inferred(inference, span)?;
        let ty = self.catalog.construct(Name { text: name, span }, &arguments, &Default::default())?;
        let types: Vec<_> = self.catalog.fields(name, &arguments)?.into_iter().map(|(_, ty)| ty).collect();
        let values = self.in_order(passed, &types, span)?.into_iter().map(|(_, value)| value);
        let instance = if parameters.len() == class.fields.len() {
            construct(&ty, name, values)
        } else {
            self.initialised(class, &ty, &types, values, span)?
        };
        self.require_own_invariants(&instance, &ty, span)?;
        Ok(self.value(instance, ty))
    }

    /// An instance whose first fields are given. Each of the others is a function of those before it.
    fn initialised(
        &mut self,
        class: &'t Class<'a>,
        ty: &Ty,
        types: &[Ty],
        mut given: impl Iterator<Item = Expr>,
        span: Span,
    ) -> Result<Expr> {
        let mut fields = Vec::<(Var, Expr)>::new();
        for (field, field_type) in class.fields.iter().zip(types) {
            let value = match field.initialiser {
                Some(name) if self.outline.defs[name].0.role() == Role::Uninterpreted => {
                    self.any(field_type.clone(), &[], span)?.expr
                }
                Some(name) => self.class_function(name, ty, span)?.call(fields.iter().map(|(var, _)| var)),
                None => given.next().unwrap_or(true.into()),
            };
            fields.push((Var::new(field.parameter.name.text, field_type.lowered()), value));
        }
        let instance = construct(ty, class.name.text, fields.iter().map(|(var, _)| var.expr()));
        Ok(fields.iter().rfold(instance, |body, (var, value)| Expr::let_in(var, value, body)))
    }

    /// If a function gives a field its first value, that the fields before it have theirs.
    pub(super) fn earlier_fields(&mut self, instance: &Instance<'t, 'a>) -> Result<Vec<Clause>> {
        let Name { text, span } = instance.def.name;
        let class = text.split_once(OF_CLASS).and_then(|(class, _)| self.catalog.class(class));
        let Some(class) = class.filter(|_| instance.def.as_member().is_none()) else { return Ok(Vec::new()) };
        let fields = &instance.function.parameters()[..instance.parameters.len()];
        let mut equations = Vec::new();
        for (at, (field, var)) in class.fields.iter().zip(fields).enumerate() {
            let def = field.initialiser.map(|name| self.outline.defs[name].0);
            if let Some(def) = def.filter(|def| def.role() == Role::Function) {
                let initialiser = self.instance(def, instance.types.clone(), span)?;
                equations.push(var.equals(self.instances[initialiser].function.call(&fields[..at])).into());
            }
        }
        Ok(equations)
    }

    /// `x(field = value)`.
    pub(super) fn copy(
        &mut self,
        original: Typed,
        data: &Data,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Typed> {
        let ty = original.ty.clone();
        let Some(class) = self.catalog.constructor(&data.class) else {
            return self.error(span, format!("a value of type {ty} cannot take these arguments"));
        };
        if class.fields.iter().any(|field| field.initialiser.is_some()) {
            return self.unsupported(span, "copying a `@record` that has fields in its body");
        }
        self.check_copied(&ty, span)?;
        if arguments.is_empty() {
            return self.unsupported(span, "a copy that changes no field");
        }
        let parameters: Vec<_> = class.fields.iter().map(|field| &field.parameter).collect();
        let mut inference = Inference::new(&class.type_parameters, &data.arguments);
        // The original is evaluated first, and is put in order last.
        let mut passed = vec![(parameters.len(), original, span)];
        passed.extend(self.evaluate_arguments(&data.class, &parameters, arguments, &mut inference)?);
        let fields = self.catalog.fields(&data.class, &data.arguments)?;
        let types: Vec<_> = fields.into_iter().map(|(_, ty)| ty).chain([ty.clone()]).collect();
        let values = self.in_order(passed, &types, span)?;
        let (changes, original) = (&values[..arguments.len()], values[arguments.len()].1.clone());
        let change = |copy: Expr, (at, value): &(usize, Expr)| {
            Expr::apply(Op::WithField(parameters[*at].name.text.to_owned()), [copy, value.clone()])
        };
        let copy = changes.iter().fold(original, change);
        self.require_own_invariants(&copy, &ty, span)?;
        Ok(self.value(copy, ty))
    }
}
