//! Commands as text, with the declarations that they need and sharing across them.

use std::fmt::{Display, Write};

use crate::hash::FxBuildHasher;
use indexmap::{IndexMap, IndexSet};

use super::print::{Defined, write_term};
use super::{Kind, SMALL, subterms, symbol};
use crate::theory::Theories;
use crate::{Datatype, Function, Op, SeqOp, Sort, SortError, Term, deeper};

/// A list of commands, one to a line, that can be cut back to an earlier [`Mark`].
#[derive(Debug, Default)]
pub(crate) struct Script {
    text: String,
    /// Declared sorts by their symbol.
    sorts: IndexMap<String, Sort, FxBuildHasher>,
    functions: IndexSet<Function, FxBuildHasher>,
    /// Large terms that were printed once. They are defined if another command uses them.
    printed: IndexSet<Term, FxBuildHasher>,
    defined: Defined,
    /// Variables that stand for terms in `check-sat-assuming`.
    proxies: IndexMap<Term, Term, FxBuildHasher>,
    theories: Theories,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mark {
    pub(crate) text: usize,
    sorts: usize,
    functions: usize,
    printed: usize,
    defined: usize,
    proxies: usize,
    theories: Theories,
}

impl Script {
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn theories(&self) -> Theories {
        self.theories
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark {
            text: self.text.len(),
            sorts: self.sorts.len(),
            functions: self.functions.len(),
            printed: self.printed.len(),
            defined: self.defined.len(),
            proxies: self.proxies.len(),
            theories: self.theories,
        }
    }

    pub(crate) fn rewind(&mut self, mark: Mark) {
        self.text.truncate(mark.text);
        self.sorts.truncate(mark.sorts);
        self.functions.truncate(mark.functions);
        self.printed.truncate(mark.printed);
        self.defined.truncate(mark.defined);
        self.proxies.truncate(mark.proxies);
        self.theories = mark.theories;
    }

    pub(crate) fn command(&mut self, command: impl Display) {
        let _ = writeln!(self.text, "{command}");
    }

    /// Asserts a term. With a number, it is named `!n` and that number in cores.
    pub(crate) fn assert(&mut self, term: &Term, number: Option<usize>) -> Result<(), SortError> {
        if *term.sort() != Sort::Bool {
            return Err(SortError(format!("an assertion is {}, not Bool", term.sort())));
        }
        let start = self.mark();
        self.prepare(term, start.printed).inspect_err(|_| self.rewind(start))?;
        self.text.push_str(if number.is_some() { "(assert (! " } else { "(assert " });
        write_term(&mut self.text, term, &self.defined);
        match number {
            Some(number) => self.command(format_args!(" :named !n{number}))")),
            None => self.command(')'),
        }
        Ok(())
    }

    /// A variable that implies the term.
    pub(crate) fn proxy(&mut self, term: &Term) -> Result<Term, SortError> {
        if let Some(proxy) = self.proxies.get(term) {
            return Ok(proxy.clone());
        }
        let proxy = Term::internal(format!("!p{}", self.proxies.len()), Sort::Bool);
        self.assert(&proxy.implies(term)?, None)?;
        self.declare([&proxy])?;
        self.proxies.insert(term.clone(), proxy.clone());
        Ok(proxy)
    }

    pub(crate) fn declare<'a>(&mut self, terms: impl IntoIterator<Item = &'a Term>) -> Result<(), SortError> {
        subterms(terms).try_for_each(|term| self.declare_head(term))
    }

    pub(crate) fn write(&self, out: &mut String, term: &Term) {
        write_term(out, term, &self.defined);
    }

    /// `earlier` is how many terms were printed before this command.
    fn prepare(&mut self, term: &Term, earlier: usize) -> Result<(), SortError> {
        if term.size() <= SMALL {
            term.arguments().iter().try_for_each(|part| self.prepare(part, earlier))?;
            return self.declare_head(term);
        }
        let repeated = match self.printed.get_index_of(term) {
            Some(position) if position >= earlier || self.defined.contains(term) => return Ok(()),
            Some(_) if !term.loose().is_empty() => return Ok(()),
            position => position.is_some(),
        };
        deeper(|| term.arguments().iter().try_for_each(|part| self.prepare(part, earlier)))?;
        if repeated {
            let _ = write!(self.text, "(define-fun !d{} () {} ", self.defined.len(), term.sort());
            write_term(&mut self.text, term, &self.defined);
            self.command(')');
            self.defined.insert(term.clone());
            return Ok(());
        }
        self.printed.insert(term.clone());
        self.declare_head(term)
    }

    fn declare_head(&mut self, term: &Term) -> Result<(), SortError> {
        self.theories.add_head(term);
        match term.kind() {
            Kind::Call(function) if function.is_builtin() => self.declare_sort(term.sort()),
            Kind::Call(function) => self.declare_function(function),
            Kind::Apply(Op::Construct(_) | Op::ConstArray(_) | Op::Seq(SeqOp::Empty(_)))
            | Kind::Bound { .. } => self.declare_sort(term.sort()),
            Kind::Quantifier(binder) => binder.sorts.iter().try_for_each(|sort| self.declare_sort(sort)),
            _ => Ok(()),
        }
    }

    pub(crate) fn declare_function(&mut self, function: &Function) -> Result<(), SortError> {
        if self.functions.contains(function) {
            return Ok(());
        }
        let symbol = function.symbol();
        let result = function.result();
        function.parameters().iter().chain([result]).try_for_each(|sort| self.declare_sort(sort))?;
        if let Some(definition) = function.definition() {
            subterms([definition.body()])
                .filter(|part| !part.is_var())
                .try_for_each(|part| self.declare_head(part))?;
            let parameters = definition.parameters().iter().map(|var| format!("({var} {})", var.sort()));
            let parameters = String::from_iter(parameters);
            self.command(format_args!("(define-fun {symbol} ({parameters}) {result} {})", definition.body()));
        } else {
            let parameters = Vec::from_iter(function.parameters().iter().map(Sort::to_string)).join(" ");
            self.command(format_args!("(declare-fun {symbol} ({parameters}) {result})"));
        }
        self.functions.insert(function.clone());
        Ok(())
    }

    pub(crate) fn declare_sort(&mut self, sort: &Sort) -> Result<(), SortError> {
        match sort {
            Sort::Seq { element } => self.declare_sort(element),
            Sort::Array { index, element } => {
                self.declare_sort(index).and_then(|()| self.declare_sort(element))
            }
            Sort::Declared(_) if self.enter_sort(sort)? => {
                self.command(format_args!("(declare-sort {sort} 0)"));
                Ok(())
            }
            Sort::Datatype(datatype) if self.enter_sort(sort)? => self.declare_group(datatype),
            _ => Ok(()),
        }
    }

    /// Whether the sort is new.
    fn enter_sort(&mut self, sort: &Sort) -> Result<bool, SortError> {
        let before = self.sorts.len();
        if self.sorts.entry(sort.to_string()).or_insert_with(|| sort.clone()) != sort {
            return Err(SortError(format!("two different datatypes are both called {sort}")));
        }
        Ok(self.sorts.len() > before)
    }

    fn declare_group(&mut self, datatype: &Datatype) -> Result<(), SortError> {
        datatype.siblings().try_for_each(|member| self.enter_sort(&member.sort()).map(drop))?;
        let (mut names, mut bodies) = (String::new(), String::new());
        for member in datatype.siblings() {
            let _ = write!(names, "({} 0)", member.sort());
            bodies.push('(');
            for constructor in member.constructors() {
                let _ = write!(bodies, "({}", symbol::constructor(&constructor));
                for (index, (_, sort)) in constructor.fields().enumerate() {
                    self.declare_sort(&sort)?;
                    let _ = write!(bodies, " ({} {sort})", symbol::field(&constructor, index));
                }
                bodies.push(')');
            }
            bodies.push(')');
        }
        self.command(format_args!("(declare-datatypes ({names}) ({bodies}))"));
        Ok(())
    }
}
