//! Contracts. Their ghosts and modes become variables of the node, and an import becomes a call.

use certes_model_check::system::Value;
use certes_syntax::{Cursor, Span};

use super::{Parsed, Parser};
use crate::ast::{Binary, Call, Check, Equation, Form, Id, Name, Node, NodeKind, Role, Type, Variable};

/// Contracts that import each other twice over would double their modes each time.
const MOST_MODES: usize = 4096;

impl Parser<'_> {
    pub(super) fn contract(&mut self, node: &mut Node, closing: &str) -> Parsed<()> {
        while !self.eat(closing) {
            let start = self.peek().span;
            if self.eat("const") {
                self.local_constant(node, true)?;
                continue;
            }
            // The word only matters to Kind 2's search for a least set of assumptions.
            self.eat("weakly");
            if self.eat("var") {
                self.ghosts(node)?;
            } else if self.eat("assume") {
                node.checks.push(self.item(Role::Assumption, start)?);
            } else if self.eat("guarantee") {
                node.checks.push(self.item(Role::Guarantee, start)?);
            } else if self.eat("mode") {
                self.mode(node)?;
            } else if self.eat("import") {
                node.imports.push(self.import(start)?);
            } else if self.is("assumption_vars") || self.is("decreases") {
                return self.lacks("such items of a contract");
            } else {
                return Err(self.expected(
                    "`assume`, `guarantee`, `mode`, `import`, `var`, `const` or the contract's end",
                ));
            }
            self.expect(";")?;
        }
        Ok(())
    }

    fn ghosts(&mut self, node: &mut Node) -> Parsed<()> {
        let groups = self.separated(|parser| parser.variables(node, false, true))?;
        self.expect("=")?;
        let right = self.expression()?;
        self.define(node, Equation { left: groups.concat(), indices: Vec::new(), right })
    }

    fn item(&mut self, role: Role, start: Span) -> Parsed<Check> {
        let name = self.quoted();
        let condition = self.expression()?;
        Ok(Check { role, name, trigger: None, condition, span: self.since(start) })
    }

    fn mode(&mut self, node: &mut Node) -> Parsed<()> {
        let mode = self.name()?;
        let flag = Name { text: format!("::{}", mode.text), span: mode.span };
        let trigger = Some(self.tree.add(Form::Name(flag.text.clone()), flag.span));
        let mut requirements = Vec::new();
        self.expect("(")?;
        while !self.eat(")") {
            let start = self.peek().span;
            if self.eat("require") {
                requirements.push(self.item(Role::Assumption, start)?.condition);
            } else {
                self.expect("ensure")?;
                let ensured = self.item(Role::Guarantee, start)?;
                let unnamed = || format!("mode {}: {}", mode.text, self.source.one_line(ensured.span));
                let name = Some(ensured.name.clone().unwrap_or_else(unnamed));
                node.checks.push(Check { name, trigger, ..ensured });
            }
            self.expect(";")?;
        }
        let right = self.joined(Binary::And, requirements, mode.span);
        self.define_modes(node, vec![flag], right)
    }

    fn joined(&mut self, operator: Binary, parts: Vec<Id>, span: Span) -> Id {
        let neutral = self.tree.add(Form::Literal(Value::Bool(operator == Binary::And)), span);
        parts.into_iter().fold(neutral, |all, part| self.tree.add(Form::Binary(operator, all, part), span))
    }

    fn define_modes(&self, node: &mut Node, left: Vec<Name>, right: Id) -> Parsed<()> {
        for flag in &left {
            self.declare(node, flag, Variable { is_ghost: true, ..Variable::new(flag, Some(Type::Bool)) })?;
        }
        self.define(node, Equation { left, indices: Vec::new(), right })
    }

    fn import(&mut self, start: Span) -> Parsed {
        let node = self.name()?;
        if self.is("@") || self.is("<") {
            return self.lacks("polymorphic contracts");
        }
        let mut arguments = self.arguments()?;
        self.expect("returns")?;
        arguments.extend(self.arguments()?);
        let label = self.label(&node.text);
        let call = Call { node, label, arguments, clock: None, restart: None, defaults: None };
        Ok(self.tree.add(Form::Call(call.into()), self.since(start)))
    }

    /// Turns each import into an equation for the modes that it brings, once all contracts are known.
    pub(super) fn link(&mut self) -> Parsed<()> {
        let mut is_linked = vec![None; self.tree.nodes.len()];
        (0..is_linked.len()).try_for_each(|position| self.link_node(position, &mut is_linked))
    }

    fn link_node(&mut self, position: usize, is_linked: &mut [Option<bool>]) -> Parsed<()> {
        let name = self.tree.nodes[position].name.clone();
        match is_linked[position] {
            Some(true) => return Ok(()),
            Some(false) => return Err(self.error(name.span, format!("`{}` imports itself", name.text))),
            None => is_linked[position] = Some(false),
        }
        let absent = Node::new(name.clone(), self.tree.nodes[position].kind);
        let mut node = std::mem::replace(&mut self.tree.nodes[position], absent);
        for import in std::mem::take(&mut node.imports) {
            let modes = self.imported_modes(&node, import, is_linked)?;
            self.define_modes(&mut node, modes, import)?;
        }
        let modes = Vec::from_iter(node.modes().map(|(position, _)| position));
        if modes.len() > MOST_MODES {
            return Err(self.error(name.span, format!("its contract passes the limit of {MOST_MODES} modes")));
        } else if node.kind == NodeKind::Contract {
            node.outputs = modes;
        } else if let Some(&first) = modes.first() {
            let span = node.variable(first).1.span;
            let flags = node.modes().map(|(_, flag)| self.tree.add(Form::Name(flag.clone()), span)).collect();
            let condition = self.joined(Binary::Or, flags, span);
            let name = Some("some mode applies".to_owned());
            node.checks.push(Check { role: Role::Coverage, name, trigger: None, condition, span });
        }
        self.tree.nodes[position] = node;
        is_linked[position] = Some(true);
        Ok(())
    }

    /// The names that an import's modes have in the node that imports it.
    fn imported_modes(
        &mut self,
        node: &Node,
        import: Id,
        is_linked: &mut [Option<bool>],
    ) -> Parsed<Vec<Name>> {
        let Form::Call(call) = self.tree.form(import).clone() else { unreachable!("an import is a call") };
        let found = self.tree.nodes.get_full(&call.node.text);
        let Some((position, ..)) = found.filter(|(.., contract)| contract.kind == NodeKind::Contract) else {
            return Err(self.error(call.node.span, format!("there is no contract `{}`", call.node.text)));
        };
        self.nested(|parser| parser.link_node(position, is_linked))?;
        let prefix = format!("::{}::", call.node.text);
        let is_repeated = node.modes().any(|(_, flag)| flag.starts_with(&prefix));
        let scope = if is_repeated { &call.label } else { &call.node.text };
        let modes = self.tree.nodes[position].modes();
        Ok(modes.map(|(_, flag)| Name { text: format!("::{scope}{flag}"), span: call.node.span }).collect())
    }
}
