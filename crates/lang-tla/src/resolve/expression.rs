//! Expressions.

use certes_syntax::with_stack;

use super::{Body, Definition, DefinitionId, Names, Resolver, ScopeId, Symbol, TermId, TermKind, Update};
use crate::parser::ast::{Binder, Bound, DefinitionForm, Expr, ExprKind, Form, Name, Parameter, Place};

/// What a name, or a chain of names joined by `!`, refers to.
struct Reference<'e> {
    symbol: Symbol,
    name: &'e Name,
    arguments: &'e [Expr],
    /// The instances with parameters on the way, and their arguments.
    through: Vec<(ScopeId, Vec<TermId>)>,
}

fn count(arguments: usize) -> String {
    match arguments {
        0 => "no arguments".into(),
        1 => "1 argument".into(),
        many => format!("{many} arguments"),
    }
}

impl Resolver<'_> {
    pub(super) fn add(&mut self, kind: TermKind, place: Place) -> TermId {
        self.out.add_term(kind, place, self.instance)
    }

    pub(super) fn invalid(&mut self, place: Place, message: impl Into<String>) -> TermId {
        self.complain(place, message);
        self.add(TermKind::Opaque("an expression with an error"), place)
    }

    fn terms(&mut self, exprs: &[Expr]) -> Vec<TermId> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    pub(super) fn term(&mut self, expr: &Expr) -> TermId {
        with_stack(|| self.argument(expr, 0))
    }

    /// An expression, or an operator of `arity` arguments.
    pub(super) fn argument(&mut self, expr: &Expr, arity: usize) -> TermId {
        let kind = match &expr.kind {
            ExprKind::Apply(..) | ExprKind::Select(..) => return self.application(expr, arity),
            ExprKind::Lambda(lambda) if lambda.parameters.len() == arity => {
                TermKind::Operator(self.lambda(lambda))
            }
            _ if arity > 0 => {
                return self.invalid(expr.place, format!("expected an operator that takes {}", count(arity)));
            }
            ExprKind::Lambda(_) => return self.invalid(expr.place, "expected a value, found an operator"),
            ExprKind::Number(number) => TermKind::Number(*number),
            ExprKind::Text(text) => TermKind::Text(text.clone()),
            ExprKind::Opaque(what) => TermKind::Opaque(what),
            ExprKind::Form(form, parts) => TermKind::Form(*form, self.terms(parts)),
            ExprKind::Bullets(form, items) => {
                let items = self.terms(items);
                self.out.lists.insert(self.out.terms.len());
                TermKind::Form(*form, items)
            }
            ExprKind::Binder(binder, bounds, body) => return self.binder(*binder, bounds, body, expr.place),
            ExprKind::Label(name, body) => {
                let term = self.term(body);
                self.labels.1.extend((self.labels.0 == self.home).then(|| (name.text.clone(), term)));
                return term;
            }
            ExprKind::Let(units, body) => {
                let scope = self.new_scope();
                let body = self.within(scope, &[], |resolver| {
                    units.iter().for_each(|unit| drop(resolver.local_unit(unit)));
                    resolver.check_promises();
                    resolver.term(body)
                });
                TermKind::Within(scope, Vec::new(), body)
            }
            ExprKind::Except(function, updates) => {
                let function = self.term(function);
                let update = |(path, value): &(Vec<Expr>, Expr)| {
                    let (path, scope) = (self.terms(path), self.new_scope());
                    let old = Parameter { name: Name { text: "@".into(), place: value.place }, arity: 0 };
                    Update { path, scope, value: self.within(scope, &[old], |resolver| resolver.term(value)) }
                };
                TermKind::Except(function, updates.iter().map(update).collect())
            }
        };
        self.add(kind, expr.place)
    }

    fn application(&mut self, expr: &Expr, arity: usize) -> TermId {
        let Reference { symbol, name, arguments, through } = match self.reference(expr) {
            Ok(reference) => reference,
            Err(what) => return self.add(TermKind::Opaque(what), expr.place),
        };
        let parameters = match &symbol {
            Symbol::Definition(id) => self.out.definitions[*id].parameters.clone(),
            Symbol::Local { arity, .. } => vec![0; *arity],
            Symbol::Bound(_) | Symbol::Module(_) => Vec::new(),
            Symbol::Instance(_) => {
                return self
                    .invalid(name.place, format!("`{0}` is an instance: write `{0}!Name`", name.text));
            }
        };
        if arity > 0 && (parameters != vec![0; arity] || !arguments.is_empty()) {
            return self.invalid(expr.place, format!("expected an operator that takes {}", count(arity)));
        }
        let arguments = if arity > 0 { Vec::new() } else { self.arguments(name, arguments, &parameters) };
        let kind = match symbol {
            Symbol::Definition(id) if arity > 0 => TermKind::Operator(id),
            Symbol::Definition(id) => TermKind::Apply(id, arguments),
            Symbol::Local { scope, index, .. } => TermKind::Local(scope, index, arguments),
            Symbol::Bound(term) => self.out.terms[term].kind.clone(),
            Symbol::Instance(_) | Symbol::Module(_) => TermKind::Opaque("an instance"),
        };
        let innermost = self.add(kind, expr.place);
        let wrap =
            |inner, (scope, arguments)| self.add(TermKind::Within(scope, arguments, inner), expr.place);
        through.into_iter().rev().fold(innermost, wrap)
    }

    fn arguments(&mut self, name: &Name, given: &[Expr], parameters: &[usize]) -> Vec<TermId> {
        if given.len() != parameters.len() {
            let message =
                format!("`{}` takes {}, but is given {}", name.text, count(parameters.len()), given.len());
            return vec![self.invalid(name.place, message); parameters.len()];
        }
        given.iter().zip(parameters).map(|(expr, &arity)| with_stack(|| self.argument(expr, arity))).collect()
    }

    /// The error names what has no value here, and has been reported if it is a mistake.
    fn reference<'e>(&mut self, expr: &'e Expr) -> Result<Reference<'e>, &'static str> {
        let (name, arguments, symbol, through) = match &expr.kind {
            ExprKind::Apply(name, arguments) => {
                let symbol = self.lookup(&name.text).cloned().ok_or_else(|| self.unknown(name, None))?;
                (name, arguments, symbol, Vec::new())
            }
            ExprKind::Select(base, name, arguments) => {
                let mut base = with_stack(|| self.reference(base))?;
                let instance = match &base.symbol {
                    Symbol::Instance(instance) => instance.clone(),
                    &Symbol::Definition(id) if arguments.is_empty() => {
                        let part = self.part(id, &name.text).ok_or("this subexpression name")?;
                        return Ok(Reference { symbol: Symbol::Definition(part), ..base });
                    }
                    _ => return Err("this subexpression name"),
                };
                let given = self.arguments(base.name, base.arguments, &instance.parameters);
                base.through.extend((!given.is_empty()).then_some((instance.scope, given)));
                let symbol = instance.names.get(&name.text).cloned();
                (
                    name,
                    arguments,
                    symbol.ok_or_else(|| self.unknown(name, Some(&instance.names)))?,
                    base.through,
                )
            }
            _ => return Err("this use of `!`"),
        };
        self.out.uses.extend(self.place_of(&symbol).map(|defined| (name.place, defined)));
        Ok(Reference { symbol, name, arguments, through })
    }

    fn unknown(&mut self, name: &Name, among: Option<&Names>) -> &'static str {
        let error = self.out.error(name.place, format!("unknown name `{}`", name.text));
        let module = match &*name.text {
            "Nat" | "+" | "-" | "*" | "^" | "<" | ">" | "<=" | ">=" | "%" | "\\div" | ".." => "Naturals",
            "Int" | "-." => "Integers",
            "Seq" | "Len" | "Append" | "Head" | "Tail" | "SubSeq" | "SelectSeq" | "\\o" => "Sequences",
            "Cardinality" | "IsFiniteSet" => "FiniteSets",
            ":>" | "@@" | "Assert" | "Print" | "PrintT" | "Permutations" | "ToString" => "TLC",
            _ => "",
        };
        self.report(match among {
            Some(names) => error.suggest(&name.text, names.keys()),
            None if name.text == "@" => error.with_help("`@` stands only in the new value of an EXCEPT"),
            None if !module.is_empty() => error.with_help(format!("add `EXTENDS {module}`")),
            None => {
                error.suggest(&name.text, self.layers.iter().chain([&self.out.core]).flat_map(Names::keys))
            }
        });
        "an unknown name"
    }

    /// A definition of the part of another that a label or a position selects.
    fn part(&mut self, id: DefinitionId, selector: &str) -> Option<DefinitionId> {
        let whole = &self.out.definitions[id];
        let Body::Term(body) = whole.body else { return None };
        let operands = match &self.out.terms[body].kind {
            TermKind::Apply(id, operands)
                if self.out.definitions[*id].parameters.iter().all(|&arity| arity == 0) =>
            {
                operands.clone()
            }
            TermKind::Form(Form::Case | Form::Record | Form::RecordSet, _) => Vec::new(),
            // `a /\ b /\ c` is held as one term, but its operands are `a /\ b` and `c`.
            TermKind::Form(Form::And | Form::Or, operands)
                if operands.len() > 2 && !self.out.lists.contains(&body) =>
            {
                Vec::new()
            }
            TermKind::Form(Form::WeakFairness | Form::StrongFairness, operands) => {
                vec![operands[1], operands[0]]
            }
            TermKind::Form(_, operands) => operands.clone(),
            _ => Vec::new(),
        };
        let mut labelled = whole.labels.iter().filter(|(label, _)| label == selector);
        let part = match selector {
            ":" => body,
            "<<" => *operands.first()?,
            ">>" => *operands.last()?,
            _ if let Ok(position) = selector.parse::<usize>() => *operands.get(position.checked_sub(1)?)?,
            _ => labelled.next().filter(|_| labelled.next().is_none())?.1,
        };
        let form = DefinitionForm::Operator;
        self.out.definitions.push(Definition {
            body: Body::Term(part),
            form,
            is_recursive: false,
            ..whole.clone()
        });
        Some(self.out.definitions.len() - 1)
    }

    fn binder(&mut self, binder: Binder, bounds: &[Bound], body: &Expr, place: Place) -> TermId {
        let sets = Vec::from_iter(bounds.iter().map(|bound| bound.set.as_ref().map(|set| self.term(set))));
        self.nest(binder, bounds, &sets, body, place)
    }

    fn nest(
        &mut self,
        binder: Binder,
        bounds: &[Bound],
        sets: &[Option<TermId>],
        body: &Expr,
        place: Place,
    ) -> TermId {
        if bounds.is_empty() {
            return self.term(body);
        }
        let together = if matches!(binder, Binder::Map | Binder::Function) { bounds.len() } else { 1 };
        let set = match sets[..together] {
            [set] => set,
            _ => sets
                .iter()
                .copied()
                .collect::<Option<_>>()
                .map(|sets| self.add(TermKind::Form(Form::Product, sets), place)),
        };
        let scope = self.new_scope();
        let body = self.within(scope, &[], |resolver| {
            let whole = resolver.add(TermKind::Local(scope, 0, Vec::new()), place);
            for (index, bound) in bounds[..together].iter().enumerate() {
                let mut component =
                    |tuple, index, size| resolver.add(TermKind::Component { tuple, index, size }, place);
                let element = if together > 1 { component(whole, index, together) } else { whole };
                let named = |(index, name): (usize, &Name)| {
                    let term =
                        if bound.is_tuple { component(element, index, bound.names.len()) } else { element };
                    (name.text.clone(), Symbol::Bound(term))
                };
                let names = Names::from_iter(bound.names.iter().enumerate().map(named));
                resolver.layers.last_mut().into_iter().for_each(|layer| layer.extend(names.clone()));
            }
            with_stack(|| resolver.nest(binder, &bounds[together..], &sets[together..], body, place))
        });
        self.add(TermKind::Bind { binder, scope, set, body }, place)
    }
}
