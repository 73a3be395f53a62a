//! A complete verifier for a small language of its own, on the public API of `certes-vcgen`.
//!
//! ```text
//! cargo run -p certes-examples --bin own_verifier -- examples/programs/divide.tally
//!
//! statement = "input" name | "let" name "=" expr | name ":=" expr | "assume" expr | "assert" expr
//!           | "if" expr block ["else" block] | "while" expr {"keeps" expr} ["lowers" expr] block
//! block     = "{" {statement} "}"
//! ```
//!
//! It parses straight into vcgen's program, and leaves types, obligations, proofs and failures to that.

use std::process::ExitCode;
use std::time::Duration;

use certes_vcgen::{
    BigInt, Budget, Expr, Loop, Op, Pool, Procedure, Program, QueryLimits, Solver, Span, Stmt, Type, Var,
    Verdict,
};

/// A message and its place.
type Fault = (String, Option<Span>);

const MAX_NESTING: usize = 200;

/// Infix operators, loosest first.
const LEVELS: [&[(&str, Op)]; 5] = [
    &[("or", Op::Or)],
    &[("and", Op::And)],
    &[("=", Op::Eq), ("!=", Op::Ne), ("<", Op::Lt), ("<=", Op::Le), (">", Op::Gt), (">=", Op::Ge)],
    &[("+", Op::Add), ("-", Op::Sub)],
    &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)],
];

struct Parser<'a> {
    text: &'a str,
    /// The next token.
    token: Span,
    /// Where the previous token ends.
    end: usize,
    scope: Vec<Var>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        &self.text[self.token.range()]
    }

    fn advance(&mut self) -> &'a str {
        let current = self.peek();
        self.end = self.token.end();
        let mut rest = self.text[self.end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        let length = match rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()) {
            0 if [":=", "!=", "<=", ">="].iter().any(|pair| rest.starts_with(pair)) => 2,
            0 => rest.chars().next().map_or(0, char::len_utf8),
            word => word,
        };
        self.token = Span::new(0, length).shifted(self.text.len() - rest.len());
        current
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.advance() == token
    }

    fn expected<T>(&self, what: &str) -> Result<T, Fault> {
        Err((format!("expected {what}, found `{}`", self.peek()), Some(self.token)))
    }

    fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.depth == MAX_NESTING {
            return self.expected("less nesting");
        }
        self.depth += 1;
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn name(&mut self) -> Result<&'a str, Fault> {
        if self.peek().starts_with(char::is_alphabetic) {
            Ok(self.advance())
        } else {
            self.expected("a name")
        }
    }

    fn variable(&mut self) -> Result<Var, Fault> {
        let found = self.scope.iter().rfind(|var| var.name() == self.peek()).cloned();
        found.map_or_else(|| self.expected("a declared variable"), Ok).inspect(|_| _ = self.advance())
    }

    fn operand(&mut self) -> Result<Expr, Fault> {
        if let Ok(number) = self.peek().parse::<BigInt>() {
            self.advance();
            Ok(number.into())
        } else if self.eat("-") {
            Ok(-self.nested(Self::operand)?)
        } else if self.eat("not") {
            Ok(!self.nested(Self::operand)?)
        } else if self.eat("(") {
            let inner = self.nested(|this| this.expr(0))?;
            self.expect(")").map(|()| inner)
        } else {
            Ok(self.variable()?.expr())
        }
    }

    fn expr(&mut self, level: usize) -> Result<Expr, Fault> {
        let start = self.token.start();
        let Some(operators) = LEVELS.get(level) else {
            return Ok(self.operand()?.at(Span::new(start, self.end)));
        };
        let mut left = self.expr(level + 1)?;
        while let Some((_, op)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) {
            left = Expr::apply(op.clone(), [left, self.expr(level + 1)?]).at(Span::new(start, self.end));
        }
        Ok(left)
    }

    fn statements(&mut self, until: &str) -> Result<Vec<Stmt>, Fault> {
        let (outer, mut statements) = (self.scope.len(), Vec::new());
        while !self.eat(until) {
            let start = self.token.start();
            statements.push(self.statement()?.at(Span::new(start, self.end)));
        }
        self.scope.truncate(outer);
        Ok(statements)
    }

    fn block(&mut self) -> Result<Vec<Stmt>, Fault> {
        self.expect("{").and_then(|()| self.nested(|this| this.statements("}")))
    }

    fn statement(&mut self) -> Result<Stmt, Fault> {
        Ok(if self.eat("input") {
            let var = Var::new(self.name()?, Type::Int);
            self.scope.push(var.clone());
            Stmt::declare_any(&var)
        } else if self.eat("let") {
            let (name, (), value) = (self.name()?, self.expect("=")?, self.expr(0)?);
            let var = Var::new(name, value.ty().map_err(located)?.clone());
            self.scope.push(var.clone());
            Stmt::declare(&var, value)
        } else if self.eat("assume") {
            Stmt::assume(self.expr(0)?)
        } else if self.eat("assert") {
            Stmt::assert(self.expr(0)?)
        } else if self.eat("if") {
            Stmt::if_else(
                self.expr(0)?,
                self.block()?,
                if self.eat("else") { self.block()? } else { Vec::new() },
            )
        } else if self.eat("while") {
            let mut looping = Loop::new(self.expr(0)?);
            while self.eat("keeps") {
                looping = looping.invariant(self.expr(0)?);
            }
            if self.eat("lowers") {
                looping = looping.decreases(self.expr(0)?);
            }
            looping.body(self.block()?)
        } else {
            let (var, (), value) = (self.variable()?, self.expect(":=")?, self.expr(0)?);
            Stmt::assign(&var, value)
        })
    }
}

fn located(error: certes_vcgen::Error) -> Fault {
    (error.to_string(), error.span())
}

fn line(text: &str, span: Option<Span>) -> String {
    span.map_or_else(String::new, |span| format!("line {}: ", text[..span.start()].split('\n').count()))
}

/// Whether the program holds, and a line about each obligation, premise and contradiction.
fn verify(text: &str) -> Result<(bool, Vec<String>), Fault> {
    let mut parser = Parser { text, token: Span::default(), end: 0, scope: Vec::new(), depth: 0 };
    parser.advance();
    let main = Procedure::new("main").body(parser.statements("")?);
    let conditions = Program::builder()
        .procedure(main)
        .build()
        .and_then(|program| program.conditions())
        .map_err(located)?;

    let solver = Solver::discover().map_err(|error| (error.to_string(), None))?;
    let pool = Pool::new(solver).with_limits(QueryLimits::new().with_time(Duration::from_secs(10)));
    let report = conditions.prove(&pool, &Budget::unlimited());

    let mut lines = Vec::new();
    for finding in report.findings() {
        let (obligation, verdict) = (finding.obligation(), finding.verdict());
        lines.push(format!("{}{}: {verdict}", line(text, obligation.span()), obligation.statement()));
        if let Verdict::Unproved(_) = verdict {
            lines.push(obligation.sequent().to_string());
        }
    }
    lines.extend(
        report.premises().iter().map(|premise| format!("{}given {premise}", line(text, premise.span()))),
    );
    lines.extend(report.contradictions().map(|reach| format!("{}{reach}", line(text, reach.span()))));
    Ok((report.holds(), lines))
}

const SAMPLE: &str = include_str!("../../programs/divide.tally");

fn main() -> std::io::Result<ExitCode> {
    let text = std::env::args_os().nth(1).map_or_else(|| Ok(SAMPLE.to_owned()), std::fs::read_to_string)?;
    Ok(match verify(&text) {
        Ok((holds, lines)) => {
            println!("{}", lines.join("\n"));
            u8::from(!holds).into()
        }
        Err((message, span)) => {
            eprintln!("{}{message}", line(&text, span));
            2.into()
        }
    })
}

#[test]
fn the_sample_holds_and_its_mutants_do_not() {
    let says = |from, to| verify(&SAMPLE.replace(from, to)).map(|(holds, lines)| (holds, lines.join("\n")));
    assert!(says("", "").is_ok_and(|(holds, text)| holds && text.contains("line 4: given")));
    assert!(
        says("rest >= d", "rest > d")
            .is_ok_and(|(holds, text)| !holds && text.contains("an execution fails"))
    );
    assert!(says("keeps rest >= 0", "").is_ok_and(|(holds, text)| !holds && text.contains("too weak")));
    assert!(
        says("q + 1", "q + (1 < 2)")
            .is_err_and(|(message, span)| message.contains("(Int, Bool)") && span.is_some())
    );
}
