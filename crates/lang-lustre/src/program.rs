//! A parsed file, and the choice of a node in it.

use certes_syntax::{Diagnostic, Source, Span};
use rustc_hash::FxHashSet;

use crate::Model;
use crate::ast::{Form, Node, NodeKind, Role, Tree};
use crate::parser::Parser;

/// A Lustre file, whose nodes can each be made a [`Model`].
///
/// ```
/// use certes_lang_lustre::{Program, Source};
///
/// let mut program = Program::parse(&Source::new("count.lus", "
///     const LIMIT = 3;
///     node wrap() returns (n: subrange [0, LIMIT] of int);
///     let n = 0 -> if pre n = LIMIT then 0 else pre n + 1; tel
/// "))?;
/// program.set("LIMIT", "9")?;
/// assert_eq!(program.main_nodes(), ["wrap"]);
/// assert_eq!(program.model("wrap")?.node(), "wrap");
/// # Ok::<(), certes_lang_lustre::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    pub(crate) source: Source,
    pub(crate) tree: Tree,
    /// The constants that were given other values, with those.
    replaced: Vec<(String, String)>,
}

impl Program {
    /// Parses a file. Names, types and cycles are checked when a node is made a model.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        Ok(Self { source: source.clone(), tree: Parser::file(source)?, replaced: Vec::new() })
    }

    /// Gives a global constant another value, which is an expression.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Diagnostic> {
        let Some(span) = self.tree.constants.get(name).map(|constant| constant.span) else {
            let unknown = Diagnostic::error(format!("{} has no constant `{name}`", self.source.name()));
            return Err(unknown.suggest(name, self.tree.constants.keys()));
        };
        let parsed = Parser::stray(value, &mut self.tree, false, span);
        let id = parsed.map_err(|error| {
            Diagnostic::error(format!("the value of {name} is wrong: {}", error.message()))
        })?;
        self.tree.constants[name].value = Some(id);
        self.replaced.retain(|(other, _)| other != name);
        self.replaced.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    /// Each global constant that has a value, as that is written. Results hold at these.
    pub fn constants(&self) -> impl Iterator<Item = (&str, String)> {
        self.tree.constants.iter().filter_map(|(name, constant)| {
            let replaced =
                self.replaced.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone());
            let written = self.source.one_line(self.tree.span(constant.value?));
            Some((&**name, replaced.unwrap_or(written)))
        })
    }

    /// The nodes that are marked `--%MAIN`, or if there are none those with a body that no other calls.
    pub fn main_nodes(&self) -> Vec<&str> {
        let names = |is_picked: &dyn Fn(&Node) -> bool| {
            Vec::from_iter(
                self.tree.nodes.values().filter(|node| is_picked(node)).map(|node| &*node.name.text),
            )
        };
        let marked = names(&|node| node.is_main);
        if !marked.is_empty() {
            return marked;
        }
        let called = FxHashSet::from_iter(self.calls().map(|(name, _)| name));
        let uncalled = names(&|node| node.has_body && !called.contains(&*node.name.text));
        // Nodes that call each other in a circle are an error, which lowering any of them finds.
        if uncalled.is_empty() { names(&|node| node.has_body) } else { uncalled }
    }

    fn calls(&self) -> impl Iterator<Item = (&str, Span)> {
        self.tree.expressions.iter().filter_map(|expression| match &expression.form {
            Form::Call(call) => Some((&*call.node.text, expression.span)),
            _ => None,
        })
    }

    /// The nodes that state a property or a guarantee, and are neither among `nodes` nor called from them.
    pub fn unchecked_beside<'a>(&'a self, nodes: &[&'a str]) -> Vec<&'a str> {
        let mut calls = Vec::from_iter(self.calls());
        calls.sort_by_key(|(_, span)| span.start());
        let mut reached = FxHashSet::default();
        let mut pending = nodes.to_vec();
        while let Some(name) = pending.pop() {
            if let Some(node) = self.tree.nodes.get(name).filter(|_| reached.insert(name)) {
                let first = calls.partition_point(|(_, span)| span.start() < node.extent.start());
                let own = calls[first..].iter().take_while(|(_, span)| span.start() < node.extent.end());
                pending.extend(own.map(|(callee, _)| callee));
            }
        }
        let promises = |node: &Node| {
            node.checks.iter().any(|check| matches!(check.role, Role::Property | Role::Guarantee))
        };
        let left =
            self.tree.nodes.values().filter(|node| node.has_body && !reached.contains(&*node.name.text));
        left.filter(|node| promises(node)).map(|node| &*node.name.text).collect()
    }

    /// Inlines the calls of a node and checks its names, types and cycles.
    pub fn model(&self, node: &str) -> Result<Model, Diagnostic> {
        match self.tree.nodes.get_full(node) {
            Some((position, _, found)) if found.has_body => Model::new(self.clone(), position),
            Some((.., found)) => {
                let what = if found.kind == NodeKind::Contract { "is a contract" } else { "has no body" };
                Err(Diagnostic::error(format!("`{node}` {what}, so it cannot be checked"))
                    .at(&self.source, found.name.span))
            }
            None => {
                let unknown = Diagnostic::error(format!("{} has no node `{node}`", self.source.name()));
                Err(unknown.suggest(node, self.tree.nodes.keys()))
            }
        }
    }

    /// The model of the last of the [main nodes](Self::main_nodes).
    pub fn main_model(&self) -> Result<Model, Diagnostic> {
        let none = || Diagnostic::error(format!("{} has no node with a body", self.source.name()));
        self.model(self.main_nodes().last().ok_or_else(none)?)
    }
}
