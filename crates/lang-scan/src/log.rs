//! Reads a log as a controller's scans.

use certes_controller::model_check::Budget;
use certes_controller::model_check::log::{self, Options, Table, names};
use certes_controller::{BigRational, Observation, Type, Value, Var};
use certes_syntax::{Diagnostic, Source};
use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::{Script, literal};

/// A log with a row for each scan, ready for [`Controller::follow`](certes_controller::Controller::follow).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordedScans {
    /// What each row records.
    pub rows: Vec<Vec<Observation>>,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// The columns that name an input, an output or a register.
    pub observed: Vec<String>,
    /// The other columns.
    pub ignored: Vec<String>,
}

impl Script {
    /// How to [open](log::open) a log of this controller.
    pub fn log_options(&self) -> Options {
        let vars = self.controller.inputs().iter().chain(self.controller.state());
        Options::new().with_wanted(vars.map(Var::name)).with_values_whole()
    }

    /// Reads a log from its text. [`scans`](Self::scans) says what it may hold.
    pub fn read_log(&self, source: &Source) -> Result<RecordedScans, Diagnostic> {
        let options = self.log_options();
        let budget = Budget::unlimited();
        let table = log::open(source.text().as_bytes(), &options, &budget)
            .and_then(|rows| Table::read(rows, &options, &budget));
        table.and_then(|table| self.scans(&table)).map_err(|error| {
            Diagnostic::error(error.to_string())
                .at(source, source.line_span(error.line_number()).unwrap_or_default())
        })
    }

    /// The scans of a log whose columns name inputs, outputs and registers, or their elements. A column that nearly
    /// names one is an error, since to ignore it would hide what it shows.
    pub fn scans(&self, log: &Table) -> Result<RecordedScans, log::Error> {
        let vars = self.controller.inputs().iter().chain(self.controller.state());
        let vars = IndexMap::<_, _>::from_iter(vars.map(|var| (var.name().to_lowercase(), var)));
        let place = |column: &str| {
            // In plain Structured Text an element is a variable of its own, and `a[1, 2]` is `a[1][2]`.
            if let Some(&var) = vars.get(&column.to_lowercase().replace(' ', "").replace(',', "][")) {
                return Some((var, None)).filter(|_| column.contains('[') || !column.trim().contains(' '));
            }
            let (name, index) = match column.strip_suffix(']').and_then(|column| column.split_once('[')) {
                Some((name, index)) => (name, Some(index.trim().parse::<i128>().ok()?)),
                None => (column, None),
            };
            Some((*vars.get(&name.trim().to_lowercase())?, index))
        };
        let error = |line, message: String| log::Error::line(line, message);
        let (places, mut rows) =
            (Vec::from_iter(log.columns().iter().map(|column| place(column))), Vec::new());
        let (observed, ignored): (Vec<_>, Vec<_>) =
            log.columns().iter().cloned().partition(|column| place(column).is_some());
        for column in &ignored {
            if let Some(name) = names::near_miss(column, vars.values().map(|var| var.name()), log.columns()) {
                return Err(error(
                    1,
                    format!("the column `{column}` is nearly `{name}`: give it that name, or one unlike it"),
                ));
            }
        }
        for row in 0..log.rows() {
            let mut observations = Vec::new();
            for (column, cell) in log.cells(row) {
                let Some((var, index)) = places[column] else { continue };
                observe(var, index, &cell.to_json(), &mut observations)
                    .map_err(|why| error(log.line(row), format!("`{}`: {why}", log.columns()[column])))?;
            }
            rows.push(observations);
        }
        if rows.iter().all(Vec::is_empty) {
            return Err(error(1, "the log records no input, output or register".to_owned()));
        }
        Ok(RecordedScans {
            rows,
            lines: (0..log.rows()).map(|row| log.line(row)).collect(),
            observed,
            ignored,
        })
    }
}

fn observe(var: &Var, index: Option<i128>, cell: &Json, into: &mut Vec<Observation>) -> Result<(), String> {
    let ty = if let Type::Array(array) = var.ty() { array.element() } else { var.ty() };
    let text = match (cell, var.ty(), index) {
        (Json::Array(cells), Type::Array(array), None) => {
            return (array.first()..)
                .zip(cells)
                .try_for_each(|(index, cell)| observe(var, Some(index), cell, into));
        }
        (Json::String(text), ..) => text.trim().to_owned(),
        _ => cell.to_string(),
    };
    if !log::Cell::parse(&text).is_missing() || matches!(ty, Type::Enum(_)) && value(&text, ty).is_some() {
        let value =
            value(&text, ty).filter(|value| ty.contains(value)).ok_or_else(|| match text.contains(',') {
                true => format!("the comma in `{text}` may mark decimals or thousands"),
                false => format!("`{text}` is not a {ty}"),
            })?;
        into.push(
            Observation::new(var, index, value)
                .ok_or_else(|| format!("`{}` is a {}, which has no such element", var.name(), var.ty()))?,
        );
    }
    Ok(())
}

fn value(text: &str, ty: &Type) -> Option<Value> {
    let lower = text.to_lowercase();
    match ty {
        Type::Bool => log::Cell::parse(text).truth().map(Value::from),
        Type::Enum(enumeration) => {
            let member = text.rsplit('#').next()?;
            enumeration.members().find(|each| each.eq_ignore_ascii_case(member)).map(Value::from)
        }
        Type::Real => number(text).map(Value::Real),
        _ if lower.starts_with("t#") || lower.starts_with("time#") => {
            literal::whole(&literal::time(text)?).map(Value::Int)
        }
        _ => literal::integer(text).or_else(|| literal::whole(&number(text)?)).map(Value::Int),
    }
}

/// A comma marks decimals, unless it could as well mark thousands.
fn number(text: &str) -> Option<BigRational> {
    let could_group = |(whole, part): (&str, &str)| {
        part.len() == 3
            && whole.trim_start_matches('-').len() <= 3
            && !whole.trim_start_matches('-').starts_with('0')
    };
    literal::real(
        &Some(text).filter(|text| !text.split_once(',').is_some_and(could_group))?.replace(',', "."),
    )
}
