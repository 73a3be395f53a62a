//! Rows as a table, for people and for spreadsheets.

use crate::bounds::{Pair, Row};
use crate::report::Report;

/// A wider cell does not push the other rows' cells to the right.
const WIDEST_ALIGNED: usize = 60;
const HEADINGS: [&str; 7] = ["requirement", "bound", "asked", "achieved", "slack", "outcome", "notes"];

/// What was asked, what was achieved, and what there is to spare.
type Amounts = [Option<String>; 3];

fn in_words(row: &Row) -> Amounts {
    let words = row.in_cells();
    [words.asked, words.achieved, words.slack]
}

/// A spreadsheet can compute with a number, so a single bound is given as one.
fn in_numbers(row: &Row) -> Amounts {
    let [asked, achieved, slack] = in_words(row);
    let Some(bound) = row.bound() else { return [asked, achieved, slack] };
    let number =
        |value: Option<u64>, (_, upper): Pair| value.or(upper).map_or("inf".to_owned(), |n| n.to_string());
    if row.has_open_margin() {
        return [Some(number(bound.written_value, bound.written)), achieved, slack];
    }
    let achieved = match &bound.margin {
        Some(margin) => Some(number(margin.value, margin.interval)),
        None => bound.interval.map(|interval| number(bound.value, interval)),
    };
    let spare = bound.margin.as_ref().and_then(|margin| margin.slack);
    [
        Some(number(bound.written_value, bound.written)),
        achieved,
        spare.map(|spare| spare.to_string()).or(slack),
    ]
}

/// The headings, and then each row's cells.
fn grid(rows: &[Row], amounts: fn(&Row) -> Amounts) -> Vec<Vec<String>> {
    let constants = rows.iter().take(1).flat_map(|row| row.constants.keys().cloned());
    let mut grid = vec![Vec::from_iter(constants.chain(HEADINGS.map(str::to_owned)))];
    for row in rows {
        let mut cells = Vec::from_iter(row.constants.values().cloned());
        cells.push(row.id.clone().unwrap_or_default());
        cells.push(row.in_words().bound.unwrap_or_default());
        cells.extend(amounts(row).map(Option::unwrap_or_default));
        cells.push(row.outcome.word().to_owned());
        cells.push(row.notes.join("; "));
        grid.push(cells);
    }
    grid
}

pub(crate) fn of_rows(rows: &[Row]) -> Vec<String> {
    aligned(&grid(rows, in_words))
}

/// Aligned lines of headings and rows, without the columns that no row uses.
pub(crate) fn aligned(grid: &[Vec<String>]) -> Vec<String> {
    let mut lines = vec![String::new(); grid.len()];
    for column in 0..grid[0].len() {
        let cells = Vec::from_iter(grid.iter().map(|row| row.get(column).map_or("", String::as_str)));
        if cells[1..].iter().all(|cell| cell.is_empty()) {
            continue;
        }
        let width = cells.iter().map(|cell| cell.chars().count()).fold(0, usize::max).min(WIDEST_ALIGNED);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &format!("{:<width$}  ", cell.replace(char::is_control, " "));
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

/// The report's rows as CSV. No cell is one that a spreadsheet would run.
pub fn csv(report: &Report) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in grid(report.all_rows(), in_numbers) {
        writer.write_record(row.iter().map(|cell| inert(cell))).expect("memory takes any record");
    }
    let bytes = writer.into_inner().expect("memory takes any record");
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A spreadsheet would run text that starts like a formula.
fn inert(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
