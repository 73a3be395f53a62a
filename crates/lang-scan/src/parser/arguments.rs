//! The arguments of a call, given in order or by name.

use std::collections::{BTreeMap, HashSet};

use certes_controller::{Expr, Type, Var};
use certes_syntax::{Cursor, Diagnostic, Span};

use super::builtins::Signature;
use super::operand::{Form, Operand};
use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::names::{Direction, Instance, Meaning};

/// `EN := condition` and `ENO => place`, which any call of plain Structured Text may have.
#[derive(Default)]
pub(super) struct Enabling {
    pub(super) condition: Option<Expr>,
    pub(super) report: Option<(Meaning, Span)>,
}

pub(super) enum Argument {
    In(Operand),
    /// With the variables that the indices of its place read.
    Out {
        place: Meaning,
        is_negated: bool,
        indices: HashSet<Var>,
    },
    InOut(Meaning),
}

/// An argument for the member of this key.
pub(super) struct Given {
    pub(super) key: String,
    pub(super) argument: Argument,
    pub(super) span: Span,
}

impl<'a> Parser<'a> {
    /// One for each parameter of a `.scan` file's function, timer or edge detector.
    pub(super) fn arguments(&mut self, callee: Token<'_>, parameters: &[(&str, &Type)]) -> Parsed<Vec<Expr>> {
        let mut given = vec![None; parameters.len()];
        let mut count = 0;
        self.expect("(")?;
        while !self.next.is(")") && (count == 0 || self.eat(",")) {
            let start = self.next;
            let position = match self.argument_name(":=") {
                Some(name) => parameters.iter().position(|(own, _)| name.is(own)),
                None => Some(count),
            };
            let Some(position) =
                position.filter(|&position| given.get(position).is_some_and(Option::is_none))
            else {
                return Err(self.takes(callee, parameters.iter().map(|(name, _)| *name), start.span));
            };
            given[position] = Some(self.value(parameters[position].1)?);
            count += 1;
        }
        self.expect(")")?;
        given
            .into_iter()
            .zip(parameters)
            .map(|(value, (name, _))| value.ok_or_else(|| self.needs(callee, name)))
            .collect()
    }

    /// A name and the symbol after it, if they come next.
    fn argument_name(&mut self, symbol: &str) -> Option<Token<'a>> {
        let name = self.second().is(symbol).then(|| self.advance())?;
        self.advance();
        Some(name)
    }

    fn takes<'n>(&self, callee: Token<'_>, names: impl Iterator<Item = &'n str>, span: Span) -> Diagnostic {
        self.error(span, format!("`{}` takes ({}), each once", callee.text, Vec::from_iter(names).join(", ")))
    }

    pub(super) fn needs(&self, callee: Token<'_>, name: &str) -> Diagnostic {
        self.error(callee.span.to(self.last), format!("`{}` also needs `{name}`", callee.text))
    }

    /// Reads `EN` or `ENO`, if one comes next.
    fn enabling(&mut self, enabling: &mut Enabling) -> Parsed<bool> {
        if self.has_prelude() && self.next.is("EN") && self.argument_name(":=").is_some() {
            let condition = self.value(&Type::Bool)?;
            enabling.condition = Some(self.kept(condition, self.last)?);
        } else if self.has_prelude() && self.next.is("ENO") && self.argument_name("=>").is_some() {
            let start = self.next.span;
            enabling.report = Some((self.place()?, start.to(self.last)));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Those of a standard function, in the order of its parameters.
    pub(super) fn operands(
        &mut self,
        callee: Token<'_>,
        signature: Signature,
    ) -> Parsed<(Vec<Operand>, Enabling)> {
        let Signature { fixed, more_from } = signature;
        let mut enabling = Enabling::default();
        let mut given = BTreeMap::new();
        let mut is_named = false;
        self.expect("(")?;
        self.listed(")", |this| {
            let start = this.next.span;
            if this.enabling(&mut enabling)? {
                return Ok(());
            }
            is_named |= this.second().is(":=");
            let position = match this.argument_name(":=") {
                Some(name) => fixed.iter().position(|own| name.is(own)).or_else(|| {
                    let number: usize = name.text.to_uppercase().strip_prefix("IN")?.parse().ok()?;
                    number.checked_sub(more_from?)?.checked_add(fixed.len())
                }),
                None => Some(given.len()).filter(|&next| next < fixed.len() || more_from.is_some()),
            };
            let operand = this.expression()?;
            match position.map(|position| given.insert(position, operand)) {
                Some(None) => Ok(()),
                _ => Err(this.takes(callee, fixed.iter().copied().chain(more_from.map(|_| "…")), start)),
            }
        })?;
        // A call by names may leave inputs out, as it does where a diagram leaves them unconnected.
        if self.has_prelude() && (is_named || enabling.condition.is_some() && given.is_empty()) {
            for position in 0..fixed.len() {
                given.entry(position).or_insert(Operand { form: Form::Integer(0), span: callee.span });
            }
        }
        match (0..given.len().max(fixed.len())).find(|position| !given.contains_key(position)) {
            Some(missing) => {
                Err(self.needs(callee, fixed.get(missing).unwrap_or(&"the inputs before its last")))
            }
            None => Ok((given.into_values().collect(), enabling)),
        }
    }

    /// Those of an instance, or of a function of plain Structured Text. Any but a `VAR_IN_OUT` may be left out.
    pub(super) fn given_to(
        &mut self,
        callee: Token<'_>,
        instance: &Instance,
    ) -> Parsed<(Vec<Given>, Enabling)> {
        let mut enabling = Enabling::default();
        let mut given = Vec::<Given>::new();
        let inputs = Vec::from_iter(
            instance.ports.iter().filter(|(_, way)| **way != Direction::Out).map(|(key, _)| key),
        );
        let mut count = 0;
        self.expect("(")?;
        self.listed(")", |this| {
            let start = this.next;
            let is_own = instance.ports.contains_key(&start.text.to_lowercase());
            if this.is_plain() && this.next.is(")") || !is_own && this.enabling(&mut enabling)? {
                return Ok(());
            }
            let is_negated = this.is_plain()
                && start.is("NOT")
                && this.lexer.after(this.second()).is("=>")
                && this.eat("NOT");
            let is_output = this.second().is("=>")
                && (this.is_plain()
                    || instance.ports.get(&start.text.to_lowercase()) == Some(&Direction::Out));
            let name = this.argument_name(if is_output { "=>" } else { ":=" });
            let key = name
                .map(|name| this.key_in(instance, name))
                .or_else(|| inputs.get(count).map(|&key| key.clone()));
            let port = key.and_then(|key| Some((*instance.ports.get(&key)?, key)));
            let port = port.filter(|(way, key)| {
                is_output == (*way == Direction::Out)
                    && (is_output || given.iter().all(|other| other.key != *key))
            });
            let Some((direction, key)) = port else {
                return Err(this.takes(
                    callee,
                    inputs.iter().map(|&key| &*instance.members[key].name),
                    start.span,
                ));
            };
            count += usize::from(!is_output);
            // An editor lists every port, and leaves empty those that are not connected.
            if this.is_plain() && name.is_some() && this.at(&[",", ")"]) {
                return Ok(());
            }
            let argument = match direction {
                Direction::In => {
                    Argument::In(this.expression_for(this.type_of(&instance.members[&key].meaning))?)
                }
                Direction::Out => {
                    let before = std::mem::take(&mut this.unit.instance.uses.mentioned);
                    let place = this.place();
                    let indices = std::mem::replace(&mut this.unit.instance.uses.mentioned, before);
                    this.unit.instance.uses.mentioned.extend(indices.iter().cloned());
                    Argument::Out { place: place?, is_negated, indices }
                }
                Direction::InOut => Argument::InOut(this.place()?),
            };
            given.push(Given { key, argument, span: start.span.to(this.last) });
            Ok(())
        })?;
        let is_missing = |(key, way): &(&String, &Direction)| {
            **way == Direction::InOut && given.iter().all(|each| each.key != **key)
        };
        match instance.ports.iter().find(is_missing) {
            Some((key, _)) => Err(self.needs(callee, &instance.members[key].name)),
            None => Ok((given, enabling)),
        }
    }
}
