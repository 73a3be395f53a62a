//! Reads statements, and files each under the action that runs it.

use std::collections::{BTreeMap, BTreeSet};

use certes_syntax::with_stack;

use super::Reader;
use crate::parser::pluscal::algorithm::{Action, Mark};
use crate::parser::pluscal::phrase::{Phrase, Word, is_field};

/// Macros can double a text with each call.
const MAX_EXPANDED_WORDS: usize = 1 << 20;
const ENDS_BLOCK: &[&str] = &["}", "end", "else", "elsif", "or", ""];

/// A point of control: the actions that reach it, and the variables that they have assigned.
type Point = (Vec<usize>, BTreeSet<String>);

impl Reader {
    /// Ends the open actions at a label.
    pub(super) fn jump(&mut self, target: &str) {
        for action in std::mem::take(&mut self.open) {
            self.algorithm.actions[action].targets.insert(target.to_owned());
        }
    }

    pub(super) fn start(&mut self, label: Word) {
        self.jump(&label.text);
        self.assigned.clear();
        self.open = vec![self.algorithm.actions.len()];
        self.algorithm.actions.push(Action::new(label));
    }

    /// The action at hand. Where control merges or has left with no label, the translator adds one, and then the
    /// actions are not told apart.
    fn action(&mut self) -> Option<&mut Action> {
        let index = self.open.first().copied().or(self.algorithm.actions.len().checked_sub(1))?;
        self.algorithm.actions.get_mut(index)
    }

    fn say(&mut self, phrase: Phrase) -> Option<()> {
        self.action()?.phrases.push(phrase);
        Some(())
    }

    pub(super) fn statements(&mut self) -> Option<()> {
        while !ENDS_BLOCK.contains(&self.peek(0)) {
            self.statement()?;
        }
        Some(())
    }

    /// What a `while`, a `with` or an arm governs.
    fn block(&mut self) -> Option<()> {
        if self.has_braces { self.statement() } else { self.statements() }
    }

    fn statement(&mut self) -> Option<()> {
        if self.peek(1) == ":" {
            let label = self.word()?;
            self.at += 1;
            self.start(label);
            let mark = if self.eat("+") { Some(Mark::Plus) } else { self.eat("-").then_some(Mark::Minus) };
            self.action()?.mark = mark;
        }
        self.nesting.enter().ok()?;
        with_stack(|| self.unlabelled())?;
        self.nesting.leave();
        self.eat(";");
        Some(())
    }

    fn unlabelled(&mut self) -> Option<()> {
        let first = self.word()?;
        match first.text.as_str() {
            "{" => self.statements().and_then(|()| self.expect("}")),
            "skip" => Some(()),
            "await" | "when" => self.expression().and_then(|condition| self.say(condition)),
            "assert" | "print" => {
                let operator = first.becomes(if first.text == "print" { "PrintT" } else { "Assert" });
                let operand = self.expression()?;
                self.say([vec![operator], operand].concat())
            }
            "goto" => self.goto(),
            "call" | "return" => self.call_or_return(&first),
            "if" => self.conditional(&first).and_then(|()| self.close("if")),
            "while" => self.repetition(&first),
            "either" => self.choice(&first),
            "with" => self.binding(&first),
            _ if self.peek(0) == "(" => self.macro_call(&first),
            _ => self.assignments(first),
        }
    }

    fn goto(&mut self) -> Option<()> {
        let target = self.word()?;
        // After a call, the label is part of the frame.
        if !self.open.is_empty() {
            self.say(vec![target.as_jump()])?;
        }
        self.jump(target.text.trim_start_matches('"'));
        Some(())
    }

    fn call_or_return(&mut self, keyword: &Word) -> Option<()> {
        self.action()?.uses_stack = true;
        if keyword.text == "call" {
            let procedure = self.word()?;
            let arguments = self.arguments()?;
            let parameters = self.parameters.get(&procedure.text).cloned().unwrap_or_default();
            let passed = parameters.iter().zip(arguments).map(|(parameter, argument)| {
                (
                    parameter.text.as_str(),
                    [vec![procedure.becomes(&parameter.text)], procedure.phrase("' ="), argument].concat(),
                )
            });
            // The translator orders them by variable, with the frame under `stack`.
            let mut updates = BTreeMap::from_iter(passed);
            // A procedure that ends by calling itself pushes no frame with its name.
            if self.peek(1) != "return" {
                updates.insert("stack", vec![procedure.becomes(&format!("\"{}", procedure.text))]);
            }
            self.action()?.phrases.extend(updates.into_values());
        }
        self.open.clear();
        Some(())
    }

    /// The test of an `if` or a `while`, and the word that follows it in the syntax without braces.
    fn test(&mut self, follower: &str) -> Option<Phrase> {
        self.expect_either("(", "")?;
        let test = self.expression()?;
        self.expect_either(")", follower)?;
        Some(test)
    }

    fn say_test(&mut self, keyword: &Word, test: Phrase) -> Option<()> {
        self.say([vec![keyword.becomes("IF")], test, vec![keyword.becomes("THEN")]].concat())
    }

    fn conditional(&mut self, keyword: &Word) -> Option<()> {
        let entry = self.point();
        let mut exits = Vec::new();
        loop {
            let test = self.test("then")?;
            self.say_test(keyword, test)?;
            self.block()?;
            exits.push(self.return_to(&entry));
            self.say(vec![keyword.becomes("ELSE")])?;
            if !self.eat("elsif") {
                break;
            }
        }
        if self.eat("else") {
            self.block()?;
        }
        self.merge(exits);
        Some(())
    }

    fn point(&self) -> Point {
        (self.open.clone(), self.assigned.clone())
    }

    /// Goes back to where a statement branched, and gives the end of the branch that was read.
    fn return_to(&mut self, entry: &Point) -> Point {
        let end = self.point();
        (self.open, self.assigned) = entry.clone();
        end
    }

    fn merge(&mut self, exits: Vec<Point>) {
        for (open, assigned) in exits {
            self.open.extend(open);
            self.assigned.extend(assigned);
        }
        self.open.sort_unstable();
        self.open.dedup();
    }

    fn repetition(&mut self, keyword: &Word) -> Option<()> {
        let entry = self.point();
        let head = self.action()?.label.text.clone();
        let test = self.test("do")?;
        let is_endless = test.iter().all(|word| matches!(word.text.as_str(), "TRUE" | "(" | ")"));
        if !is_endless {
            self.say_test(keyword, test)?;
        }
        self.block()?;
        self.jump(&head);
        if !is_endless {
            self.return_to(&entry);
            self.say(vec![keyword.becomes("ELSE")])?;
        }
        self.close("while")
    }

    fn choice(&mut self, keyword: &Word) -> Option<()> {
        let entry = self.point();
        let mut exits = Vec::new();
        loop {
            self.say(vec![keyword.becomes(r"\/")])?;
            self.block()?;
            if !self.eat("or") {
                break;
            }
            exits.push(self.return_to(&entry));
        }
        self.merge(exits);
        self.close("either")
    }

    fn binding(&mut self, keyword: &Word) -> Option<()> {
        self.expect_either("(", "")?;
        while !matches!(self.peek(0), ")" | "do") {
            let (name, relation, value) = (self.word()?, self.word()?, self.expression()?);
            let [before, between, after] =
                if relation.text == "=" { ["LET", "==", "IN"] } else { [r"\E", r"\in", ":"] }
                    .map(|text| keyword.becomes(text));
            self.say([vec![before, name, between], value, vec![after]].concat())?;
            let _ = self.eat(",") || self.eat(";");
        }
        self.at += 1;
        self.block()?;
        self.close("with")
    }

    /// `x[i] := a || y := b`. The translator orders them by variable, and writes `x' = [x EXCEPT ![i] = a]`.
    fn assignments(&mut self, first: Word) -> Option<()> {
        let mut parts = Vec::new();
        let mut variable = first;
        loop {
            let path = if self.peek(0) == ":=" { Phrase::new() } else { self.expression()? };
            self.expect(":=")?;
            let update = [path, vec![variable.becomes("=")], self.expression()?].concat();
            parts.push((variable, update));
            if !self.eat("||") {
                break;
            }
            variable = self.word()?;
        }
        parts.sort_by(|one, other| one.0.text.cmp(&other.0.text));
        for updates in parts.chunk_by(|one, other| one.0.text == other.0.text) {
            let variable = &updates[0].0;
            self.say(vec![variable.clone(), variable.becomes("'")])?;
            self.action()?.phrases.extend(updates.iter().map(|(_, update)| update.clone()));
            self.assigned.insert(variable.text.clone());
        }
        Some(())
    }

    fn macro_call(&mut self, name: &Word) -> Option<()> {
        // An argument is primed where the macro uses it.
        let assigned = std::mem::take(&mut self.assigned);
        let arguments = self.arguments()?;
        self.assigned = assigned;
        if self.is_in_macro {
            return Some(());
        }
        let (parameters, body) = self.macros.get(&name.text)?;
        let mut expanded = Phrase::new();
        for (index, word) in body.iter().enumerate() {
            match parameters.iter().position(|parameter| parameter.text == word.text) {
                Some(position) if !is_field(body, index) => {
                    expanded.extend(arguments.get(position)?.iter().map(Word::placed))
                }
                _ => expanded.push(word.clone()),
            }
            (self.expanded_words + expanded.len() <= MAX_EXPANDED_WORDS).then_some(())?;
        }
        self.expanded_words += expanded.len();
        let caller = (std::mem::replace(&mut self.words, expanded), std::mem::take(&mut self.at));
        self.statements()?;
        (self.words, self.at) = caller;
        Some(())
    }
}
