//! NuSMV's counterexamples, as text and as XML.

use std::io::Read;

use certes_base::Budget;
use indexmap::{IndexMap, IndexSet};

use crate::{Cell, Error, Habits, Options, Rows};

/// Other output around a trace is skipped.
pub(crate) fn text<R: Read>(input: R, options: &Options, budget: &Budget) -> Result<States, Error> {
    let text = whole_text(input, budget)?;
    let mut runs: IndexMap<usize, Run> = IndexMap::new();
    let (mut block, mut marked) = (None, false);
    for (text, line) in text.lines().map(str::trim).zip(1..) {
        if text.starts_with("-- Loop starts here") {
            marked = true;
        } else if let Some(heading) = text.strip_prefix("->") {
            let (is_input, number, id) = parse_heading(heading)
                .ok_or_else(|| Error::line(line, "expected a heading like `-> State: 1.2 <-`"))?;
            let run = runs.entry(number).or_default();
            if id != run.states.len() + 1 || (is_input && id == 1) {
                return Err(Error::line(
                    line,
                    format!("expected state {number}.{} here", run.states.len() + 1),
                ));
            }
            if !is_input {
                run.markers.extend(std::mem::take(&mut marked).then_some(run.states.len()));
                run.states.push(State { line, ..State::default() });
            }
            block = Some((number, is_input));
        } else if text.starts_with("-- specification")
            || text.starts_with("-- invariant")
            || text.starts_with("Trace ")
        {
            block = None;
        } else if let (Some((number, is_input)), Some((name, value))) = (block, text.split_once('='))
            && !text.starts_with("--")
        {
            runs[&number].record(is_input, name.trim(), value.trim());
        }
    }
    let run = choose(runs, options)?;
    // Text does not tell state variables from definitions over inputs, which need not repeat.
    let must_repeat = run.inputs.is_empty();
    run.states(options, must_repeat)
}

/// `State: 2.5 <-` is state 5 of trace 2.
fn parse_heading(heading: &str) -> Option<(bool, usize, usize)> {
    let (kind, id) = heading.strip_suffix("<-")?.split_once(':')?;
    let (number, id) = id.trim().split_once('.')?;
    let is_input = ["State", "Input"].iter().position(|word| *word == kind.trim())? == 1;
    Some((is_input, number.parse().ok()?, id.parse().ok()?))
}

pub(crate) fn xml<R: Read>(input: R, options: &Options, budget: &Budget) -> Result<States, Error> {
    let text = whole_text(input, budget)?;
    let document = roxmltree::Document::parse(text.trim_start())
        .map_err(|error| Error::line(error.pos().row as usize, format!("this is not XML: {error}")))?;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let skipped = text.len() - text.trim_start().len();
    let line_of = |node: roxmltree::Node<'_, '_>| {
        line_ends.partition_point(|&end| end < skipped + node.range().start) + 1
    };
    let mut runs = IndexMap::new();
    for (trace, index) in document.descendants().filter(|node| node.has_tag_name("counter-example")).zip(1..)
    {
        let mut run = Run::default();
        for element in trace.descendants() {
            let line = line_of(element);
            match element.tag_name().name() {
                "state" => run.states.push(State { line, ..State::default() }),
                "value" => {
                    let name = element.attribute("variable").filter(|_| !run.states.is_empty());
                    let name = name
                        .ok_or_else(|| Error::line(line, "this value belongs to no variable of a state"))?;
                    let in_state = element.parent().is_some_and(|parent| parent.has_tag_name("state"));
                    run.record(!in_state, name, element.text().unwrap_or("").trim());
                }
                "loops" => {
                    for id in
                        element.text().unwrap_or("").split(',').map(str::trim).filter(|id| !id.is_empty())
                    {
                        let row = id.parse::<usize>().ok().and_then(|id| id.checked_sub(1));
                        run.markers.push(
                            row.ok_or_else(|| Error::line(line, format!("`{id}` is not a state's id")))?,
                        );
                    }
                }
                _ => {}
            }
        }
        runs.insert(trace.attribute("id").and_then(|id| id.parse().ok()).unwrap_or(index), run);
    }
    choose(runs, options)?.states(options, true)
}

/// A marker may come anywhere, so a trace is held whole.
fn whole_text(mut input: impl Read, budget: &Budget) -> Result<String, Error> {
    /// What the text, its parts and its states take together, for each byte.
    const BYTES_HELD: usize = 8;
    let mut bytes = Vec::new();
    while input.by_ref().take(1 << 20).read_to_end(&mut bytes)? > 0 {
        budget.check()?;
        budget.check_memory(BYTES_HELD * bytes.len())?;
    }
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

fn choose(mut runs: IndexMap<usize, Run>, options: &Options) -> Result<Run, Error> {
    let numbers: Vec<usize> = runs.keys().copied().collect();
    let number = match numbers[..] {
        [] => return Err(Error::Empty),
        [only] => options.trace_number.or(Some(only)),
        _ => options.trace_number,
    };
    number.and_then(|number| runs.swap_remove(&number)).ok_or(Error::WhichTrace(numbers))
}

#[derive(Default)]
struct Run {
    columns: IndexSet<String>,
    inputs: IndexSet<usize>,
    states: Vec<State>,
    markers: Vec<usize>,
}

#[derive(Default)]
struct State {
    line: usize,
    changes: Vec<(usize, String)>,
}

/// The rows of one trace.
pub(crate) struct States {
    columns: Vec<String>,
    coming: std::vec::IntoIter<State>,
    values: Vec<String>,
    line: usize,
    loop_start: Option<usize>,
}

impl Run {
    fn record(&mut self, is_input: bool, name: &str, value: &str) {
        let column =
            self.columns.get_index_of(name).unwrap_or_else(|| self.columns.insert_full(name.to_owned()).0);
        self.inputs.extend(is_input.then_some(column));
        if let Some(state) = self.states.last_mut() {
            state.changes.push((column, value.to_owned()));
        }
    }

    fn states(mut self, options: &Options, must_repeat: bool) -> Result<States, Error> {
        let last = self.states.len().checked_sub(1).ok_or(Error::Empty)?;
        if self.markers.iter().any(|&row| row < last) {
            self.markers.retain(|&row| row != last);
        }
        let loop_start = match (&self.markers[..], options.loop_start) {
            ([], _) => None,
            (&[only], None) => Some(only),
            (rows, Some(row)) if rows.contains(&row) => Some(row),
            _ => return Err(Error::WhichLoop(self.markers)),
        };
        if let Some(start) = loop_start {
            if must_repeat && start <= last {
                self.check_repeat(start, last)?;
            }
            self.states.pop();
        } else {
            // No step leaves the last state, so it has no inputs.
            self.states[last].changes.extend(self.inputs.iter().map(|&input| (input, String::new())));
        }
        let values = vec![String::new(); self.columns.len()];
        let columns = self.columns.into_iter().collect();
        Ok(States { columns, coming: self.states.into_iter(), values, line: 1, loop_start })
    }

    fn check_repeat(&self, start: usize, last: usize) -> Result<(), Error> {
        let values_at = |row: usize| {
            let mut values = vec![""; self.columns.len()];
            for (column, value) in self.states[..=row].iter().flat_map(|state| &state.changes) {
                values[*column] = value;
            }
            values
        };
        let [first, again] = [start, last].map(values_at);
        let differs = |column: &usize| !self.inputs.contains(column) && first[*column] != again[*column];
        let Some(column) = (0..self.columns.len()).find(differs) else { return Ok(()) };
        let message =
            format!("the last state should repeat the loop's first, but `{}` differs", self.columns[column]);
        Err(Error::line(self.states[last].line, message))
    }
}

impl Rows for States {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn advance(&mut self) -> Result<bool, Error> {
        let Some(state) = self.coming.next() else { return Ok(false) };
        self.line = state.line;
        for (column, value) in state.changes {
            self.values[column] = value;
        }
        Ok(true)
    }

    fn cell(&self, column: usize) -> Cell<'_> {
        self.values.get(column).map_or(Cell::Empty, |text| Cell::parse_with(text, self.habits()))
    }

    fn line(&self) -> usize {
        self.line
    }

    fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    fn habits(&self) -> Habits {
        Habits { is_symbolic: true, ..Habits::default() }
    }
}
