//! The strongest value of one bound that a run has not refuted so far.

use std::hash::Hash;

use certes_mtl_core::{Context, Direction, Interval, Temporal};

use super::compile::{Compiled, Compiler, KNOWN};
use super::gate::{Gate, Op};
use super::set::Stretch;
use crate::Moment;
use crate::timed::census::{Asking, askings, distance};

/// Follows the distances between the positions that ask for an operator and those at which its operand fails.
#[derive(Clone, Debug)]
pub(super) struct Bound {
    written: Interval,
    direction: Direction,
    is_past: bool,
    pub(super) asked: usize,
    pub(super) failing: usize,
    /// Where the formula fails whatever the bound is.
    pub(super) hopeless: usize,
    /// Only the first position asks, unless a `G` stands above the operator.
    pub(super) last_asked: Moment,
    /// The interval's width so far. `None` is no bound at all.
    width: Option<u64>,
    is_impossible: bool,
    /// The first position of those that wait in a stretch which is still growing, once `asked` has forgotten it.
    waiting: Option<Moment>,
}

impl Bound {
    /// `None` unless the bound stands once, on `F`, `G`, `O`, `H`, `U` or `S`, under connectives and `G` alone.
    pub(super) fn new<A: Clone + Eq + Hash>(
        context: &Context<A>,
        compiled: &Compiled,
        compiler: &mut Compiler<A>,
    ) -> Option<Self> {
        use Temporal::{Always, Eventually, Historically, Once, Since, Until, UntilFromZero};
        let operator = context.operator().under(context.polarity());
        let is_known =
            matches!(operator, Eventually | Until | UntilFromZero | Always | Once | Since | Historically);
        let askings = askings(context.hole()).filter(|_| {
            is_known
                && context.holes().all(|(at, offset)| at.index() == context.hole().index() && offset == 0)
        })?;
        let mut asked = compiler.gate(Op::FirstPosition);
        let mut last_asked = Moment::at(1);
        for asking in askings {
            asked = match asking {
                Asking::Unless(other, polarity) if asked == KNOWN => compiled.fails(other, polarity),
                Asking::Unless(other, polarity) => {
                    compiler.gate(Op::And(asked, compiled.fails(other, polarity)))
                }
                Asking::Always => {
                    last_asked = Moment::NEVER;
                    let is_from_start = asked == compiler.gate(Op::FirstPosition) || asked == KNOWN;
                    if is_from_start {
                        KNOWN
                    } else {
                        compiler.existing(Op::SomeBehind { of: asked, width: Moment::NEVER.nanoseconds() })
                    }
                }
            };
        }
        let weakest = context.fill(context.weakest());
        let at_best = compiler.compile(&weakest).ok()?;
        Some(Self {
            written: context.interval(),
            direction: context.direction(),
            is_past: operator.is_past(),
            asked,
            failing: compiled.fails(context.hole().operands().next_back()?, context.polarity()),
            hopeless: at_best.fails(weakest.root(), certes_mtl_core::Polarity::Positive),
            last_asked,
            width: context.interval().width(),
            is_impossible: false,
            waiting: None,
        })
    }

    /// `None` if no bound holds.
    pub(super) fn strongest(&self, unit: Interval) -> Option<Interval> {
        let lower = self.written.lower();
        let upper = self.width.map(|width| lower + width);
        if upper == self.written.upper() { Some(self.written) } else { unit.with_bounds(lower, upper).ok() }
            .filter(|_| !self.is_impossible)
    }

    pub(super) fn update(&mut self, gates: &[Gate]) {
        self.is_impossible |= gates[self.hopeless].news.iter().any(|new| new.start == Moment::at(0));
        let (asked, failing) = (&gates[self.asked], &gates[self.failing]);
        let lower = self.written.lower();
        match (self.direction, self.is_past) {
            (Direction::Extend, false) => {
                let grown = failing.news.iter().filter_map(|new| failing.set.around(new.start));
                let met = asked.news.iter().flat_map(|new| {
                    failing
                        .set
                        .after(new.start.later(lower))
                        .take_while(move |run| run.start < new.end.ceiling().later(lower))
                });
                for run in grown.chain(met) {
                    if let Some(first) = self.first_waiting(&run, asked) {
                        self.extend(distance(first.later(lower), run.end.floor()));
                    }
                }
            }
            (Direction::Extend, true) => {
                let grown = failing.news.iter().filter_map(|new| failing.set.around(new.start));
                let met = asked.news.iter().flat_map(|new| {
                    failing
                        .set
                        .after(new.start.floor().earlier(lower))
                        .take_while(move |run| run.start.later(lower) < new.end)
                });
                for run in grown.chain(met) {
                    let image = run.start.later(lower)..run.end.later(lower);
                    if let Some(last) = asked.set.before(image.end).next().filter(|own| own.end > image.start)
                    {
                        let halves = last.end.min(image.end).half_before()
                            - run.start.ceiling().later(lower).half_before();
                        self.extend(halves.max(0).cast_unsigned().div_ceil(2));
                    }
                }
            }
            (Direction::Contract, false) => self.contract(asked, failing),
            (Direction::Contract, true) => self.contract(failing, asked),
        }
    }

    /// The first position that asks, and whose window starts in a stretch where the operand fails.
    fn first_waiting(&self, run: &Stretch, asked: &Gate) -> Option<Moment> {
        let lower = self.written.lower();
        let moved = |moment: Moment| if lower == 0 { moment } else { moment.ceiling().earlier(lower) };
        let range = moved(run.start)..moved(run.end);
        let first = asked.set.after(range.start).next().map(|own| own.start.max(range.start));
        first.into_iter().chain(self.waiting).filter(|first| range.contains(first)).min()
    }

    fn extend(&mut self, needed: u64) {
        self.width = self.width.map(|width| width.max(needed));
    }

    /// The window must stop short of the nearest pair of an `earlier` and a `later` position.
    fn contract(&mut self, earlier: &Gate, later: &Gate) {
        let lower = self.written.lower();
        let with_new_earlier = earlier
            .news
            .iter()
            .filter_map(|new| Some((new.end, later.set.after(new.end.later(lower)).next()?.start)));
        let with_new_later = later.news.iter().filter_map(|new| {
            Some((earlier.set.before(new.start.floor().earlier(lower)).next()?.end, new.start))
        });
        for (end, start) in with_new_earlier.chain(with_new_later) {
            let halves = start.half_after() - end.half_before() - 2 * lower.cast_signed();
            // Where they meet, no bound holds, and `hopeless` shows that.
            if let Ok(allowed) = u64::try_from((halves - 1).div_euclid(2)) {
                self.width = Some(self.width.map_or(allowed, |width| width.min(allowed)));
            }
        }
    }

    /// From where on its two gates must be kept.
    pub(super) fn settle(&mut self, gates: &[Gate]) -> Moment {
        let (asked, failing) = (&gates[self.asked], &gates[self.failing]);
        let settled = asked.settled.min(failing.settled);
        self.waiting = failing.set.up_to(settled).and_then(|run| self.first_waiting(&run, asked));
        settled.floor().earlier(self.written.lower())
    }
}
