//! Parquet tables, of which only the wanted columns are unpacked.

use std::fs::File;

use indexmap::IndexMap;
use parquet::basic::{LogicalType, TimeUnit, Type as Physical};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use crate::names::{Likeness, likeness_to_clock};
use crate::recording::{as_printed, guarded};
use crate::{Cell, Error, Habits, Number, Options, Row, Rows};

struct ParquetRows {
    records: RowIter<'static>,
    options: Options,
    columns: Vec<String>,
    /// For each column, the unit of its timestamps, and its place among the present row's cells.
    places: IndexMap<String, (Option<&'static str>, Option<usize>)>,
    cells: Row,
    filled: usize,
    /// Whether a list or a map is read, whose parts are known only from the rows.
    may_grow: bool,
    line: usize,
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::recording(format!("this Parquet file is damaged, or was cut off before its footer: {why}"))
}

pub(crate) fn open(file: File, options: &Options) -> Result<impl Rows + use<>, Error> {
    guarded("Parquet", || {
        let reader = SerializedFileReader::new(file).map_err(damaged)?;
        let description = reader.metadata().file_metadata().schema_descr_ptr();
        let root = description.root_schema();
        let is_wanted = |name: &str| {
            let prefix = name.to_lowercase();
            let is_part =
                |wanted: &str| wanted.strip_prefix(&prefix).is_some_and(|rest| rest.starts_with(['.', '[']));
            // A clock is always read, so that one that was overlooked is noticed.
            options.asks_for(name)
                || likeness_to_clock(name) > Likeness::None
                || options.all_names().into_iter().flatten().any(is_part)
        };
        let wanted =
            Vec::from_iter(root.get_fields().iter().filter(|field| is_wanted(field.name())).cloned());

        let mut places = IndexMap::new();
        let mut may_grow = false;
        for (index, leaf) in description.columns().iter().enumerate() {
            let whole = description.get_column_root(index).name();
            // The decoder rounds these times to milliseconds.
            if leaf.physical_type() == Physical::INT96 && options.asks_for(whole) {
                return Err(Error::unsupported(format!("the INT96 encoding of `{whole}`")));
            } else if leaf.max_rep_level() > 0 {
                may_grow |= is_wanted(whole);
                continue;
            }
            let unit = match leaf.logical_type_ref() {
                Some(LogicalType::Timestamp(own) | LogicalType::Time(own)) => Some(match own.unit {
                    TimeUnit::MILLIS => "ms",
                    TimeUnit::MICROS => "us",
                    TimeUnit::NANOS => "ns",
                }),
                Some(LogicalType::Date) => Some("days"),
                _ => None,
            };
            places.insert(leaf.path().string(), (unit, None));
        }
        // With no column at all, there would be no rows either.
        let projected =
            if wanted.is_empty() { root.get_fields().iter().take(1).cloned().collect() } else { wanted };
        let projection =
            Type::group_type_builder(root.name()).with_fields(projected).build().map_err(damaged)?;
        Ok(ParquetRows {
            records: RowIter::from_file_into(Box::new(reader)).project(Some(projection)).map_err(damaged)?,
            options: options.clone(),
            columns: places.keys().cloned().collect(),
            places,
            cells: Row::default(),
            filled: 0,
            may_grow,
            line: 0,
        })
    })
}

impl ParquetRows {
    fn put(&mut self, name: &str, field: &Field) {
        let text;
        let cell = match field {
            Field::Null => return,
            Field::Group(row) => {
                return row
                    .get_column_iter()
                    .for_each(|(key, part)| self.put(&format!("{name}.{key}"), part));
            }
            Field::ListInternal(list) => {
                let parts = list
                    .elements()
                    .iter()
                    .enumerate()
                    .map(|(index, part)| (format!("{name}[{index}]"), part));
                return parts.for_each(|(name, part)| self.put_if_wanted(&name, part));
            }
            Field::MapInternal(map) => {
                let key =
                    |key: &Field| if let Field::Str(text) = key { text.clone() } else { key.to_string() };
                return map
                    .entries()
                    .iter()
                    .for_each(|(own, part)| self.put_if_wanted(&format!("{name}.{}", key(own)), part));
            }
            Field::Bool(truth) => Cell::from(*truth),
            Field::Byte(number) => i64::from(*number).into(),
            Field::Short(number) => i64::from(*number).into(),
            Field::Int(number) | Field::Date(number) | Field::TimeMillis(number) => i64::from(*number).into(),
            Field::Long(number)
            | Field::TimeMicros(number)
            | Field::TimestampMillis(number)
            | Field::TimestampMicros(number) => Cell::from(*number),
            Field::UByte(number) => i64::from(*number).into(),
            Field::UShort(number) => i64::from(*number).into(),
            Field::UInt(number) => i64::from(*number).into(),
            Field::ULong(number) => Cell::Number(Number::Whole((*number).into()), ""),
            Field::Float16(number) => number.to_f64().into(),
            Field::Float(number) => as_printed(*number).into(),
            Field::Double(number) => Cell::from(*number),
            Field::Str(text) => Cell::parse(text),
            Field::Bytes(bytes) => {
                text = String::from_utf8_lossy(bytes.data()).into_owned();
                Cell::parse(&text)
            }
            Field::Decimal(_) => {
                text = field.to_string();
                Cell::parse(&text)
            }
        };
        let column = self.places.get_index_of(name).unwrap_or_else(|| {
            self.columns.push(name.to_owned());
            self.places.insert_full(name.to_owned(), (None, None)).0
        });
        self.places[column].1 = Some(self.filled);
        self.cells.push(cell);
        self.filled += 1;
    }

    fn put_if_wanted(&mut self, name: &str, field: &Field) {
        let is_whole = matches!(field, Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_));
        if is_whole || self.options.asks_for(name) {
            self.put(name, field);
        }
    }
}

impl Rows for ParquetRows {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn advance(&mut self) -> Result<bool, Error> {
        let Some(record) = guarded("Parquet", || self.records.next().transpose().map_err(damaged))? else {
            return Ok(false);
        };
        self.line += 1;
        self.cells.clear();
        self.filled = 0;
        self.places.values_mut().for_each(|(_, place)| *place = None);
        record.get_column_iter().for_each(|(name, field)| self.put(name, field));
        Ok(true)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.places[column].1.map_or(Cell::Empty, |place| self.cells.get(place))
    }

    fn line(&self) -> usize {
        self.line.max(1)
    }

    fn unit(&self, column: usize) -> Option<&str> {
        self.places[column].0
    }

    fn habits(&self) -> Habits {
        Habits { may_grow: self.may_grow, ..Habits::default() }
    }
}
