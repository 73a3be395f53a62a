//! What the keywords, operators, types and annotations of a language mean.
//!
//! In a glossary's text, a line `# page#anchor` names a heading in the manual. Each line
//! after it has some spellings, ` :: `, and their meaning in Markdown.

pub(super) struct Glossary {
    text: &'static str,
    ignores_case: bool,
    /// The ends of comments and strings, in which nothing is explained, and whether they nest.
    quotes: &'static [(&'static str, &'static str, bool)],
}

pub(super) struct Entry {
    spelling: &'static str,
    meaning: &'static str,
    section: &'static str,
    pub(super) is_word: bool,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

static HEYVL: Glossary = Glossary {
    text: include_str!("heyvl.txt"),
    ignores_case: false,
    quotes: &[("//", "\n", false), ("/*", "*/", true), ("\"", "\"", false)],
};

static SCAN: Glossary = Glossary {
    text: include_str!("scan.txt"),
    ignores_case: true,
    quotes: &[("//", "\n", false), ("(*", "*)", true), ("/*", "*/", false), ("'", "'", false)],
};

impl Glossary {
    pub(super) fn of(language: &str) -> Option<&'static Self> {
        match language {
            "heyvl" => Some(&HEYVL),
            "scan" => Some(&SCAN),
            _ => None,
        }
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        let mut section = "";
        self.text.lines().flat_map(move |line| {
            section = line.strip_prefix("# ").unwrap_or(section);
            let (spellings, meaning) = line.split_once(" :: ").unwrap_or_default();
            let entry = move |spelling: &'static str| Entry {
                spelling,
                meaning,
                section,
                is_word: spelling.starts_with(is_word),
            };
            spellings.split_whitespace().map(entry)
        })
    }

    /// The longest spelling that covers an offset.
    pub(super) fn entry_at(&self, text: &str, offset: usize) -> Option<Entry> {
        let stands_at = |spelling: &str, start: usize| {
            let found = text.get(start..start + spelling.len());
            found.is_some_and(|found| {
                found == spelling || self.ignores_case && found.eq_ignore_ascii_case(spelling)
            }) && !(spelling.starts_with(is_word) && text[..start].ends_with(is_word))
                && !(spelling.ends_with(is_word) && text[start + spelling.len()..].starts_with(is_word))
        };
        let covers = |entry: &Entry| {
            ((offset + 1).saturating_sub(entry.spelling.len())..=offset)
                .any(|start| stands_at(entry.spelling, start))
        };
        self.entries()
            .filter(covers)
            .max_by_key(|entry| entry.spelling.len())
            .filter(|_| !self.is_quoted(text, offset))
    }

    fn is_quoted(&self, text: &str, offset: usize) -> bool {
        let (mut at, mut open) = (0, Vec::<(&str, &str, bool)>::new());
        while at <= offset && at < text.len() {
            let starts = |mark: &str| text.as_bytes()[at..].starts_with(mark.as_bytes());
            let may_open =
                |quote: &&(&str, &str, bool)| open.last().is_none_or(|inner| inner == *quote && quote.2);
            if let Some(&(_, end, _)) = open.last().filter(|(_, end, _)| starts(end)) {
                at += end.len();
                open.pop_if(|_| at <= offset);
            } else if let Some(&quote) = self.quotes.iter().filter(may_open).find(|(start, ..)| starts(start))
            {
                at += quote.0.len();
                open.push(quote);
            } else {
                at += 1;
            }
        }
        !open.is_empty()
    }
}

impl Entry {
    /// `docs` is the URL of the manual's folder.
    pub(super) fn markdown(&self, docs: Option<&str>) -> String {
        let Self { spelling, meaning, section, .. } = self;
        let link = match docs {
            Some(docs) => format!("[Manual](<{}/{section}>)", docs.trim_end_matches('/')),
            None => format!("See `docs/{section}`."),
        };
        let lead = if meaning.starts_with('`') { String::new() } else { format!("`{spelling}`: ") };
        format!("{lead}{meaning}\n\n{link}")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::{HEYVL, SCAN};

    #[test]
    fn every_entry_stands_once_and_links_to_a_heading_of_the_manual() {
        for glossary in [&HEYVL, &SCAN] {
            let mut seen = HashSet::new();
            for entry in glossary.entries() {
                assert!(seen.insert(entry.spelling), "{} stands twice", entry.spelling);
                let (page, anchor) = entry.section.split_once('#').unwrap();
                let page =
                    std::fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR")));
                let is_meant = |line: &str| {
                    line.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "")
                        .trim()
                        .replace(' ', "-")
                        == anchor
                };
                let page = page.unwrap().to_lowercase();
                assert!(
                    page.lines().filter(|line| line.starts_with('#')).any(is_meant),
                    "there is no {}",
                    entry.section
                );
            }
        }
    }

    #[test]
    fn the_longest_spelling_is_explained_outside_comments() {
        let glossary = &HEYVL;
        let text = "/* /* */ tick */ ∞ ==> ticket // tick\n@invariant";
        let at = |part: &str| glossary.entry_at(text, text.find(part).unwrap()).map(|entry| entry.spelling);
        assert_eq!(["tick", "ticket", "tick\n"].map(at), [None; 3]);
        assert_eq!(["∞", "=>", "variant"].map(at), [Some("∞"), Some("==>"), Some("@invariant")]);
    }
}
