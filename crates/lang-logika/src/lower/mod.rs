//! Checks types and lowers to vcgen, in one pass.
//!
//! An expression of vcgen has no effects. So in code, a call or a block within an expression becomes
//! statements that are emitted before it. In a specification, calls are of functions, and nothing is emitted.

mod aliases;
mod arguments;
mod calls;
mod class_invariants;
mod clones;
mod control;
mod enums;
mod expression;
mod for_loops;
mod frames;
mod ghost;
mod globals;
mod history;
mod induction;
mod items;
mod library;
mod loops;
mod manual;
mod matching;
mod members;
mod messages;
mod methods;
mod moments;
mod operators;
mod options;
mod patterns;
mod proofs;
mod quantifiers;
mod scope;
mod statements;
mod subtypes;
mod values;

use std::collections::{HashMap, HashSet};

use certes_syntax::{Diagnostic, Source, Span, SymbolKind};
use certes_vcgen::{Expr, Function, Procedure, Program, ProgramBuilder, Stmt, Var};
use indexmap::IndexMap;

use globals::Outline;
use history::History;
use items::Instance;
use scope::{Binding, Names};

use crate::ast::{Class, ClassKind, Form, Name, Node, Role};
use crate::catalog::{self, Catalog, Environment};
use crate::flatten::{Declared, flatten};
use crate::mentions::{Mentions, Recalled};
use crate::notation::Slang;
use crate::options::Options;
use crate::script::{Remarks, diagnose};
use crate::types::Ty;
use crate::{Result, Script};

/// What a loop with no `Modifies` may write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unlisted {
    /// Nothing, as in Logika.
    Nothing,
    Inferred,
}

pub(crate) fn script(source: &Source, unlisted: Unlisted) -> Result<Script> {
    let parsed = crate::parser::parse(source)?;
    let declared = Declared::of(&parsed.statements);
    let statements = flatten(source, parsed.statements, &declared)?;
    let library = catalog::library()?;
    let catalog = Catalog::of(source, &statements, &library, &parsed.texts)?;
    let outline = Outline::of(source, &statements, &catalog)?;
    let mut lowerer = Lowerer {
        source,
        options: Options::of(source)?,
        unlisted,
        imports: parsed.imports,
        unclaimed_names: parsed.named.into_iter().collect(),
        catalog: &catalog,
        outline: &outline,
        globals: IndexMap::new(),
        instances: IndexMap::new(),
        helpers: HashMap::new(),
        ghost_variables: HashSet::new(),
        endless_methods: ghost::endless_methods(&outline),
        program: Program::builder().notation(Slang),
        remarks: Remarks::default(),
        frame: Frame::default(),
    };
    if let Some(span) = lowerer.options.interprocedural {
        let shortfall =
            lowerer.lacks(span, "unrolling and inlining beyond the loop bound, or of recursive methods,");
        lowerer.remarks.shortfalls.push((None, shortfall));
    }
    catalog.own_classes().try_for_each(|class| lowerer.check_class(class))?;
    let top_level = lowerer.top_level(&statements)?;
    lowerer.definitions()?;
    lowerer.refuse_named(lowerer.unclaimed_names.iter().min().copied())?;
    let program = lowerer.program.procedure(top_level).build().map_err(|error| diagnose(source, &error))?;
    Ok(Script { source: source.clone(), program, remarks: lowerer.remarks })
}

struct Lowerer<'t, 'a> {
    source: &'a Source,
    options: Options,
    unlisted: Unlisted,
    /// Whether unknown names may come from another file.
    imports: bool,
    /// The names of arguments that no parameter has been found for.
    unclaimed_names: HashSet<Span>,
    catalog: &'t Catalog<'t, 'a>,
    outline: &'t Outline<'t, 'a>,
    /// The top-level variables so far, each with its value if that is a constant.
    globals: IndexMap<&'a str, (Binding, Option<Expr>)>,
    /// Each definition, once for each list of type arguments that it is used with.
    instances: IndexMap<(&'a str, Vec<Ty>), Instance<'t, 'a>>,
    /// Uninterpreted functions of our own, by name.
    helpers: HashMap<String, Function>,
    /// The variables that `Spec { … }` may write: its own, and those marked `@spec`.
    ghost_variables: HashSet<Var>,
    /// The methods whose calls may not return.
    endless_methods: HashSet<&'a str>,
    program: ProgramBuilder,
    remarks: Remarks,
    frame: Frame<'a>,
}

/// The state within the script's statements or one definition.
#[derive(Default)]
struct Frame<'a> {
    owner: String,
    /// The position of the instance whose body this is.
    instance: Option<usize>,
    /// `None` at the top level.
    role: Option<Role>,
    names: Names<'a>,
    types: Environment<'a>,
    /// In a pure definition, the parameters that stand for top-level variables.
    captured: HashMap<&'a str, Expr>,
    /// All the parameters of a pure method.
    read_only: Vec<Var>,
    /// The variables that may share a value with another.
    borrowed: Vec<Var>,
    result: Option<(Var, Ty)>,
    is_helper: bool,
    /// Whether the invariant of a class calls this definition, which therefore cannot ask for one.
    is_below_invariants: bool,
    in_specification: bool,
    in_ensures: bool,
    in_assertion: bool,
    /// Whether this is within the `Let` of a proof.
    in_let: bool,
    /// Whether this is within `Spec { … }`, which a running program leaves out.
    in_ghost_code: bool,
    emitted: Vec<Stmt>,
    /// How many statements so far may write a variable.
    writes: usize,
    /// The variables that those write, each with the fields that lead to the part.
    written: Vec<(Var, Vec<String>)>,
    /// How many calls so far may write what no `Modifies` lists.
    unknown_writes: usize,
    /// How many `return`s there were so far.
    returns: usize,
    recalled: IndexMap<&'a str, Recalled>,
    history: History,
}

/// A lowered expression.
#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Ty,
    /// How many statements had been emitted, and how many writes made, when it was lowered.
    emitted: usize,
    writes: usize,
}

impl<'t, 'a> Lowerer<'t, 'a> {
    fn error<T>(&self, span: Span, message: impl Into<String>) -> Result<T> {
        crate::error(self.source, span, message)
    }

    fn unsupported<T>(&self, span: Span, what: impl std::fmt::Display) -> Result<T> {
        Err(self.lacks(span, what))
    }

    fn lacks(&self, span: Span, what: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::unsupported(format!("{what} is not supported")).at(self.source, span)
    }

    fn add(&mut self, part: impl FnOnce(ProgramBuilder) -> ProgramBuilder) {
        self.program = part(std::mem::take(&mut self.program));
    }

    fn emit(&mut self, statement: Stmt) {
        self.frame.emitted.push(statement);
    }

    /// Gives the statements that some work emits, and emits none.
    fn capture<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Vec<Stmt>, T)> {
        let outer = std::mem::take(&mut self.frame.emitted);
        let result = work(self);
        let inner = std::mem::replace(&mut self.frame.emitted, outer);
        Ok((inner, result?))
    }

    fn specifying<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame.in_specification, true);
        let result = work(self);
        self.frame.in_specification = outer;
        result
    }

    fn claim(&mut self, node: &Node<'a>) -> Result<Expr> {
        self.specifying(|this| Ok(this.typed(node, &Ty::Bool)?.expr))
    }

    fn value(&self, expr: impl Into<Expr>, ty: Ty) -> Typed {
        Typed { expr: expr.into(), ty, emitted: self.frame.emitted.len(), writes: self.frame.writes }
    }

    fn unit(&self) -> Typed {
        self.value(true, Ty::Unit)
    }

    fn outline_symbol(&mut self, name: Name<'a>, kind: SymbolKind, span: Span) {
        self.remarks.outline.declare_with_extent(name.text, kind, name.span, span);
    }

    /// Checks what no use of a class may come to.
    fn check_class(&self, class: &Class<'a>) -> Result<()> {
        let parameters = class.type_parameters.iter().map(|(name, _)| self.catalog.parameter(name.text));
        if !matches!(class.kind, ClassKind::Trait) {
            self.construct(class.name, &Vec::from_iter(parameters))?;
        }
        self.check_overriding(class)?;
        if matches!(class.kind, ClassKind::Datatype) {
            self.check_order_of_vals(class)?;
        }
        self.check_class_functions(class)
    }

    /// An invariant must hold once it and its variables are declared, and again when the script ends.
    fn top_level(&mut self, statements: &[Node<'a>]) -> Result<Procedure> {
        let recalled = Mentions::of_statements(statements).recalled;
        self.frame = Frame { owner: Script::TOP_LEVEL.to_owned(), recalled, ..Frame::default() };
        let (mut waiting, mut checked) = (Vec::new(), Vec::new());
        for statement in statements {
            match &*statement.form {
                Form::Def(def) => {
                    let kind = match def.role() {
                        Role::Method | Role::PureMethod | Role::Function | Role::Uninterpreted => {
                            SymbolKind::Function
                        }
                        Role::Invariant | Role::Fact | Role::Theorem => SymbolKind::Claim,
                    };
                    self.outline_symbol(def.name, kind, statement.span);
                    waiting.extend((def.role() == Role::Invariant).then_some(def.name.text));
                }
                Form::Class(class) => self.outline_symbol(class.name, SymbolKind::Type, statement.span),
                Form::Declare { variable, is_var, value } => {
                    self.outline_symbol(variable.name, SymbolKind::Variable, statement.span);
                    self.declare_global(variable, *is_var, value, statement.span)?;
                }
                _ => self.effect(statement).map(drop)?,
            }
            let is_ready =
                |name: &mut &str| self.outline.needed_by(name).all(|used| self.globals.contains_key(used));
            for name in waiting.extract_if(.., is_ready).collect::<Vec<_>>() {
                self.assert_invariant(name)?;
                checked.push((name, self.frame.writes));
            }
        }
        for (name, writes) in checked {
            if writes != self.frame.writes {
                self.assert_invariant(name)?;
            }
        }
        Ok(Procedure::new(Script::TOP_LEVEL).body(std::mem::take(&mut self.frame.emitted)))
    }

    fn assert_invariant(&mut self, name: &'a str) -> Result<()> {
        let clauses = self.invariant(name)?;
        self.frame.emitted.extend(clauses.into_iter().map(Stmt::assert));
        Ok(())
    }
}
