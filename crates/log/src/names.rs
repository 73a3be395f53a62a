//! Finding a column by its name, and what a name says of its column.

use std::time::Duration;

use certes_base::time::parse_duration;

/// A word that makes a column a clock.
const CLOCK_WORDS: [&str; 10] =
    ["time", "timestamp", "timestamps", "stamp", "datetime", "date", "elapsed", "uptime", "epoch", "millis"];
/// A word that may stand beside one of those, and leave it the log's own clock.
const QUALIFIERS: [&str; 16] = [
    "utc", "unix", "local", "wall", "system", "sys", "sim", "log", "header", "rel", "relative", "abs",
    "absolute", "of", "in", "offset",
];
/// A name that is a clock in some files and a signal in others.
const SHORT_NAMES: [&str; 6] = ["t", "ts", "clock", "zeit", "datum", "temps"];

/// Several columns answer to one name. These are their indices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Several(pub Vec<usize>);

/// Whether two texts differ in letter case at most.
pub fn same_ignoring_case(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.to_lowercase() == right.to_lowercase()
}

/// The column with this name. Letter case counts if `is_exact`, or to tell two columns apart.
pub fn find(columns: &[impl AsRef<str>], name: &str, is_exact: bool) -> Result<Option<usize>, Several> {
    let is_exact = is_exact || columns.iter().any(|column| column.as_ref() == name);
    let matches = |column: &str| if is_exact { column == name } else { same_ignoring_case(column, name) };
    let found = Vec::from_iter((0..columns.len()).filter(|&index| matches(columns[index].as_ref())));
    if found.len() > 1 { Err(Several(found)) } else { Ok(found.first().copied()) }
}

/// Whether two names differ by a slip of one letter, or in letter case alone. Names of one or two letters do not,
/// and nor do those that differ in a digit, as `s1` and `s2`.
pub fn is_slip(left: &str, right: &str) -> bool {
    const LONGEST: usize = 200;
    if left.len().abs_diff(right.len()) > 4 || left.len() > LONGEST {
        return false;
    }
    let [left, right] = [left, right].map(str::to_lowercase);
    let has_same_digits =
        left.chars().filter(char::is_ascii_digit).eq(right.chars().filter(char::is_ascii_digit));
    let is_long = left.chars().count().max(right.chars().count()) > 2;
    left == right || is_long && has_same_digits && strsim::osa_distance(&left, &right) == 1
}

/// The name that a column is nearly spelt as, which no column has. It may differ by a [slip](is_slip), by its
/// punctuation, or by a unit in brackets. A column that is plainly a clock is near nothing.
pub fn near_miss<'n>(
    column: &str,
    names: impl IntoIterator<Item = &'n str>,
    columns: &[String],
) -> Option<&'n str> {
    fn whole(name: &str) -> &str {
        name.split(['[', '(']).next().unwrap_or_default().trim()
    }
    let bare = |name: &str| whole(name).replace(|c: char| !c.is_alphanumeric(), "");
    let head = |name: &str| bare(name.split('.').next().unwrap_or_default());
    let is_present = |name: &str| {
        columns.iter().any(|other| other != column && same_ignoring_case(&head(other), &bare(name)))
    };
    let is_near = |name: &&str| {
        [bare(column), head(column)].iter().any(|own| is_slip(own, &bare(name))) && !is_present(name)
    };
    if likeness_to_clock(column) == Likeness::Plain { None } else { names.into_iter().find(is_near) }
}

/// How surely a name says that its column is the log's clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    None,
    /// As `t` or `response_time`.
    Possible,
    /// As `Time (s)` or `header.stamp`.
    Plain,
}

pub(crate) fn likeness_to_clock(name: &str) -> Likeness {
    let words = words(name);
    let is_clock = |word: &String| CLOCK_WORDS.contains(&word.as_str());
    let is_unit = |word: &String| unit(word).is_some();
    let is_idle = |word: &String| QUALIFIERS.contains(&word.as_str()) || is_unit(word);
    if words.iter().any(is_clock) {
        let is_alone = words.iter().all(|word| is_clock(word) || is_idle(word));
        return if is_alone { Likeness::Plain } else { Likeness::Possible };
    }
    match &words[..] {
        [short, rest @ ..] if SHORT_NAMES.contains(&short.as_str()) && rest.iter().all(is_idle) => {
            if rest.is_empty() { Likeness::Possible } else { Likeness::Plain }
        }
        // `s`, `h` and `min` name too many other things.
        [only] if is_unit(only) && only.len() > 1 && only != "min" => Likeness::Possible,
        _ => Likeness::None,
    }
}

/// The words of a name in lower case. Anything but a letter parts them, and so does a capital after a small one.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small = false;
    for letter in name.chars() {
        if follows_small && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
        follows_small = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn unit(word: &str) -> Option<Duration> {
    parse_duration(&format!("1{word}")).ok()
}

/// Whether a name that [ends in no unit](unit_in_name) may still count something else than seconds, as
/// `ms_since_boot` and `Zeit (Std)` do.
pub(crate) fn hints_at_unit(name: &str) -> bool {
    const OTHER_UNITS: [&str; 10] =
        ["hr", "hrs", "mins", "msecs", "tick", "ticks", "cycles", "frames", "samples", "jiffies"];
    const OF_NO_UNIT: [&str; 10] =
        ["since", "from", "start", "boot", "launch", "recv", "received", "sent", "rx", "tx"];
    let words = words(name);
    let is_other_unit = |word: &String| {
        OTHER_UNITS.contains(&&**word) || unit(word).is_some_and(|unit| unit != Duration::from_secs(1))
    };
    let is_clock = |word: &String| CLOCK_WORDS.contains(&&**word) || SHORT_NAMES.contains(&&**word);
    let is_idle = |word: &String| {
        QUALIFIERS.contains(&&**word) || OF_NO_UNIT.contains(&&**word) || unit(word).is_some()
    };
    let mut after_clock = words.iter().skip_while(|word| !is_clock(word));
    words.iter().any(is_other_unit) || after_clock.any(|word| !is_clock(word) && !is_idle(word))
}

/// The unit that ends a name, as in `time_ms`, `t (us)`, `timeMs`, `millis` or `time_10ms`.
pub(crate) fn unit_in_name(name: &str) -> Option<Duration> {
    let name = name.trim_end_matches(|c: char| !c.is_alphabetic());
    // A time of day does not count days.
    if words(name).ends_with(&["of".to_owned(), "day".to_owned()]) {
        return None;
    }
    let (before, word) = name.split_at(name.trim_end_matches(char::is_alphabetic).len());
    let mut humps = word
        .char_indices()
        .filter(|&(at, c)| at == 0 || c.is_uppercase() && word[..at].ends_with(char::is_lowercase));
    humps.find_map(|(at, _)| {
        let amount = if at == 0 { amount_before_unit(before, word) } else { None };
        parse_duration(&format!("{}{}", amount.unwrap_or("1"), &word[at..])).ok()
    })
}

/// The number that ends the text before a unit, as in `time_10ms` and `t (0.1 s)`. Those in `t2Ms`, `t_2_ms` and
/// `time 2 ms` only tell one column from another.
fn amount_before_unit<'n>(before: &'n str, word: &str) -> Option<&'n str> {
    let joined = before.trim_end();
    let rest = joined.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let amount = joined[rest.len()..].trim_start_matches(|c| c == '.' && rest.ends_with(char::is_alphabetic));
    let is_in_name = rest.ends_with(char::is_alphabetic) && word.starts_with(char::is_uppercase);
    let goes_with_unit = joined == before && !is_in_name || rest.ends_with(['(', '[']);
    Some(amount).filter(|amount| goes_with_unit && amount.contains(|c| matches!(c, '1'..='9')))
}
