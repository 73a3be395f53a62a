//! What can be read after a check: values, functions and cores.

use super::{Session, misuse};
use crate::hash::{FxHashMap, FxHashSet};
use crate::parse::{Interpretation, Parser};
use crate::solver::encode::Decoder;
use crate::solver::process::excerpt;
use crate::solver::reply;
use crate::{Core, Function, Model, Query, SolverError, Term, Undetermined, Value};

impl Session {
    pub(crate) fn has_models(&self) -> bool {
        !self.lacks.models
    }

    fn expect_model(&self) -> Result<(), SolverError> {
        match self.verdict {
            Some(true) if self.has_models() => Ok(()),
            Some(true) => Err(SolverError::Refused("it has no models".to_owned())),
            _ => Err(misuse("values can be read only straight after a check that said `sat`")),
        }
    }

    /// The value of a term, after a check that said `sat`.
    pub fn value(&mut self, term: &Term) -> Result<Value, SolverError> {
        Ok(self.values(std::slice::from_ref(term))?.remove(0))
    }

    /// The values of terms without quantifiers, after a check that said `sat`.
    pub fn values(&mut self, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
        self.expect_model()?;
        if !self.transcript.encoding.is_needed()
            || !terms.iter().any(|term| self.transcript.needs_axioms(term))
        {
            return self.decoded(terms);
        }
        // Such terms are evaluated here, from the values of their parts that the solver does know.
        let mut parts = Query::new().with_model(terms.iter().cloned()).model_terms().unwrap_or_default();
        parts.retain(|part| !self.transcript.needs_axioms(part));
        let model = Model::from_reported(&parts, self.decoded(&parts)?);
        let value = |result: Result<_, Undetermined>| {
            result.unwrap_or_else(|why| Value::Unreadable(why.to_string().into()))
        };
        Ok(model.eval_all(terms).into_iter().map(value).collect())
    }

    fn decoded(&mut self, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
        let unknown = || misuse("a term has a symbol that was not asserted or declared before the check");
        let encoded = self.transcript.known(terms).ok_or_else(unknown)?;
        let reported = self.reported(&encoded)?;
        if !self.transcript.encoding.is_needed() {
            return Ok(reported);
        }
        // The decoder's questions are in the solver's own terms already.
        let encoding = std::mem::take(&mut self.transcript.encoding);
        let mut ask =
            |terms: &[Term]| self.transcript.known(terms).map(|terms| self.reported(&terms)).transpose();
        let mut decoder = Decoder::new(&encoding, &mut ask);
        let each = encoded.iter().zip(reported).zip(terms);
        let values =
            each.map(|((encoded, reported), term)| decoder.value(encoded, reported, term.sort())).collect();
        self.transcript.encoding = encoding;
        values
    }

    fn reported(&mut self, terms: &[Term]) -> Result<Vec<Value>, SolverError> {
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        self.errand(&self.transcript.question("get-value", terms), |text| reply::values(text, terms))
    }

    /// The whole of an uninterpreted function, after a check that said `sat`. It is `None` if the model does not
    /// mention it, so that any will do.
    ///
    /// An array is given as a function of its index too, so this reads those that [`Value::Array`] cannot hold.
    pub fn interpretation(&mut self, function: &Function) -> Result<Option<Interpretation>, SolverError> {
        self.expect_model()?;
        if !self.transcript.encoding.keeps(function) {
            return Err(SolverError::Refused(format!("it has `{}` only in an encoding", function.name())));
        }
        let model = self.errand("(get-model)", |text| Ok(text.to_owned()))?;
        Parser::interpretation(&model, function)
            .map_err(|error| SolverError::Nonsense(error.message().to_owned()))
    }

    /// The tracked assertions and assumptions that a check which said `unsat` needed.
    /// A solver that has no cores is taken to have needed them all.
    pub fn core(&mut self) -> Result<Core, SolverError> {
        if self.verdict != Some(false) {
            return Err(misuse("a core can be read only straight after a check that said `unsat`"));
        }
        let everything =
            Core { tracked: (0..self.tracked).collect(), assumptions: (0..self.assumed.len()).collect() };
        if !self.transcript.has_cores() || self.lacks.cores {
            return Ok(everything);
        }
        let names = match self.core_names() {
            Err(SolverError::Refused(_)) if !self.solver.profile.is_complete() => {
                self.lacks.cores = true;
                self.verdict = Some(false);
                return Ok(everything);
            }
            names => names?,
        };
        let positions: FxHashMap<_, _> = self.assumed.iter().map(Term::to_string).zip(0..).collect();
        let mut core = Core { tracked: Vec::new(), assumptions: Vec::new() };
        for name in names {
            match (name.strip_prefix("!n").and_then(|number| number.parse().ok()), positions.get(&name)) {
                (Some(number), _) if number < self.tracked => core.tracked.push(number),
                (_, Some(&position)) => core.assumptions.push(position),
                _ => {
                    return Err(SolverError::Nonsense(format!(
                        "the core names `{}`",
                        excerpt(name.as_bytes())
                    )));
                }
            }
        }
        core.tracked.sort_unstable();
        core.assumptions.sort_unstable();
        Ok(core)
    }

    /// Z3 gives both kinds in either reply, and cvc5 keeps them apart.
    fn core_names(&mut self) -> Result<FxHashSet<String>, SolverError> {
        let guards = if self.transcript.uses_guards() { self.tracked } else { 0 };
        let mut names = FxHashSet::default();
        for (count, question) in [
            (self.tracked - guards, "(get-unsat-core)"),
            (self.assumed.len() + guards, "(get-unsat-assumptions)"),
        ] {
            if count > 0 {
                names.extend(self.errand(question, reply::names)?);
            }
        }
        Ok(names)
    }

    /// Asks about the latest check.
    pub(super) fn errand<T>(
        &mut self,
        question: &str,
        read: impl FnOnce(&str) -> Result<T, SolverError>,
    ) -> Result<T, SolverError> {
        let watch = self.errand_watch();
        let connection = self.connection.as_mut().ok_or_else(|| misuse("the solver is not running"))?;
        let result = connection.ask("", question, &watch).and_then(|text| read(&text));
        if result.is_err() {
            self.connection = None;
            self.verdict = None;
        }
        result
    }
}
