//! NuSMV's counterexamples, as text and as XML.

use std::io::Read;

use indexmap::{IndexMap, IndexSet};

use super::cell::Dialect;
use super::sampler::Sampler;
use super::{ReadError, Reading, Request, decoded};
use crate::Budget;
use crate::TraceError;

/// Reads what NuSMV prints, with all values or changes only. Other output around a trace is skipped.
///
/// An input belongs to the state that it leaves. Where a loop is marked, the last state repeats the
/// loop's first and is dropped.
///
/// ```
/// use certes_lasso::{mtl, read};
///
/// let formula = mtl::parse("G F on")?;
/// let file = "-- Loop starts here
///             -> State: 1.1 <-
///               on = FALSE
///             -> State: 1.2 <-
///               on = TRUE
///             -> State: 1.3 <-
///               on = FALSE";
/// let trace = read::nusmv_text(file.as_bytes(), &read::Request::new(formula.atoms()), &Default::default())?.trace;
/// assert_eq!((trace.length(), trace.loop_start()), (2, Some(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn nusmv_text(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let request = &request.within(budget);
    let text = whole_text(input)?;
    let mut runs: IndexMap<usize, Run<'_>> = IndexMap::new();
    let (mut block, mut marked) = (None, false);
    for (text, line) in text.lines().map(str::trim).zip(1..) {
        if text.starts_with("-- Loop starts here") {
            marked = true;
        } else if let Some(heading) = text.strip_prefix("->") {
            let (is_input, number, id) = parse_heading(heading)
                .ok_or_else(|| ReadError::line(line, "expected a heading like `-> State: 1.2 <-`"))?;
            let run = runs.entry(number).or_default();
            if id != run.states.len() + 1 || (is_input && id == 1) {
                return Err(ReadError::line(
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
    let run = choose(runs, request)?;
    // Text does not tell state variables from definitions over inputs, which need not repeat.
    let must_repeat = run.inputs.is_empty();
    run.sample(request, must_repeat)
}

/// `State: 2.5 <-` is state 5 of trace 2.
fn parse_heading(heading: &str) -> Option<(bool, usize, usize)> {
    let (kind, id) = heading.strip_suffix("<-")?.split_once(':')?;
    let (number, id) = id.trim().split_once('.')?;
    let is_input = ["State", "Input"].iter().position(|word| *word == kind.trim())? == 1;
    Some((is_input, number.parse().ok()?, id.parse().ok()?))
}

/// Reads a trace that NuSMV's XML plugin wrote, with the conventions of [`nusmv_text`].
pub fn nusmv_xml(input: impl Read, request: &Request, budget: &Budget) -> Result<Reading, ReadError> {
    let request = &request.within(budget);
    let text = whole_text(input)?;
    let document = roxmltree::Document::parse(text.trim_start())
        .map_err(|error| ReadError::line(error.pos().row as usize, format!("this is not XML: {error}")))?;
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
                    let name = name.ok_or_else(|| {
                        ReadError::line(line, "this value belongs to no variable of a state")
                    })?;
                    let in_state = element.parent().is_some_and(|parent| parent.has_tag_name("state"));
                    run.record(!in_state, name, element.text().unwrap_or("").trim());
                }
                "loops" => {
                    for id in
                        element.text().unwrap_or("").split(',').map(str::trim).filter(|id| !id.is_empty())
                    {
                        let row = id.parse::<usize>().ok().and_then(|id| id.checked_sub(1));
                        run.markers.push(
                            row.ok_or_else(|| ReadError::line(line, format!("`{id}` is not a state's id")))?,
                        );
                    }
                }
                _ => {}
            }
        }
        runs.insert(trace.attribute("id").and_then(|id| id.parse().ok()).unwrap_or(index), run);
    }
    choose(runs, request)?.sample(request, true)
}

fn whole_text(input: impl Read) -> Result<String, ReadError> {
    let mut bytes = Vec::new();
    decoded(input).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

fn choose<'t>(mut runs: IndexMap<usize, Run<'t>>, request: &Request) -> Result<Run<'t>, ReadError> {
    let numbers: Vec<usize> = runs.keys().copied().collect();
    let number = match numbers[..] {
        [] => return Err(TraceError::Empty.into()),
        [only] => request.trace_number.or(Some(only)),
        _ => request.trace_number,
    };
    number.and_then(|number| runs.swap_remove(&number)).ok_or(ReadError::WhichTrace { numbers })
}

#[derive(Default)]
struct Run<'t> {
    columns: IndexSet<&'t str>,
    inputs: IndexSet<usize>,
    states: Vec<State<'t>>,
    markers: Vec<usize>,
}

#[derive(Default)]
struct State<'t> {
    line: usize,
    changes: Vec<(usize, &'t str)>,
}

impl<'t> Run<'t> {
    fn record(&mut self, is_input: bool, name: &'t str, value: &'t str) {
        let column = self.columns.insert_full(name).0;
        self.inputs.extend(is_input.then_some(column));
        self.states.last_mut().into_iter().for_each(|state| state.changes.push((column, value)));
    }

    fn sample(mut self, request: &Request, must_repeat: bool) -> Result<Reading, ReadError> {
        if request.clock.is_some() {
            return Err(ReadError::line(1, "a NuSMV trace has steps, not timestamps"));
        }
        let last = self.states.len().checked_sub(1).ok_or(TraceError::Empty)?;
        if self.markers.iter().any(|&row| row < last) {
            self.markers.retain(|&row| row != last);
        }
        let marker = match (&self.markers[..], request.loop_start) {
            ([], _) => None,
            (&[only], None) => Some(only),
            (rows, Some(row)) if rows.contains(&row) => Some(row),
            _ => return Err(ReadError::WhichLoop { rows: self.markers }),
        };
        let dialect = Dialect { symbolic: true, decimal_comma: false };
        let mut sampler =
            Sampler::new(request, &vec![dialect; self.columns.len()], &Vec::from_iter(&self.columns), 1)?;
        let (mut values, mut at_marker) = (vec![""; self.columns.len()], Vec::new());
        for (row, state) in self.states.iter().enumerate() {
            state.changes.iter().for_each(|&(column, value)| values[column] = value);
            if row == last {
                self.inputs.iter().for_each(|&input| values[input] = "");
            }
            if Some(row) == marker {
                at_marker.clone_from(&values);
            }
            if row < last || marker.is_none() {
                sampler.rows(1, |column| values[column]).map_err(|fault| fault.at(state.line))?;
            }
        }
        let differs = |&column: &usize| !self.inputs.contains(&column) && at_marker[column] != values[column];
        if let Some(column) = (0..at_marker.len()).find(differs).filter(|_| must_repeat) {
            let message = format!(
                "the last state should repeat the loop's first, but `{}` differs",
                self.columns[column]
            );
            return Err(ReadError::line(self.states[last].line, message));
        }
        sampler.finish(marker.or(request.loop_start))
    }
}
