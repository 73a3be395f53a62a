//! Resolves names, and builds the program. Declarations may come in any order.

mod annotation;
mod expression;
mod scope;
mod statement;

use std::collections::HashSet;

use certes_expectation::{Axiom, Clause, Definition, Function, Procedure, Program, ProgramBuilder};
use certes_syntax::{Outline, Source, Span, SymbolKind};
use indexmap::IndexMap;

use crate::ast::{self, Item, Member, MemberKind};
use crate::script::diagnose;
use crate::{Result, Script, error};
use scope::Scopes;

struct Lowering<'a> {
    source: &'a Source,
    /// The name in the declaration of each domain.
    domains: IndexMap<&'a str, Span>,
    /// The same for functions and procedures, with the function if it is one.
    callables: IndexMap<&'a str, (Span, Option<Function>)>,
    scopes: Scopes<'a>,
    outline: Outline,
    /// From the nearest `@error_msg` around the statement.
    message: Option<&'a str>,
    allows_bare_loops: bool,
}

pub(crate) fn script(source: &Source, items: &[Item], allows_bare_loops: bool) -> Result<Script> {
    let (domains, callables, scopes, outline) = Default::default();
    let mut lowering =
        Lowering { source, domains, callables, scopes, outline, message: None, allows_bare_loops };
    lowering.declare_all(items)?;
    let mut builder = Program::builder();
    for item in items {
        builder = match item {
            Item::Procedure(procedure) => builder.procedure(lowering.procedure(procedure)?),
            Item::Domain { members, .. } => {
                members.iter().try_fold(builder, |builder, member| lowering.member(builder, member))?
            }
        };
    }
    let program = builder.build().map_err(|error| diagnose(source, &error))?;
    Ok(Script { source: source.clone(), program, outline: lowering.outline })
}

impl<'a> Lowering<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.source.slice(span)
    }

    fn declared_twice<T>(&self, name: Span) -> Result<T> {
        error(self.source, name, format!("`{}` is already declared", self.text(name)))
    }

    fn add_symbol(&mut self, kind: SymbolKind, name: Span, span: Span) {
        self.outline.declare_with_extent(self.text(name), kind, name, span);
    }

    fn add_callable(&mut self, name: Span, span: Span, function: Option<Function>) -> Result<()> {
        self.add_symbol(SymbolKind::Function, name, span);
        self.callables.insert(self.text(name), (name, function)).map_or(Ok(()), |_| self.declared_twice(name))
    }

    fn declare_all(&mut self, items: &[Item]) -> Result<()> {
        for item in items {
            if let Item::Domain { name, span, .. } = *item {
                if scope::builtin_type(self.text(name)).is_some()
                    || self.domains.insert(self.text(name), name).is_some()
                {
                    return self.declared_twice(name);
                }
                self.add_symbol(SymbolKind::Type, name, span);
            }
        }
        let mut axioms = HashSet::new();
        for item in items {
            let members = match item {
                Item::Procedure(procedure) => {
                    self.add_callable(procedure.name, procedure.span, None).map(|()| &[][..])?
                }
                Item::Domain { members, .. } => members,
            };
            for &Member { name, ref kind, span } in members {
                match kind {
                    MemberKind::Function { parameters, result, .. } => {
                        let parameters = self.scoped(|this| this.declare_each(parameters))?;
                        let function = Function::new(self.text(name), &parameters, self.ty(result)?);
                        self.add_callable(name, span, Some(function))?;
                    }
                    MemberKind::Axiom(_) if !axioms.insert(self.text(name)) => {
                        return self.declared_twice(name);
                    }
                    MemberKind::Axiom(_) => self.add_symbol(SymbolKind::Claim, name, span),
                }
            }
        }
        Ok(())
    }

    fn member(
        &mut self,
        builder: ProgramBuilder,
        Member { name, kind, .. }: &Member,
    ) -> Result<ProgramBuilder> {
        let function = self.callables.get(self.text(*name)).and_then(|(_, function)| function.clone());
        Ok(match (kind, function) {
            (MemberKind::Axiom(formula), _) => {
                builder.axiom(Axiom::new(self.text(*name), self.expr(formula)?).at(*name))
            }
            (MemberKind::Function { parameters, body: Some(body), .. }, Some(function)) => {
                let body = self.scoped(|this| {
                    parameters
                        .iter()
                        .zip(function.parameters())
                        .try_for_each(|(own, var)| this.bind(own.name, var))?;
                    this.expr(body)
                })?;
                builder.function(Definition::new(&function, body).at(*name))
            }
            (MemberKind::Function { .. }, _) => builder,
        })
    }

    fn procedure(&mut self, written: &ast::Procedure) -> Result<Procedure> {
        let mut procedure = Procedure::new(self.text(written.name), written.direction).at(written.name);
        if let Some(calculus) = self.calculus(&written.annotations)? {
            procedure = procedure.calculus(calculus);
        }
        self.scoped(|this| {
            procedure = this.declare_each(&written.inputs)?.iter().fold(procedure, Procedure::input);
            // The program's own check says why `pre` cannot read them.
            procedure = this.declare_each(&written.outputs)?.iter().fold(procedure, Procedure::output);
            for (clauses, add) in
                [(&written.pre, Procedure::pre as fn(_, Clause) -> _), (&written.post, Procedure::post)]
            {
                for clause in clauses {
                    procedure = add(procedure, Clause::at(this.expr(clause)?, clause.span));
                }
            }
            Ok(match &written.body {
                Some(body) => procedure.body(this.block(body)?),
                None => procedure,
            })
        })
    }
}
