//! What Sireum's library provides: assertions, free choices and sequences.

use certes_syntax::Span;
use certes_vcgen::{Clause, Expr, Op, Stmt, Type, Var};

use super::arguments::Site;
use super::calls::Receiver;
use super::members::checking;
use super::subtypes::sharing;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Argument, Form, Name, Node, Role, TypeName};
use crate::notation::POSITION;
use crate::types::Ty;

pub(super) const SEQUENCES: [&str; 5] = ["ZS", "ISZ", "MSZ", "IS", "MS"];
const PRINTERS: [&str; 6] = ["print", "println", "eprint", "eprintln", "cprint", "cprintln"];
impl<'a> Lowerer<'_, 'a> {
    /// A call of a name that the script does not define.
    pub(super) fn function(
        &mut self,
        name: Name<'a>,
        types: &[TypeName<'a>],
        arguments: &[Argument<'a>],
        expected: Option<&Ty>,
        span: Span,
    ) -> Result<Typed> {
        let nodes: Vec<_> = arguments.iter().map(|argument| &argument.value).collect();
        self.refuse_named(arguments.iter().find_map(|argument| Some(argument.name?.span)))?;
        match (name.text, &nodes[..]) {
            (text, _) if SEQUENCES.contains(&text) => {
                let (ty, items) = self.elements(name, types, &nodes, expected)?;
                let element = ty.as_sequence().map_or(Type::Int, |sequence| sequence.element.lowered());
                return Ok(self.value(Expr::seq(element, items.into_iter().map(|item| item.expr)), ty));
            }
            ("Old" | "At", _) => return self.recall(name.text, arguments, span),
            ("In", _) if self.frame.role.is_none() => return self.error(span, "`In` exists only in methods"),
            ("In", [value]) => {
                let value = self.specifying(|this| this.operand(value, None))?;
                return Ok(self.value(value.expr.old(), value.ty));
            }
            ("Z", [value]) => return self.typed(value, &Ty::Z),
            ("halt", _) if self.frame.in_specification => {
                return match expected.filter(|_| self.frame.role == Some(Role::Function)) {
                    Some(ty) => Ok(self.value(Expr::undefined(ty.lowered()), ty.clone())),
                    None => self.unsupported(span, "`halt` in this part of a specification"),
                };
            }
            ("randomInt" | "readInt", _) => return self.any(Ty::Z, &nodes, span),
            ("Contract" | "Invariant", _) => {
                let place = if name.text == "Contract" { "a method's" } else { "a loop's" };
                return self.error(
                    name.span,
                    format!("`{}` must be the first statement of {place} body", name.text),
                );
            }
            ("assert" | "assume" | "Spec" | "setOptions", _) if self.frame.in_specification => {
                return self.error(span, "a specification or a function needs a value here");
            }
            ("halt", _) => {
                self.refuse_in_ghost_code(span, "`halt`")?;
                self.messages(&nodes)?;
                self.emit(Stmt::stop().at(span));
                return Ok(self.value(true, Ty::Never));
            }
            ("assert" | "assume", [condition] | [condition, _]) => {
                let outer = std::mem::replace(&mut self.frame.in_assertion, true);
                let condition = self.typed(condition, &Ty::Bool)?.expr;
                self.frame.in_assertion = outer;
                // A message is evaluated only when the program is about to end, but must not be a second condition.
                if let Some(message) = nodes.get(1).filter(|message| !matches!(*message.form, Form::Text(..)))
                {
                    let string = self.catalog.string();
                    self.specifying(|this| this.typed(message, &string))?;
                }
                self.emit(
                    if name.text == "assert" { Stmt::assert(condition) } else { Stmt::assume(condition) }
                        .at(span),
                );
            }
            ("assert" | "assume", _) => {
                return self.error(span, format!("`{}` takes a condition, and perhaps a message", name.text));
            }
            ("Spec", [block]) => return self.ghost_code(block, name.span),
            ("setOptions", _) => {}
            (text, _) if PRINTERS.contains(&text) && !self.frame.in_specification => self.messages(&nodes)?,
            _ => return Err(self.unknown(name)),
        }
        Ok(self.unit())
    }

    /// The type of which an expression such as `Z.random` gives any value, and does nothing else.
    pub(super) fn free_choice(&self, node: &Node<'a>) -> Option<Ty> {
        let (callee, is_called) = match &*node.form {
            Form::Apply(_, prompts) if prompts.iter().any(|prompt| prompt.value.as_text().is_none()) => {
                return None;
            }
            Form::Apply(callee, _) => (callee, true),
            _ => (node, false),
        };
        match &*callee.form {
            Form::Name(name @ ("randomInt" | "readInt")) if is_called && self.is_builtin(name) => Some(Ty::Z),
            Form::Select(owner, member)
                if matches!((member.text, is_called), ("random", false) | ("read" | "prompt", _)) =>
            {
                self.type_named(owner)
            }
            _ => None,
        }
    }

    fn type_named(&self, node: &Node<'a>) -> Option<Ty> {
        self.catalog
            .builtin(node.as_name().filter(|name| self.is_builtin(name.text))?.text)
            .filter(Ty::has_values)
    }

    pub(super) fn any(&mut self, ty: Ty, prompts: &[&Node<'a>], span: Span) -> Result<Typed> {
        if self.frame.in_specification {
            return self.error(span, "a specification or a function cannot make a free choice");
        }
        self.messages(prompts)?;
        let chosen = self.temporary(span, &ty);
        self.emit(Stmt::declare_any(&chosen).at(span));
        Ok(self.value(&chosen, ty))
    }

    /// The type that `ISZ`, `MS[Z, B]` and the like stand for with these elements, and the elements.
    fn elements(
        &mut self,
        name: Name<'a>,
        types: &[TypeName<'a>],
        nodes: &[&Node<'a>],
        expected: Option<&Ty>,
    ) -> Result<(Ty, Vec<Typed>)> {
        let written = types.iter().map(|ty| self.value_type(ty)).collect::<Result<Vec<_>>>()?;
        let mutable = !name.text.starts_with('I');
        let mut ty = match name.text == "ZS" || !written.is_empty() {
            true => Some(self.construct(name, &written)?),
            false => expected
                .filter(|ty| ty.as_sequence().is_some_and(|sequence| sequence.mutable == mutable))
                .cloned(),
        };
        let is_inferred = ty.is_none();
        let mut items = Vec::new();
        for node in nodes {
            let element = ty.as_ref().and_then(Ty::as_sequence).map(|sequence| sequence.element.clone());
            let item = self.operand(node, element.as_ref())?;
            self.check_stored(node, &item.ty)?;
            if is_inferred {
                let so_far = element.unwrap_or_else(|| item.ty.clone());
                let element = self.join(&so_far, &item.ty, None, node.span)?.unwrap_or(so_far);
                ty = Some(Ty::sequence(mutable, Ty::Z, element));
            }
            items.push(item);
        }
        self.pin(&mut items, name.span)?;
        if let Some(sequence) = ty.as_ref().and_then(Ty::as_sequence) {
            let conformed = items
                .into_iter()
                .zip(nodes)
                .map(|(item, node)| self.conform(item, &sequence.element, node.span));
            items = conformed.collect::<Result<_>>()?;
        }
        match ty {
            Some(ty) if ty.as_sequence().is_some_and(|sequence| sequence.index == Ty::Z) => Ok((ty, items)),
            Some(ty) => self.unsupported(name.span, format!("making a new {ty}")),
            None => self.unsupported(name.span, "an empty sequence with no type argument here"),
        }
    }

    /// An index, as a position counted from 0.
    pub(super) fn index(&mut self, node: &Node<'a>, ty: &Ty) -> Result<Typed> {
        let index = self.typed(node, ty)?;
        Ok(Typed { expr: self.position(&index.expr, ty), ty: Ty::Z, ..index })
    }

    pub(super) fn position(&mut self, index: &Expr, ty: &Ty) -> Expr {
        if *ty == Ty::Z {
            return index.clone();
        }
        let (position, is_new) = self.helper(format!("{POSITION}{ty}"), [ty].into_iter(), &Ty::Z);
        if is_new {
            let [i, j] = ["i", "j"].map(|name| Var::new(name, ty.lowered()));
            let (first, second) = (position.call([&i]), position.call([&j]));
            let distinct = Expr::forall([&i, &j], first.equals(&second).implies(i.equals(&j)))
                .triggered_by([first, second]);
            self.add(|program| program.axiom(Clause::labelled(&format!("{ty} is an index type"), distinct)));
        }
        position.call([index])
    }

    pub(super) fn member(
        &mut self,
        owner: &Node<'a>,
        member: Name<'a>,
        site: Site<'_, 'a>,
        is_applied: bool,
    ) -> Result<Typed> {
        let Site { types, span, .. } = site;
        let nodes: Vec<_> = site.arguments.iter().map(|argument| &argument.value).collect();
        let nodes = is_applied.then_some(&nodes[..]);
        if let Some(object) = owner.as_name().filter(|name| self.find(name.text).is_none()) {
            if let Some(value) = self.enum_member(object, member, site)? {
                return Ok(value);
            }
            if let Some(value) = self.option_factory(object.text, member.text, site)? {
                return Ok(value);
            }
        }
        let companion = owner.as_name().filter(|name| self.is_builtin(name.text));
        match (companion, self.type_named(owner), member.text, nodes) {
            (Some(name), _, "create", Some([length, element])) if SEQUENCES.contains(&name.text) => {
                let length = self.typed(length, &Ty::Z)?;
                let (ty, element) = self.elements(name, types, &[element], site.expected)?;
                let mut parts = [vec![length], element].concat();
                self.pin(&mut parts, span)?;
                return Ok(self.value(Expr::apply(Op::Repeat, parts.into_iter().map(|part| part.expr)), ty));
            }
            (_, Some(ty), "random", None) | (_, Some(ty), "read" | "prompt", _) => {
                return self.any(ty, nodes.unwrap_or_default(), span);
            }
            (_, Some(ty @ Ty::Integer(_)), "fromZ", Some([value])) => {
                let value = self.typed(value, &Ty::Z)?.expr;
                return Ok(self.value(value.cast(ty.lowered()), ty));
            }
            (Some(name), Some(_), ..) => {
                return self.unsupported(span, format!("`{}.{}`", name.text, member.text));
            }
            _ => {}
        }
        let value = self.operand(owner, None)?;
        let receiver = Receiver { value: value.clone(), may_alias: self.may_alias(owner), span: owner.span };
        if let Some(result) = self.own_member(receiver, member, site, is_applied)? {
            return Ok(result);
        }
        let (expr, ty) = match (&value.ty.clone(), member.text, nodes) {
            (Ty::Integer("Z"), "toZ", None) => (value.expr, Ty::Z),
            (Ty::Integer(_), "toZ", None) => (value.expr.cast(Type::Int), Ty::Z),
            (Ty::Sequence(_), "size", None) => (value.expr.length(), Ty::Z),
            (Ty::Sequence(_), "isEmpty", None) => (value.expr.length().equals(0), Ty::Bool),
            (Ty::Sequence(_), "nonEmpty", None) => (value.expr.length().differs(0), Ty::Bool),
            (Ty::Sequence(sequence), "firstIndex" | "lastIndex", None) if sequence.index == Ty::Z => {
                // An empty sequence has neither.
                let index = |sequence: &Expr| {
                    let index = if member.text == "firstIndex" { 0.into() } else { sequence.length() - 1 };
                    Ok(checking(sequence.get(&index).at(span), index))
                };
                (sharing(&value.expr, &value.ty, index)?, Ty::Z)
            }
            (Ty::Sequence(sequence), "isInBound", Some([index])) => {
                let mut parts = [value, self.index(index, &sequence.index)?];
                self.pin(&mut parts, span)?;
                (within(&parts[1].expr, &parts[0].expr), Ty::Bool)
            }
            (ty, text, _) => return self.unsupported(member.span, format!("`.{text}` of {ty}")),
        };
        Ok(self.value(expr, ty))
    }
}

pub(super) fn within(position: &Expr, sequence: &Expr) -> Expr {
    Expr::from(0).le(position) & position.lt(sequence.length())
}
