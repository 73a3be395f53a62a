//! Function blocks, timers and edge detectors: their instances, and the calls of those.

use std::collections::HashSet;
use std::sync::Arc;

use certes_controller::{ControllerBuilder, Expr, Stmt, TimerKind, Type, Var};
use certes_syntax::{Cursor, Source};

use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt, Token, token, tokens};
use crate::names::{Block, Instance, Meaning, Names};

const STANDARD: &str = include_str!("standard.st");
pub(super) const TIMER_PARAMETERS: &[(&str, &Type)] = &[("IN", &Type::Bool), ("PT", &Type::DINT)];
pub(super) const EDGE_PARAMETERS: &[(&str, &Type)] = &[("CLK", &Type::Bool)];

/// The names, in lower case, that are called more than once, or anywhere but at the top of the controller's body.
pub(super) fn called_irregularly(text: &str) -> HashSet<String> {
    const ENCLOSING: [&str; 7] = ["IF", "CASE", "FOR", "RULE", "CHART", "FUNCTION", "FUNCTION_BLOCK"];
    let (mut called, mut irregular) = (HashSet::new(), HashSet::new());
    let mut depth = 0;
    for (word, next) in tokens(text).zip(tokens(text).skip(1)) {
        let upper = word.text.to_uppercase();
        if ENCLOSING.contains(&&*upper) {
            depth += 1;
        } else if upper.strip_prefix("END_").is_some_and(|closed| ENCLOSING.contains(&closed)) {
            depth -= 1;
        } else if next.is("(") && (depth > 0 || !called.insert(upper)) {
            irregular.insert(word.text.to_lowercase());
        }
    }
    irregular
}

impl<'a> Parser<'a> {
    /// Notes where a function block stands, and goes past it.
    pub(super) fn function_block(&mut self) -> Parsed<()> {
        let name = self.name()?;
        while !self.next.is("END_FUNCTION_BLOCK") && self.next.kind != Kind::End {
            self.advance();
        }
        self.close("END_FUNCTION_BLOCK")?;
        self.declare(
            name,
            Meaning::Block(Block { source: self.source.clone(), start: name.span.end() }),
            false,
        )
    }

    /// The function block that the next word names.
    pub(super) fn next_block(&self) -> Option<Block> {
        match self.names.globals.get(&self.next.text.to_lowercase()).map(|entry| &entry.meaning) {
            Some(Meaning::Block(block)) => Some(block.clone()),
            Some(Meaning::Type(_)) => None,
            _ => {
                let mut pairs = tokens(STANDARD).zip(tokens(STANDARD).skip(1));
                let (_, name) =
                    pairs.find(|(first, name)| first.is("FUNCTION_BLOCK") && name.is(self.next.text))?;
                Some(Block { source: Source::new("the standard blocks", STANDARD), start: name.span.end() })
            }
        }
    }

    /// The name that the controller knows a variable by.
    pub(super) fn qualified_name(&self, name: Token<'_>) -> String {
        self.instance
            .as_ref()
            .map_or(name.text.to_owned(), |instance| format!("{}.{}", instance.name, name.text))
    }

    pub(super) fn declare_timer_or_edge(
        &mut self,
        builder: &mut ControllerBuilder,
        name: Token<'_>,
        kind: Token<'_>,
    ) -> Parsed<()> {
        let timers = [("TON", TimerKind::OnDelay), ("TOF", TimerKind::OffDelay), ("TP", TimerKind::Pulse)];
        let is_irregular = self.instance.is_some() || self.irregular.contains(&name.text.to_lowercase());
        let full_name = self.qualified_name(name);
        let meaning = match timers.into_iter().find(|(text, _)| kind.is(text)) {
            Some((_, kind)) => builder.timer(&full_name, kind).and_then(|timer| {
                let callable = is_irregular.then(|| builder.make_timer_callable(&timer)).transpose()?;
                Ok(Meaning::Timer(timer, callable))
            }),
            None => builder.edge(&full_name, kind.is("R_TRIG")).and_then(|edge| {
                let callable = is_irregular.then(|| builder.make_edge_callable(&edge)).transpose()?;
                Ok(Meaning::Edge(edge, callable))
            }),
        };
        self.declare(name, self.built(name.span, meaning)?, false)
    }

    pub(super) fn declare_instance(
        &mut self,
        builder: &mut ControllerBuilder,
        name: Token<'_>,
        block: &Block,
    ) -> Parsed<()> {
        let full_name = self.qualified_name(name);
        self.built(name.span, builder.instance(&full_name))?;
        let instance = self.nested(|outer| {
            let locals = std::mem::take(&mut outer.names.locals);
            let mut inner = Parser::new(&block.source, Names::default());
            std::mem::swap(&mut inner.names, &mut outer.names);
            inner.next = token(block.source.text(), block.start);
            inner.nesting = outer.nesting.clone();
            inner.instance = Some(Instance { name: full_name, ..Instance::default() });
            let body = inner.instance_body(builder);
            let members = std::mem::replace(&mut inner.names.locals, locals);
            outer.names = inner.names;
            let mut instance = Instance { members, ..inner.instance.unwrap_or_default() };
            instance.body.extend(body?);
            Ok(instance)
        })?;
        self.declare(name, Meaning::Instance(Arc::new(instance)), false)
    }

    fn instance_body(&mut self, builder: &mut ControllerBuilder) -> Parsed<Vec<Stmt>> {
        while self.next.text.to_uppercase().starts_with("VAR_") || self.next.is("VAR") {
            if self.at(&["VAR_IN_OUT", "VAR_EXTERNAL"]) {
                return Err(self.unsupported(&format!("{} is", self.next.text.to_uppercase())));
            } else if !self.at(&["VAR", "VAR_INPUT", "VAR_OUTPUT", "VAR_TEMP"]) {
                break;
            }
            self.section(builder, &mut Vec::new())?;
        }
        let body = self.statements()?;
        self.expect("END_FUNCTION_BLOCK").map(|()| body)
    }

    /// A call, if one of an instance, a timer or an edge detector comes next.
    pub(super) fn block_call(&mut self) -> Parsed<Option<Stmt>> {
        let name = self.next;
        if !self.second().is("(") || self.names.get(name.text).is_none() {
            return Ok(None);
        }
        let call = match self.resolve(name)? {
            Meaning::Timer(_, Some(callable)) => callable.call(self.block_arguments(TIMER_PARAMETERS)?),
            Meaning::Edge(_, Some(callable)) => callable.call(self.block_arguments(EDGE_PARAMETERS)?),
            Meaning::Instance(instance) => Stmt::when(true, self.instance_call(&instance)?),
            _ => return Ok(None),
        };
        self.built(name.span, call).map(Some)
    }

    pub(super) fn block_arguments(&mut self, parameters: &[(&str, &Type)]) -> Parsed<Vec<Expr>> {
        let name = self.advance();
        let given = self.arguments(name, parameters)?;
        self.expect(";").map(|()| given)
    }

    /// An input that is left out keeps its value, and `output => place` takes a result.
    fn instance_call(&mut self, instance: &Instance) -> Parsed<Vec<Stmt>> {
        let callee = self.advance();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        self.expect("(")?;
        self.listed(")", |this| {
            let start = this.next;
            let key = start.text.to_lowercase();
            if let Some(output) = instance.outputs.get(&key).filter(|_| this.second().is("=>")) {
                (0..2).for_each(|_| this.skip());
                let place = this.place()?;
                after.push(this.built(start.span, Stmt::assign(place, output))?);
                return Ok(());
            }
            let is_named = this.second().is(":=");
            let input = match is_named {
                true => instance.inputs.get(&key),
                false => instance.inputs.get_index(before.len()).map(|(_, input)| input),
            };
            let Some(input) = input else {
                let names = Vec::from_iter(instance.inputs.keys().map(|key| &*instance.members[key].name));
                return Err(this.error(start.span, format!("`{}` takes ({})", callee.text, names.join(", "))));
            };
            (0..2 * usize::from(is_named)).for_each(|_| this.skip());
            let value = this.value(input.ty())?;
            before.push(this.built(start.span, Stmt::assign(input, value))?);
            Ok(())
        })?;
        self.expect(";")?;
        Ok([before, instance.body.clone(), after].concat())
    }

    /// The variable that follows an instance's name, which may lie deeper in it.
    pub(super) fn member_of(&mut self, instance: &Instance, is_assigned: bool) -> Parsed<Var> {
        self.expect(".")?;
        let name = self.name()?;
        let key = name.text.to_lowercase();
        let Some(member) = instance.members.get(&key) else {
            let error = self.error(name.span, format!("`{}` has no `{}`", instance.name, name.text));
            return Err(error.suggest(name.text, instance.members.values().map(|member| &member.name)));
        };
        if is_assigned && !instance.inputs.contains_key(&key) {
            return Err(self.error(name.span, "only the inputs of an instance can be assigned"));
        }
        self.nested(|this| this.variable(name, member.meaning.clone()))
    }
}
