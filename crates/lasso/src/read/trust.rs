//! Where the states of a run are known: from their first values on, and outside dropouts.

use super::dropouts::{self, Dropout};
use super::probes::Probes;
use super::timed::Channel;
use crate::timed::Stretches;
use crate::{Moment, TimedTrace};

/// What is known of one file's times.
pub(super) struct Stream {
    /// Those of its rows, unless they are the trace's own.
    pub(super) times: Option<Vec<u64>>,
    /// Those after which its recorder lost messages.
    pub(super) losses: Vec<u64>,
}

/// Makes states unknown in their dropouts, and notes when each atom first has a value. It gives lists of dropouts,
/// and for each probe those lists that bear on it.
pub(super) fn distrust(
    trace: &mut TimedTrace<Channel>,
    probes: &Probes<'_>,
    streams: &[Stream],
    gap: Option<u64>,
) -> (Vec<Vec<Dropout>>, Vec<Vec<usize>>) {
    let end = trace.end().nanoseconds();
    let signals = probes.signals.all();
    let file_of = |signal: usize| signals[signal].place.map(|place| place.file);
    let is_plain_state = |signal: &usize| !signals[*signal].is_event && !signals[*signal].is_held;
    let readers = |is_read: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..probes.len()).filter(|&probe| probes.signals_of(probe).any(is_read)))
    };

    // Each list of dropouts, with the probes that it bears on and the time before which they know nothing.
    let mut lists = Vec::new();
    let last_to_begin = streams.iter().filter_map(|stream| stream.times.as_ref()?.first().copied()).max();
    for (file, stream) in streams.iter().enumerate() {
        let readers = readers(&|signal| is_plain_state(&signal) && file_of(signal) == Some(file));
        if readers.is_empty() {
            continue;
        }
        let times = stream.times.as_deref().unwrap_or(trace.times());
        let mut found = dropouts::find(file, times, end, gap);
        // A file that has ended before another begins says nothing of that one's time. One row alone is a setting.
        if let [_, .., after] = *times
            && gap.is_none()
            && last_to_begin > Some(after)
            && found.last().is_none_or(|dropout| dropout.next.is_some())
        {
            found.extend(dropouts::after_losses(file, times, &[after]));
        }
        lists.push((found, readers, times[0]));
    }
    for (index, signal) in signals.iter().enumerate() {
        let Some((times, file)) = signal.times.as_ref().zip(file_of(index)) else { continue };
        let readers = readers(&|other| other == index);
        lists.push((dropouts::find(file, times, end, gap), readers.clone(), 0));
        lists.push((dropouts::after_losses(file, times, &streams[file].losses), readers, 0));
    }

    let mut causes = vec![Vec::new(); probes.len()];
    for (list, (found, readers, start)) in lists.iter().enumerate() {
        let unknown = Stretches::from_iter(found.iter().map(|dropout| dropout.stretch.clone()));
        for &probe in readers {
            causes[probe].push(list);
            forget(trace, probe, probes.is_event(probe), &unknown, Moment::at(*start));
        }
    }
    start_when_known(trace, probes);
    (lists.into_iter().map(|(found, ..)| found).collect(), causes)
}

/// Makes an atom unknown in some stretches, and before `start`.
fn forget(trace: &mut TimedTrace<Channel>, probe: usize, is_event: bool, unknown: &Stretches, start: Moment) {
    let signals = trace.signals_mut();
    // An atom with an event in it is false between its rows, whatever its states are.
    let at_events = signals.get(&Channel::Presence(probe)).map(|presence| presence.holds.and(unknown));
    let signal = &mut signals[probe];
    if is_event {
        signal.forget(&at_events.unwrap_or_default());
    } else {
        signal.forget(&unknown.or(&Stretches::from_iter([Moment::at(0)..start])));
    }
    signal.start = signal.start.max(start);
}

/// Has an atom be judged from where each of its recorded states first has a value.
pub(super) fn start_when_known(trace: &mut TimedTrace<Channel>, probes: &Probes<'_>) {
    for probe in 0..probes.len() {
        let known = probes.signals_of(probe).filter_map(|signal| probes.signals.all()[signal].first_known);
        if let Some(start) = known.max().map(|row| trace.boundary_before(row)) {
            let signal = &mut trace.signals_mut()[probe];
            signal.start = signal.start.max(start);
        }
    }
}
