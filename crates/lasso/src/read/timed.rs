//! Reads the files of one run in dense time.

use certes_base::{Budget, Progress};
use certes_log::{Options, Rows, Time, Timed};
use certes_mtl_core::Truth;

use super::probes::Probes;
use super::reading::TimedReading;
use super::trust::{self, Stream};
use super::{PACE, ReadError, Request};
use crate::{Moment, Recorder, TimedTrace, TraceError};

/// One of the files, at the row that is to be taken next.
struct Feed<'n, R> {
    name: &'n str,
    rows: Timed<R>,
    /// That row's nanoseconds from the run's first. `None` past the last row.
    coming: Option<u64>,
    /// Those of the rows that were taken, if there are other files. An only file's are the trace's own.
    times: Vec<u64>,
}

/// What the recorder keeps for each probe.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Channel {
    Value(usize),
    /// The rows at which its events are present.
    Presence(usize),
}

/// Reads one run from one or more files, with times of their own or from the request's [clock](Request::with_time).
/// Open them with the request's [options](Request::options).
///
/// Each file comes with a name, so that a column which several have can be written `name.column`. Rows of
/// different files that share a time make one position. An error in one of several is a [`ReadError::InFile`].
///
/// ```
/// use certes_lasso::log::{self, Clock};
/// use certes_lasso::mtl::{Bindings, Context, Template};
/// use certes_lasso::{Budget, read};
///
/// let template = Template::parse("G(call -> F[0,200ms] served)", &Bindings::new().in_time())?;
/// let request = read::Request::new(template.formula().atoms()).with_time(Some(Clock::new("t_ms")));
/// let budget = Budget::unlimited();
/// let rows = log::open("t_ms,call,served\n0,0,0\n101,1,0\n399,0,1\n".as_bytes(), &request.options(), &budget)?;
///
/// let trace = read::timed([("lift", rows)], &request, &budget)?.trace;
/// let context = Context::only_candidate(template.formula().clone())?;
/// let found = trace.weaken(&context, &budget)?.interval(context.interval());
/// assert_eq!(found.and_then(|interval| interval.upper()), Some(298_000_000));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn timed<'n>(
    files: impl IntoIterator<Item = (&'n str, impl Rows)>,
    request: &Request,
    budget: &Budget,
) -> Result<TimedReading, ReadError> {
    let options = request.options();
    let files = Vec::from_iter(files);
    let is_merged = files.len() > 1;
    let open =
        |(file, (name, rows))| Feed::new(name, rows, &options, budget).map_err(|error| error.in_file(file));
    let feeds = files.into_iter().enumerate().map(open).collect::<Result<_, _>>();
    let reading = feeds.and_then(|feeds| merge(feeds, request, budget));
    if is_merged { reading } else { reading.map_err(ReadError::in_only_file) }
}

fn merge<R: Rows>(
    mut feeds: Vec<Feed<'_, R>>,
    request: &Request,
    budget: &Budget,
) -> Result<TimedReading, ReadError> {
    let origin = earliest(&feeds)?;
    for (file, feed) in feeds.iter_mut().enumerate() {
        feed.place(origin).map_err(|error| error.in_file(file))?;
    }
    let mut probes = Probes::new(request, &named(&feeds))?;
    let mut recorder = Recorder::new();
    // A probe's channel has the probe's own number.
    for probe in 0..probes.len() {
        recorder.channel(Channel::Value(probe), Truth::False);
    }
    let is_merged = feeds.len() > 1;
    let fractions = feeds.iter().find_map(|feed| feed.rows.recorded()?.fractions);
    if fractions.is_some() && is_merged {
        return Err(ReadError::line(1, "a recording with times finer than a nanosecond cannot be merged"));
    }
    let mut finer = fractions.map(|_| recorder.clone());
    let mut length = 0;
    while let Some(now) = feeds.iter().filter_map(|feed| feed.coming).min() {
        if feeds.iter().enumerate().any(|(file, feed)| probes.has_news(file, &feed.rows)) {
            for probe in probes.refresh(&named(&feeds))? {
                recorder.wipe(probe);
            }
        }
        recorder.row_after(now)?;
        probes.start_position();
        for (file, feed) in feeds.iter().enumerate().filter(|(_, feed)| feed.coming == Some(now)) {
            probes.take(file, &feed.rows);
        }
        probes.signals.stamp(length, now);
        record(&mut probes, &feeds[0].rows, &mut recorder)?;
        if let Some(((parts, column), finer)) = fractions.zip(finer.as_mut()) {
            let past = feeds[0].rows.cell(column).number().map_or(0.0, f64::from) as u64;
            finer.row_after(now.saturating_mul(parts).saturating_add(past))?;
            record(&mut probes, &feeds[0].rows, finer)?;
        }
        for (file, feed) in feeds.iter_mut().enumerate().filter(|(_, feed)| feed.coming == Some(now)) {
            if is_merged {
                feed.times.push(now);
            }
            feed.advance(origin).map_err(|error| error.in_file(file))?;
        }
        length += 1;
        if length % PACE == 0 {
            budget.check()?;
            // The times are copied once more to find the usual pause.
            let copies = 8 * (length + feeds.iter().map(|feed| feed.times.len()).sum::<usize>());
            budget.check_memory(recorder.heap_bytes() + probes.signals.heap_bytes() + copies)?;
            budget.report(Progress::new("rows read", length as u64));
        }
    }

    let summary = probes.finish()?;
    let mut recorded = recorder.finish()?;
    let gap = request.gap.map(|gap| gap.as_nanos().min(Moment::NEVER.nanoseconds().into()) as u64);
    let since_origin = |time: &Time| time.since(origin).map_or(0, |since| since.max(0) as u64);
    let stream = |feed: &Feed<'_, R>| Stream {
        losses: feed.rows.recorded().iter().flat_map(|own| &own.losses).map(since_origin).collect(),
        times: is_merged.then(|| feed.times.clone()),
    };
    let (dropouts, causes) =
        trust::distrust(&mut recorded, &probes, &Vec::from_iter(feeds.iter().map(stream)), gap);
    let named = |trace: TimedTrace<Channel>, parts: u32| {
        let trace = trace.renamed(|channel| match channel {
            Channel::Value(probe) => summary.atoms[probe].clone(),
            Channel::Presence(_) => None,
        });
        request.tick.into_iter().fold(trace, |trace, tick| trace.with_tick(tick.saturating_mul(parts)))
    };
    let mut reading = TimedReading::new(named(recorded, 1), origin);
    if let Some(((parts, _), finer)) = fractions.zip(finer) {
        let mut finer = finer.finish()?;
        trust::start_when_known(&mut finer, &probes);
        reading.finer = Some((parts, named(finer, parts as u32)));
    }
    reading.dropouts = dropouts;
    reading.causes =
        summary.atoms.iter().zip(causes).filter_map(|(atom, own)| Some((atom.clone()?, own))).collect();
    reading.cuts =
        feeds.iter().filter_map(|feed| feed.rows.recorded()).flat_map(|own| own.cuts.clone()).collect();
    reading.has_losses =
        feeds.iter().filter_map(|feed| feed.rows.recorded()).any(|own| own.losses.len() > own.cuts.len());
    reading.warnings = summary.warnings;
    reading.with_empty_cells = summary.with_empty_cells;
    Ok(reading)
}

/// Gives each atom its value at the latest row.
#[inline]
fn record(
    probes: &mut Probes<'_>,
    rows: &impl Rows,
    recorder: &mut Recorder<Channel>,
) -> Result<(), ReadError> {
    for probe in 0..probes.len() {
        match probes.evaluate(probe, rows)? {
            None => recorder.fire(probe, Truth::False),
            Some(value) if !probes.is_event(probe) => recorder.set(probe, value),
            Some(value) => {
                recorder.fire(probe, value);
                if probes.is_mixed(probe) {
                    recorder.event(Channel::Presence(probe), true);
                }
            }
        }
    }
    Ok(())
}

fn named<'f, R: Rows>(feeds: &'f [Feed<'_, R>]) -> Vec<(&'f str, &'f dyn Rows)> {
    feeds.iter().map(|feed| (feed.name, &feed.rows as &dyn Rows)).collect()
}

/// The time of the run's first row.
fn earliest<R: Rows>(feeds: &[Feed<'_, R>]) -> Result<Time, ReadError> {
    let firsts = feeds.iter().filter_map(|feed| feed.rows.time());
    let earliest =
        firsts.reduce(
            |earliest, first| {
                if first.since(earliest).is_some_and(i128::is_negative) { first } else { earliest }
            },
        );
    Ok(earliest.ok_or(TraceError::Empty)?)
}

impl<'n, R: Rows> Feed<'n, R> {
    fn new(name: &'n str, rows: R, options: &Options, budget: &Budget) -> Result<Self, ReadError> {
        if rows.loop_start().is_some() {
            return Err(ReadError::line(1, "a trace with a loop has steps, not timestamps"));
        }
        let mut rows = Timed::new(rows, options, budget)?;
        rows.advance()?;
        Ok(Self { name, rows, coming: None, times: Vec::new() })
    }

    #[inline]
    fn advance(&mut self, origin: Time) -> Result<(), ReadError> {
        self.rows.advance()?;
        self.place(origin)
    }

    /// Notes the time of the present row.
    #[inline(always)]
    fn place(&mut self, origin: Time) -> Result<(), ReadError> {
        let Some(time) = self.rows.time() else {
            self.coming = None;
            return Ok(());
        };
        let error = |message: String| ReadError::line(self.rows.line(), message);
        let elapsed = time
            .since(origin)
            .ok_or_else(|| error("this time is not written as those of the first file are".into()))?;
        let elapsed =
            u64::try_from(elapsed).ok().filter(|&elapsed| elapsed <= certes_mtl_core::Interval::MAX_TIME);
        self.coming = Some(elapsed.ok_or_else(|| error(TraceError::LastsTooLong.to_string()))?);
        Ok(())
    }
}
