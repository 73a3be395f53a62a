//! `for`, as a loop with a counter. The counter's bounds and the loop's end are proved without any written clause.

use certes_syntax::{Span, with_stack};
use certes_vcgen::{BigInt, Clause, Expr, Loop, Stmt, Type, Value, Var};

use super::scope::Binding;
use super::{Lowerer, Typed};
use crate::Result;
use crate::ast::{Form, Generator, Name, Node};
use crate::contract::{LoopContract, Place};
use crate::mentions::Mentions;
use crate::notation::position_name;
use crate::types::Ty;

/// The values of a counter. Its parts were evaluated before the loop, and cannot change.
struct Range {
    start: Expr,
    end: Expr,
    is_inclusive: bool,
    step: Expr,
}

impl Range {
    fn indices_of(sequence: &Expr) -> Self {
        Self { start: 0.into(), end: sequence.length(), is_inclusive: false, step: 1.into() }
    }

    /// The first if it counts up, and the second if it counts down.
    fn by_direction(&self, up: Expr, down: Expr) -> Expr {
        match self.step.as_literal() {
            Some(Value::Int(step)) if *step > BigInt::ZERO => up,
            Some(Value::Int(step)) if *step < BigInt::ZERO => down,
            _ => self.step.gt(0).ite(up, down),
        }
    }

    /// Whether a value has not passed the end. A step of 0 gives no values.
    fn goes_on(&self, value: &Expr) -> Expr {
        let (up, down) = match self.is_inclusive {
            true => (value.le(&self.end), value.ge(&self.end)),
            false => (value.lt(&self.end), value.gt(&self.end)),
        };
        let inside = self.by_direction(up, down);
        if self.step.as_literal().is_some_and(|step| *step != 0.into()) {
            inside
        } else {
            self.step.differs(0).and(inside)
        }
    }

    /// That the counter is at the start, or one step past a value of the range.
    fn bounds(&self, counter: &Expr) -> Vec<Expr> {
        let started = self.by_direction(self.start.le(counter), counter.le(&self.start));
        let at_start = counter.equals(&self.start);
        let mut bounds = vec![started, at_start.or(self.goes_on(&(counter - &self.step)))];
        // For a step that is no literal this would not be linear, and solvers give up on it.
        if matches!(self.step.as_literal(), Some(Value::Int(step)) if step.bits() > 1) {
            bounds.push(at_start.or(((counter - &self.start) % &self.step).equals(0)));
        }
        bounds
    }
}

/// What one generator runs through.
struct Course {
    range: Range,
    /// The sequence and the type of its elements, if the variable is an element and not the counter.
    elements: Option<(Expr, Ty)>,
}

/// What is left of a `for`, from one of its generators on.
#[derive(Clone, Copy)]
struct Rest<'n, 'a> {
    generators: &'n [Generator<'a>],
    /// The position of the generator, and of its `Invariant` in the body.
    at: usize,
    /// The first `Invariant` lists what all of them may write.
    modifies: Option<&'n [Place<'a>]>,
    body: &'n Node<'a>,
    span: Span,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn for_loop(
        &mut self,
        generators: &[Generator<'a>],
        body: &Node<'a>,
        span: Span,
    ) -> Result<()> {
        let modifies = LoopContract::of(self.source, body, 0)?.modifies;
        let rest = Rest { generators, at: 0, modifies: modifies.as_deref(), body, span };
        let statements = self.generate(rest)?;
        self.emit(Stmt::block(statements));
        Ok(())
    }

    fn generate(&mut self, rest: Rest<'_, 'a>) -> Result<Vec<Stmt>> {
        let Some(generator) = rest.generators.get(rest.at) else {
            let statements = rest.body.statements();
            let is_invariant = |statement: &&Node<'a>| statement.arguments_of("Invariant").is_some();
            let written = statements.iter().take(rest.at).take_while(is_invariant).count();
            return self.loop_body(&statements[written..]);
        };
        Ok(self.capture(|this| this.scoped(|this| with_stack(|| this.generator(generator, rest))))?.0)
    }

    fn generator(&mut self, generator: &Generator<'a>, rest: Rest<'_, 'a>) -> Result<()> {
        let name = generator.variable;
        let span = if rest.at == 0 { rest.span } else { name.span.to(generator.range.span) };
        let contract = LoopContract::of(self.source, rest.body, rest.at)?;
        if rest.at > 0 && contract.modifies.is_some() {
            return self.error(span, "`Modifies` belongs in the first `Invariant` of a `for`");
        }
        let (Course { range, elements }, mut aliases) = self.course(&generator.range)?;

        // 1. The variable is the counter, or the element at the counter.
        let counter = Var::new(
            if elements.is_some() { position_name(name.text) } else { name.text.to_owned() },
            Type::Int,
        );
        self.emit(Stmt::declare(&counter, &range.start).at(name.span));
        self.remarks.counters.insert(counter.clone());
        let element = elements.map(|(sequence, ty)| {
            (Var::new(name.text, ty.lowered()), sequence.get(&counter).at(name.span), ty)
        });
        let (var, ty) = element.as_ref().map_or((&counter, &Ty::Z), |(var, _, ty)| (var, ty));
        aliases.extend(ty.holds_mutable().then(|| var.clone()));
        let mut head = self.loop_head(rest.modifies, true)?;
        let position = element.is_some().then(|| counter.clone());
        self.bind(name, Binding { position, ..Binding::new(name, var, ty.clone()) })?;

        // 2. The clauses hold before each iteration and after the last, when there is no element to speak of.
        if rest.at == 0 {
            self.note_loop(&head, &contract, span);
        }
        let guard = range.goes_on(&counter.expr()).at(generator.range.span);
        let bounds = range.bounds(&counter.expr()).into_iter();
        head.clauses.extend(bounds.map(|bound| Clause::labelled("range", bound.at(generator.range.span))));
        for node in &contract.claims {
            let mut claim = self.claim(node)?;
            if let Some((var, value, _)) = &element
                && Mentions::of_statements(std::slice::from_ref(node)).free.contains(name.text)
            {
                claim = guard.implies(Expr::let_in(var, value, claim)).at(node.span);
            }
            head.clauses.push(claim.into());
        }
        head.hidden.push(counter.clone());

        // 3. The body runs where the filter holds, and the counter then takes a step.
        let mut body =
            Vec::from_iter(element.iter().map(|(var, value, _)| Stmt::declare(var, value).at(name.span)));
        body.extend(
            self.borrowing(aliases, |this| this.filtered(generator, Rest { at: rest.at + 1, ..rest }))?,
        );
        body.push(Stmt::assign(&counter, &counter + &range.step));
        let remaining =
            range.by_direction(&range.end - &counter, &counter - &range.end).at(generator.range.span);
        self.emit_loop(head, Loop::new(guard).decreases(remaining), body, span)
    }

    fn filtered(&mut self, generator: &Generator<'a>, rest: Rest<'_, 'a>) -> Result<Vec<Stmt>> {
        let Some(filter) = &generator.filter else { return self.generate(rest) };
        let (mut statements, test) = self.capture(|this| this.typed(filter, &Ty::Bool))?;
        statements.push(Stmt::if_then(test.expr, self.generate(rest)?).at(filter.span));
        Ok(statements)
    }

    /// Also gives the variables that the loop reads its elements from as it goes.
    fn course(&mut self, node: &Node<'a>) -> Result<(Course, Vec<Var>)> {
        let (bounds, step) = match &*node.form {
            Form::Infix(operator, bounds, step) if operator.text == "by" => (bounds, Some(step)),
            _ => (node, None),
        };
        let (sequence, by_index) = match (&*bounds.form, step) {
            (Form::Infix(operator, start, end), _) if matches!(operator.text, "until" | "to") => {
                let start = self.bound(start)?;
                let end = self.bound(end)?;
                let step = step.map_or(Ok(1.into()), |step| self.bound(step))?;
                let range = Range { start, end, is_inclusive: operator.text == "to", step };
                return Ok((Course { range, elements: None }, Vec::new()));
            }
            (_, Some(_)) => return self.unsupported(node.span, "`by` after anything but `until` or `to`"),
            (Form::Select(sequence, member), _) if member.text == "indices" => (sequence, true),
            _ => (node, false),
        };
        let value = self.operand(sequence, None)?;
        let ty = value.ty.clone();
        let Some(element) =
            ty.as_sequence().filter(|sequence| sequence.index == Ty::Z).map(|sequence| &sequence.element)
        else {
            return self.unsupported(node.span, format!("`for` over {ty}"));
        };
        let is_live = !by_index && ty.holds_mutable();
        let aliases = if is_live { self.mutable_variables_in(sequence) } else { Vec::new() };
        let fixed = self.frozen(value, sequence.span);
        let elements = (!by_index).then(|| (fixed.clone(), element.clone()));
        Ok((Course { range: Range::indices_of(&fixed), elements }, aliases))
    }

    fn bound(&mut self, node: &Node<'a>) -> Result<Expr> {
        let value = self.operand(node, None)?;
        if value.ty != Ty::Z {
            return self.unsupported(node.span, format!("a range of {}", value.ty));
        }
        Ok(self.frozen(value, node.span))
    }

    /// A value as it is now, whatever the loop writes.
    fn frozen(&mut self, value: Typed, span: Span) -> Expr {
        let is_constant = |binding: Binding| {
            binding.value.as_var() == value.expr.as_var() && !binding.is_var && !binding.ty.holds_mutable()
        };
        let binding = value.expr.as_var().and_then(|var| self.find(var.name()));
        if value.expr.as_literal().is_some() || binding.is_some_and(is_constant) {
            return value.expr;
        }
        let copy = self.temporary(span, &value.ty);
        self.emit(Stmt::declare(&copy, value.expr).at(span));
        copy.expr()
    }

    /// `Idx[Z](e)`: where the element of a `for` is in its sequence.
    pub(super) fn position_of(&mut self, element: Name<'a>, span: Span) -> Result<Typed> {
        match self.lookup(element)?.position {
            Some(position) => Ok(self.value(&position, Ty::Z)),
            None => self.unsupported(span, "`Idx` of anything but the variable of a `for` over elements"),
        }
    }
}
