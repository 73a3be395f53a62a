//! The commands of a script.

use super::sexp::Sexp;
use super::symbols::{Meaning, Symbols};
use super::{Interpretation, Parsed, Parser};
use crate::term::symbol;
use crate::{Function, Sort, Term};

/// A command of a script. Those that define functions or declare sorts only inform the [`Parser`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    /// `set-logic`.
    SetLogic(String),
    /// `declare-fun` or `declare-const`.
    Declare(Function),
    /// `assert`, with the name that `:named` gives to the whole term.
    Assert(Term, Option<String>),
    /// `push`, of so many levels.
    Push(u32),
    /// `pop`, of so many levels.
    Pop(u32),
    /// `check-sat`, or `check-sat-assuming` with these assumptions.
    Check(Vec<Term>),
    /// `get-value`.
    GetValue(Vec<Term>),
    /// `reset` or `reset-assertions`.
    Reset,
    /// Any other command, such as `set-option` or `get-model`, as it is written.
    Other(String),
}

/// The commands that [`Parser::command`] knows, so that a misshapen one is an error and not [`Command::Other`].
const KNOWN: &str = "set-logic declare-fun declare-const define-fun define-const declare-sort define-sort \
    declare-datatype declare-datatypes assert push pop check-sat check-sat-assuming get-value reset reset-assertions";

impl Parser {
    pub(super) fn command(&mut self, command: &Sexp<'_>) -> Parsed<Option<Command>> {
        let Some(form) = command.as_form() else { return command.fail("expected a command") };
        let levels = |count: &[Sexp<'_>]| count.first().map_or(Ok(1), Sexp::index);
        Ok(Some(match form {
            ("set-logic", [logic]) => Command::SetLogic(logic.word()?.to_owned()),
            ("declare-const", [name, sort]) => self.declare_function(name, &[], sort)?,
            ("declare-fun", [name, parameters, sort]) => {
                self.declare_function(name, parameters.list()?, sort)?
            }
            ("assert", [term]) => Command::Assert(self.claim(term)?, name_of(term)),
            ("check-sat", []) => Command::Check(Vec::new()),
            ("check-sat-assuming", [terms]) => {
                Command::Check(terms.list()?.iter().map(|term| self.claim(term)).collect::<Parsed<_>>()?)
            }
            ("get-value", [terms]) => Command::GetValue(self.read_terms(terms.list()?)?),
            ("push", count @ ([] | [_])) => {
                self.symbols.push(levels(count)?);
                Command::Push(levels(count)?)
            }
            ("pop", count @ ([] | [_])) => {
                self.symbols
                    .pop(levels(count)?)
                    .ok_or_else(|| command.error("this pops more than was pushed"))?;
                Command::Pop(levels(count)?)
            }
            ("reset" | "reset-assertions", []) => {
                self.symbols = Symbols::default();
                Command::Reset
            }
            ("define-fun-rec" | "define-funs-rec", _) => {
                return command.fail("a recursive definition is not supported");
            }
            (name, _) if KNOWN.split(' ').any(|known| known == name) => {
                return self.definition(command, form).map(|()| None);
            }
            _ => Command::Other(command.text.to_owned()),
        }))
    }

    fn definition(&mut self, command: &Sexp<'_>, form: (&str, &[Sexp<'_>])) -> Parsed<()> {
        match form {
            ("define-const", [name, sort, body]) => {
                let definition = self.read_definition(&[], sort, body)?;
                self.bind(name, Meaning::Definition(definition))
            }
            ("define-fun", [name, parameters, sort, body]) => {
                let definition = self.read_definition(&parameters.bindings()?, sort, body)?;
                self.bind(name, Meaning::Definition(definition))
            }
            ("declare-sort", [name]) => self.declare_sort(name),
            ("declare-sort", [name, arity]) if arity.text == "0" => self.declare_sort(name),
            ("declare-sort", [_, arity]) => arity.fail("a declared sort with parameters is not supported"),
            ("define-sort", [name, parameters, body]) => self.define_sort(name, parameters, body),
            ("declare-datatype", [name, constructors]) => {
                self.declare_datatypes(command, &[(name, constructors)])
            }
            ("declare-datatypes", [names, bodies]) if names.bindings()?.len() == bodies.list()?.len() => {
                let names: Vec<_> =
                    names.list()?.iter().map(|pair| Ok(&pair.list()?[0])).collect::<Parsed<_>>()?;
                self.declare_datatypes(command, &Vec::from_iter(names.into_iter().zip(bodies.list()?)))
            }
            (name, _) => command.fail(format_args!("`{name}` does not take these arguments")),
        }
    }

    pub(super) fn bind(&mut self, name: &Sexp<'_>, meaning: Meaning) -> Parsed<()> {
        if self.symbols.functions.contains_key(name.word()?) {
            return name.fail(format_args!("`{}` is declared twice", name.quoted()));
        }
        self.symbols.functions.insert(name.word()?.to_owned(), meaning);
        Ok(())
    }

    fn declare_function(
        &mut self,
        name: &Sexp<'_>,
        parameters: &[Sexp<'_>],
        result: &Sexp<'_>,
    ) -> Parsed<Command> {
        let parameters: Vec<_> = parameters.iter().map(|sort| self.read_sort(sort)).collect::<Parsed<_>>()?;
        let result = self.read_sort(result)?;
        let ours = self.symbols.name_for(name.word()?, |name| symbol::function(name, &parameters, &result));
        let function = Function::new(&ours, parameters, result);
        self.bind(name, Meaning::Function(function.clone()))?;
        Ok(Command::Declare(function))
    }

    fn read_definition(
        &mut self,
        parameters: &[(&str, &Sexp<'_>)],
        result: &Sexp<'_>,
        body: &Sexp<'_>,
    ) -> Parsed<Interpretation> {
        let result = self.read_sort(result)?;
        let (parameters, body) = self.binding(parameters, |this| this.term_of_sort(body, &result))?;
        Ok(Interpretation { parameters, body })
    }

    fn claim(&mut self, term: &Sexp<'_>) -> Parsed<Term> {
        self.term_of_sort(term, &Sort::Bool)
    }
}

fn name_of(term: &Sexp<'_>) -> Option<String> {
    let ("!", [_, attributes @ ..]) = term.as_form()? else { return None };
    attributes.windows(2).find(|pair| pair[0].text == ":named")?[1].as_word().map(str::to_owned)
}
