//! The program, function block or function that is being read.

use std::mem::{replace, take};

use certes_controller::{Chart, Expr, Stmt};
use certes_syntax::{Cursor, Span};

use super::loops::Flow;
use super::{Parsed, Parser, standard};
use crate::lexer::{Kind, Lexer, Spelt};
use crate::names::{Block, Instance, Meaning};
use crate::shape::Presets;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UnitKind {
    /// A `.scan` file's.
    Controller,
    Program,
    Block,
    Function,
    /// What has no body: a type, a global variable, or a condition by itself.
    Value,
}

impl UnitKind {
    pub(super) fn closing(self) -> &'static str {
        match self {
            Self::Controller => "END_CONTROLLER",
            Self::Program => "END_PROGRAM",
            Self::Block => "END_FUNCTION_BLOCK",
            Self::Function => "END_FUNCTION",
            Self::Value => "",
        }
    }
}

pub(super) struct Unit {
    pub(super) kind: UnitKind,
    /// Whether it is the one that a scan calls.
    pub(super) is_top: bool,
    /// What is known of it so far. Its members are the local names until it has been read.
    pub(super) instance: Instance,
    /// The initial values for its members that have not been used yet.
    pub(super) presets: Presets,
    /// The inputs whose names stand for their edges in the body, each with what it is outside.
    pub(super) edges: Vec<(String, Meaning)>,
    /// What runs before the statement at hand: the functions that it calls, and its obligations.
    pub(super) prelude: Vec<Stmt>,
    /// What runs after it, which is to give `ENO` its value.
    pub(super) postlude: Vec<Stmt>,
    /// Where a call may start that is all of the expression at hand, so that the order of evaluation cannot matter.
    pub(super) lone_call: Option<usize>,
    /// The `EN` of the call that the statement at hand assigns.
    pub(super) enabled: Option<Expr>,
    /// The latest `**`, with its operands.
    pub(super) last_power: Option<Span>,
    pub(super) flow: Flow,
    pub(super) chart: Option<Chart>,
}

impl Unit {
    pub(super) fn new(kind: UnitKind, name: &str) -> Self {
        Self {
            kind,
            is_top: false,
            instance: Instance { name: name.to_owned(), ..Instance::default() },
            presets: Presets::default(),
            edges: Vec::new(),
            prelude: Vec::new(),
            postlude: Vec::new(),
            lone_call: None,
            enabled: None,
            last_power: None,
            flow: Flow::default(),
            chart: None,
        }
    }

    /// The name that the controller knows one of its variables by.
    pub(super) fn qualified(&self, name: &str) -> String {
        match &*self.instance.name {
            "" => name.to_owned(),
            owner => format!("{owner}.{name}"),
        }
    }
}

impl Parser<'_> {
    /// Reads another text, which sees none of the local names, and comes back.
    pub(super) fn elsewhere<T>(
        &mut self,
        text: Block,
        mut unit: Unit,
        read: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        unit.instance.is_standard = text.is_standard;
        let other = if text.is_standard {
            Lexer::new(standard::text(), self.names.dialect)
        } else {
            self.source_lexer
        };
        let lexer = replace(&mut self.lexer, other);
        let place = (self.last, self.next);
        let locals = take(&mut self.names.locals);
        let outer = replace(&mut self.unit, unit);
        let wanted = self.wanted.take();

        self.go_to(text.start);
        let found = self.nested(read);
        let length = self.last.end().saturating_sub(text.start);

        self.lexer = lexer;
        (self.last, self.next) = place;
        self.names.locals = locals;
        self.unit = outer;
        self.wanted = wanted;
        found.and_then(|found| self.spend_on_text(length).map(|()| found))
    }

    pub(super) fn spend_on_text(&mut self, bytes: usize) -> Parsed<()> {
        const BYTES_IN_A_TOKEN: usize = 4;
        self.spend(1 + bytes / BYTES_IN_A_TOKEN)
    }

    /// A unit from after its name and its result to its closing keyword.
    pub(super) fn unit_body(&mut self) -> Parsed<Instance> {
        self.sections()?;
        if self.is_plain() {
            self.start_of_body()?;
        }
        let body = if self.at_sfc() { self.sfc()? } else { self.statements()? };
        self.expect(self.unit.kind.closing())?;
        if let Some((name, preset)) = self.unit.presets.first() {
            return Err(self.error(preset.span, format!("there is no `{name}` to take this value")));
        }
        for (key, outside) in take(&mut self.unit.edges) {
            self.names.locals[&key].meaning = outside;
        }
        let mut instance = take(&mut self.unit.instance);
        instance.members = self.names.locals.clone();
        instance.body.extend(self.unit.flow.resets.drain(..).chain(body));
        Ok(instance)
    }

    /// Goes past the `BEGIN` that some vendors write, and refuses Instruction List.
    pub(super) fn start_of_body(&mut self) -> Parsed<()> {
        if self.next.is("BEGIN") && self.entry("BEGIN").is_none() {
            self.advance();
        }
        let second = self.second();
        let is_label = self.next.kind == Kind::Word && second.is(":");
        let has_operand = second.kind != Kind::Symbol || second.is("-");
        if is_label || has_operand && self.at(&["LD", "LDN", "CAL", "JMP", "RET"]) {
            return Err(self.unsupported("Instruction List, and labels to jump to, are"));
        }
        Ok(())
    }

    /// Whether statements can run before the expression at hand.
    pub(super) fn has_prelude(&self) -> bool {
        self.is_plain() && self.unit.kind != UnitKind::Value
    }

    /// The same value from here on, whatever is assigned, and at the cost of one operation.
    pub(super) fn kept(&mut self, value: Expr, span: Span) -> Parsed<Expr> {
        if !self.has_prelude() || value.as_literal().is_some() {
            return Ok(value);
        }
        let var = self.scratch(value.ty(), span)?;
        let keep = self.built(span, Stmt::assign(&var, value))?;
        self.unit.prelude.push(keep);
        Ok(Expr::from(&var))
    }
}
