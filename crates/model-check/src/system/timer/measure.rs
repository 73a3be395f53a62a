//! The runs that violate a formula: for its intervals as they are, or for every width of a measured hole at once.

use certes_mtl_core::{Context, Direction, Formula, Interval};

use super::closing::Lasso;
use super::effort::{Done, Stuck};
use super::monitor::{Monitor, Settings};
use super::program::{LASTS, Program, Source};
use super::safety::unless_lost;
use super::search::Search;
use super::witness::State;
use super::zone::{Linear, Wish};
use crate::graph::Condition;
use crate::system::Expr;
use crate::system::legs::Legs;
use crate::tableau::{Gates, Mode};

/// The slots of a delay, for one attempt after another.
const SLOTS: [u64; 4] = [2, 4, 8, 16];
/// How many zones are tried as the start of a lasso, before a search is complete and after.
const MOST_TRIED: usize = 8;
/// How many states a search for a loop may expand: at a first try, and at a last.
const CLOSING_EFFORTS: [usize; 2] = [256, 1 << 14];
/// A search that may never end is given this many zones, beside a multiple of those that a similar one had.
const MOST_DOUBTFUL_ZONES: usize = 2000;

const LASTING: [Condition; 1] = [Condition { trigger: None, response: LASTS }];

/// A lasso of the variables in a cone.
#[derive(Clone, Debug)]
pub(super) struct Violation {
    pub(super) run: Legs,
    pub(super) cone: crate::system::cone::Cone,
}

/// The violations of a formula, for every width of its hole.
#[derive(Clone, Debug)]
pub(super) enum Extreme {
    /// No width is violated.
    None,
    /// This run violates every width.
    Always(Violation),
    /// This run has the best score: it violates a deadline up to this width, or a window from this width on.
    Scoring(u64, Violation),
    /// Every finite width is violated, and the infinite one is not.
    Unbounded,
    /// Each width has to be tried. If the hole cannot last for ever, the widest are all like the infinite one.
    Open { may_last_for_ever: bool },
}

impl<'a> Source<'a> {
    /// Works on the system with a monitor, which gets more slots for as long as it runs out of them.
    fn watching<T>(
        self,
        gates: &Gates<Expr>,
        is_timed: bool,
        work: impl Fn(&Program<'a>, &Monitor) -> Done<T>,
    ) -> Done<T> {
        let fairness = self.problem.system.fairness.iter().map(|each| each.try_map(|atom| Ok(atom.index())));
        let fairness: Vec<_> = fairness.collect::<Done<_>>()?;
        for slots in SLOTS {
            let mut program = self.system(gates.atoms.iter().map(|atom| atom.index()));
            let monitor = Monitor::new(&mut program.terms, gates, Settings { slots, is_timed });
            program.watch(&monitor, &fairness);
            match work(&program, &monitor) {
                Err(Stuck::Crowded) => {}
                found => return found,
            }
        }
        Err(Stuck::Crowded)
    }

    /// A fair run that violates a formula, with a clock for every interval. It gives up after `most_zones`.
    pub(super) fn violation(self, formula: &Formula<Expr>, most_zones: usize) -> Done<Option<Violation>> {
        self.watching(&Gates::violating(formula), false, |program, monitor| {
            let mut search = Search::new(program)?;
            let mut tries = 0;
            while let Some(node) = search.next() {
                if tries < MOST_TRIED && search.meets(node, monitor.is_free)? {
                    tries += 1;
                    if let Some(found) = self.lasso_through(&search, node, &[], CLOSING_EFFORTS[0])? {
                        return Ok(Some(found));
                    }
                }
                if search.nodes.len() > most_zones {
                    return Err(Stuck::NoRun);
                }
                search.expand(node)?;
            }
            let on_cycles = search.on_cycles(&program.fairness)?;
            if on_cycles.is_empty() {
                return Ok(None);
            }
            for (node, wishes, effort) in attempts(program, &on_cycles) {
                if let Some(found) = self.lasso_through(&search, node, &wishes, effort)? {
                    return Ok(Some(found));
                }
            }
            Err(Stuck::NoRun)
        })
    }

    /// A fair lasso through the point of a node that the wishes pick.
    fn lasso_through(
        self,
        search: &Search<'_>,
        node: usize,
        wishes: &[(usize, Wish)],
        effort: usize,
    ) -> Done<Option<Violation>> {
        let program = search.program;
        let Some(state) = search.state(node, wishes)? else { return Ok(None) };
        let Some(mut hops) = unless_lost(search.hops_to(node, &state.point))? else { return Ok(None) };
        let Some(lasso) = program.close(state, &program.fairness, effort)? else { return Ok(None) };
        let loop_start = hops.len() + lasso.loop_start;
        hops.extend(lasso.hops);
        Ok(Some(Violation {
            run: program.legs(self.problem, &hops, Some(loop_start))?,
            cone: program.cone.clone(),
        }))
    }

    /// The hole must [arise once](crate::tableau::is_measurable).
    pub(super) fn extreme(self, context: &Context<Expr>) -> Done<Extreme> {
        let gates = Gates::around(context, Mode::Measured);
        if context.direction() == Direction::Contract {
            return self
                .watching(&gates, true, |program, monitor| self.best(program, monitor, context, usize::MAX));
        }
        // A clock that counts round a cycle never stops making zones, so cycles are first looked for without it.
        let (zones, lasting) = self.watching(&gates, false, |program, monitor| {
            let search = explored(program, monitor, usize::MAX)?.0;
            let on_cycles = search.on_cycles(&LASTING)?;
            let lasting = if on_cycles.is_empty() { None } else { Some(is_pumpable(&search, &on_cycles)?) };
            Ok((search.nodes.len(), lasting))
        })?;
        let mut most_zones = usize::MAX;
        if let Some(is_pumpable) = lasting {
            let for_ever = context.fill(context.interval().with_upper(None).unwrap_or(Interval::ALL));
            match unless_lost(self.violation(&for_ever, usize::MAX))? {
                Some(Some(violation)) => return Ok(Extreme::Always(violation)),
                Some(None) if is_pumpable => return Ok(Extreme::Unbounded),
                _ => most_zones = 64 * zones + MOST_DOUBTFUL_ZONES,
            }
        }
        let found =
            self.watching(&gates, true, |program, monitor| self.best(program, monitor, context, most_zones));
        Ok(match unless_lost(found)? {
            Some(Extreme::Open { .. }) | None => Extreme::Open { may_last_for_ever: lasting.is_some() },
            Some(extreme) => extreme,
        })
    }

    /// Whether some finite width is shown to hold, by trying one that no constant of a model is likely to reach.
    pub(super) fn holds_when_very_wide(self, context: &Context<Expr>) -> Done<bool> {
        let written = context.interval();
        let wide = written.with_upper(Some(written.lower() + (1 << 48))).map_err(|_| Stuck::NoRun)?;
        Ok(self.violation(&context.fill(wide), 8 * MOST_DOUBTFUL_ZONES)?.is_none())
    }

    /// The supremum or the infimum of the hole's clock over the zones in which the violation is complete.
    fn best(
        self,
        program: &Program<'_>,
        monitor: &Monitor,
        context: &Context<Expr>,
        most_zones: usize,
    ) -> Done<Extreme> {
        let open = Extreme::Open { may_last_for_ever: true };
        let (search, complete) = explored(program, monitor, most_zones)?;
        if !search.on_cycles(&program.fairness)?.is_empty() {
            return Ok(open);
        }
        let extends = context.direction() == Direction::Extend;
        let clock = monitor.score.and_then(|variable| program.layout.dimension_of(variable));
        let sign = if extends { 1 } else { -1 };
        // Each zone with its merit as a violation. `i128::MAX` is for one that does not depend on the width.
        let mut merits = Vec::new();
        for node in complete {
            let merit = match clock {
                Some(clock) if !extends || search.meets(node, monitor.has_expired)? => {
                    let Some(merit) = search.nodes[node].zone.ceiling(&Linear::term(clock, sign)) else {
                        return Ok(open);
                    };
                    merit
                }
                _ => i128::MAX,
            };
            merits.push((node, merit));
        }
        let Some(best) = merits.iter().map(|&(_, merit)| merit).max() else { return Ok(Extreme::None) };
        let candidates = Vec::from_iter(merits.iter().filter(|each| each.1 == best).map(|each| each.0));
        for (node, mut wishes, effort) in attempts(program, &candidates) {
            if let Some(clock) = clock {
                wishes.insert(0, (clock, if extends { Wish::Greatest } else { Wish::Least }));
            }
            let is_best = |state: State| {
                clock.is_none_or(|clock| best == i128::MAX || sign * state.point[clock] == best)
            };
            if search.state(node, &wishes)?.is_some_and(is_best)
                && let Some(found) = self.lasso_through(&search, node, &wishes, effort)?
            {
                return Ok(match u64::try_from(sign * best) {
                    _ if best == i128::MAX => Extreme::Always(found),
                    Ok(score) => Extreme::Scoring(score, found),
                    Err(_) => open,
                });
            }
        }
        Ok(open)
    }
}

impl Search<'_> {
    fn meets(&self, node: usize, condition: crate::system::terms::Id) -> Done<bool> {
        self.program.meets(condition, self.location(node), &self.nodes[node].zone)
    }

    fn state(&self, node: usize, wishes: &[(usize, Wish)]) -> Done<Option<State>> {
        let point = self.program.pick(&self.nodes[node].zone, wishes)?;
        Ok(point.map(|point| State { location: self.location(node).clone(), point }))
    }
}

/// All zones up to those in which the violation is complete, and these.
fn explored<'a>(
    program: &'a Program<'a>,
    monitor: &Monitor,
    most_zones: usize,
) -> Done<(Search<'a>, Vec<usize>)> {
    let mut search = Search::new(program)?;
    let mut complete = Vec::new();
    while let Some(node) = search.next() {
        if search.nodes.len() > most_zones {
            return Err(Stuck::NoRun);
        } else if search.meets(node, monitor.is_free)? {
            complete.push(node);
        } else {
            search.expand(node)?;
        }
    }
    Ok((search, complete))
}

/// Whether a run was found that goes round a cycle while the hole lasts, and then violates the formula.
fn is_pumpable(search: &Search<'_>, on_cycles: &[usize]) -> Done<bool> {
    let program = search.program;
    for (node, wishes, effort) in
        attempts(program, on_cycles).filter(|attempt| attempt.2 == CLOSING_EFFORTS[0])
    {
        if let Some(state) = search.state(node, &wishes)?
            && unless_lost(search.hops_to(node, &state.point))?.is_some()
            && let Some(Lasso { hops, .. }) = program.close(state, &LASTING, effort)?
            && let Some(last) = hops.last()
            && program.close(last.target()?, &program.fairness, effort)?.is_some()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where to look for a run among some nodes, with which wishes for its point and how hard: at the earliest and the
/// latest point of several, and then harder at the first.
fn attempts(
    program: &Program<'_>,
    nodes: &[usize],
) -> impl Iterator<Item = (usize, Vec<(usize, Wish)>, usize)> {
    let latest = Vec::from_iter((0..program.layout.dimensions).map(|dimension| (dimension, Wish::Greatest)));
    let spread = nodes.iter().step_by(nodes.len().div_ceil(MOST_TRIED).max(1));
    let quick = spread
        .flat_map(move |&node| [vec![], latest.clone()].map(|wishes| (node, wishes, CLOSING_EFFORTS[0])));
    quick.chain(nodes.first().map(|&node| (node, vec![], CLOSING_EFFORTS[1])))
}
