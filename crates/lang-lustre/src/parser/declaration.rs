//! Types, constants and nodes.

use certes_syntax::{Cursor, Diagnostic};

use super::{Parsed, Parser};
use crate::ast::{Binary, Check, Constant, Equation, Form, Id, Name, Node, NodeKind, Role, Type, Variable};
use crate::lexer::{CONTRACT, CONTRACT_END, Kind, MAIN, PROPERTY};

/// Types are copied and dropped by recursion.
const DEEPEST_TYPE: usize = 32;

impl Variable {
    pub(super) fn new(name: &Name, ty: Option<Type>) -> Self {
        Self { span: name.span, ty, is_constant: false, is_ghost: false, definition: None }
    }
}

impl Parser<'_> {
    pub(super) fn declaration(&mut self) -> Parsed<()> {
        if self.eat("type") {
            self.repeatedly(Self::type_declaration)
        } else if self.eat("const") {
            self.repeatedly(Self::global_constant)
        } else if self.is("include") {
            self.lacks("included files")
        } else if self.is("datatype") {
            self.lacks("algebraic data types")
        } else if self.is("lemma") {
            self.lacks("lemmas")
        } else {
            self.node()
        }
    }

    /// One keyword may open several declarations.
    fn repeatedly(&mut self, mut one: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        one(self)?;
        while self.is_name(0) && ["=", ":", ",", ";"].contains(&self.ahead(1).text) {
            one(self)?;
        }
        Ok(())
    }

    fn type_declaration(&mut self) -> Parsed<()> {
        let name = self.name()?;
        if self.is("<") {
            return self.lacks("polymorphic types");
        } else if self.is(";") || self.is(",") {
            return self.lacks("abstract types");
        }
        self.expect("=")?;
        let ty = self.ty(0)?;
        self.expect(";")?;
        match self.tree.types.insert(name.text.clone(), (name.span, ty)) {
            Some(_) => Err(self.twice(&name)),
            None => Ok(()),
        }
    }

    fn constants(&mut self) -> Parsed<Vec<(Name, Constant)>> {
        let names = self.separated(Self::name)?;
        let ty = if self.eat(":") { Some(self.ty(0)?) } else { None };
        let mut value = None;
        if ty.is_none() || self.is("=") {
            self.expect("=")?;
            value = Some(self.expression()?);
        }
        self.expect(";")?;
        let constant = |name: Name| (name.clone(), Constant { span: name.span, ty: ty.clone(), value });
        Ok(names.into_iter().map(constant).collect())
    }

    fn global_constant(&mut self) -> Parsed<()> {
        for (name, constant) in self.constants()? {
            let is_member = self.tree.members.contains_key(&name.text);
            if is_member || self.tree.constants.insert(name.text.clone(), constant).is_some() {
                return Err(self.twice(&name));
            }
        }
        Ok(())
    }

    pub(super) fn local_constant(&mut self, node: &mut Node, is_ghost: bool) -> Parsed<()> {
        for (name, Constant { ty, value, .. }) in self.constants()? {
            self.declare(node, &name, Variable { is_constant: true, is_ghost, ..Variable::new(&name, ty) })?;
            if let Some(right) = value {
                self.define(node, Equation { left: vec![name], indices: Vec::new(), right })?;
            }
        }
        Ok(())
    }

    pub(super) fn ty(&mut self, mut depth: usize) -> Parsed<Type> {
        self.may_nest(depth)?;
        let mut ty = self.simple_type(depth)?;
        loop {
            let size = if self.eat("^") {
                self.primary()?
            } else if self.eat("[") {
                let size = self.expression()?;
                self.expect("]")?;
                size
            } else if self.is("|") {
                return self.lacks("refinement types");
            } else {
                return Ok(ty);
            };
            depth += 1;
            self.may_nest(depth)?;
            ty = Type::Array(Box::new(ty), size);
        }
    }

    fn may_nest(&self, depth: usize) -> Parsed<()> {
        if depth < DEEPEST_TYPE {
            return Ok(());
        }
        Err(self.point(Diagnostic::error(format!("this type passes the limit of {DEEPEST_TYPE} levels"))))
    }

    fn simple_type(&mut self, depth: usize) -> Parsed<Type> {
        let start = self.peek().span;
        Ok(if self.eat("bool") {
            Type::Bool
        } else if self.eat("int") {
            Type::Int
        } else if self.eat("real") {
            Type::Real
        } else if self.eat("subrange") {
            self.expect("[")?;
            let low = self.bound(",")?;
            let high = self.bound("]")?;
            self.expect("of")?;
            self.expect("int")?;
            Type::Subrange([low, high], self.since(start))
        } else if self.eat("enum") {
            self.enumeration()?
        } else if self.eat("struct") || self.is("{") {
            self.record_type(depth)?
        } else if self.eat("[") {
            Type::Tuple(self.listed("]", |parser| parser.ty(depth + 1))?)
        } else if self.is_machine_integer() {
            return self.lacks("machine integers");
        } else if self.is("subtype") {
            return self.lacks("refinement types");
        } else if self.is_name(0) && ["<", "("].contains(&self.ahead(1).text) {
            return self.lacks("sets, maps, histories and polymorphic types");
        } else if self.is_name(0) {
            Type::Named(self.name()?)
        } else {
            return Err(self.expected("a type"));
        })
    }

    pub(super) fn is_machine_integer(&self) -> bool {
        let word = self.peek().text;
        let width = ["uint", "sint", "int"].iter().find_map(|stem| word.strip_prefix(stem));
        let is_sized = width.is_some_and(|width| ["8", "16", "32", "64"].contains(&width));
        let takes_size = width == Some("") && ["<", "@"].contains(&self.ahead(1).text);
        takes_size || is_sized && !self.tree.types.contains_key(word)
    }

    fn bound(&mut self, closing: &str) -> Parsed<Option<Id>> {
        let bound = if self.eat("*") { None } else { Some(self.expression()?) };
        self.expect(closing).map(|()| bound)
    }

    fn enumeration(&mut self) -> Parsed<Type> {
        self.expect("{")?;
        let members = self.separated(Self::name)?;
        self.expect("}")?;
        let position = self.tree.enumerations.len();
        for member in &members {
            let is_constant = self.tree.constants.contains_key(&member.text);
            if is_constant || self.tree.members.insert(member.text.clone(), (member.span, position)).is_some()
            {
                return Err(self.twice(member));
            }
        }
        self.tree.enumerations.push(members.into_iter().map(|member| member.text).collect());
        Ok(Type::Enumeration(position))
    }

    fn record_type(&mut self, depth: usize) -> Parsed<Type> {
        self.expect("{")?;
        let mut fields = Vec::<(Name, Type)>::new();
        while !self.eat("}") {
            let names = self.separated(Self::name)?;
            self.expect(":")?;
            let ty = self.ty(depth + 1)?;
            for name in names {
                if fields.iter().any(|(other, _)| other.text == name.text) {
                    return Err(self.twice(&name));
                }
                fields.push((name, ty.clone()));
            }
            if !self.is("}") && !self.eat(",") {
                self.expect(";")?;
            }
        }
        Ok(Type::Record(fields))
    }

    fn node(&mut self) -> Parsed<()> {
        let start = self.peek().span;
        // These only say how Kind 2 may abstract a node, and here no node with a body is abstracted.
        let _ = self.eat("opaque") || self.eat("transparent");
        let kinds =
            [("node", NodeKind::Node), ("function", NodeKind::Function), ("contract", NodeKind::Contract)];
        let Some((_, kind)) = kinds.into_iter().find(|(keyword, _)| self.eat(keyword)) else {
            return Err(self.expected("`node`, `function`, `contract`, `type` or `const`"));
        };
        if self.is("rec") && self.is_name(1) {
            return self.lacks("recursive functions");
        }
        let is_imported = self.is_name(1) && self.eat("imported");
        let mut node = Node::new(self.name()?, kind);
        self.labels.clear();
        self.signature(&mut node)?;
        if kind == NodeKind::Contract {
            self.expect("let")?;
            self.contract(&mut node, "tel")?;
        } else {
            if self.eat(CONTRACT) {
                self.contract(&mut node, CONTRACT_END)?;
            } else if self.eat("con") {
                self.contract(&mut node, "noc")?;
            }
            // JKind writes a function with no body and no keyword.
            let is_bare =
                kind == NodeKind::Function && !self.is("let") && !self.is("var") && !self.is("const");
            if !is_imported && !is_bare {
                self.body(&mut node)?;
            }
        }
        let _ = self.eat(";") || self.eat(".");
        node.extent = self.since(start);
        if self.tree.nodes.contains_key(&node.name.text) {
            return Err(self.twice(&node.name));
        }
        self.tree.nodes.insert(node.name.text.clone(), node);
        Ok(())
    }

    fn signature(&mut self, node: &mut Node) -> Parsed<()> {
        if self.is("<") || self.is("<<") {
            return self.lacks("nodes with static parameters");
        }
        self.parameters(node)?;
        node.inputs = node.variables.len();
        self.expect("returns")?;
        self.parameters(node)?;
        if node.kind == NodeKind::Contract {
            node.inputs = node.variables.len();
        }
        node.outputs = (node.inputs..node.variables.len()).collect();
        self.eat(";");
        Ok(())
    }

    fn parameters(&mut self, node: &mut Node) -> Parsed<()> {
        self.expect("(")?;
        while !self.eat(")") {
            let is_constant = self.eat("const");
            self.variables(node, is_constant, false)?;
            if !self.is(")") {
                self.expect(";")?;
            }
        }
        Ok(())
    }

    /// Declares some names of one type.
    pub(super) fn variables(
        &mut self,
        node: &mut Node,
        is_constant: bool,
        is_ghost: bool,
    ) -> Parsed<Vec<Name>> {
        let names = self.separated(Self::name)?;
        self.expect(":")?;
        let ty = self.ty(0)?;
        if self.is("when") {
            return self.lacks("variables on a clock");
        }
        for name in &names {
            self.declare(
                node,
                name,
                Variable { is_constant, is_ghost, ..Variable::new(name, Some(ty.clone())) },
            )?;
        }
        Ok(names)
    }

    pub(super) fn declare(&self, node: &mut Node, name: &Name, variable: Variable) -> Parsed<()> {
        let is_ghost = variable.is_ghost;
        match node.variables.insert(name.text.clone(), variable) {
            Some(earlier) if earlier.is_ghost && !is_ghost => {
                let message = format!(
                    "`{}` is a name of both the contract and the body, which is not supported",
                    name.text
                );
                Err(Diagnostic::unsupported(message).at(self.source, name.span))
            }
            Some(_) => Err(self.twice(name)),
            None => Ok(()),
        }
    }

    pub(super) fn define(&self, node: &mut Node, equation: Equation) -> Parsed<()> {
        for (position, name) in equation.left.iter().enumerate() {
            let Some((index, _, variable)) = node.variables.get_full_mut(&name.text) else {
                let unknown =
                    self.error(name.span, format!("`{}` is not a variable of this node", name.text));
                return Err(unknown.suggest(&name.text, node.variables.keys()));
            };
            if index < node.inputs {
                return Err(
                    self.error(name.span, format!("`{}` is an input, so it has no equation", name.text))
                );
            } else if variable.definition.replace((node.equations.len(), position)).is_some() {
                return Err(self.error(name.span, format!("`{}` has two equations", name.text)));
            }
        }
        node.equations.push(equation);
        Ok(())
    }

    fn body(&mut self, node: &mut Node) -> Parsed<()> {
        node.has_body = true;
        while !self.eat("let") {
            if self.eat("const") {
                self.repeatedly(|parser| parser.local_constant(node, false))?;
            } else if self.eat("var") {
                self.repeatedly(|parser| {
                    parser.variables(node, false, false).and_then(|_| parser.expect(";"))
                })?;
            } else {
                return Err(self.expected("`var`, `const` or `let`"));
            }
        }
        while !self.eat("tel") {
            self.statement(node)?;
        }
        let mut defined = node.variables.iter().skip(node.inputs);
        match defined.find(|(_, variable)| variable.definition.is_none() && !variable.is_constant) {
            Some((name, variable)) => Err(self.error(variable.span, format!("`{name}` has no equation"))),
            None => Ok(()),
        }
    }

    fn statement(&mut self, node: &mut Node) -> Parsed<()> {
        let start = self.peek().span;
        let is_assigned = ["=", ","].contains(&self.ahead(1).text);
        if self.eat(MAIN) {
            node.is_main = !self.eat(":") || self.eat("true") || !self.eat("false");
            self.eat(";");
            return Ok(());
        } else if self.eat("assert") {
            let condition = self.expression()?;
            let span = self.since(start);
            node.checks.push(Check { role: Role::Assertion, name: None, trigger: None, condition, span });
        } else if self.eat(PROPERTY) || !is_assigned && self.eat("check") {
            let check = self.property()?;
            node.checks.push(Check { span: self.since(start), ..check });
        } else if self.is("if")
            || !is_assigned && ["frame", "when", "cond", "automaton"].contains(&self.peek().text)
        {
            return self.lacks("blocks of equations");
        } else if self.is_name(0) && self.ahead(1).text == "(" {
            let right = self.expression()?;
            self.define(node, Equation { left: Vec::new(), indices: Vec::new(), right })?;
        } else {
            let equation = self.equation()?;
            self.define(node, equation)?;
        }
        self.expect(";")
    }

    fn property(&mut self) -> Parsed<Check> {
        self.eat(":");
        let is_reachability = self.ahead(1).text != ";" && self.eat("reachable");
        let name = self.quoted();
        let mut condition = self.expression()?;
        let span = self.tree.span(condition);
        while is_reachability && (self.eat("from") || self.eat("within") || self.eat("at")) {
            self.primary()?;
        }
        let mut trigger = None;
        if self.eat("provided") {
            trigger = Some(self.expression()?);
        } else if let &Form::Binary(Binary::Implies, left, right) = self.tree.form(condition) {
            trigger = Some(left);
            condition = right;
        }
        let role = if is_reachability { Role::Reachability } else { Role::Property };
        Ok(Check { role, name, trigger, condition, span })
    }

    fn equation(&mut self) -> Parsed<Equation> {
        let left = if self.eat("(") { self.listed(")", Self::name)? } else { self.separated(Self::name)? };
        let mut indices = Vec::new();
        while left.len() == 1 && self.is("[") && self.ahead(1).kind == Kind::Word && self.ahead(2).text == "]"
        {
            self.skip();
            indices.push(self.name()?.text);
            self.skip();
        }
        if self.is("[") || self.is(".") {
            return self.lacks("equations for a part of a variable");
        }
        self.expect("=")?;
        Ok(Equation { left, indices, right: self.expression()? })
    }
}
