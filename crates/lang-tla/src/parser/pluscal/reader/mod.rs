//! Reads an algorithm in either syntax. Expressions stay runs of words.

mod statements;

use std::collections::BTreeSet;

use certes_syntax::Nesting;
use rustc_hash::FxHashMap;

use super::algorithm::{Algorithm, Body, Process, Strength};
use super::phrase::{Phrase, Word, is_field};

/// No expression has one of these outside brackets.
const ENDS_EXPRESSION: &[&str] = &[
    ";",
    ":=",
    "||",
    "begin",
    "define",
    "do",
    "else",
    "elsif",
    "end",
    "fair",
    "macro",
    "or",
    "procedure",
    "process",
    "then",
    "variable",
    "variables",
];

/// The algorithm whose name is the first of these words, or nothing if its syntax is wrong.
pub(super) fn read(words: Phrase, is_fair: bool) -> Option<Algorithm> {
    let has_braces = words.get(1)?.text == "{";
    let at = 1 + usize::from(has_braces);
    // A procedure may be called before it is declared, and its variables depend on whether processes follow.
    let mut first = Reader { words, at, has_braces, ..Reader::default() };
    first.items()?;
    let Reader { words, parameters, algorithm, .. } = first;
    let has_processes = !algorithm.processes.is_empty();
    let mut reader = Reader { words, at, has_braces, parameters, has_processes, ..Reader::default() };
    reader.algorithm.is_fair = is_fair;
    reader.items()?;
    Some(reader.algorithm)
}

#[derive(Default)]
struct Reader {
    words: Phrase,
    at: usize,
    /// Whether the syntax is that of C, and not of Pascal.
    has_braces: bool,
    nesting: Nesting,
    algorithm: Algorithm,
    /// The actions from which control reaches this point.
    open: Vec<usize>,
    /// The variables that have been given their next values on the way here, which are then read with a prime.
    assigned: BTreeSet<String>,
    /// The parameters of each procedure.
    parameters: FxHashMap<String, Phrase>,
    has_processes: bool,
    /// The parameters and body of each macro.
    macros: FxHashMap<String, (Phrase, Phrase)>,
    is_in_macro: bool,
    expanded_words: usize,
    /// What the translator writes for `self`, within a process that has one identifier.
    own_identity: Option<Phrase>,
}

impl Reader {
    fn peek(&self, ahead: usize) -> &str {
        self.words.get(self.at + ahead).map_or("", |word| &word.text)
    }

    fn word(&mut self) -> Option<Word> {
        self.at += 1;
        self.words.get(self.at - 1).cloned()
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.peek(0) == text;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, text: &str) -> Option<()> {
        self.eat(text).then_some(())
    }

    /// Expects the word of the algorithm's syntax. An empty one is not written.
    fn expect_either(&mut self, with_braces: &str, without: &str) -> Option<()> {
        let text = if self.has_braces { with_braces } else { without };
        (text.is_empty() || self.eat(text)).then_some(())
    }

    /// Expects `end if` and the like, where the syntax has them.
    fn close(&mut self, keyword: &str) -> Option<()> {
        self.expect_either("", "end")?;
        self.expect_either("", keyword)
    }

    fn expression(&mut self) -> Option<Phrase> {
        let mut phrase = Phrase::new();
        // The commas of `\E x, y \in S :` end nothing.
        let (mut depth, mut open_binders) = (0, 0);
        while let Some(word) = self.words.get(self.at) {
            match word.text.as_str() {
                _ if depth > 0 => {}
                text if ENDS_EXPRESSION.contains(&text) || word.opens() < 0 => break,
                "," if open_binders == 0 => break,
                "{" if phrase.last().is_some_and(|last| last.is_value || last.opens() < 0) => break,
                r"\A" | r"\E" => open_binders += 1,
                ":" if open_binders > 0 => open_binders -= 1,
                _ => {}
            }
            depth += word.opens();
            match &self.own_identity {
                Some(identity) if word.text == "self" => phrase.extend(identity.iter().map(Word::placed)),
                _ => phrase.push(word.clone()),
            }
            if self.assigned.contains(&word.text) && !is_field(&self.words, self.at) && self.peek(1) != "'" {
                phrase.push(word.becomes("'"));
            }
            self.at += 1;
        }
        (!phrase.is_empty()).then_some(phrase)
    }

    fn arguments(&mut self) -> Option<Vec<Phrase>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            arguments.push(self.expression()?);
            self.eat(",");
        }
        Some(arguments)
    }
}

/// What stands at the top of an algorithm.
impl Reader {
    fn items(&mut self) -> Option<()> {
        self.variables(None)?;
        loop {
            match self.peek(0) {
                ";" => self.at += 1,
                "define" => self.definitions()?,
                "macro" => self.macro_definition()?,
                "procedure" => self.procedure()?,
                "fair" if matches!(self.peek(1), "{" | "begin") => self.algorithm.is_fair = self.eat("fair"),
                "fair" | "process" => self.process()?,
                "{" | "begin" => return self.body("algorithm", "Done"),
                "}" | "end" => return Some(()),
                _ => return None,
            }
        }
    }

    fn variables(&mut self, owners: Option<&Phrase>) -> Option<Phrase> {
        if self.eat("variable") || self.eat("variables") {
            self.declarations(owners)
        } else {
            Some(Phrase::new())
        }
    }

    /// Gives the names. With `owners`, each process of that set has a copy of them.
    fn declarations(&mut self, owners: Option<&Phrase>) -> Option<Phrase> {
        let mut names = Phrase::new();
        while !ENDS_EXPRESSION.contains(&self.peek(0)) && !matches!(self.peek(0), "{" | ")") {
            let name = self.word()?;
            let is_initialised = matches!(self.peek(0), "=" | r"\in");
            let (relation, value) = if is_initialised {
                (self.word()?.placed(), self.expression()?)
            } else {
                (name.becomes("="), vec![name.becomes("defaultInitValue")])
            };
            let value = match owners {
                None => value,
                Some(owners) if relation.text == "=" => {
                    [name.phrase(r"[ self \in"), owners.clone(), name.phrase("|->"), value].concat()
                }
                Some(owners) => [name.phrase("["), owners.clone(), name.phrase("->"), value].concat(),
            };
            names.push(name.clone());
            self.algorithm.declarations.push([vec![name, relation], value].concat());
            let _ = self.eat(",") || self.eat(";");
        }
        Some(names)
    }

    fn definitions(&mut self) -> Option<()> {
        self.at += 1;
        self.expect_either("{", "")?;
        let mut depth = 0;
        while depth > 0 || !matches!(self.peek(0), "}" | "end") {
            let word = self.word()?;
            depth += word.opens();
            self.algorithm.definitions.push(word);
        }
        self.algorithm.definitions.retain(|word| word.text != ";");
        self.expect_either("}", "")?;
        self.close("define")
    }

    fn macro_definition(&mut self) -> Option<()> {
        self.at += 1;
        let name = self.word()?;
        let parameters = self.arguments()?.concat();
        let (start, actions) = (self.at + 1, self.algorithm.actions.len());
        self.is_in_macro = true;
        self.body("macro", "")?;
        self.is_in_macro = false;
        self.algorithm.actions.truncate(actions);
        let end = self.at - if self.has_braces { 1 } else { 2 };
        self.macros.insert(name.text, (parameters, self.words[start..end].to_vec()));
        Some(())
    }

    fn procedure(&mut self) -> Option<()> {
        self.at += 1;
        let name = self.word()?;
        let owners = self.has_processes.then(|| name.phrase("ProcSet"));
        let start = self.algorithm.declarations.len();
        self.expect("(")?;
        let parameters = self.declarations(owners.as_ref())?;
        self.parameters.insert(name.text.clone(), parameters);
        self.expect(")")?;
        self.eat(";");
        self.variables(owners.as_ref())?;
        let declared = self.algorithm.declarations[start..].iter().flatten();
        self.algorithm.in_frames.extend(declared.map(|word| word.text.clone()));
        let body = self.named_body(name, "procedure", "Error")?;
        self.algorithm.procedures.push(body);
        Some(())
    }

    fn process(&mut self) -> Option<()> {
        let fairness =
            self.eat("fair").then(|| if self.eat("+") { Strength::Strong } else { Strength::Weak });
        self.expect("process")?;
        self.expect_either("(", "")?;
        let name = self.word()?;
        let is_single = self.word()?.text == "=";
        let identity = self.expression()?;
        self.expect_either(")", "")?;
        self.eat(";");
        self.own_identity = is_single.then(|| identity.clone());
        self.algorithm.in_frames.extend(self.own_identity.iter().flatten().map(|word| word.text.clone()));
        self.variables((!is_single).then_some(&identity))?;
        let identities =
            if is_single { [name.phrase("{"), identity, name.phrase("}")].concat() } else { identity };
        let body = self.named_body(name, "process", "Done")?;
        self.algorithm.processes.push(Process { body, identities, fairness });
        self.own_identity = None;
        Some(())
    }

    fn named_body(&mut self, name: Word, keyword: &str, last: &str) -> Option<Body> {
        let first = self.algorithm.actions.len();
        self.body(keyword, last)?;
        Some(Body { name, actions: first..self.algorithm.actions.len() })
    }

    /// The statements of a process or the like, after which control is at `last`.
    fn body(&mut self, keyword: &str, last: &str) -> Option<()> {
        self.expect_either("{", "begin")?;
        if self.peek(1) != ":" {
            let first = self.words.get(self.at)?.clone();
            self.start(first);
        }
        self.statements()?;
        self.jump(last);
        self.assigned.clear();
        self.expect_either("}", "")?;
        self.close(keyword)
    }
}
