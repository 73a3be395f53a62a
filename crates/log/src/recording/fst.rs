//! GTKWave's FST, of which only the blocks of the wanted signals are unpacked.

use std::collections::HashMap;
use std::io::{BufRead, Seek};

use fst_reader::{
    FstFilter, FstHierarchyEntry, FstReader, FstSignalHandle, FstSignalValue, FstVarType, ReadSignalsError,
};

use super::builder::Builder;
use super::waveform::{Sort, Wire};
use super::{Ending, guarded};
use crate::Error;

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::recording(format!(
        "this FST is damaged, or was cut off before its names were written at its end: {why}"
    ))
}

fn sort(kind: FstVarType) -> Sort {
    use FstVarType::{Byte, Event, GenericString, Int, Integer, LongInt, ShortInt};
    match kind {
        _ if kind.is_real() => Sort::Real,
        GenericString => Sort::Text,
        Event => Sort::Event,
        _ => Sort::Bits { is_signed: matches!(kind, Integer | Int | ShortInt | LongInt | Byte) },
    }
}

pub(super) fn read(input: impl BufRead + Seek, builder: &mut Builder<'_>) -> Result<Ending, Error> {
    guarded("FST", || {
        let mut reader = FstReader::open(input).map_err(damaged)?;
        let header = reader.get_header();
        let digits =
            u32::try_from(i32::from(header.timescale_exponent) + 15).ok().filter(|&digits| digits <= 18);
        builder.count_in(
            10_u128.pow(digits.ok_or_else(|| Error::unsupported("a timescale below 1 fs or above 1000 s"))?),
        );
        builder.expect_only_changes();
        builder.reach(header.start_time);
        builder.reach(header.end_time);

        let mut wires: HashMap<usize, Wire> = HashMap::new();
        let mut scopes = Vec::new();
        let mut declared = Ok(());
        let declare = |entry| match entry {
            FstHierarchyEntry::Scope { name, .. } => scopes.push(name.replace('\\', "")),
            FstHierarchyEntry::UpScope => drop(scopes.pop()),
            FstHierarchyEntry::Var { tpe, name, length, handle, .. } if declared.is_ok() => {
                let wire = wires.entry(handle.get_index()).or_default();
                declared = wire.declare(&scopes, &name, (sort(tpe), length as usize), builder);
            }
            _ => {}
        };
        reader.read_hierarchy(declare).map_err(damaged)?;
        declared?;

        wires.retain(|_, wire| wire.is_needed(builder));
        let filter = FstFilter::filter_signals(
            wires.keys().map(|&index| FstSignalHandle::from_index(index)).collect(),
        );
        let change = |time, handle: FstSignalHandle, value: FstSignalValue<'_>| match (
            wires.get(&handle.get_index()),
            value,
        ) {
            // Every variable has a value at the start, and an event did not happen then.
            (Some(wire), _) if wire.is_event() && time == header.start_time => Ok(()),
            (Some(wire), FstSignalValue::String(text)) => wire.change(time, text, None, builder),
            (Some(wire), FstSignalValue::Real(real)) => wire.change(time, &[], Some(real), builder),
            (None, _) => Ok(()),
        };
        match reader.read_signals(&filter, change) {
            Ok(()) => Ok(Ending::Whole),
            Err(ReadSignalsError::CallbackError(error)) => Err(error),
            Err(ReadSignalsError::ReadError(why)) => Err(damaged(why)),
        }
    })
}
