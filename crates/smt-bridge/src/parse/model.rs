//! The definitions in a reply to `get-model`.

use super::sexp::Sexp;
use super::symbols::Meaning;
use super::{Parsed, Parser};
use crate::hash::FxHashMap;
use crate::{Function, Sort, SortError, Term, deeper};

/// What a function is in a model: a term over its parameters.
///
/// An element of a declared sort is a variable with the solver's name for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interpretation {
    pub(crate) parameters: Vec<Term>,
    pub(crate) body: Term,
}

impl Interpretation {
    /// The variables that stand for the arguments.
    pub fn parameters(&self) -> &[Term] {
        &self.parameters
    }

    /// The result, in terms of the parameters.
    pub fn body(&self) -> &Term {
        &self.body
    }

    /// The result at these arguments. For literals it folds to a literal.
    pub fn apply(&self, arguments: impl IntoIterator<Item = Term>) -> Result<Term, SortError> {
        let arguments = Vec::from_iter(arguments);
        match self.parameters.len() {
            wanted if wanted != arguments.len() => {
                Err(SortError(format!("expected {wanted} arguments, found {}", arguments.len())))
            }
            0 => Ok(self.body.clone()),
            _ => self.body.substitute(self.parameters.iter().cloned().zip(arguments)),
        }
    }
}

/// The parameters, sort and body of each definition that has not been read. They come in any order.
type Unread<'s, 'a> = FxHashMap<&'a str, &'s [Sexp<'a>; 3]>;

impl Parser {
    /// What a model makes of a function, or `None` if it says nothing. An array is a function of its index too.
    pub(crate) fn interpretation(model: &str, function: &Function) -> Parsed<Option<Interpretation>> {
        let mut parser = Self { reads_model: true, ..Self::new() };
        function
            .parameters()
            .iter()
            .chain([function.result()])
            .for_each(|sort| parser.symbols.learn_sort(sort));
        let model = Sexp::one(model)?;
        let mut unread = Unread::default();
        for item in model.list()? {
            match item.as_form() {
                Some(("define-fun", [name, rest @ ..])) if let Ok(rest) = rest.try_into() => {
                    unread.insert(name.word()?, rest);
                }
                // An element of a sort that the function does not mention is of no use.
                Some(("declare-fun", _)) => drop(parser.command(item)),
                _ => {}
            }
        }
        let Some(definition) = unread.remove(function.symbol()) else { return Ok(None) };
        parser.pointwise(definition, &mut unread).map(Some)
    }

    fn pointwise<'s, 'a>(
        &mut self,
        [parameters, result, body]: &'s [Sexp<'a>; 3],
        unread: &mut Unread<'s, 'a>,
    ) -> Parsed<Interpretation> {
        self.read_helpers(body, unread)?;
        let result = self.read_sort(result)?;
        let (mut parameters, (index, body)) = self.binding(&parameters.bindings()?, |this| {
            let Sort::Array { index, element } = &result else {
                return Ok((None, this.term_of_sort(body, &result)?));
            };
            let at = this.fresh_var((**index).clone());
            Ok((Some(at.clone()), this.element(body, &at, element)?))
        })?;
        parameters.extend(index);
        Ok(Interpretation { parameters, body })
    }

    /// An array's element at an index. Z3 writes arrays as functions, which are no terms of ours.
    fn element(&mut self, array: &Sexp<'_>, at: &Term, sort: &Sort) -> Parsed<Term> {
        let element = match array.as_form() {
            Some(("lambda", [parameters, body])) if let [(name, _)] = parameters.bindings()?[..] => {
                return self.with_locals(&[(name, at.clone())], |this| this.term_of_sort(body, sort));
            }
            Some(("_", [word, name])) if word.text == "as-array" => {
                match self.symbols.functions.get(name.word()?) {
                    Some(Meaning::Definition(helper)) => helper.apply([at.clone()]),
                    _ => return name.fail("the model does not define this"),
                }
            }
            _ => self.read_term(array)?.select(at),
        };
        element.map_err(|error| array.error(error))
    }

    /// Reads the definitions that a term mentions. Each is taken out first, so a circular one ends.
    fn read_helpers<'s, 'a>(&mut self, term: &Sexp<'a>, unread: &mut Unread<'s, 'a>) -> Parsed<()> {
        if let Some(items) = term.as_list() {
            return deeper(|| items.iter().try_for_each(|item| self.read_helpers(item, unread)));
        }
        if let Some(helper) = term.as_word().and_then(|name| unread.remove(name)) {
            let definition = deeper(|| self.pointwise(helper, unread))?;
            self.bind(term, Meaning::Definition(definition))?;
        }
        Ok(())
    }
}
