//! Any expression or statement, by its form.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{BigInt, Definition, Expr, Function, Var};

use super::arguments::Site;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Form, Name, Node, TypeName};
use crate::notation::APPLY;
use crate::types::Ty;

impl<'a> Lowerer<'_, 'a> {
    /// `expected` is a hint, for `ISZ()` and `halt`. `Unit` says that the value will be dropped.
    pub(super) fn expression(&mut self, node: &Node<'a>, expected: Option<&Ty>) -> Result<Typed> {
        let value = with_stack(|| self.by_form(node, expected))?;
        Ok(self.value(value.expr.at(node.span), value.ty))
    }

    /// An expression that must have a value.
    pub(super) fn operand(&mut self, node: &Node<'a>, expected: Option<&Ty>) -> Result<Typed> {
        let value = self.expression(node, expected)?;
        match (&value.ty, expected) {
            (Ty::Never, Some(expected)) => self.conform(value, expected, node.span),
            _ => self.catalog.storable(value.ty.clone(), node.span).map(|_| value),
        }
    }

    pub(super) fn typed(&mut self, node: &Node<'a>, ty: &Ty) -> Result<Typed> {
        let value = self.expression(node, Some(ty))?;
        self.conform(value, ty, node.span)
    }

    fn by_form(&mut self, node: &Node<'a>, expected: Option<&Ty>) -> Result<Typed> {
        let span = node.span;
        match &*node.form {
            Form::Number(value) => return Ok(self.value(value.clone(), Ty::Z)),
            Form::Text("", text) => return self.string(text, span),
            Form::Text(prefix, text) => return self.literal(prefix, text, span),
            Form::Name(_) | Form::Select(..) | Form::Specialise(..) => {
                return self.apply(node, None, expected, span);
            }
            Form::Apply(callee, arguments) => return self.apply(callee, Some(arguments), expected, span),
            Form::Prefix(operator, operand) => return self.prefix(*operator, operand),
            Form::Infix(operator, left, right) => {
                let value = self.infix(*operator, (left, right), expected, span)?;
                if ["++", ":+", "+:"].contains(&operator.text) && value.ty.as_sequence().is_some() {
                    self.check_copied(&value.ty, span)?;
                }
                return Ok(value);
            }
            Form::Block(_) => return self.block(node, expected),
            Form::If(condition, then, Some(otherwise)) => {
                return self.branch(node, condition, (then, Some(otherwise)), expected);
            }
            Form::Lambda(..) => return self.unsupported(span, "a lambda outside a quantifier"),
            Form::Tuple(items) if !items.is_empty() => {
                return self.tuple(&Vec::from_iter(items), expected, span);
            }
            Form::Def(_) | Form::Class(_) | Form::Object(..) | Form::Import(..) => {
                return self.unsupported(span, "a nested definition");
            }
            Form::Match(subject, cases) => return self.match_cases(subject, cases, expected, span),
            Form::Induct(subject) => return self.expression(subject, expected),
            Form::Matching(whole, pattern) => return self.matching(whole, pattern, expected),
            Form::Part(whole, pattern, name) => return self.part(whole, pattern, name, span),
            Form::Position(element) => return self.position_of(*element, span),
            Form::Dispatch(member, arguments) => return self.dispatch(*member, arguments, expected),
            _ if self.frame.in_specification => {
                return self.error(span, "a specification or a function needs a value here");
            }
            Form::Tuple(_) => {}
            Form::If(condition, then, None) => return self.branch(node, condition, (then, None), expected),
            Form::Declare { variable, is_var, value } => {
                let binding = self.initialise(variable, *is_var, value, span)?;
                self.bind(variable.name, binding)?;
            }
            Form::Assign(target, value) => self.assign(target, value, span)?,
            Form::While(condition, body) => self.while_loop(condition, body, span)?,
            Form::For(generators, body) => self.for_loop(generators, body, span)?,
            Form::Return(value) => {
                return self.leave(value.as_ref(), span).map(|()| self.value(true, Ty::Never));
            }
            Form::Deduce(steps) => self.steps(steps)?,
        }
        Ok(self.unit())
    }

    /// A literal such as `n"1"`.
    fn literal(&self, prefix: &str, text: &str, span: Span) -> Result<Typed> {
        let Some(ty @ Ty::Integer(_)) = Ty::named(&prefix.to_uppercase()) else {
            return self.unsupported(span, format!("the literal `{prefix}\"…\"`"));
        };
        let digits = text.replace(['_', ' '], "");
        let (digits, radix) = digits.strip_prefix("0x").map_or((&*digits, 10), |digits| (digits, 16));
        let value =
            BigInt::parse_bytes(digits.as_bytes(), radix).map(|value| Expr::number(ty.lowered(), value));
        match value.filter(|value| value.ty().is_ok()) {
            Some(value) => Ok(self.value(value, ty)),
            None => self.error(span, format!("this is not a value of {ty}")),
        }
    }

    /// A name or a member, with any type arguments, or anything with arguments.
    fn apply(
        &mut self,
        callee: &Node<'a>,
        arguments: Option<&[Argument<'a>]>,
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        if let Some(quantifier) = self.quantifier(callee, arguments.unwrap_or_default(), span)? {
            return Ok(quantifier);
        }
        let (head, types) = callee.unspecialised();
        let site = Site { types, arguments: arguments.unwrap_or_default(), expected, span };
        let (value, arguments) = match (&*head.form, head.as_name()) {
            (_, Some(name)) if self.find(name.text).is_some() => {
                let binding = self.lookup(name)?;
                (self.value(binding.value.at(name.span), binding.ty), arguments)
            }
            (_, Some(name)) => match self.outline.defs.get(name.text) {
                Some((def, _)) if def.parameters.is_empty() => {
                    let arguments = arguments.filter(|arguments| !arguments.is_empty());
                    let expected = expected.filter(|_| arguments.is_none());
                    (self.call(def, name.span, None, Site { arguments: &[], expected, ..site })?, arguments)
                }
                Some((def, _)) if arguments.is_none() => {
                    return self.unsupported(span, format!("`{}` as a value", def.name.text));
                }
                Some((def, _)) => return self.call(def, name.span, None, site),
                None if let (Some(class), Some(_)) = (self.catalog.constructor(name.text), arguments) => {
                    if !self.catalog.is_from_library(name.text) {
                        self.remarks.outline.refer(name.span, class.name.span);
                    }
                    return self.instantiate(class, site);
                }
                None => match (self.constant(name, types)?, arguments) {
                    (Some(value), _) => (value, arguments),
                    (None, Some(arguments)) => return self.function(name, types, arguments, expected, span),
                    (None, None) => return Err(self.unknown(name)),
                },
            },
            (Form::Select(owner, member), _) => {
                return self.member(owner, *member, site, arguments.is_some());
            }
            _ if arguments.is_none() => return self.error(span, "this takes no type arguments"),
            _ => (self.operand(callee, None)?, arguments),
        };
        match arguments {
            Some(arguments) => self.apply_value(value, arguments, span),
            None => Ok(value),
        }
    }

    fn constant(&self, name: Name<'a>, types: &[TypeName<'a>]) -> Result<Option<Typed>> {
        Ok(Some(match (name.text, &self.frame.result) {
            ("T" | "true", _) => self.value(true, Ty::Bool),
            ("F" | "false", _) => self.value(false, Ty::Bool),
            ("Res", Some((result, ty))) if self.frame.in_ensures => {
                let written = types.first().map_or(Ok(ty.clone()), |written| self.resolve(written))?;
                self.conform(self.value(result, ty.clone()), &written, name.span)?
            }
            ("Res", _) => {
                return self.error(name.span, "`Res` exists only in `Ensures`, of a method with a result");
            }
            _ => return self.element(name),
        }))
    }

    /// An element, an updated copy, or the result of a function that is a value.
    pub(super) fn apply_value(
        &mut self,
        callee: Typed,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Typed> {
        if let Ty::Data(data) = callee.ty.clone() {
            return self.copy(callee, &data, arguments, span);
        }
        let (ty, mut parts) = (callee.ty.clone(), vec![callee]);
        let update = |argument: &'_ Argument<'a>| matches!(&*argument.value.form, Form::Infix(operator, ..) if operator.text == "~>");
        match (&ty, arguments) {
            (Ty::Sequence(sequence), [index]) if !update(index) => {
                parts.push(self.index(&index.value, &sequence.index)?);
                self.pin(&mut parts, span)?;
                Ok(self.value(parts[0].expr.get(&parts[1].expr), sequence.element.clone()))
            }
            (Ty::Sequence(sequence), [_, ..]) if arguments.iter().all(update) => {
                self.check_copied(&ty, span)?;
                for argument in arguments {
                    if let Form::Infix(_, index, element) = &*argument.value.form {
                        parts.extend([
                            self.index(index, &sequence.index)?,
                            self.typed(element, &sequence.element)?,
                        ]);
                    }
                }
                self.pin(&mut parts, span)?;
                let set = |copy: Expr, pair: &[Typed]| copy.updated(&pair[0].expr, &pair[1].expr).at(span);
                Ok(self.value(parts[1..].chunks(2).fold(parts[0].expr.clone(), set), ty.clone()))
            }
            (Ty::Function(types), _) if types.len() == arguments.len() + 1 => {
                for (argument, ty) in arguments.iter().zip(types.iter()) {
                    parts.push(self.typed(&argument.value, ty)?);
                }
                self.pin(&mut parts, span)?;
                let (result, types) = (&types[arguments.len()], parts.iter().map(|part| &part.ty));
                let function = self.helper(format!("{APPLY}{ty}"), types, result).0;
                Ok(self.value(function.call(parts.iter().map(|part| &part.expr)), result.clone()))
            }
            _ => self.error(span, format!("a value of type {ty} cannot take these arguments")),
        }
    }

    /// An uninterpreted function of our own, and whether it is new.
    pub(super) fn helper<'y>(
        &mut self,
        name: String,
        parameters: impl Iterator<Item = &'y Ty>,
        result: &Ty,
    ) -> (Function, bool) {
        if let Some(function) = self.helpers.get(&name) {
            return (function.clone(), false);
        }
        let parameters: Vec<_> = parameters.map(|ty| Var::new("x", ty.lowered())).collect();
        let function = Function::new(&name, &parameters, result.lowered());
        self.add(|program| program.function(Definition::uninterpreted(&function)));
        self.helpers.insert(name, function.clone());
        (function, true)
    }
}
