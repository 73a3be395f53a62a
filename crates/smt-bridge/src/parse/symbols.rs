//! What names stand for, in scopes.

use indexmap::IndexMap;

use super::Interpretation;
use crate::hash::{FxBuildHasher, FxHashMap};
use crate::term::symbol;
use crate::{Function, Op, Sort, Term};

#[derive(Clone, Debug)]
pub(super) enum Meaning {
    Function(Function),
    Definition(Interpretation),
    /// A constructor or a selector.
    Operator(Op),
}

/// A sort, in which these sorts stand for its parameters.
pub(super) type SortMeaning = (Vec<Sort>, Sort);

#[derive(Clone, Debug, Default)]
pub(super) struct Symbols {
    pub(super) functions: IndexMap<String, Meaning, FxBuildHasher>,
    pub(super) sorts: IndexMap<String, SortMeaning, FxBuildHasher>,
    /// What binders, `let`s and parameters give each name, innermost last.
    pub(super) locals: FxHashMap<String, Vec<Term>>,
    /// For each `push` in force: how many functions and sorts there were, and how many levels it opened.
    scopes: Vec<(usize, usize, u32)>,
    /// The symbol in the text that each name of ours was given to.
    names: FxHashMap<String, String>,
}

impl Symbols {
    pub(super) fn push(&mut self, levels: u32) {
        self.scopes.push((self.functions.len(), self.sorts.len(), levels));
    }

    /// `None` if there are not so many levels.
    pub(super) fn pop(&mut self, mut levels: u32) -> Option<()> {
        while levels > 0 {
            let (functions, sorts, opened) = self.scopes.pop()?;
            self.functions.truncate(functions);
            self.sorts.truncate(sorts);
            if opened > levels {
                self.push(opened - levels);
            }
            levels = levels.saturating_sub(opened);
        }
        Some(())
    }

    /// Our name for a symbol of the text. One that we would have printed gets back the name that it came from.
    /// `spell` gives our symbol for a name. No two symbols of the text get the same.
    pub(super) fn name_for(&mut self, written: &str, spell: impl Fn(&str) -> String) -> String {
        let original = symbol::unescape(written).filter(|name| spell(name) == written);
        let mut name = original.unwrap_or_else(|| written.to_owned());
        while self.names.entry(spell(&name)).or_insert_with(|| written.to_owned()) != written {
            name.push('\'');
        }
        name
    }

    pub(super) fn learn_function(&mut self, function: &Function) {
        // One name of a theory may have many signatures, so its symbol does not say which.
        let names =
            if function.is_builtin() { [function.name(); 2] } else { [function.symbol(), function.name()] };
        self.names.insert(function.symbol().to_owned(), names[0].to_owned());
        for name in names {
            self.functions.entry(name.to_owned()).or_insert_with(|| Meaning::Function(function.clone()));
        }
    }

    pub(super) fn learn_sort(&mut self, sort: &Sort) {
        match sort {
            Sort::Array { index, element } => {
                self.learn_sort(index);
                self.learn_sort(element);
            }
            Sort::Seq { element } => self.learn_sort(element),
            Sort::Declared(_) | Sort::Datatype(_) | Sort::Builtin { .. } => {
                let symbol = sort.to_string();
                self.names.insert(symbol.clone(), symbol.clone());
                let is_new = self.sorts.insert(symbol, (Vec::new(), sort.clone())).is_none();
                if let (Sort::Datatype(datatype), true) = (sort, is_new) {
                    self.learn_constructors(datatype);
                }
            }
            _ => {}
        }
    }

    fn learn_constructors(&mut self, datatype: &crate::Datatype) {
        for constructor in datatype.constructors() {
            for (index, (_, sort)) in constructor.fields().enumerate() {
                let selector = Meaning::Operator(Op::Field(constructor.clone(), index));
                self.functions.insert(symbol::field(&constructor, index), selector);
                crate::deeper(|| self.learn_sort(&sort));
            }
            self.functions
                .insert(symbol::constructor(&constructor), Meaning::Operator(Op::Construct(constructor)));
        }
    }
}
