//! The fields and methods of tuples, classes and traits.

use certes_syntax::Span;
use certes_vcgen::{Expr, Op, Var};

use super::arguments::Site;
use super::calls::Receiver;
use super::control::Arm;
use super::subtypes::sharing;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Class, ClassKind, DEFAULT, Def, Field, Name, Role, THIS};
use crate::notation::CHECKED;
use crate::types::{Data, Family, Ty, tuple_field};

impl<'t, 'a> Lowerer<'t, 'a> {
    /// A field of a tuple or a class, with its declaration if it is a class's.
    pub(super) fn field(&self, owner: &Typed, name: &str) -> Result<Option<(Typed, Option<&'t Field<'a>>)>> {
        let found = match &owner.ty {
            Ty::Tuple(parts) => parts
                .iter()
                .enumerate()
                .find(|(at, _)| tuple_field(*at) == name)
                .map(|(_, ty)| (ty.clone(), None)),
            Ty::Data(data) => {
                let mut fields = self.catalog.fields(&data.class, &data.arguments)?.into_iter();
                fields
                    .find(|(field, _)| field.parameter.name.text == name)
                    .map(|(field, ty)| (ty, Some(field)))
            }
            _ => None,
        };
        Ok(found.map(|(ty, field)| (self.value(owner.expr.field(name), ty), field)))
    }

    /// The definitions of a member in a class and in what it extends, each after the class that has it.
    fn definitions_of(&self, class: &str, member: &str) -> Vec<(&'a str, &'t Def<'a>)> {
        let defs = self.outline.methods_named(member).filter_map(|def| Some((def.as_member()?.0, def)));
        defs.filter(|(owner, _)| self.catalog.extends(class, owner)).collect()
    }

    /// The bodies of a member that a class has or inherits, apart from those that another of them overrides.
    pub(super) fn bodies_of(&self, class: &str, member: &str) -> Vec<&'t Def<'a>> {
        let mut bodies = self.definitions_of(class, member);
        bodies.retain(|(_, def)| !def.is_abstract());
        let is_overridden = |owner: &str| {
            bodies.iter().any(|&(other, _)| other != owner && self.catalog.extends(other, owner))
        };
        bodies.iter().filter(|(owner, _)| !is_overridden(owner)).map(|(_, def)| *def).collect()
    }

    /// The method that a value of a type has under a name. A trait's is abstract unless all its classes share one body.
    pub(super) fn method_of(&self, ty: &Ty, member: &str) -> Option<&'t Def<'a>> {
        let Ty::Data(data) = ty else { return None };
        let body = self.bodies_of(&data.class, member).pop();
        if data.family != Family::Trait {
            return body;
        }
        let declarations =
            self.definitions_of(&data.class, member).into_iter().filter(|(_, def)| def.is_abstract());
        let nearest = declarations.max_by_key(|(owner, _)| self.catalog.lineage(owner).count());
        body.filter(|def| !def.name.text.ends_with(DEFAULT)).or(nearest.map(|(_, def)| def))
    }

    /// Among the bodies of several traits Scala chooses by their order, which we do not follow.
    pub(super) fn check_overriding(&self, class: &Class<'a>) -> Result<()> {
        let name = class.name.text;
        let members = self.outline.defs.values().filter_map(|(def, _)| def.as_member());
        for (owner, member) in members.filter(|(owner, _)| self.catalog.extends(name, owner)) {
            if owner == name && class.fields.iter().any(|field| field.parameter.name.text == member) {
                return self
                    .unsupported(class.name.span, format!("a field and a method that are both `{member}`"));
            }
            if self.bodies_of(name, member).len() > 1 {
                return self.unsupported(class.name.span, format!("inheriting `{member}` from two traits"));
            }
        }
        Ok(())
    }

    /// A field or a method of a value, if it has one of this name. `site` has no arguments unless `is_applied`.
    pub(super) fn own_member(
        &mut self,
        receiver: Receiver,
        member: Name<'a>,
        site: Site<'_, 'a>,
        is_applied: bool,
    ) -> Result<Option<Typed>> {
        let value = if let Some((field, _)) = self.field(&receiver.value, member.text)? {
            Typed { expr: field.expr.at(receiver.span.to(member.span)), ..field }
        } else if let Some(def) = self.method_of(&receiver.value.ty, member.text) {
            if def.parameters.len() > 1 {
                return self.call(def, member.span, Some(receiver), site).map(Some);
            }
            let expected = site.expected.filter(|_| site.arguments.is_empty());
            let result =
                self.call(def, member.span, Some(receiver), Site { arguments: &[], expected, ..site })?;
            if site.arguments.is_empty() {
                return Ok(Some(result));
            }
            result
        } else if let Ty::Data(data) = receiver.value.ty.clone() {
            return self.given_member(receiver.value, &data, member, site);
        } else {
            return Ok(None);
        };
        if is_applied {
            self.apply_value(value, site.arguments, site.span).map(Some)
        } else {
            Ok(Some(value))
        }
    }

    /// A member that no declaration spells out.
    fn given_member(
        &mut self,
        value: Typed,
        data: &Data,
        member: Name<'a>,
        site: Site<'_, 'a>,
    ) -> Result<Option<Typed>> {
        let (Typed { expr, ty, .. }, span) = (&value, site.span);
        if let Some(ClassKind::Enum(elements)) = self.catalog.class(&data.class).map(|class| &class.kind)
            && site.arguments.is_empty()
        {
            return self.element_member(&value, elements, member.text, span);
        }
        let (expr, ty) = match (member.text, site.types, site.arguments) {
            ("isInstanceOf", [wanted], []) => {
                let wanted = self.value_type(wanted)?;
                let test =
                    |value: &Expr| Ok(self.instance_test(value, ty, &wanted, span)?.unwrap_or(true.into()));
                (sharing(expr, ty, test)?, Ty::Bool)
            }
            ("asInstanceOf", [wanted], []) if !ty.is_mutable() => {
                let wanted = self.value_type(wanted)?;
                let cast = |value: &Expr| {
                    let test = self.instance_test(value, ty, &wanted, span)?;
                    let converted = self.convert(value, ty, &wanted, span)?;
                    Ok(test.into_iter().fold(converted, |body, test| checking(exhaustive(test, span), body)))
                };
                (sharing(expr, ty, cast)?, wanted)
            }
            _ if self.catalog.is_from_library(&data.class) => {
                return self.option_member(value, data, member, site);
            }
            _ => return Ok(None),
        };
        Ok(Some(self.value(expr, ty)))
    }

    /// The body of an abstract method: the member of that name, of the class that `this` is of.
    pub(super) fn dispatch(
        &mut self,
        member: Name<'a>,
        arguments: &[Argument<'a>],
        expected: Option<&Ty>,
    ) -> Result<Typed> {
        let this = self.lookup(Name { text: THIS, ..member })?;
        let this = self.value(this.value, this.ty);
        let Ty::Data(data) = &this.ty else {
            return self.error(member.span, "only a trait's method can be abstract");
        };
        let site = Site { types: &[], arguments, expected, span: member.span };
        self.dispatch_among(&self.catalog.leaves(&data.class), &this, member, site)
    }

    fn dispatch_among(
        &mut self,
        classes: &[&Class<'a>],
        this: &Typed,
        member: Name<'a>,
        site: Site<'_, 'a>,
    ) -> Result<Typed> {
        let (class, others) = (classes[0], &classes[1..]);
        if others.is_empty() {
            return self.implementation(class, this, member, site);
        }
        let first = |lowerer: &mut Self, _: Option<&Ty>| -> Result<Arm> {
            lowerer.capture(|lowerer| lowerer.implementation(class, this, member, site))
        };
        let rest = |lowerer: &mut Self, _: Option<&Ty>| {
            lowerer.capture(|lowerer| lowerer.dispatch_among(others, this, member, site))
        };
        self.fork(this.expr.is(class.name.text), [&first, &rest], false, site.expected, site.span)
    }

    fn implementation(
        &mut self,
        class: &Class<'a>,
        this: &Typed,
        member: Name<'a>,
        site: Site<'_, 'a>,
    ) -> Result<Typed> {
        let Ty::Data(data) = &this.ty else { return Ok(this.clone()) };
        let ty = self.catalog.relative(data, class.name.text, site.span)?;
        let is_field = class.fields.iter().any(|field| field.parameter.name.text == member.text);
        let method = self.method_of(&ty, member.text).filter(|_| !is_field);
        let span = method.map_or(class.name.span, |def| def.name.span);
        let value = self.value(self.convert(&this.expr, &this.ty, &ty, span)?, ty);
        let receiver = Receiver { value, may_alias: false, span };
        let site = Site { span, ..site };
        let result = match method.filter(|def| def.role() == Role::Function && self.frame.in_specification) {
            Some(def) => Some(self.unfolded(def, receiver, site)?),
            None => self.own_member(receiver, member, site, !site.arguments.is_empty())?,
        };
        let Some(result) = result else {
            return self.error(span, format!("`{}` does not define `{}`", class.name.text, member.text));
        };
        match site.expected {
            Some(ty) if result.ty != Ty::Never => self.conform(result, ty, span),
            _ => Ok(result),
        }
    }

    /// A function's body in place of its call. A recursion through a trait's method is then one function's own, in
    /// which each call is on a part of `this`.
    fn unfolded(&mut self, def: &'t Def<'a>, receiver: Receiver, site: Site<'_, 'a>) -> Result<Typed> {
        let (at, values) = self.pass(def, Some(receiver), site)?;
        let instance = self.instances[at].clone();
        let vars: Vec<_> =
            instance.function.parameters().iter().map(|var| Var::new(var.name(), var.ty().clone())).collect();
        let body = self.inside(def, &instance.types, |this| {
            this.bind_parameters(&instance, &Vec::from_iter(vars.iter().map(Var::expr)))?;
            this.specifying(|this| this.typed(&def.body, &instance.result))
        })?;
        let expr =
            vars.iter().zip(values).rfold(body.expr, |body, (var, value)| Expr::let_in(var, value, body));
        Ok(self.value(expr, instance.result))
    }
}

/// The test of a case after which there is no other.
pub(super) fn exhaustive(test: Expr, span: Span) -> Expr {
    Expr::apply(Op::Exhaustive, [test]).at(span)
}

/// `body`, once `check` has been evaluated for its obligations.
pub(super) fn checking(check: Expr, body: Expr) -> Expr {
    let ty = check.ty().cloned().unwrap_or(certes_vcgen::Type::Bool);
    Expr::let_in(&Var::new(CHECKED, ty), check, body)
}
