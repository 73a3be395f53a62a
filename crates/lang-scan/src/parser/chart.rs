//! The charts of a `.scan` file: steps, transitions and liveness.

use certes_controller::{BuildError, Chart, ControllerBuilder, Expr, Op, Step, Type};
use certes_syntax::{Cursor, Span, SymbolKind};

use super::{Parsed, Parser};
use crate::lexer::{Kind, Spelt};
use crate::names::Meaning;

impl Parser<'_> {
    pub(super) fn chart(&mut self) -> Parsed<()> {
        let name = self.name()?;
        self.outline.declare(name.text, SymbolKind::Module, name.span);
        let mut chart = self.build(name.span, |builder| builder.chart(name.text, name.span))?;
        // A transition may name a step that stands below it.
        let mut ahead = self.next;
        while ahead.kind != Kind::End && !ahead.is("END_CHART") {
            let next = self.lexer.after(ahead);
            if ahead.is("STEP") || ahead.is("INITIAL_STEP") {
                let step = self.builder.step(&mut chart, next.text, ahead.is("INITIAL_STEP"));
                self.declare(
                    next,
                    Meaning::Step(step.map_err(|error| self.error(next.span, error.to_string()))?),
                    false,
                )?;
            }
            ahead = next;
        }
        self.unit.chart = Some(chart);
        while !self.next.is("END_CHART") {
            self.chart_item()?;
        }
        let chart = self.unit.chart.take().ok_or_else(|| self.expected("a chart"))?;
        self.close("END_CHART")?;
        self.build(name.span.to(self.last), |builder| builder.run_chart(chart))
    }

    pub(super) fn in_chart<T>(
        &mut self,
        start: Span,
        build: impl FnOnce(&mut ControllerBuilder, &mut Chart) -> Result<T, BuildError>,
    ) -> Parsed<T> {
        let Some(chart) = &mut self.unit.chart else {
            return Err(self.error(start, "a step's time can be read only in its chart"));
        };
        let built = build(&mut self.builder, chart);
        self.built(start, built)
    }

    fn chart_item(&mut self) -> Parsed<()> {
        let start = self.next.span;
        if self.eat("STEP") || self.eat("INITIAL_STEP") {
            let step = self.step()?;
            self.eat(":");
            let body = self.statements()?;
            self.close("END_STEP")?;
            self.in_chart(start, |_, chart| if body.is_empty() { Ok(()) } else { chart.action(&step, body) })
        } else if self.eat("TRANSITION") {
            let (from, to) = (self.steps("FROM")?, self.steps("TO")?);
            let span = start.to(self.last);
            self.expect(":=")?;
            let guard = self.value(&Type::Bool)?;
            self.expect(";")?;
            _ = self.eat("END_TRANSITION") && self.eat(";");
            self.in_chart(start, |_, chart| chart.transition(&from, &to, guard, span))
        } else if self.eat("LIVENESS") {
            let from = self.expect("FROM").and_then(|()| self.step())?;
            let to = self.expect("EVENTUALLY").and_then(|()| self.step())?;
            let span = start.to(self.last);
            self.expect(";")?;
            self.in_chart(start, |_, chart| chart.liveness(&from, &to, span))
        } else {
            Err(self.expected("STEP, INITIAL_STEP, TRANSITION, LIVENESS or END_CHART"))
        }
    }

    pub(super) fn step(&mut self) -> Parsed<Step> {
        let name = self.name()?;
        let Meaning::Step(step) = self.resolve(name)? else {
            return Err(self.error(name.span, format!("`{}` is not a step", name.text)));
        };
        Ok(step)
    }

    pub(super) fn steps(&mut self, keyword: &str) -> Parsed<Vec<Step>> {
        self.expect(keyword)?;
        if !self.eat("(") {
            return Ok(vec![self.step()?]);
        }
        let steps = self.separated(Self::step)?;
        self.expect(")").map(|()| steps)
    }

    /// The comparison and the constant after `.T`. A clock that is only compared can stop at the longest time asked.
    pub(super) fn step_time(&mut self, step: &Step, start: Span) -> Parsed<Expr> {
        if !self.at(&[">=", ">", "<", "<="]) {
            return Err(self
                .expected("`>=`, `>`, `<` or `<=`")
                .with_help("a step's time can only be compared with a constant"));
        }
        let (comparison, operand) = (self.advance().text, self.summand()?);
        let time = operand
            .integer()
            .and_then(|time| i32::try_from(time.checked_add(matches!(comparison, ">" | "<=").into())?).ok());
        let time = time.ok_or_else(|| self.error(operand.span, "this must be a constant time"))?;
        self.in_chart(start, |builder, chart| match builder.active_for(chart, step, time)? {
            reached if comparison.starts_with('>') => Ok(reached),
            reached => Expr::from(step.active()).with(Op::And, reached.not()?),
        })
    }
}
