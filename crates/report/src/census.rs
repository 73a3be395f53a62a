//! All the violations that some logs show, and how long their requests waited.

use certes_base::time::spelt;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// How many violations are listed.
const MOST_LISTED: usize = 10;
const MOST_BARS: u64 = 40;

/// What some logs show against a requirement as it is written.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Census {
    /// Whether its amounts are nanoseconds, and not steps.
    pub timed: bool,
    /// In how many separate stretches it fails.
    pub violations: usize,
    /// The worst of those, worst first.
    pub worst: Vec<Lapse>,
    /// If it has one deadline, how long the answers took.
    pub responses: Option<Responses>,
}

/// A stretch in which a requirement fails.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lapse {
    /// When it begins, from the start of its run.
    pub start: u64,
    /// That and its log, in words which can follow "at".
    pub place: String,
    /// The identifier whose rows were judged.
    pub identifier: Option<String>,
    /// How long it lasts, if that is known.
    pub length: Option<u64>,
    /// If it is a missed deadline, how long the request waited at least.
    pub wait: Option<u64>,
}

/// The times from requests to their answers. A condition that stays true is one request, until it is answered.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Responses {
    /// How many requests were answered.
    pub count: usize,
    /// How many were not, for all that the logs show. They are in none of the figures.
    pub unanswered: usize,
    /// The time that is allowed.
    pub deadline: u64,
    /// The least time.
    pub least: u64,
    /// The least time that half of them do not exceed.
    pub median: u64,
    /// That which 99 in 100 do not exceed.
    pub p99: u64,
    /// The greatest.
    pub worst: u64,
    /// The width of each bar of `histogram`.
    pub bar: u64,
    /// How many times lie in each bar, from 0 on.
    pub histogram: Vec<usize>,
}

/// A violation, as a monitor tells of it at once.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alert {
    /// The requirement's identifier, or else its formula.
    pub requirement: String,
    /// The part of it that fails.
    pub formula: String,
    /// The step at which it does, unless the rows have times.
    pub step: Option<u64>,
    /// The time as the log writes it.
    pub time: Option<String>,
    /// The time since the first row.
    pub nanoseconds: Option<u64>,
    /// The line of the row that made it certain.
    pub line: usize,
    /// The strongest bound that is not refuted so far, if there is one to keep.
    pub strongest: Option<String>,
}

impl Census {
    /// Counts a violation. `describe` is called only for one that is among the worst so far.
    pub fn count(&mut self, size: u64, describe: impl FnOnce() -> Lapse) {
        self.violations += 1;
        let rank = self.worst.partition_point(|lapse| lapse.wait.or(lapse.length).unwrap_or(0) >= size);
        if rank < MOST_LISTED {
            self.worst.insert(rank, describe());
            self.worst.truncate(MOST_LISTED);
        }
    }

    pub(crate) fn amount(&self, amount: u64) -> String {
        match amount {
            _ if self.timed => spelt(amount),
            1 => "1 step".to_owned(),
            _ => format!("{amount} steps"),
        }
    }

    pub(crate) fn violations_in_words(&self) -> Option<String> {
        match self.violations {
            0 => None,
            1 => Some("1 violation as written".to_owned()),
            count => Some(format!("{count} violations as written")),
        }
    }

    pub(crate) fn responses_in_words(&self) -> Option<String> {
        let Responses { count, unanswered, least, median, p99, worst, .. } = *self.responses.as_ref()?;
        let [least, median, p99, worst] = [least, median, p99, worst].map(|amount| self.amount(amount));
        let answers = if count == 1 { "1 response".to_owned() } else { format!("{count} responses") };
        let others = if unanswered == 0 { String::new() } else { format!(", and {unanswered} not seen") };
        Some(format!(
            "{answers}{others}: least {least}, median {median}, 99th percentile {p99}, worst {worst}"
        ))
    }

    pub(crate) fn lapse_in_words(&self, lapse: &Lapse) -> String {
        match (lapse.wait, lapse.length) {
            (Some(wait), _) => format!("at {}, waiting {}", lapse.place, self.amount(wait)),
            (None, Some(length)) if length > 0 => format!("at {}, for {}", lapse.place, self.amount(length)),
            _ => format!("at {}", lapse.place),
        }
    }
}

impl Responses {
    /// `None` if no request was answered.
    pub fn of(mut times: Vec<u64>, unanswered: usize, deadline: u64) -> Option<Self> {
        times.sort_unstable();
        let (&least, &worst) = times.first().zip(times.last())?;
        let percentile = |share: usize| times[(times.len() * share).div_ceil(100) - 1];
        let bar = crate::page::round_step((worst + 1) as f64 / MOST_BARS as f64);
        let mut histogram = vec![0; (worst / bar) as usize + 1];
        times.iter().for_each(|time| histogram[(time / bar) as usize] += 1);
        Some(Self {
            count: times.len(),
            unanswered,
            deadline,
            least,
            median: percentile(50),
            p99: percentile(99),
            worst,
            bar,
            histogram,
        })
    }
}

impl Alert {
    /// As one JSON object on one line, under the key `violation`.
    pub fn to_json(&self) -> String {
        serde_json::json!({ "violation": self }).to_string()
    }
}

impl std::fmt::Display for Alert {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let place = self.time.clone().unwrap_or_else(|| format!("step {}", self.step.unwrap_or(0)));
        let strongest =
            self.strongest.as_ref().map(|bound| format!("; the strongest bound so far is {bound}"));
        let line =
            format!("{}: `{}` fails at {place}, as line {} shows", self.requirement, self.formula, self.line);
        write!(f, "violated {}{}", line.replace(char::is_control, " "), strongest.unwrap_or_default())
    }
}
