//! Evaluates all the atoms of a request as rows stream past, whose columns may still be growing.

use certes_log::{Cell, Rows};
use certes_mtl_core::{Atom, Truth};

use super::probe::Probe;
use super::signals::{Files, Place, Signals};
use super::{ReadError, Request, Warning};

/// Its errors are [in a file](ReadError::InFile) where they are in one.
pub(super) struct Probes<'r> {
    request: &'r Request,
    pub(super) signals: Signals,
    /// `None` for an atom that is skipped.
    probes: Vec<Option<Probe<'r>>>,
    warnings: Vec<Warning>,
    /// The columns of each file, as they were when names were last looked up.
    columns: Vec<Vec<String>>,
    /// The line of each file's latest row.
    lines: Vec<usize>,
}

/// What is known once the last row is read.
pub(super) struct Summary {
    /// The atom of each probe, unless it is left out.
    pub(super) atoms: Vec<Option<Atom>>,
    pub(super) warnings: Vec<Warning>,
    pub(super) with_empty_cells: Vec<Atom>,
}

impl<'r> Probes<'r> {
    pub(super) fn new(request: &'r Request, files: &Files<'_>) -> Result<Self, ReadError> {
        let mut signals = Signals::new(request, files)?;
        let probes = request.atoms.iter().map(|atom| Probe::new(atom, &mut signals, files).map(Some));
        let mut probes = Self {
            request,
            probes: probes.collect::<Result<_, _>>()?,
            signals,
            warnings: Vec::new(),
            columns: files.iter().map(|(_, rows)| rows.columns().to_vec()).collect(),
            lines: files.iter().map(|(_, rows)| rows.line()).collect(),
        };
        if files.iter().all(|(_, rows)| !rows.habits().may_grow) {
            probes.check_names()?;
        }
        Ok(probes)
    }

    pub(super) fn len(&self) -> usize {
        self.probes.len()
    }

    /// Whether a file has columns that were not there at the last [`refresh`](Self::refresh).
    #[inline]
    pub(super) fn has_news(&self, file: usize, rows: &impl Rows) -> bool {
        rows.columns().len() > self.columns[file].len()
    }

    /// Looks names up again. Gives the probes that now mean something else, whose values so far are void.
    pub(super) fn refresh(&mut self, files: &Files<'_>) -> Result<Vec<usize>, ReadError> {
        for (known, (_, rows)) in self.columns.iter_mut().zip(files) {
            known.extend_from_slice(&rows.columns()[known.len()..]);
        }
        let moved = self.signals.relocate(files)?;
        let mut changed = Vec::new();
        for (index, probe) in self.probes.iter_mut().enumerate() {
            let Some(probe) = probe else { continue };
            let mut has_changed = probe.signals.iter().any(|signal| moved.contains(signal));
            for rival in &probe.rivals {
                has_changed |= self.signals.has(rival, files)?;
            }
            if has_changed {
                *probe = Probe::new(probe.atom, &mut self.signals, files)?;
                changed.push(index);
            }
        }
        Ok(changed)
    }

    /// Whether an atom reads a column.
    pub(super) fn reads(&self, file: usize, column: usize) -> bool {
        self.signals.all().iter().any(|signal| signal.place == Some(Place { file, column }))
    }

    /// Whether an atom reads an event.
    pub(super) fn is_event(&self, probe: usize) -> bool {
        self.probes[probe].as_ref().is_some_and(|probe| !probe.events.is_empty())
    }

    /// Whether it reads a state as well.
    pub(super) fn is_mixed(&self, probe: usize) -> bool {
        self.probes[probe]
            .as_ref()
            .is_some_and(|probe| (1..probe.signals.len()).contains(&probe.events.len()))
    }

    /// The signals that an atom reads.
    pub(super) fn signals_of(&self, probe: usize) -> impl Iterator<Item = usize> {
        self.probes[probe].iter().flat_map(|probe| &probe.signals).copied()
    }

    /// Whether the present row has a cell that an atom reads.
    pub(super) fn is_touched(&self, probe: usize, rows: &impl Rows) -> bool {
        let mut places = self.signals_of(probe).filter_map(|signal| self.signals.all()[signal].place);
        places.any(|place| rows.cell(place.column) != Cell::Empty)
    }

    #[inline]
    pub(super) fn start_position(&mut self) {
        self.signals.start_position();
    }

    /// Makes a file's present row part of the position.
    #[inline]
    pub(super) fn take(&mut self, file: usize, rows: &impl Rows) {
        self.lines[file] = rows.line();
        self.signals.take(file, rows);
    }

    /// `None` where the atom reads an event that this position lacks. `rows` is the first file.
    #[inline]
    pub(super) fn evaluate(&mut self, probe: usize, rows: &impl Rows) -> Result<Option<Truth>, ReadError> {
        let Some(probe) = &mut self.probes[probe] else { return Ok(Some(Truth::Unknown)) };
        if let Some(bit) = probe.bit(&self.signals, rows) {
            return Ok(Some(bit.into()));
        }
        probe.evaluate(&self.signals, rows).map_err(|fault| {
            let place = fault.signal.and_then(|signal| self.signals.all()[signal].place);
            let file = place.map_or(0, |place| place.file);
            ReadError::line(self.lines[file], fault.message).in_file(file)
        })
    }

    /// Refuses or skips each atom that names a column which is not there.
    fn check_names(&mut self) -> Result<(), ReadError> {
        let known = self.columns.concat();
        if let Some(event) =
            self.signals.all().iter().find(|signal| signal.is_event && signal.place.is_none())
        {
            return Err(ReadError::UnknownEvent { name: event.name.clone(), known });
        }
        for slot in &mut self.probes {
            let Some(probe) = slot else { continue };
            let signals = probe.signals.iter().map(|&signal| &self.signals.all()[signal]);
            let absent =
                signals.filter(|signal| signal.place.is_none()).map(|signal| signal.name.as_str()).next();
            let Some(name) = absent.or(probe.absent_column()).map(str::to_owned) else { continue };
            let atom = probe.atom.clone();
            if !self.request.skips_missing {
                return Err(ReadError::UnknownName { atom: atom.into(), name, known });
            }
            self.warnings.push(Warning::NoSignal { atom, name });
            *slot = None;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self) -> Result<Summary, ReadError> {
        self.check_names()?;
        let columns = self.columns.concat();
        for slot in &mut self.probes {
            let Some(probe) = slot else { continue };
            let Some((value, near)) = probe.misspelling(&columns) else {
                self.warnings.extend(probe.warning());
                continue;
            };
            let atom = probe.atom.clone();
            let [value, near] = [value, near].map(str::to_owned);
            if !self.request.skips_missing {
                return Err(ReadError::Misspelt { atom: atom.into(), value, near });
            }
            self.warnings.push(Warning::Misspelt { atom, value, near });
            *slot = None;
        }
        let with_empty_cells = self.probes.iter().flatten().filter(|probe| probe.has_met_empty_cell);
        Ok(Summary {
            atoms: self.probes.iter().map(|probe| Some(probe.as_ref()?.atom.clone())).collect(),
            warnings: std::mem::take(&mut self.warnings),
            with_empty_cells: with_empty_cells.map(|probe| probe.atom.clone()).collect(),
        })
    }
}
