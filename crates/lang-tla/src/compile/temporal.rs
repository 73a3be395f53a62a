//! Temporal formulas: the parts of a specification, and the parts of a property.

use certes_model_check::Fairness;
use certes_model_check::mtl::{Formula, Interval};

use super::frame::{Extent, Site};
use super::level::Level;
use super::{Compiled, Compiler, Context};
use crate::fault::{Cause, Problem};
use crate::model::Atom;
use crate::parser::ast::{Binder, Form, Place};
use crate::program::{NodeId, Op};
use crate::resolve::{ScopeId, TermId, TermKind};
use crate::value::Value;

const MOST_FORMULA_NODES: usize = 1 << 16;

/// What a specification says its behaviours are.
#[derive(Debug)]
pub(crate) struct Behaviour {
    pub(crate) init: NodeId,
    pub(crate) next: NodeId,
    pub(crate) fairness: Vec<Fairness<Atom>>,
    /// The temporal conjuncts that are not fairness.
    pub(crate) assumed: Vec<(Formula<Atom>, Place)>,
    /// Where those and the fairness conditions are written.
    pub(crate) liveness: Vec<Place>,
    /// The positions of the variables that the subscript of `[][Next]_vars` does not keep as they are.
    pub(crate) left_out: Vec<usize>,
}

/// A conjunct of a property.
#[derive(Debug)]
pub(crate) enum Part {
    Initial(Atom),
    /// Of states or of steps, with the condition under which it demands anything.
    Invariant(Atom, Option<Atom>),
    Temporal(Formula<Atom>),
}

impl Compiler<'_> {
    pub(crate) fn atom(&self, node: NodeId) -> Atom {
        Atom::new(self.program, node)
    }

    fn predicate(&mut self, site: Site) -> Compiled<Atom> {
        self.value(site, Context::PREDICATE).map(|node| self.atom(node))
    }

    fn problem_at(&self, site: Site, cause: Cause, message: &str) -> Problem {
        Problem::new(cause, self.resolved.terms[site.term].place, message)
    }

    /// What a term stands for, once no name or `LET` is in the way.
    fn unfolded(&mut self, site: Site) -> Compiled<Site> {
        self.descend(site, |compiler| match (compiler.unfold(site, Extent::Static), compiler.kind(site)) {
            (Some(unfolded), _) => compiler.unfolded(unfolded.site),
            (_, TermKind::Form(Form::And | Form::Or, parts)) if parts.len() == 1 => {
                compiler.unfolded(site.at(parts[0]))
            }
            (_, TermKind::Form(Form::If | Form::Case, parts)) => {
                for arm in parts.chunks(2) {
                    let guard = if let [guard, _] = arm {
                        compiler.known_truth(site.at(*guard))?
                    } else {
                        Some(true)
                    };
                    match guard {
                        Some(true) => return compiler.unfolded(site.at(arm[arm.len() - 1])),
                        Some(false) => {}
                        None => break,
                    }
                }
                Ok(site)
            }
            _ => Ok(site),
        })
    }

    fn known_truth(&mut self, site: Site) -> Compiled<Option<bool>> {
        if self.level(site) == Level::Temporal {
            return Ok(None);
        }
        self.value(site, Context::PREDICATE).map(|node| self.truth(node))
    }

    /// The body of a quantifier, once for each element of its set.
    fn instances(&mut self, scope: ScopeId, set: Site, body: Site) -> Compiled<Vec<Site>> {
        let node = self.value(set, Context::PREDICATE)?;
        if self.program.reads_state(node, 0) || self.program.reads_state(node, 1) {
            return Err(self.problem_at(
                set,
                Cause::Unsupported,
                "a temporal formula can be quantified only over a constant set",
            ));
        }
        let elements = self.compute(|evaluator| Ok(Vec::from_iter(evaluator.listed(node)?.iter())))?;
        let instance = |element| {
            let element = self.constant(element);
            self.with_name(scope, element, body)
        };
        Ok(elements.into_iter().map(instance).collect())
    }

    fn conjuncts(&mut self, site: Site, out: &mut Vec<Site>) -> Compiled<()> {
        let site = if self.level(site) == Level::Temporal { self.unfolded(site)? } else { site };
        let inner = match (self.native(site), self.kind(site)) {
            _ if self.level(site) < Level::Temporal => None,
            (_, TermKind::Form(Form::And, parts)) => Some(parts.iter().map(|&part| site.at(part)).collect()),
            (_, &TermKind::Bind { binder: Binder::Forall, scope, set: Some(set), body }) => {
                Some(self.instances(scope, site.at(set), site.at(body))?)
            }
            (Some(("=>", &[condition, result])), _) => self
                .known_truth(site.at(condition))?
                .map(|holds| Vec::from_iter(holds.then(|| site.at(result)))),
            _ => None,
        };
        match inner {
            Some(inner) => self.descend(site, |compiler| {
                inner.into_iter().try_for_each(|site| compiler.conjuncts(site, out))
            })?,
            None => out.push(site),
        }
        Ok(())
    }

    /// The operand of `[]` or `<>`, if that is what the term is.
    fn operand(&mut self, site: Site, operator: &str) -> Compiled<Option<Site>> {
        let site = if self.level(site) == Level::Temporal { self.unfolded(site)? } else { site };
        Ok(self.native(site).filter(|(name, _)| *name == operator).map(|(_, operands)| site.at(operands[0])))
    }

    pub(crate) fn init_and_next(&mut self, init: TermId, next: TermId) -> Compiled<Behaviour> {
        let (init, next) = (self.initial(&[Site::root(init)])?, self.next_state(Site::root(next))?);
        let (fairness, assumed, liveness, left_out) = Default::default();
        Ok(Behaviour { init, next, fairness, assumed, liveness, left_out })
    }

    pub(crate) fn specification(&mut self, term: TermId) -> Compiled<Behaviour> {
        let (whole, mut conjuncts) = (Site::root(term), Vec::new());
        self.conjuncts(whole, &mut conjuncts)?;
        let (mut initial, mut next) = (Vec::new(), None);
        let (mut fairness, mut assumed, mut liveness) = (Vec::new(), Vec::new(), Vec::new());
        for site in conjuncts {
            if self.level(site) < Level::Temporal {
                initial.push(site);
                continue;
            }
            let always = self.operand(site, "[]")?;
            if let Some(body) = always.filter(|&body| self.level(body) < Level::Temporal) {
                let body = self.unfolded(body)?;
                let TermKind::Form(Form::MayStutter, parts) = self.kind(body) else {
                    return Err(self.problem_at(
                        site,
                        Cause::Unsupported,
                        "in a specification, `[]` must be followed by `[Next]_vars` or by a temporal formula",
                    ));
                };
                if next.replace((body.at(parts[0]), body.at(parts[1]))).is_some() {
                    return Err(self.problem_at(
                        site,
                        Cause::Unsupported,
                        "a specification can have only one `[][Next]_vars`",
                    ));
                }
                continue;
            }
            liveness.push(self.resolved.terms[site.term].place);
            let recurring = always.map(|body| self.operand(body, "<>")).transpose()?.flatten();
            match (self.kind(site), recurring.filter(|&body| self.level(body) < Level::Temporal)) {
                (_, Some(body)) => fairness.push(Fairness::Justice(self.predicate(body)?)),
                (TermKind::Form(form @ (Form::WeakFairness | Form::StrongFairness), parts), _) => {
                    fairness.push(self.fairness(site, *form, parts)?);
                }
                _ => assumed.push((self.formula(site)?, self.resolved.terms[site.term].place)),
            }
        }
        let Some((next, subscript)) = next.filter(|_| !initial.is_empty()) else {
            return Err(self.problem_at(
                whole,
                Cause::Meaningless,
                "a specification must have the form `Init /\\ [][Next]_vars`, perhaps with fairness",
            ));
        };
        liveness.sort_by_key(|place| (place.file, place.start));
        liveness.dedup();
        Ok(Behaviour {
            init: self.initial(&initial)?,
            next: self.next_state(next)?,
            fairness,
            assumed,
            liveness,
            left_out: self.left_out(subscript)?,
        })
    }

    fn fairness(&mut self, site: Site, form: Form, parts: &[TermId]) -> Compiled<Fairness<Atom>> {
        self.descend(site, |compiler| {
            let enabled = compiler.enabled(site, parts[0], Some(parts[1]), Context::PREDICATE)?;
            let taken = compiler.form(site, Form::MustChange, parts, Context::PREDICATE)?;
            if form == Form::StrongFairness {
                return Ok(Fairness::Compassion(compiler.atom(enabled), compiler.atom(taken)));
            }
            let (enabled, disabled) = (compiler.once_per_state(enabled), compiler.constant(Value::TRUE));
            let either = compiler.choice(enabled, taken, disabled);
            Ok(Fairness::Justice(compiler.atom(either)))
        })
    }

    pub(crate) fn invariant(&mut self, term: TermId) -> Compiled<Part> {
        let site = Site::root(term);
        match self.guarded(site)? {
            part @ Part::Invariant(Atom { is_about_steps: false, .. }, _)
                if self.level(site) < Level::Temporal =>
            {
                Ok(part)
            }
            _ => Err(self.problem_at(
                site,
                Cause::Meaningless,
                "an invariant must be about one state: list this under PROPERTY",
            )),
        }
    }

    fn guarded(&mut self, site: Site) -> Compiled<Part> {
        Ok(Part::Invariant(self.predicate(site)?, self.trigger(site, 0)?.map(|node| self.atom(node))))
    }

    /// For a predicate made of implications, what must hold for it to demand anything.
    fn trigger(&mut self, site: Site, depth: usize) -> Compiled<Option<NodeId>> {
        // Definitions are not shared here, so only a predicate's outer structure is read.
        const DEEPEST_READ: usize = 12;
        let context = Context::PREDICATE;
        if depth > DEEPEST_READ {
            return Ok(None);
        } else if let Some(unfolded) = self.unfold(site, Extent::Value(None)) {
            let trigger = self.trigger(unfolded.site, depth + 1)?;
            return Ok(trigger
                .map(|node| if unfolded.is_opened { self.close(unfolded.site.env, node) } else { node }));
        }
        Ok(match (self.native(site), self.kind(site)) {
            (Some(("=>", &[condition, result])), _) => {
                let mut conditions = vec![self.value(site.at(condition), context)?];
                conditions.extend(self.trigger(site.at(result), depth + 1)?);
                Some(self.junction(true, conditions))
            }
            (_, TermKind::Form(Form::And, parts)) => {
                let triggers = parts.iter().map(|&part| self.trigger(site.at(part), depth + 1).transpose());
                triggers
                    .collect::<Option<Compiled<_>>>()
                    .transpose()?
                    .map(|triggers| self.junction(false, triggers))
            }
            (_, &TermKind::Bind { binder: Binder::Forall, scope, set: Some(set), body }) => {
                let (set, mut is_guarded) = (self.value(site.at(set), context)?, false);
                let bind = self.bind(scope, set, site.at(body), |compiler, body| {
                    let trigger = compiler.trigger(body, depth + 1)?;
                    is_guarded = trigger.is_some();
                    Ok(trigger.unwrap_or(set))
                })?;
                is_guarded.then(|| self.add(Op::Exists(bind)))
            }
            _ => None,
        })
    }

    pub(crate) fn property(&mut self, term: TermId) -> Compiled<Vec<Part>> {
        let mut conjuncts = Vec::new();
        self.conjuncts(Site::root(term), &mut conjuncts)?;
        let part = |site| {
            if self.level(site) < Level::Temporal {
                let message = "an action is not a property: write `[][A]_vars` to check it on every step";
                let atom = Some(self.predicate(site)?).filter(|atom| !atom.is_about_steps);
                return atom
                    .map(Part::Initial)
                    .ok_or_else(|| self.problem_at(site, Cause::Meaningless, message));
            }
            match self.operand(site, "[]")?.filter(|&body| self.level(body) < Level::Temporal) {
                Some(body) if self.allows_stuttering(body)? => self.guarded(body),
                _ => self.formula(site).map(Part::Temporal),
            }
        };
        conjuncts.into_iter().map(part).collect()
    }

    /// Whether `[]` of this needs no check on steps that change nothing, which a safety search does not take.
    fn allows_stuttering(&mut self, site: Site) -> Compiled<bool> {
        if self.level(site) < Level::Action {
            return Ok(true);
        }
        let unfolded = self.unfolded(site)?;
        Ok(matches!(self.kind(unfolded), TermKind::Form(Form::MayStutter, _))
            || !self.predicate(site)?.is_about_steps)
    }

    fn formula(&mut self, site: Site) -> Compiled<Formula<Atom>> {
        let site = if self.level(site) == Level::Temporal { self.unfolded(site)? } else { site };
        if self.level(site) < Level::Temporal {
            let atom = self.predicate(site)?;
            return Ok(self.truth(atom.node).map_or(Formula::atom(atom), Formula::constant));
        }
        let formula = self.descend(site, |compiler| compiler.temporal(site))?;
        if formula.size() > MOST_FORMULA_NODES {
            return Err(self.problem_at(
                site,
                Cause::Unsupported,
                "this formula is too large once it is spelt out",
            ));
        }
        Ok(formula)
    }

    fn joined(&mut self, is_conjunction: bool, sites: Vec<Site>) -> Compiled<Formula<Atom>> {
        let formulas = sites.into_iter().map(|site| self.formula(site)).collect::<Compiled<Vec<_>>>()?;
        let join = if is_conjunction { Formula::and } else { Formula::or };
        Ok(formulas.into_iter().reduce(join).unwrap_or(Formula::constant(is_conjunction)))
    }

    fn temporal(&mut self, site: Site) -> Compiled<Formula<Atom>> {
        let (always, eventually) =
            (|f: Formula<Atom>| f.always(Interval::ALL), |f: Formula<Atom>| f.eventually(Interval::ALL));
        let recurs = |atom| always(eventually(Formula::atom(atom)));
        Ok(match (self.native(site), self.kind(site)) {
            (Some(("[]", [a])), _) => always(self.formula(site.at(*a))?),
            (Some(("<>", [a])), _) => eventually(self.formula(site.at(*a))?),
            (Some(("~", [a])), _) => !self.formula(site.at(*a))?,
            (Some(("~>", [a, b])), _) => {
                always(self.formula(site.at(*a))?.implies(eventually(self.formula(site.at(*b))?)))
            }
            (Some(("=>", [a, b])), _) => self.formula(site.at(*a))?.implies(self.formula(site.at(*b))?),
            (Some(("<=>", [a, b])), _) => self.formula(site.at(*a))?.iff(self.formula(site.at(*b))?),
            (_, TermKind::Form(form @ (Form::And | Form::Or), parts)) => {
                self.joined(*form == Form::And, parts.iter().map(|&part| site.at(part)).collect())?
            }
            // Without `OTHER`, it has no value where no guard holds.
            (_, TermKind::Form(Form::If | Form::Case, parts)) if parts.len() % 2 == 1 => {
                let mut formula = Formula::constant(false);
                for arm in parts.chunks(2).rev() {
                    let (guard, result) =
                        (self.formula(site.at(arm[0]))?, self.formula(site.at(arm[arm.len() - 1]))?);
                    formula = if arm.len() == 1 {
                        result
                    } else {
                        guard.clone().and(result).or((!guard).and(formula))
                    };
                }
                formula
            }
            (_, TermKind::Form(form @ (Form::WeakFairness | Form::StrongFairness), parts)) => {
                match self.fairness(site, *form, parts)? {
                    Fairness::Justice(atom) => recurs(atom),
                    Fairness::Compassion(enabled, taken) => (!recurs(enabled)).or(recurs(taken)),
                }
            }
            (
                _,
                &TermKind::Bind {
                    binder: binder @ (Binder::Forall | Binder::Exists),
                    scope,
                    set: Some(set),
                    body,
                },
            ) => {
                let instances = self.instances(scope, site.at(set), site.at(body))?;
                self.joined(binder == Binder::Forall, instances)?
            }
            (_, TermKind::Bind { binder: Binder::Temporal, .. }) => {
                return Err(self.problem(
                    Cause::Unsupported,
                    "`\\EE` and `\\AA` cannot be checked: give the hidden variables a mapping",
                ));
            }
            _ => return Err(self.problem(Cause::Unsupported, "cannot check a temporal formula of this form")),
        })
    }
}
