//! Types, variables and functions.

use certes_controller::{
    Clause, ControllerBuilder, Expr, Function, FunctionBuilder, MAX_ARRAY_LENGTH, Op, Stmt, Type, Value,
};
use certes_syntax::{Cursor, Source, SymbolKind};

use super::{Parsed, Parser};
use crate::lexer::{Spelt, Token};
use crate::names::{Meaning, elementary};

/// `a, b : INT (0..9) := 1`.
struct Declaration<'a> {
    names: Vec<Token<'a>>,
    ty: Type,
    range: Option<[Value; 2]>,
    initial: Option<Value>,
}

impl<'a> Parser<'a> {
    pub(super) fn types(&mut self) -> Parsed<()> {
        while !self.next.is("END_TYPE") {
            let name = self.name()?;
            self.expect(":")?;
            let ty = if self.eat("(") { self.enumeration(name)? } else { self.ty()? };
            self.declare(name, Meaning::Type(ty), false)?;
            self.expect(";")?;
        }
        self.close("END_TYPE")
    }

    fn enumeration(&mut self, name: Token<'_>) -> Parsed<Type> {
        let members = self.separated(Self::name)?;
        self.expect(")")?;
        let ty =
            self.built(name.span, Type::enumeration(name.text, members.iter().map(|member| member.text)))?;
        for member in members {
            let value = self.built(member.span, Expr::literal(member.text, &ty))?;
            self.names.members.entry(member.text.to_lowercase()).or_default().push((value, member.span));
        }
        Ok(ty)
    }

    fn ty(&mut self) -> Parsed<Type> {
        let start = self.next;
        if self.eat("ARRAY") {
            self.expect("[")?;
            let first = self.integer()?;
            self.expect("..")?;
            let last = self.integer()?;
            if self.next.is(",") {
                return Err(self.unsupported("arrays of several dimensions are"));
            }
            self.expect("]").and(self.expect("OF"))?;
            let element = self.nested(Self::ty)?;
            self.built(start.span, Type::array(first, last, element))
        } else if let Some(ty) = elementary(start.text) {
            self.advance();
            Ok(ty)
        } else if self.at(&["STRUCT", "STRING", "WSTRING", "CHAR", "DATE", "LTIME"])
            && self.names.get(start.text).is_none()
        {
            Err(self.unsupported(&format!("{} is", start.text.to_uppercase())))
        } else {
            let name = self.name().map_err(|_| self.expected("a type"))?;
            let Meaning::Type(ty) = self.resolve(name)? else {
                return Err(self.error(name.span, format!("`{}` is not a type", name.text)));
            };
            Ok(ty)
        }
    }

    fn declared_names(&mut self) -> Parsed<Vec<Token<'a>>> {
        let names = self.separated(Self::name)?;
        self.expect(":").map(|()| names)
    }

    fn declaration(&mut self, names: Vec<Token<'a>>, allows_range: bool) -> Parsed<Declaration<'a>> {
        let (ty, mut range) = (self.ty()?, None);
        if self.next.is("(") && !(allows_range && matches!(ty, Type::Int(_) | Type::Real)) {
            return Err(self.error(
                self.next.span,
                "only an input, output or register that is a number can have a range",
            ));
        } else if self.eat("(") {
            range = Some([self.constant(&ty)?, self.expect("..").and_then(|()| self.constant(&ty))?]);
            self.expect(")")?;
        }
        let initial = if self.eat(":=") { Some(self.initial(&ty)?) } else { None };
        Ok(Declaration { names, ty, range, initial })
    }

    /// A constant, or for an array `[1, 2, 3(0)]`, whose last elements may be left to the default.
    fn initial(&mut self, ty: &Type) -> Parsed<Value> {
        let (Type::Array(array), start) = (ty, self.next.span) else { return self.constant(ty) };
        if !self.eat("[") {
            return self.constant(ty);
        }
        let (mut values, length) = (Vec::new(), (array.last() - array.first() + 1) as usize);
        self.separated(|this| {
            let is_repeated = this.next.kind == crate::lexer::Kind::Number && this.second().is("(");
            let count = if is_repeated { this.integer::<usize>()?.min(MAX_ARRAY_LENGTH + 1) } else { 1 };
            values.extend(std::iter::repeat_n(this.constant(array.element())?, count));
            if values.len() > length {
                Err(this.error(start.to(this.last), format!("the array has only {length} elements")))
            } else {
                Ok(())
            }
        })?;
        values.resize(length, array.element().default_value());
        self.expect("]").map(|()| Value::Array(values.into()))
    }

    /// From `VAR` or one of its kin to `END_VAR`. Each of `overrides` that is used is taken out.
    pub(super) fn section(
        &mut self,
        builder: &mut ControllerBuilder,
        overrides: &mut Vec<(&str, &str)>,
    ) -> Parsed<()> {
        let start = self.advance();
        if start.is("VAR") && self.eat("CONSTANT") {
            self.constants(builder, overrides)
        } else {
            self.variables(builder, start)
        }
    }

    fn constants(
        &mut self,
        builder: &mut ControllerBuilder,
        overrides: &mut Vec<(&str, &str)>,
    ) -> Parsed<()> {
        while !self.next.is("END_VAR") {
            let Declaration { names, ty, initial, .. } =
                self.declared_names().and_then(|names| self.declaration(names, false))?;
            let written = initial.ok_or_else(|| self.expected("`:=` and the constant's value"))?;
            for name in names {
                let mut value = written.clone();
                for (given, text) in overrides.extract_if(.., |(given, _)| name.is(given)) {
                    let source = Source::new(format!("the value given for {given}"), text);
                    let mut parser = Parser::new(&source, self.names.clone());
                    value = parser.initial(&ty)?;
                    parser.expect("").map_err(|_| parser.expected("the end"))?;
                }
                builder.constant(self.qualified_name(name), value.clone());
                self.declare(
                    name,
                    Meaning::Constant(self.built(name.span, Expr::literal(value, &ty))?),
                    false,
                )?;
            }
            self.expect(";")?;
        }
        self.close("END_VAR")
    }

    fn variables(&mut self, builder: &mut ControllerBuilder, section: Token<'_>) -> Parsed<()> {
        while !self.next.is("END_VAR") {
            let names = self.declared_names()?;
            if section.is("VAR") && self.at(&["TON", "TOF", "TP", "R_TRIG", "F_TRIG"]) {
                let kind = self.advance();
                names.into_iter().try_for_each(|name| self.declare_timer_or_edge(builder, name, kind))?;
            } else if let Some(block) = self.next_block().filter(|_| section.is("VAR")) {
                self.advance();
                names.into_iter().try_for_each(|name| self.declare_instance(builder, name, &block))?;
            } else {
                let declaration = self.declaration(names, !section.is("VAR_TEMP"))?;
                declaration
                    .names
                    .iter()
                    .try_for_each(|&name| self.declare_variable(builder, section, name, &declaration))?;
            }
            self.expect(";")?;
        }
        self.close("END_VAR")
    }

    /// A range is assumed of an input, and promised of anything else.
    fn declare_variable(
        &mut self,
        builder: &mut ControllerBuilder,
        section: Token<'_>,
        name: Token<'_>,
        declaration: &Declaration<'_>,
    ) -> Parsed<()> {
        let Declaration { ty, range, initial, .. } = declaration;
        let start = initial.clone().or_else(|| range.as_ref().map(|[low, _]| low.clone()));
        let (full_name, is_member) = (self.qualified_name(name), self.instance.is_some());
        let is_sensed = section.is("VAR_INPUT") && !is_member;
        let var = self.built(
            name.span,
            match section.text.to_uppercase().as_str() {
                _ if is_sensed && initial.is_some() => {
                    return Err(
                        self.error(name.span, "an input has no initial value: it is read in every scan")
                    );
                }
                _ if is_sensed => builder.input(&full_name, ty.clone()),
                "VAR_OUTPUT" if !is_member => builder.output(&full_name, ty.clone(), start),
                "VAR_TEMP" => builder.temporary(&full_name, ty.clone(), start),
                _ => builder.register(&full_name, ty.clone(), start),
            },
        )?;
        let reset = Expr::literal(var.initial().clone(), ty).and_then(|initial| Stmt::assign(&var, initial));
        let reset =
            (is_member && section.is("VAR_TEMP")).then(|| self.built(name.span, reset)).transpose()?;
        if let Some(instance) = &mut self.instance {
            // An instance may be called twice in a scan.
            instance.body.extend(reset);
            let port = (name.text.to_lowercase(), var.clone());
            instance.inputs.extend(section.is("VAR_INPUT").then(|| port.clone()));
            instance.outputs.extend(section.is("VAR_OUTPUT").then_some(port));
        }
        if let Some([low, high]) = range {
            let mut add = || {
                let compared = |op, end: &Value| Expr::from(&var).with(op, Expr::literal(end.clone(), ty)?);
                let within = compared(Op::Ge, low)?.with(Op::And, compared(Op::Le, high)?)?;
                let clause = Clause::new(format!("{full_name} is in {low}..{high}"), within)?.at(name.span);
                if is_sensed {
                    builder.assume(clause.because("its declared range"))
                } else {
                    builder.invariant(clause)
                }
            };
            self.built(name.span, add())?;
        }
        self.declare(name, Meaning::Var(var), false)
    }

    /// `[label:] condition`, which is named by its own text.
    pub(super) fn clause(&mut self) -> Parsed<Clause> {
        let start = self.next.span;
        let label = if self.second().is(":") { Some((self.name()?, self.advance()).0) } else { None };
        let condition = self.value(&Type::Bool)?;
        let (text, span) = (self.quoted(start), start.to(self.last));
        if self.names.locals.is_empty() {
            self.outline.declare(
                label.map_or(&text[..], |label| label.text),
                SymbolKind::Claim,
                label.map_or(span, |label| label.span),
            );
        }
        Ok(self.built(start, Clause::new(text, condition))?.at(span))
    }

    pub(super) fn function(&mut self, is_external: bool) -> Parsed<Function> {
        let (name, mut parameters) = (self.name()?, Vec::new());
        if self.eat("(") {
            while !self.eat(")") {
                parameters.push(self.declared_names().and_then(|names| self.declaration(names, false))?);
                _ = self.eat(";") || self.eat(",");
            }
        }
        self.expect(":")?;
        let result = self.ty()?;
        let mut builder = self.built(name.span, Function::builder(name.text, result, name.span))?;
        self.declare(name, Meaning::Var(builder.result().clone()), true)?;
        parameters
            .into_iter()
            .try_for_each(|declaration| self.declare_own(&mut builder, declaration, true))?;
        while self.at(&["VAR_INPUT", "VAR", "VAR_TEMP", "REQUIRE", "ENSURE", ";"]) {
            match self.advance() {
                word if word.is("REQUIRE") => builder.require(self.clause()?),
                word if word.is("ENSURE") => builder.ensure(self.clause()?),
                word if word.is(";") => {}
                word => {
                    while !self.eat("END_VAR") {
                        let declaration =
                            self.declared_names().and_then(|names| self.declaration(names, false))?;
                        self.declare_own(&mut builder, declaration, word.is("VAR_INPUT"))?;
                        self.expect(";")?;
                    }
                }
            }
        }
        let function = if is_external {
            self.expect("BY").map_err(|error| {
                error.with_help("an external function names its warrant: BY name 'why it is trusted';")
            })?;
            let (warrant, reason) = (self.name()?, self.text());
            self.expect(";")?;
            builder.external(warrant.text, reason.unwrap_or("no evidence is given for it"))
        } else {
            builder.define(self.statements()?)
        };
        self.close("END_FUNCTION")?;
        self.names.locals.clear();
        let function = function.map_err(|error| super::diagnostic(self.source, &error, name.span))?;
        self.declare(name, Meaning::Function(function.clone()), false).map(|()| function)
    }

    fn declare_own(
        &mut self,
        builder: &mut FunctionBuilder,
        declaration: Declaration<'_>,
        is_parameter: bool,
    ) -> Parsed<()> {
        let Declaration { names, ty, initial, .. } = declaration;
        names.into_iter().try_for_each(|name| {
            let var = match is_parameter {
                true if initial.is_some() => {
                    return Err(self.error(name.span, "a parameter has no default: every call gives it"));
                }
                true => builder.parameter(name.text, ty.clone()),
                false => builder.local(name.text, ty.clone(), initial.clone()),
            };
            self.declare(name, Meaning::Var(self.built(name.span, var)?), true)
        })
    }
}
