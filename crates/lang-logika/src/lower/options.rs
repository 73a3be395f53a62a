//! The methods of `Option`.

use certes_syntax::Span;
use certes_vcgen::{Expr, Var};

use super::arguments::Site;
use super::scope::Binding;
use super::subtypes::construct;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Name, Node, Parameter};
use crate::notation::{NONE, OPTION, SOME, SOME_VALUE};
use crate::types::{Data, Ty};

impl<'a> Lowerer<'_, 'a> {
    /// `None` if it has no such member.
    pub(super) fn option_member(
        &mut self,
        value: Typed,
        data: &Data,
        member: Name<'a>,
        site: Site<'_, 'a>,
    ) -> Result<Option<Typed>> {
        let (element, span) = (&data.arguments[0], site.span);
        let option = self.conform(value, &self.option_of(element, span)?, span)?;
        let nodes: Vec<_> = site.arguments.iter().map(|argument| &argument.value).collect();
        Ok(Some(match (member.text, &nodes[..]) {
            ("isEmpty", []) => self.value(option.expr.is(NONE), Ty::Bool),
            ("nonEmpty", []) => self.value(option.expr.is(SOME), Ty::Bool),
            ("get", []) => self.value(option.expr.field(SOME_VALUE), element.clone()),
            ("getOrElse", [default]) => self.with_subject(option, span, |this, option| {
                let present = |this: &mut Self, _: Option<&Ty>| {
                    Ok((Vec::new(), this.value(option.field(SOME_VALUE), element.clone())))
                };
                let absent = |this: &mut Self, _: Option<&Ty>| this.arm(default, Some(element));
                this.fork(option.is(SOME), [&present, &absent], false, Some(element), span)
            })?,
            ("exists" | "forall" | "map" | "flatMap", [function]) => {
                let Form::Lambda(parameters, body) = &*function.form else { return Ok(None) };
                let [parameter] = &parameters[..] else { return Ok(None) };
                self.with_subject(option, span, |this, option| {
                    let (var, body) = this.lambda_body(parameter, element, body)?;
                    this.through(member.text, option, &var, body, site)
                })?
            }
            _ => return Ok(None),
        }))
    }

    fn option_of(&self, element: &Ty, span: Span) -> Result<Ty> {
        self.catalog.construct(
            Name { text: OPTION, span },
            std::slice::from_ref(element),
            &Default::default(),
        )
    }

    /// `None` if the script declares its own.
    pub(super) fn library_option(&self, element: &Ty, span: Span) -> Result<Option<Ty>> {
        self.catalog.is_from_library(OPTION).then(|| self.option_of(element, span)).transpose()
    }

    /// `Option.some(x)` or `Option.none()`, whose type is the trait and not a class.
    pub(super) fn option_factory(
        &mut self,
        object: &str,
        member: &str,
        site: Site<'_, 'a>,
    ) -> Result<Option<Typed>> {
        let class = match (object, member) {
            (OPTION, "some") => SOME,
            (OPTION, "none") => NONE,
            _ => return Ok(None),
        };
        let Some(class) = self.catalog.constructor(class).filter(|_| self.catalog.is_from_library(OPTION))
        else {
            return Ok(None);
        };
        let value = self.instantiate(class, site)?;
        let ty = self.option_of(value.ty.parts()[0], site.span)?;
        self.conform(value, &ty, site.span).map(Some)
    }

    /// The lambda is `@pure`, so its body is read as a specification.
    fn lambda_body(&mut self, parameter: &Parameter<'a>, ty: &Ty, body: &Node<'a>) -> Result<(Var, Typed)> {
        self.scoped(|this| {
            let var = Var::new(parameter.name.text, ty.lowered());
            if let Some(written) = &parameter.ty {
                this.conform(this.value(&var, this.value_type(written)?), ty, parameter.name.span)?;
            }
            this.bind(parameter.name, Binding::new(parameter.name, &var, ty.clone()))?;
            Ok((var, this.specifying(|this| this.operand(body, None))?))
        })
    }

    /// The result of a method that applies a lambda, of `var`, to what an option holds.
    fn through(
        &mut self,
        method: &str,
        option: &Expr,
        var: &Var,
        body: Typed,
        site: Site<'_, 'a>,
    ) -> Result<Typed> {
        let span = site.span;
        let (present, absent) = match (method, &body.ty) {
            ("exists" | "forall", _) => {
                (self.conform(body, &Ty::Bool, span)?, Expr::from(method == "forall"))
            }
            ("map", element) => {
                let ty = self.option_of(element, span)?;
                let absent = construct(&ty, NONE, []);
                (self.value(construct(&ty, SOME, [body.expr]), ty), absent)
            }
            (_, Ty::Data(data)) if self.catalog.is_from_library(&data.class) => {
                let ty = self.option_of(&data.arguments[0], span)?;
                (self.conform(body, &ty, span)?, construct(&ty, NONE, []))
            }
            (_, other) => return self.error(span, format!("expected an Option, found {other}")),
        };
        let applied = Expr::let_in(var, option.field(SOME_VALUE), present.expr);
        let result = option.is(SOME).ite(applied, absent);
        self.require_invariants(&result, &present.ty, span)?;
        Ok(self.value(result, present.ty))
    }
}
