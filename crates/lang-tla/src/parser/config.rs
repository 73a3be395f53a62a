//! The `.cfg` file, which says what model of a specification to check.

use certes_syntax::{Cursor, Diagnostic, Source};

use super::ast::{Name, Place};
use super::cursor::{Parse, Parsed, Parser};
use super::lexer::Kind;

#[derive(Clone, Debug, Default)]
pub(crate) struct Config {
    pub(crate) settings: Vec<Setting>,
    /// The names that follow each keyword, in order.
    named: Vec<(Section, Name)>,
    pub(crate) check_deadlock: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Specification,
    Init,
    Next,
    Symmetry,
    View,
    Alias,
    Invariant,
    Property,
    Constraint,
    ActionConstraint,
    Postcondition,
    Possible,
    Constant,
    CheckDeadlock,
}

const SECTIONS: &[(&str, Section)] = &[
    ("SPECIFICATION", Section::Specification),
    ("INIT", Section::Init),
    ("NEXT", Section::Next),
    ("SYMMETRY", Section::Symmetry),
    ("VIEW", Section::View),
    ("ALIAS", Section::Alias),
    ("INVARIANT", Section::Invariant),
    ("INVARIANTS", Section::Invariant),
    ("PROPERTY", Section::Property),
    ("PROPERTIES", Section::Property),
    ("CONSTRAINT", Section::Constraint),
    ("CONSTRAINTS", Section::Constraint),
    ("ACTION_CONSTRAINT", Section::ActionConstraint),
    ("ACTION_CONSTRAINTS", Section::ActionConstraint),
    ("POSTCONDITION", Section::Postcondition),
    ("POSTCONDITIONS", Section::Postcondition),
    ("_POSSIBLE", Section::Possible),
    ("CONSTANT", Section::Constant),
    ("CONSTANTS", Section::Constant),
    ("CHECK_DEADLOCK", Section::CheckDeadlock),
];

/// `name = value` or `name <- definition`, perhaps for the name in another module.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    /// It may be `Instance!Name`.
    pub(crate) name: Name,
    /// In `F(1, 2) = 3`, where the operator has that value.
    pub(crate) arguments: Vec<Literal>,
    pub(crate) module: Option<Name>,
    pub(crate) replacement: Replacement,
}

#[derive(Clone, Debug)]
pub(crate) enum Replacement {
    Value(Literal),
    Definition(Name),
}

#[derive(Clone, Debug)]
pub(crate) enum Literal {
    Number(i32),
    Text(String),
    Boolean(bool),
    ModelValue(String),
    Set(Vec<Literal>, Place),
}

impl Config {
    pub(crate) fn parse(source: &Source, file: u32) -> Parse<Parsed<Self>> {
        Parser::new(source, file, 0)?.whole(Parser::config)
    }

    pub(crate) fn named(&self) -> &[(Section, Name)] {
        &self.named
    }

    pub(crate) fn all(&self, section: Section) -> impl Iterator<Item = &Name> {
        self.named.iter().filter(move |(each, _)| *each == section).map(|(_, name)| name)
    }

    pub(crate) fn one(&self, section: Section) -> Option<&Name> {
        self.all(section).next()
    }
}

/// Parses a source that is one value, as a configuration writes it.
pub(crate) fn parse_literal(source: &Source, file: u32) -> Parse<Parsed<Literal>> {
    Parser::new(source, file, 0)?.whole(Parser::literal)
}

impl Parser<'_> {
    fn section(&self) -> Option<(&'static str, Section)> {
        let word = if let Kind::Word(word) = self.peek() { word } else { self.symbol() };
        SECTIONS.iter().copied().find(|(keyword, _)| *keyword == word)
    }

    fn config(&mut self) -> Parse<Config> {
        let mut config = Config::default();
        while *self.peek() != Kind::End {
            let Some((keyword, section)) = self.section() else {
                let error = self.expected("a keyword such as SPECIFICATION, CONSTANT or INVARIANT");
                let Kind::Word(word) = self.peek() else { return Err(error) };
                return Err(error.suggest(word, SECTIONS.iter().map(|(keyword, _)| keyword)));
            };
            let place = self.advance();
            match section {
                Section::CheckDeadlock => match self.literal()? {
                    Literal::Boolean(checks) => config.check_deadlock = Some(checks),
                    _ => return Err(self.error(self.since(place), "CHECK_DEADLOCK takes TRUE or FALSE")),
                },
                Section::Specification
                | Section::Init
                | Section::Next
                | Section::Symmetry
                | Section::View
                | Section::Alias => {
                    if config.one(section).is_some() {
                        return Err(self.error(place, format!("{keyword} is given twice")));
                    } else if self.section().is_some() {
                        return Err(self.expected("a name"));
                    }
                    config.named.push((section, self.name()?));
                }
                _ => {
                    while self.section().is_none() && *self.peek() != Kind::End {
                        match section {
                            Section::Constant => config.settings.push(self.setting()?),
                            _ => config.named.push((section, self.name()?)),
                        }
                        self.eat(",");
                    }
                }
            }
        }
        Ok(config)
    }

    fn operator(&mut self) -> Parse<Name> {
        if super::operators::infix(self.symbol()).is_some() {
            Ok(self.named(self.symbol()))
        } else {
            self.name()
        }
    }

    fn setting(&mut self) -> Parse<Setting> {
        let mut name = self.operator()?;
        if self.eat("!") {
            name = Name {
                text: format!("{}!{}", name.text, self.operator()?.text),
                place: self.since(name.place),
            };
            if self.is("!") {
                return Err(self.point(Diagnostic::unsupported("cannot replace a name of a nested instance")));
            }
        }
        let mut arguments = Vec::new();
        if self.eat("(") {
            arguments = self.separated(Self::literal)?;
            self.expect(")")?;
            if !self.is("=") {
                return Err(self.expected("`=`").with_help("to replace an operator, write `Name <- Other`"));
            }
        }
        let is_value = self.eat("=");
        if !is_value && !self.eat("<-") {
            let error = self.expected("`=` or `<-`");
            return Err(error.suggest(&name.text, SECTIONS.iter().map(|(keyword, _)| keyword)));
        }
        let module = if self.eat("[") { Some(self.name()?) } else { None };
        if module.is_some() {
            self.expect("]")?;
        }
        let replacement = if is_value {
            Replacement::Value(self.literal()?)
        } else {
            Replacement::Definition(self.operator()?)
        };
        Ok(Setting { name, arguments, module, replacement })
    }

    fn literal(&mut self) -> Parse<Literal> {
        let start = self.place();
        if self.eat("{") {
            let items = if self.symbol() == "}" {
                Vec::new()
            } else {
                self.nested(|parser| parser.separated(Self::literal))?
            };
            self.expect("}")?;
            return Ok(Literal::Set(items, self.since(start)));
        }
        let sign = if self.eat("-") { -1 } else { 1 };
        let literal = match self.peek() {
            Kind::Number(number) => Literal::Number(
                i32::try_from(sign * number)
                    .map_err(|_| self.error(self.place(), "integers have 32 bits"))?,
            ),
            _ if sign < 0 => return Err(self.expected("a number")),
            Kind::Text(text) => Literal::Text(text.clone()),
            Kind::Word(word) if word == "TRUE" || word == "FALSE" => Literal::Boolean(word == "TRUE"),
            Kind::Word(word) if self.section().is_none() => Literal::ModelValue(word.clone()),
            // The keywords of TLA+, such as `NEW`, are not those of a configuration.
            Kind::Symbol(word)
                if word.bytes().all(|byte| byte.is_ascii_uppercase()) && self.section().is_none() =>
            {
                Literal::ModelValue((*word).into())
            }
            _ => {
                return Err(self.expected("a number, a string, a model value or a set").with_help(
                    "for any other value, define it in the module and write `name <- Definition`",
                ));
            }
        };
        self.advance();
        Ok(literal)
    }
}
