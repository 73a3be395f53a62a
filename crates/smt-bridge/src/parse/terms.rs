//! Terms: literals, binders and applications.

use super::operators::{indexed, rounded, theory, widened};
use super::sexp::Sexp;
use super::symbols::Meaning;
use super::{Interpretation, Parsed, Parser};
use crate::{Float, FloatFormat, Op, Rounding, SeqOp, Sort, SortError, Term, Value, deeper};

/// Definitions that use each other twice over would expand to more than any memory holds.
const MAX_EXPANDED_NODES: usize = 20_000_000;

pub(crate) fn float_constant(name: &str, format: FloatFormat) -> Option<Float> {
    match name {
        "NaN" => Some(Float::nan(format)),
        "+oo" | "-oo" => Some(Float::infinite(format, name == "-oo")),
        "+zero" | "-zero" => Some(Float::zero(format, name == "-zero")),
        _ => None,
    }
}

fn literal(term: &Sexp<'_>) -> Option<Term> {
    if let Some(("_", [name, exponent, significand])) = term.as_form() {
        let format = FloatFormat::new(exponent.index().ok()?, significand.index().ok()?).ok()?;
        return float_constant(name.text, format).map(Term::float);
    }
    let number = || term.as_numeral().map(Term::int).or_else(|| term.as_decimal().map(Term::real));
    let bits = || Term::from_value(&Value::BitVec(term.as_bits()?));
    number().or_else(bits).or_else(|| Term::string(&term.as_string()?).ok())
}

fn rounding(mode: &Sexp<'_>) -> Option<Rounding> {
    Some(match mode.text {
        "RNE" | "roundNearestTiesToEven" => Rounding::NearestEven,
        "RNA" | "roundNearestTiesToAway" => Rounding::NearestAway,
        "RTP" | "roundTowardPositive" => Rounding::Up,
        "RTN" | "roundTowardNegative" => Rounding::Down,
        "RTZ" | "roundTowardZero" => Rounding::TowardZero,
        _ => return None,
    })
}

impl Parser {
    pub(super) fn read_term(&mut self, term: &Sexp<'_>) -> Parsed<Term> {
        if let Some(literal) = literal(term) {
            return Ok(literal);
        }
        deeper(|| match (term.as_form(), term.as_list()) {
            (Some(("let", [bindings, body])), _) => {
                let mut values = Vec::new();
                for (name, value) in bindings.bindings()? {
                    values.push((name, self.read_term(value)?));
                }
                self.with_locals(&values, |this| this.read_term(body))
            }
            (Some((word @ ("forall" | "exists"), [bindings, body])), _) => {
                self.quantifier(word == "forall", bindings, body)
            }
            (Some(("!", [inner, attributes @ ..])), _) => self.annotated(inner, attributes),
            (Some((word @ ("match" | "lambda"), _)), _) => {
                term.fail(format_args!("`{word}` is not supported"))
            }
            (Some(("as" | "_", _)), _) | (_, None) => self.application(term, term, &[]),
            (_, Some([head, operands @ ..])) if !operands.is_empty() => {
                self.application(term, head, operands)
            }
            _ => term.fail("expected a term"),
        })
    }

    pub(super) fn read_terms(&mut self, terms: &[Sexp<'_>]) -> Parsed<Vec<Term>> {
        terms.iter().map(|term| self.read_term(term)).collect()
    }

    pub(super) fn term_of_sort(&mut self, term: &Sexp<'_>, sort: &Sort) -> Parsed<Term> {
        match widened(self.read_term(term)?, sort) {
            found if found.sort() == sort => Ok(found),
            found => term.fail(format_args!("expected {sort}, found {}", found.sort())),
        }
    }

    pub(super) fn with_locals<T>(&mut self, locals: &[(&str, Term)], work: impl FnOnce(&mut Self) -> T) -> T {
        for (name, value) in locals {
            self.symbols.locals.entry((*name).to_owned()).or_default().push(value.clone());
        }
        let result = work(self);
        for (name, _) in locals {
            self.symbols.locals.get_mut(*name).and_then(Vec::pop);
        }
        result
    }

    /// Does work with a new variable for each name and sort, and gives those too.
    pub(super) fn binding<T>(
        &mut self,
        bindings: &[(&str, &Sexp<'_>)],
        work: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Vec<Term>, T)> {
        let mut locals = Vec::new();
        for (name, sort) in bindings {
            let sort = self.read_sort(sort)?;
            locals.push((*name, self.fresh_var(sort)));
        }
        let result = self.with_locals(&locals, work)?;
        Ok((locals.into_iter().map(|(_, var)| var).collect(), result))
    }

    fn quantifier(&mut self, universal: bool, bindings: &Sexp<'_>, body: &Sexp<'_>) -> Parsed<Term> {
        let (vars, (claim, patterns)) = self.binding(&bindings.bindings()?, |this| {
            let mut patterns = Vec::new();
            if let Some(("!", [_, attributes @ ..])) = body.as_form() {
                for pair in attributes.windows(2).filter(|pair| pair[0].text == ":pattern") {
                    patterns.push(this.read_terms(pair[1].list()?)?);
                }
            }
            Ok((this.term_of_sort(body, &Sort::Bool)?, patterns))
        })?;
        // Binding rewrites the body, once for each quantifier around it.
        self.count_expansion(body, &claim)?;
        let quantify = if universal { Term::forall } else { Term::exists };
        quantify(&vars, &claim, &patterns).map_err(|error| body.error(error))
    }

    fn annotated(&mut self, inner: &Sexp<'_>, attributes: &[Sexp<'_>]) -> Parsed<Term> {
        let term = self.read_term(inner)?;
        for pair in attributes.windows(2).filter(|pair| pair[0].text == ":named") {
            let definition = Interpretation { parameters: Vec::new(), body: term.clone() };
            self.bind(&pair[1], Meaning::Definition(definition))?;
        }
        Ok(term)
    }

    fn application(&mut self, whole: &Sexp<'_>, head: &Sexp<'_>, operands: &[Sexp<'_>]) -> Parsed<Term> {
        if let Some(("as", [name, sort])) = head.as_form() {
            return self.qualified(whole, name, sort, operands);
        }
        let is_local = |mode: &Sexp<'_>| {
            self.local(mode.text).is_some() || self.symbols.functions.contains_key(mode.text)
        };
        let mode = operands.first().and_then(|first| rounding(first).filter(|_| !is_local(first)));
        let operands = self.read_terms(&operands[usize::from(mode.is_some())..])?;
        let (name, indices) = match head.as_form() {
            Some(("_", [name, constructor])) if name.text == "is" => {
                let Some(Meaning::Operator(Op::Construct(tested))) =
                    self.symbols.functions.get(constructor.word()?)
                else {
                    return constructor.fail("expected a constructor");
                };
                return Term::apply(Op::Is(tested.clone()), operands).map_err(|error| whole.error(error));
            }
            Some(("_", [name, indices @ ..])) => {
                (name.word()?, indices.iter().map(Sexp::index).collect::<Parsed<_>>()?)
            }
            _ => (head.word()?, Vec::new()),
        };
        let applied = match (mode, &indices[..]) {
            (Some(mode), _) => rounded(name, &indices, mode, operands),
            (None, []) => match (self.local(name), self.symbols.functions.get(name).cloned()) {
                (Some(value), _) if operands.is_empty() => Some(Ok(value.clone())),
                (_, Some(meaning)) => Some(self.call(whole, &meaning, operands)?),
                _ => theory(name, operands),
            },
            (None, _) => indexed(name, &indices, operands),
        };
        match applied {
            Some(result) => result.map_err(|error| whole.error(error)),
            None if whole.as_list().is_none() => {
                head.fail(format_args!("`{}` is not declared", head.quoted()))
            }
            None => head
                .fail(format_args!("`{}` is not declared, or does not take these operands", head.quoted())),
        }
    }

    fn local(&self, name: &str) -> Option<&Term> {
        self.symbols.locals.get(name)?.last()
    }

    fn count_expansion(&mut self, place: &Sexp<'_>, body: &Term) -> Parsed<()> {
        self.expanded += body.node_count();
        if self.expanded > MAX_EXPANDED_NODES {
            return place
                .fail(format_args!("the text expands beyond the limit of {MAX_EXPANDED_NODES} nodes"));
        }
        Ok(())
    }

    fn call(
        &mut self,
        whole: &Sexp<'_>,
        meaning: &Meaning,
        operands: Vec<Term>,
    ) -> Parsed<Result<Term, SortError>> {
        let fitted = |sorts: Vec<Sort>| {
            let mut sorts = sorts.into_iter();
            let fit = |operand| if let Some(sort) = sorts.next() { widened(operand, &sort) } else { operand };
            Vec::from_iter(operands.iter().cloned().map(fit))
        };
        Ok(match meaning {
            Meaning::Function(function) => function.apply(fitted(function.parameters().to_vec())),
            Meaning::Definition(definition) => {
                if !operands.is_empty() {
                    self.count_expansion(whole, definition.body())?;
                }
                definition
                    .apply(fitted(definition.parameters().iter().map(|var| var.sort().clone()).collect()))
            }
            Meaning::Operator(op @ Op::Construct(constructor)) => {
                Term::apply(op.clone(), fitted(constructor.fields().map(|(_, sort)| sort).collect()))
            }
            Meaning::Operator(op) => Term::apply(op.clone(), operands),
        })
    }

    /// `(as name sort)`, with any operands.
    fn qualified(
        &mut self,
        whole: &Sexp<'_>,
        name: &Sexp<'_>,
        sort: &Sexp<'_>,
        operands: &[Sexp<'_>],
    ) -> Parsed<Term> {
        let sort = self.read_sort(sort)?;
        let built = match (name.word()?, &sort, operands) {
            ("const", Sort::Array { index, element }, [value]) => {
                Term::apply(Op::ConstArray((**index).clone()), [self.term_of_sort(value, element)?])
            }
            ("seq.empty", Sort::Seq { element }, []) => {
                Term::apply(Op::Seq(SeqOp::Empty((**element).clone())), [])
            }
            (element, Sort::Declared(_), []) if self.reads_model => Ok(Term::var(element, sort.clone())),
            _ => Ok(self.application(whole, name, operands)?),
        };
        match built.map_err(|error| whole.error(error))? {
            term if *term.sort() == sort => Ok(term),
            term => whole.fail(format_args!("expected {sort}, found {}", term.sort())),
        }
    }
}
