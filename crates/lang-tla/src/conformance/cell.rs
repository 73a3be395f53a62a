//! Whether a cell of a log shows a value. The value's own kind says how the cell is read.

use certes_model_check::log::Cell;
use certes_syntax::{Source, with_stack};
use rustc_hash::FxHashSet;
use serde_json::Value as Json;

use crate::parser::ast::{Expr, ExprKind, Form};
use crate::parser::parse_expression;
use crate::resolve::{Resolved, TermKind};
use crate::value::{Heap, Items, Shape, Value};

/// How tools write that nothing was recorded.
fn is_missing(text: &str) -> bool {
    matches!(Cell::parse(text), Cell::Unknown(_))
}

fn number(text: &str) -> Option<f64> {
    // `1.250` and `1,250` are about 1 in some places and 1250 in others.
    let is_ambiguous =
        text.trim_start_matches(['-', '−', '+']).split_once(['.', ',']).is_some_and(|(whole, rest)| {
            whole.len() <= 3
                && !whole.starts_with('0')
                && rest.len() == 3
                && rest.bytes().all(|byte| byte.is_ascii_digit())
        });
    text.replace('−', "-").replace(',', ".").parse().ok().filter(|_| !is_ambiguous)
}

fn literal(expr: &Expr) -> Option<Json> {
    let key = |expr| literal(expr).map(|key| key.as_str().map_or(key.to_string(), String::from));
    with_stack(|| match &expr.kind {
        ExprKind::Number(number) => Some((*number).into()),
        ExprKind::Text(text) => Some(text.as_str().into()),
        ExprKind::Form(Form::Set | Form::Tuple, items) => items.iter().map(literal).collect(),
        ExprKind::Form(Form::Record, fields) => {
            fields.chunks(2).map(|field| key(&field[0]).zip(literal(&field[1]))).collect()
        }
        ExprKind::Apply(name, operands) => match (&*name.text, &operands[..]) {
            (word, []) => Some(word.into()),
            ("-.", [number]) => Some((-literal(number)?.as_i64()?).into()),
            (":>", [from, to]) => Some(Json::from_iter([(key(from)?, literal(to)?)])),
            ("@@", [left, right]) => match (literal(left)?, literal(right)?) {
                (Json::Object(left), Json::Object(right)) => Some(right.into_iter().chain(left).collect()),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    })
}

pub(super) struct Matcher<'a> {
    heap: &'a Heap,
    /// The strings of the specification. A cell that spells one exactly can mean no other.
    strings: FxHashSet<&'a str>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(heap: &'a Heap, resolved: &'a Resolved) -> Self {
        let strings = resolved
            .terms
            .iter()
            .filter_map(|term| if let TermKind::Text(text) = &term.kind { Some(&**text) } else { None });
        Self { heap, strings: strings.collect() }
    }

    /// The same cell, with text that spells a compound value in JSON or in TLA+ taken apart.
    pub(super) fn structured(&self, cell: &Json) -> Json {
        let parsed = cell
            .as_str()
            .filter(|text| text.starts_with(['[', '{', '<', '(', '"']) || text.contains(":>"))
            .filter(|text| !self.is_taken(text))
            .and_then(|text| {
                serde_json::from_str(text)
                    .ok()
                    .or_else(|| literal(&parse_expression(&Source::new("", text), 0).ok()?.tree))
            });
        parsed.unwrap_or_else(|| cell.clone())
    }

    pub(super) fn matches(&self, cell: &Json, value: Value) -> bool {
        let (shape, items) = self.heap.open(value);
        with_stack(|| match cell {
            Json::Null => true,
            Json::Bool(truth) => value == Value::boolean(*truth),
            Json::Number(number) => match self.heap.as_integer(value) {
                Some(own) => number.as_f64() == Some(own.into()),
                None => value.as_boolean().is_some_and(|own| number.as_u64() == Some(own.into())),
            },
            Json::String(text) => {
                self.spells(text, value)
                    || (!self.is_taken(text) && (is_missing(text) || self.spells(text.trim(), value)))
            }
            Json::Array(cells) if shape == Shape::Set => {
                let in_order = cells.iter().zip(items.iter()).all(|(cell, item)| self.matches(cell, item));
                cells.len() == items.len() && (in_order || self.pair_off(cells, items))
            }
            // Code counts from 0, so an array may also show a function on `0..n`.
            Json::Array(cells) => self.heap.pairs(value).is_some_and(|pairs| {
                let shows = |(at, (cell, (key, item)))| {
                    (shape == Shape::Sequence || key == Value::count(at)) && self.matches(cell, item)
                };
                pairs.len() == cells.len() && cells.iter().zip(pairs).enumerate().all(shows)
            }),
            Json::Object(cells) if cells.is_empty() => {
                value == Value::EMPTY_SET || value == Value::EMPTY_SEQUENCE
            }
            Json::Object(cells) => self.heap.pairs(value).is_some_and(|mut pairs| {
                let cell_at = |key| {
                    // A key that reads as a blank would stand for all keys, and leave other cells unread.
                    let is_key = |(name, _): &(&String, _)| {
                        let name = self.structured(&name.as_str().into());
                        !self.is_blank(&name) && self.matches(&name, key)
                    };
                    cells
                        .get(&self.heap.key_text(key))
                        .or_else(|| cells.iter().find(is_key).map(|(_, cell)| cell))
                };
                pairs.len() == cells.len()
                    && pairs.all(|(key, item)| cell_at(key).is_some_and(|cell| self.matches(cell, item)))
            }),
        })
    }

    /// Whether each cell can show an element of its own. With blanks in it, a cell may fit several.
    fn pair_off(&self, cells: &[Json], items: Items<'_>) -> bool {
        fn seat(
            cell: usize,
            fitting: &[Vec<usize>],
            owners: &mut [Option<usize>],
            tried: &mut [bool],
        ) -> bool {
            let free = fitting[cell].iter().copied().find(|&item| owners[item].is_none());
            let item = free.or_else(|| {
                fitting[cell].iter().copied().find(|&item| {
                    !std::mem::replace(&mut tried[item], true)
                        && owners[item]
                            .is_some_and(|owner| with_stack(|| seat(owner, fitting, owners, tried)))
                })
            });
            item.inspect(|&item| owners[item] = Some(cell)).is_some()
        }
        let fitting = cells.iter().map(|cell| {
            let fitting = Vec::from_iter((0..items.len()).filter(|&at| self.matches(cell, items.at(at))));
            (!fitting.is_empty()).then_some(fitting)
        });
        let Some(fitting) = fitting.collect::<Option<Vec<_>>>() else { return false };
        let mut owners = vec![None; items.len()];
        (0..cells.len()).all(|cell| seat(cell, &fitting, &mut owners, &mut vec![false; items.len()]))
    }

    /// Whether a cell records nothing.
    pub(super) fn is_blank(&self, cell: &Json) -> bool {
        cell.is_null() || cell.as_str().is_some_and(|text| is_missing(text) && !self.is_taken(text))
    }

    /// Whether a cell that stands where the model has a number is neither one nor any other value of the model.
    /// It then shows how the log was saved, and not what the system did.
    pub(super) fn is_unreadable_number(&self, text: &str) -> bool {
        let text = text.trim();
        let is_other_value = [true, false].into_iter().any(|truth| self.spells(text, Value::boolean(truth)))
            || self.is_taken(text)
            || !self.structured(&text.into()).is_string();
        number(text).is_none() && !is_other_value
    }

    fn is_taken(&self, text: &str) -> bool {
        self.strings.contains(text) || self.heap.model_value(text).is_some()
    }

    fn spells(&self, text: &str, value: Value) -> bool {
        if let Some(truth) = value.as_boolean() {
            return Cell::parse(text).truth() == Some(truth);
        } else if let Some(own) = self.heap.as_integer(value) {
            return number(text) == Some(own.into());
        }
        let Some(own) = self.heap.as_text(value).or(self.heap.as_model_value(value).map(Into::into)) else {
            return false;
        };
        own == text || (own.eq_ignore_ascii_case(text) && !self.is_taken(text))
    }
}
