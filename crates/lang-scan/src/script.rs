use std::time::Duration;

use certes_controller::model_check::mtl::{
    Atom, AtomKind, Comparison, Formula, Function, Node, Operand, Subformula, Temporal,
};
use certes_controller::{Clause, Controller, Expr, Op, Type};
use certes_syntax::{Diagnostic, Outline, Source, Span, with_stack};
use indexmap::IndexMap;

use crate::Settings;
use crate::joined::Joined;
use crate::names::Names;
use crate::parser::{self, Parser};

/// A `.scan` file, or one of Structured Text, that is parsed and checked.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) controller: Controller,
    pub(crate) names: Names,
    pub(crate) outline: Outline,
    pub(crate) notes: Vec<Diagnostic>,
    pub(crate) joined: Joined,
}

impl Script {
    /// Reads a controller, or gives the first error in it.
    pub fn parse(source: &Source) -> Result<Self, Diagnostic> {
        Self::parse_with(source, [])
    }

    /// As [`parse`](Self::parse), with other values for some of its constants.
    pub fn parse_with<'a>(
        source: &Source,
        constants: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Diagnostic> {
        parser::program(source, Vec::from_iter(constants))
    }

    /// Reads one `PROGRAM`, `FUNCTION_BLOCK` or `FUNCTION` of plain IEC 61131-3 Structured Text, with all that it
    /// uses of the file. A scan calls it once.
    ///
    /// ```
    /// use std::time::Duration;
    /// use certes_lang_scan::{Script, Settings, Source};
    ///
    /// let source = Source::new("horn.st", "
    ///     PROGRAM Horn
    ///     VAR door AT %IX0.0 : BOOL; horn AT %QX0.0 : BOOL; ajar : TON; END_VAR
    ///     ajar(IN := door, PT := T#2s, Q => horn);
    ///     END_PROGRAM");
    /// let settings = Settings::new().with_period(Duration::from_millis(10));
    /// let script = Script::parse_structured_text(&source, &settings)?;
    /// assert_eq!(script.controller().inputs()[0].name(), "door");
    /// # Ok::<(), certes_lang_scan::Diagnostic>(())
    /// ```
    pub fn parse_structured_text(source: &Source, settings: &Settings) -> Result<Self, Diagnostic> {
        parser::project(source, settings)
    }

    /// The `INTERVAL` of the task in a file of Structured Text, if there is exactly one and all its programs run in that.
    pub fn task_interval(source: &Source) -> Result<Option<Duration>, Diagnostic> {
        parser::task_interval(source)
    }

    /// The units of a file of Structured Text among which one must be [named](Settings::with_unit). There are none if
    /// the file says what a scan calls.
    pub fn separate_units(source: &Source) -> Result<Vec<String>, Diagnostic> {
        parser::separate_units(source)
    }

    /// Where PLCs differ in what the file means, so that its controller has the runs of each.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.notes
    }

    /// The file and the place in it that a span of the controller stands for. That is the same span of the source,
    /// unless it lies in what was taken from [another file](Settings::with_other_file).
    pub fn locate(&self, span: Span) -> (&Source, Span) {
        self.joined.locate(span)
    }

    /// The other files from which something was taken.
    pub fn other_files(&self) -> Vec<&Source> {
        let lenders = self.joined.lenders().filter(|file| file.name() != parser::LIBRARY.name());
        let files = IndexMap::<_, _>::from_iter(lenders.map(|file| (file.name(), file)));
        files.into_values().collect()
    }

    /// The controller, whose spans are [places](Self::locate) in the source.
    pub fn controller(&self) -> &Controller {
        &self.controller
    }

    /// Its declarations, and what each name refers to.
    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// A condition over the controller's names, for [`Controller::checker`].
    pub fn condition(&self, source: &Source) -> Result<Expr, Diagnostic> {
        self.read(source, self.names.clone())
    }

    fn read(&self, source: &Source, names: Names) -> Result<Expr, Diagnostic> {
        let condition = Parser::whole(source, names, &Type::Bool)?;
        self.controller
            .admit(&condition)
            .map_err(|error| parser::diagnostic(source, &error, Default::default()))?;
        Ok(condition)
    }

    /// Makes a formula an assumption of the controller, on which its obligations can rest too, if it is `G` of a
    /// condition on one scan's inputs. It tells whether it is.
    pub fn assume(&mut self, formula: &Formula<Atom>, source: &Source, reason: &str) -> bool {
        let root = formula.root();
        let is_always = matches!(root.node(), Node::Timed(Temporal::Always, interval) if interval.is_all());
        let condition =
            root.operands().next().filter(|_| is_always).and_then(|body| self.proposition(body, source));
        let clause = condition.and_then(|condition| Clause::new(formula.to_string(), condition).ok());
        clause.is_some_and(|clause| self.controller.assume(clause.because(reason)).is_ok())
    }

    /// A formula that has no temporal operator, as one condition.
    fn proposition(&self, formula: Subformula<'_, Atom>, source: &Source) -> Option<Expr> {
        let op = match formula.node() {
            Node::Constant(value) => return Some((*value).into()),
            Node::Atom(atom) => return self.atom(atom, source).ok(),
            Node::Not => Op::Not,
            Node::And => Op::And,
            Node::Or => Op::Or,
            Node::Implies => Op::Implies,
            Node::Iff => Op::Eq,
            _ => return None,
        };
        let operands = formula.operands().map(|operand| with_stack(|| self.proposition(operand, source)));
        Expr::apply(op, operands.collect::<Option<Vec<_>>>()?).ok()
    }

    /// An atom of a formula that was parsed from `source`, for [`Controller::checker`].
    pub fn atom(&self, atom: &Atom, source: &Source) -> Result<Expr, Diagnostic> {
        if atom.calls(Function::Missing) && self.names.get("missing").is_none() {
            return Err(
                Diagnostic::unsupported("on a model, `missing` is not supported").at(source, atom.span())
            );
        }
        let bracketed = |operand: &Operand| format!("({}\n)", operand.text());
        let text = match atom.kind() {
            AtomKind::Test(operand) => operand.text().to_owned(),
            AtomKind::Compare(left, comparison, right) => {
                let symbol = if *comparison == Comparison::Ne { "<>" } else { comparison.symbol() };
                format!("{} {symbol} {}", bracketed(left), bracketed(right))
            }
            _ => {
                return Err(Diagnostic::unsupported("this form of atom is not supported here")
                    .at(source, atom.span()));
            }
        };
        let names = Names { is_in_atom: true, ..self.names.clone() };
        self.read(&Source::new(source.name(), text), names).map_err(|error| error.at(source, atom.span()))
    }
}
