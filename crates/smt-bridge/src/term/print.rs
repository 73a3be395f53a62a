//! One term as SMT-LIB text, linear in its graph.

use std::fmt::Write;

use crate::hash::{FxBuildHasher, FxHashMap};
use indexmap::IndexSet;

use super::{Binder, Kind, SMALL};
use crate::{Term, deeper};

/// Terms that a script has defined. Each is called `!d` and its position.
pub(crate) type Defined = IndexSet<Term, FxBuildHasher>;

pub(crate) fn write_term(out: &mut String, term: &Term, defined: &Defined) {
    Printer { out, defined, lets: FxHashMap::default(), next_let: 0 }.scope(term, None);
}

struct Printer<'a> {
    out: &'a mut String,
    defined: &'a Defined,
    lets: FxHashMap<&'a Term, usize>,
    next_let: usize,
}

/// Finds the subterms to name directly under the binder of a level, or at the top for `None`.
struct Sharing<'a> {
    level: Option<u32>,
    defined: &'a Defined,
    needs_name: FxHashMap<&'a Term, bool>,
    children_first: Vec<&'a Term>,
}

impl<'a> Sharing<'a> {
    fn visit(&mut self, term: &'a Term, under_binder: bool) {
        let outside = self.level.is_some_and(|level| !term.loose().contains(&level));
        if term.size() <= SMALL || outside || self.defined.contains(term) {
            return;
        }
        if let Some(needs_name) = self.needs_name.get_mut(term) {
            *needs_name = true;
            return;
        }
        // A quantifier is lifted out of binders that it does not mention. One of them may have its
        // level, and the names made there would be mistaken for its own.
        let is_binder = matches!(term.kind(), Kind::Quantifier(_));
        self.needs_name.insert(term, is_binder && under_binder);
        deeper(|| term.arguments().iter().for_each(|part| self.visit(part, under_binder || is_binder)));
        if term.loose().first().copied() == self.level {
            self.children_first.push(term);
        }
    }
}

// Writing to a `String` cannot fail, so the results of `write!` are dropped.
impl<'a> Printer<'a> {
    fn scope(&mut self, root: &'a Term, level: Option<u32>) {
        let mut sharing = Sharing {
            level,
            defined: self.defined,
            needs_name: FxHashMap::default(),
            children_first: Vec::new(),
        };
        sharing.visit(root, false);
        let mut named = sharing.children_first;
        named.retain(|term| sharing.needs_name[term]);
        for &term in &named {
            let name = self.next_let;
            self.next_let += 1;
            let _ = write!(self.out, "(let ((!l{name} ");
            self.term(term);
            self.out.push_str(")) ");
            self.lets.insert(term, name);
        }
        self.term(root);
        for term in named {
            self.out.push(')');
            self.lets.remove(term);
        }
    }

    fn term(&mut self, term: &'a Term) {
        if term.size() <= SMALL {
            self.spell(term);
        } else if let Some(name) = self.lets.get(term) {
            let _ = write!(self.out, "!l{name}");
        } else if let Some(name) = self.defined.get_index_of(term) {
            let _ = write!(self.out, "!d{name}");
        } else {
            deeper(|| self.spell(term));
        }
    }

    fn spell(&mut self, term: &'a Term) {
        match term.kind() {
            Kind::Literal(value) => drop(write!(self.out, "{value}")),
            Kind::Bound { level, position } => drop(write!(self.out, "!q{level}.{position}")),
            Kind::Call(function) => self.application(function.symbol(), term.arguments()),
            Kind::Apply(op) => self.application(&op.head(term.arguments(), term.sort()), term.arguments()),
            Kind::Quantifier(binder) => self.quantifier(binder, term.arguments()),
        }
    }

    fn application(&mut self, head: &str, arguments: &'a [Term]) {
        if arguments.is_empty() {
            return self.out.push_str(head);
        }
        self.out.push('(');
        self.out.push_str(head);
        for argument in arguments {
            self.out.push(' ');
            self.term(argument);
        }
        self.out.push(')');
    }

    fn quantifier(&mut self, binder: &Binder, parts: &'a [Term]) {
        self.out.push_str(if binder.universal { "(forall (" } else { "(exists (" });
        for (position, sort) in binder.sorts.iter().enumerate() {
            let _ = write!(self.out, "(!q{}.{position} {sort})", binder.level);
        }
        let annotated = parts.len() > 1;
        self.out.push_str(if annotated { ") (! " } else { ") " });
        self.scope(&parts[0], Some(binder.level));
        for pattern in binder.patterns(parts) {
            self.out.push_str(" :pattern ");
            self.application("", pattern);
        }
        self.out.push_str(if annotated { "))" } else { ")" });
    }
}
