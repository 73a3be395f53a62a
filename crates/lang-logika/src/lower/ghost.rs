//! `Spec { … }`. A running program leaves it out, so what it shows is true only if it would have ended.

use std::collections::{HashMap, HashSet};

use certes_syntax::Span;
use certes_vcgen::{Definition, Expr, Function, Procedure, Stmt, Type, Var};

use super::globals::Outline;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Node, Role};
use crate::mentions::Mentions;

fn may_not_end_itself(code: &Mentions<'_>) -> bool {
    code.loops || code.free.contains("halt")
}

/// The methods that reach a loop, a `halt` or a recursion. Functions and lemmas are held to their own ending.
pub(super) fn endless_methods<'a>(outline: &Outline<'_, 'a>) -> HashSet<&'a str> {
    let methods = outline
        .defs
        .iter()
        .filter(|(_, (def, _))| matches!(def.role(), Role::Method | Role::PureMethod) && !def.is_lemma());
    let methods: HashMap<_, _> = methods.map(|(&name, (_, code))| (name, code)).collect();
    // For each method, how many reasons remain why it may not end.
    let (mut doubts, mut callers) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    for (&name, code) in &methods {
        let callees: Vec<_> = code.free.iter().copied().filter(|name| methods.contains_key(name)).collect();
        doubts.insert(name, callees.len() + usize::from(may_not_end_itself(code)));
        callees.into_iter().for_each(|callee| callers.entry(callee).or_default().push(name));
    }
    let mut ending: Vec<_> = doubts.iter().filter(|(_, count)| **count == 0).map(|(&name, _)| name).collect();
    while let Some(name) = ending.pop() {
        for &caller in callers.get(name).into_iter().flatten() {
            let count = doubts.entry(caller).or_default();
            *count -= 1;
            ending.extend((*count == 0).then_some(caller));
        }
    }
    doubts.into_iter().filter_map(|(name, count)| (count > 0).then_some(name)).collect()
}

impl<'a> Lowerer<'_, 'a> {
    /// Code that never runs must not change what the code after it does.
    pub(super) fn refuse_in_ghost_code(&self, span: Span, what: impl std::fmt::Display) -> Result<()> {
        if self.frame.in_ghost_code {
            self.unsupported(span, format!("{what} within `Spec`"))
        } else {
            Ok(())
        }
    }

    pub(super) fn refuse_real_in_ghost_code(&self, written: &[Var], span: Span) -> Result<()> {
        match written.iter().find(|var| !self.ghost_variables.contains(var)) {
            Some(real) => self
                .refuse_in_ghost_code(span, format_args!("writing `{}`, which is not `@spec`,", real.name())),
            None => Ok(()),
        }
    }

    pub(super) fn ghost_code(&mut self, block: &Node<'a>, span: Span) -> Result<Typed> {
        let outer = std::mem::replace(&mut self.frame.in_ghost_code, true);
        let (statements, _) = self.capture(|this| this.effect(block))?;
        self.frame.in_ghost_code = outer;
        let code = self.outline.mentions(std::slice::from_ref(block));
        if may_not_end_itself(&code) || code.free.iter().any(|name| self.endless_methods.contains(name)) {
            let returns = self.returns(span);
            self.emit(Stmt::if_then(returns, statements).at(span));
        } else {
            self.frame.emitted.extend(statements);
        }
        Ok(self.unit())
    }

    /// A condition that is true if the ghost code here returns: a lemma that cannot be shown to, so that no proof may
    /// rest on it.
    fn returns(&mut self, span: Span) -> Expr {
        let name = match self.source.line(span) {
            line if self.frame.role.is_none() => format!("Spec at line {line}"),
            line => format!("Spec of {} at line {line}", self.frame.owner),
        };
        if !self.helpers.contains_key(&name) {
            let lemma = Function::new(&name, [], Type::Bool);
            let definition = Definition::computed_by(&lemma, &name).at(span);
            self.add(|program| {
                program.procedure(Procedure::new(&name).at(span).body([Stmt::stop()])).function(definition)
            });
            self.helpers.insert(name.clone(), lemma);
        }
        self.helpers[&name].call(None::<Expr>).at(span)
    }
}
