//! Sorts, and the commands that declare them.

use super::sexp::Sexp;
use super::symbols::{Meaning, SortMeaning};
use super::{Parsed, Parser};
use crate::term::symbol::{self, Escaped};
use crate::{Datatype, DatatypeBuilder, FloatFormat, Op, Sort, SortError, deeper};

/// A sort with each of `parameters` replaced by the argument at its position.
fn instance(sort: &Sort, parameters: &[Sort], arguments: &[Sort]) -> Result<Sort, SortError> {
    let inner = |sort| instance(sort, parameters, arguments);
    match sort {
        Sort::Array { index, element } => Sort::array(inner(index)?, inner(element)?),
        Sort::Seq { element } => Sort::seq(inner(element)?),
        _ => Ok(parameters.iter().position(|each| each == sort).map_or(sort, |at| &arguments[at]).clone()),
    }
}

pub(super) fn regular_language() -> Sort {
    Sort::Builtin { text: "RegLan".into() }
}

/// The name in a constructor's or a field's symbol, if we printed that.
fn member_name(written: &str) -> String {
    let original = symbol::unescape(written).filter(|_| written.matches('!').count() == 2);
    original.unwrap_or_else(|| written.to_owned())
}

impl Parser {
    pub(super) fn read_sort(&self, sort: &Sexp<'_>) -> Parsed<Sort> {
        if let Some((_, known)) =
            self.symbols.sorts.get(sort.text).filter(|(parameters, _)| parameters.is_empty())
        {
            return Ok(known.clone());
        }
        let float = |exponent, significand| FloatFormat::new(exponent, significand).map(Sort::Float);
        let (name, arguments) = match (sort.as_form(), sort.as_list()) {
            (Some(("_", [name, width])), _) if name.text == "BitVec" => {
                return Sort::bit_vec(width.index()?).map_err(|error| sort.error(error));
            }
            (Some(("_", [name, exponent, significand])), _) if name.text == "FloatingPoint" => {
                return float(exponent.index()?, significand.index()?).map_err(|error| sort.error(error));
            }
            (_, Some([name, arguments @ ..])) => (name.word()?, arguments),
            _ => (sort.word()?, &[][..]),
        };
        let arguments: Vec<_> =
            deeper(|| arguments.iter().map(|each| self.read_sort(each)).collect::<Parsed<_>>())?;
        let built = match (self.symbols.sorts.get(name), name, &arguments[..]) {
            (Some((parameters, body)), ..) if parameters.len() == arguments.len() => {
                instance(body, parameters, &arguments)
            }
            (_, "Bool", []) => Ok(Sort::Bool),
            (_, "Int", []) => Ok(Sort::Int),
            (_, "Real", []) => Ok(Sort::Real),
            (_, "String", []) => Ok(Sort::String),
            (_, "RegLan", []) => Ok(regular_language()),
            (_, "Float16", []) => float(5, 11),
            (_, "Float32", []) => float(8, 24),
            (_, "Float64", []) => float(11, 53),
            (_, "Float128", []) => float(15, 113),
            (_, "Array", [index, element]) => Sort::array(index.clone(), element.clone()),
            (_, "Seq", [element]) => Sort::seq(element.clone()),
            _ => {
                return sort
                    .fail(format_args!("the sort `{}` is not declared or not supported", sort.quoted()));
            }
        };
        built.map_err(|error| sort.error(error))
    }

    fn bind_sort(&mut self, name: &Sexp<'_>, meaning: SortMeaning) -> Parsed<()> {
        if self.symbols.sorts.contains_key(name.word()?) || self.read_sort(name).is_ok() {
            return name.fail(format_args!("the sort `{}` is declared twice", name.quoted()));
        }
        self.symbols.sorts.insert(name.word()?.to_owned(), meaning);
        Ok(())
    }

    pub(super) fn declare_sort(&mut self, name: &Sexp<'_>) -> Parsed<()> {
        let ours = self.symbols.name_for(name.word()?, |name| Sort::declared(name).to_string());
        self.bind_sort(name, (Vec::new(), Sort::declared(&ours)))
    }

    pub(super) fn define_sort(
        &mut self,
        name: &Sexp<'_>,
        parameters: &Sexp<'_>,
        body: &Sexp<'_>,
    ) -> Parsed<()> {
        let outer = self.symbols.sorts.clone();
        let mut placeholders = Vec::new();
        for _ in parameters.list()? {
            // No built-in sort of a caller's has such a text.
            placeholders.push(Sort::Builtin { text: format!("#{}", placeholders.len()).into() });
        }
        let names: Vec<_> = parameters.list()?.iter().map(Sexp::word).collect::<Parsed<_>>()?;
        for (name, placeholder) in names.into_iter().zip(&placeholders) {
            self.symbols.sorts.insert(name.to_owned(), (Vec::new(), placeholder.clone()));
        }
        let body = self.read_sort(body);
        self.symbols.sorts = outer;
        self.bind_sort(name, (placeholders, body?))
    }

    /// Each member is a name with its list of constructors.
    pub(super) fn declare_datatypes(
        &mut self,
        whole: &Sexp<'_>,
        members: &[(&Sexp<'_>, &Sexp<'_>)],
    ) -> Parsed<()> {
        let mut names = Vec::new();
        for (name, _) in members {
            let written = name.word()?;
            names.push((written, self.symbols.name_for(written, |name| format!("{}!D", Escaped(name)))));
        }
        let describe = |((_, constructors), (_, ours)): (&(_, &Sexp<'_>), &(_, String))| {
            self.describe_datatype(Datatype::builder(ours), constructors, &names)
        };
        let builders: Vec<_> = members.iter().zip(&names).map(describe).collect::<Parsed<_>>()?;
        let datatypes = Datatype::group(builders).map_err(|error| whole.error(error))?;
        for ((name, constructors), datatype) in members.iter().zip(datatypes) {
            self.bind_sort(name, (Vec::new(), datatype.sort()))?;
            for (written, constructor) in constructors.list()?.iter().zip(datatype.constructors()) {
                let (name, fields) = constructor_parts(written);
                for (index, field) in fields.iter().enumerate() {
                    self.bind(&field.list()?[0], Meaning::Operator(Op::Field(constructor.clone(), index)))?;
                }
                self.bind(name, Meaning::Operator(Op::Construct(constructor)))?;
            }
        }
        Ok(())
    }

    /// `group` has the written name of each datatype that is being declared, and ours.
    fn describe_datatype(
        &self,
        mut builder: DatatypeBuilder,
        constructors: &Sexp<'_>,
        group: &[(&str, String)],
    ) -> Parsed<DatatypeBuilder> {
        if let Some(("par", _)) = constructors.as_form() {
            return constructors.fail("a datatype with parameters is not supported");
        }
        for constructor in constructors.list()? {
            let (name, fields) = constructor_parts(constructor);
            builder = builder.constructor(&member_name(name.word()?));
            for field in fields {
                let [name, sort] = field.list()? else {
                    return field.fail("expected a selector and its sort");
                };
                let name = member_name(name.word()?);
                builder = match group.iter().find(|(written, _)| sort.as_word() == Some(written)) {
                    Some((_, member)) => builder.recursive_field(&name, member),
                    None => builder.field(&name, self.read_sort(sort)?),
                };
            }
        }
        Ok(builder)
    }
}

/// A constructor's name and its fields. Solvers accept one with no fields without parentheses.
fn constructor_parts<'s, 'a>(constructor: &'s Sexp<'a>) -> (&'s Sexp<'a>, &'s [Sexp<'a>]) {
    constructor.as_list().and_then(<[_]>::split_first).unwrap_or((constructor, &[]))
}
