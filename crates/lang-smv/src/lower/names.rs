//! The table of a flattened model's names, and how a written name finds its entry.

use certes_model_check::system::Expr;
use certes_syntax::{Diagnostic, Span, with_stack};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Lowered, Lowering, MAX_NAMES, Meaning};
use crate::ast::{Form, Id, Role, Type};

/// An instance of a module, by its number.
pub(crate) type Scope = usize;

/// The longest full name. It keeps the names of nested instances from taking quadratic space.
const LONGEST_NAME: usize = 4096;

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Instance,
    Variable(Role, Type, Scope),
    Define(Id, Scope),
    Parameter(Id, Scope),
    /// Whether this process takes the step.
    Running,
}

#[derive(Debug)]
pub(super) enum State {
    Waiting,
    InProgress,
    /// With an input variable that its text mentions.
    Done(Meaning, Option<Expr>),
}

#[derive(Debug)]
pub(super) struct Named {
    pub(super) entry: Entry,
    pub(super) span: Span,
    pub(super) state: State,
}

#[derive(Debug, Default)]
pub(crate) struct Names {
    pub(super) table: IndexMap<String, Named, FxBuildHasher>,
    pub(super) symbols: IndexSet<String, FxBuildHasher>,
    /// Each scope's full name, which is empty for `main`.
    pub(super) scopes: Vec<String>,
    /// The elements of arrays, which have no entries.
    pub(super) elements: usize,
    pub(super) frozen: Vec<Expr>,
    /// The indices that have been lowered.
    pub(super) indices: FxHashMap<(Id, Scope), Expr>,
    /// Whether an integer has stood for a truth value, or the other way round.
    pub(super) has_numbers_as_truths: bool,
    /// Whether an array has been written with both integers and symbols.
    pub(super) has_mixed_arrays: bool,
    /// The parameters that are being followed, to notice a circle of them.
    following: FxHashSet<usize>,
}

impl Names {
    /// Whether this is a value of some enumeration.
    pub(crate) fn is_symbol(&self, text: &str) -> bool {
        self.symbols.contains(text)
    }

    /// Each `DEFINE` that stands for one value, by its full name.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = (&str, Expr)> {
        self.table.iter().filter_map(|(name, named)| match (&named.entry, &named.state) {
            (Entry::Define(..), &State::Done(Meaning::One(expr), _)) => Some((name.as_str(), expr)),
            _ => None,
        })
    }

    /// Each `DEFINE` of `main`, with its expression.
    pub(crate) fn main_definitions(&self) -> impl Iterator<Item = (&str, Id)> {
        self.table.iter().filter_map(|(name, named)| match named.entry {
            Entry::Define(value, super::MAIN) => Some((name.as_str(), value)),
            _ => None,
        })
    }
}

pub(super) fn join(scope: &str, member: &str) -> String {
    if scope.is_empty() { member.to_owned() } else { [scope, ".", member].concat() }
}

impl Lowering<'_> {
    pub(super) fn enter(&mut self, name: String, entry: Entry, span: Span) -> Lowered<usize> {
        self.count_names(1, span)?;
        if self.names.table.contains_key(&name) {
            return Err(self.places.error(span, format!("`{name}` is declared twice")));
        }
        if name.len() > LONGEST_NAME {
            return Err(self
                .places
                .error(span, format!("its full name is longer than the limit of {LONGEST_NAME} bytes")));
        }
        Ok(self.names.table.insert_full(name, Named { entry, span, state: State::Waiting }).0)
    }

    /// Gives a definition another expression, which is read in `main`.
    pub(super) fn redefine(&mut self, name: &str, value: Id) -> Lowered<()> {
        if let Some(Named { entry: entry @ Entry::Define(..), .. }) = self.names.table.get_mut(name) {
            *entry = Entry::Define(value, super::MAIN);
            return Ok(());
        }
        let definitions =
            self.names.table.iter().filter(|(_, named)| matches!(named.entry, Entry::Define(..)));
        Err(Diagnostic::error(format!("the model has no definition `{name}`"))
            .suggest(name, definitions.map(|(name, _)| name)))
    }

    pub(super) fn count_names(&self, more: usize, span: Span) -> Lowered<()> {
        if more.saturating_add(self.names.table.len() + self.names.elements) > MAX_NAMES {
            return Err(self
                .places
                .error(span, format!("the model flattens into more than the limit of {MAX_NAMES} names")));
        }
        Ok(())
    }

    /// The full name that an expression spells, if it is a name with members and constant indices.
    pub(super) fn full_name(&mut self, id: Id, scope: Scope) -> Lowered<Option<String>> {
        let node = &self.tree.nodes[id];
        let name = match &node.form {
            Form::This => Some(self.names.scopes[scope].clone()),
            Form::Name(name) => Some(join(&self.names.scopes[scope], name)),
            Form::Member(member) => self.referent(node.operands[0], scope)?.map(|base| join(&base, member)),
            Form::Index => match self.referent(node.operands[0], scope)? {
                Some(base) => {
                    self.constant_index(node.operands[1], scope)?.map(|index| format!("{base}[{index}]"))
                }
                None => None,
            },
            _ => None,
        };
        Ok(name.filter(|name| name.len() <= 2 * LONGEST_NAME))
    }

    /// As [`full_name`](Self::full_name), but a parameter stands for the name that was passed.
    fn referent(&mut self, id: Id, scope: Scope) -> Lowered<Option<String>> {
        let name = with_stack(|| self.full_name(id, scope))?;
        let found = name.as_ref().and_then(|name| self.names.table.get_full(name));
        let Some((index, _, &Named { entry: Entry::Parameter(argument, outer), .. })) = found else {
            return Ok(name);
        };
        if !self.names.following.insert(index) {
            return Err(self.circular(index));
        }
        let passed = with_stack(|| self.referent(argument, outer));
        self.names.following.remove(&index);
        passed
    }

    /// The scope of the instance that an expression names.
    pub(super) fn instance(&mut self, id: Id, scope: Scope) -> Lowered<Scope> {
        let name = self.referent(id, scope)?;
        let found = self.names.scopes.iter().position(|each| Some(each) == name.as_ref());
        found.ok_or_else(|| self.places.error(self.tree.span(id), "this is not an instance of a module"))
    }

    fn circular(&self, index: usize) -> Diagnostic {
        let (name, named) = self.names.table.get_index(index).expect("entries are never removed");
        self.places.error(named.span, format!("`{name}` is defined in terms of itself"))
    }

    /// What a name, a member or `self` stands for.
    pub(super) fn lookup(&mut self, id: Id, scope: Scope) -> Lowered<Meaning> {
        let node = &self.tree.nodes[id];
        let (name, written) = (self.full_name(id, scope)?, self.places.text(node.span));
        let found = name.as_ref().and_then(|name| self.names.table.get_index_of(name));
        match (found, self.names.symbols.contains(written)) {
            // An instance has no value, so there is nothing to confuse.
            (Some(index), true) if !matches!(self.names.table[index].entry, Entry::Instance) => Err(self
                .places
                .error(node.span, format!("`{written}` is ambiguous: it is also a value of an enumeration"))),
            (Some(index), false) => self.entry(index, node.span),
            (_, true) => self.build(node.span, |terms| terms.constant(written)).map(Meaning::One),
            (None, false) => Err(self.unknown(written, node.span, scope)),
        }
    }

    pub(super) fn unknown(&self, written: &str, span: Span, scope: Scope) -> Diagnostic {
        let error = self.places.error(span, format!("unknown name `{written}`"));
        if written.contains('-') {
            return error.with_help("`-` can be part of a name, so a subtraction needs spaces around it");
        }
        let prefix = join(&self.names.scopes[scope], "");
        let visible = self.names.table.keys().filter_map(|name| name.strip_prefix(&prefix));
        error.suggest(
            written,
            visible.chain(self.names.symbols.iter().map(String::as_str)).chain(["TRUE", "FALSE"]),
        )
    }

    /// An entry's meaning, worked out when it is first used.
    pub(super) fn entry(&mut self, index: usize, used_at: Span) -> Lowered<Meaning> {
        let named = &mut self.names.table[index];
        match &named.state {
            State::Done(meaning, step) => {
                self.mentioned_step = self.mentioned_step.or(*step);
                return Ok(meaning.clone());
            }
            State::InProgress => return Err(self.circular(index)),
            State::Waiting => named.state = State::InProgress,
        }
        let mentioned_before = self.mentioned_step.take();
        let meaning = match named.entry.clone() {
            Entry::Define(value, scope) | Entry::Parameter(value, scope) => self.meaning(value, scope),
            Entry::Variable(role, ty, scope) => self.declare(index, role, &ty, scope),
            Entry::Instance => {
                Err(self.places.error(used_at, "this is an instance of a module, and has no value"))
            }
            Entry::Running => Err(self.places.error(used_at, "expected a constant")),
        };
        if let (Entry::Variable(..), &Ok(Meaning::One(variable))) = (&self.names.table[index].entry, &meaning)
        {
            self.mentioned_step = self.terms().is_about_steps(variable).then_some(variable);
        }
        let step = self.mentioned_step;
        self.mentioned_step = mentioned_before.or(step);
        self.names.table[index].state =
            meaning.clone().map_or(State::Waiting, |meaning| State::Done(meaning, step));
        meaning
    }
}
