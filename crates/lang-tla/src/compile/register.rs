//! `TLCGet` and `TLCSet`, as far as their meaning does not depend on the order of a search.

use certes_syntax::with_stack;

use super::frame::Site;
use super::level::Level;
use super::{BUILT, Compiled, Compiler, Context};
use crate::fault::Cause;
use crate::parser::ast::Form;
use crate::program::{Native, NodeId, Op};
use crate::resolve::{DefinitionId, TermId, TermKind};
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn key_name(&self, key: NodeId) -> Option<String> {
        self.program.heap.as_text(self.program.constant(key)?).map(String::from)
    }

    pub(super) fn register(&mut self, key: NodeId, context: Context) -> Compiled<NodeId> {
        let name = self.key_name(key);
        let op = match name.as_deref() {
            Some("level") if context.now <= BUILT => {
                self.program.uses_level = true;
                return Ok(self.variable(0, self.program.width - 1, context.now));
            }
            Some("config") => {
                let fields =
                    [(self.text("mode")?, self.text("bfs")?), (self.text("worker")?, Value::count(1))];
                let fields = fields.map(|(field, value)| (field, self.constant(value)));
                let (domain, values) = self.keyed(fields.into())?;
                Op::Record(domain, values)
            }
            // Specifications that use `\cdot` assume that TLC has it switched on.
            Some("-Dtlc2.tool.impl.Tool.cdot") => Op::Constant(self.text("true")?),
            Some("stats") => Op::Checked(self.program.statistics()),
            Some("distinct" | "diameter") => {
                Op::Apply(self.push(Op::Checked(self.program.statistics())), key)
            }
            None if let Some(site) = self.only_write(key) => return self.value(site, Context::PREDICATE),
            _ => {
                let read =
                    self.failure(Cause::Unsupported, "this TLCGet depends on how TLC happens to search");
                self.register_readers.insert(read);
                return Ok(read);
            }
        };
        Ok(self.add(op))
    }

    /// The constant that an assumption puts into a register, if nothing else can write it.
    fn only_write(&mut self, key: NodeId) -> Option<Site> {
        let (key, resolved) = (self.program.constant(key)?, self.resolved);
        let writes = |id: DefinitionId| {
            let name = &resolved.definitions[id].name;
            resolved.is_built_in(name.place) && ["TLCSet", "TLCGetAndSet"].contains(&&*name.text)
        };
        let mut found = Vec::new();
        for (term, own) in resolved.terms.iter().enumerate() {
            match own.kind {
                TermKind::Operator(id) if writes(id) => return None,
                TermKind::Apply(id, ref arguments) if writes(id) => {
                    let written = Site::root(arguments[0]);
                    let is_plain = match resolved.terms[written.term].kind {
                        TermKind::Number(_) | TermKind::Text(_) => true,
                        TermKind::Apply(id, ref arguments) => {
                            arguments.is_empty() && resolved.definitions[id].home.is_none()
                        }
                        _ => false,
                    };
                    if !is_plain || self.level(written) > Level::Constant {
                        return None;
                    }
                    let written = self.value(written, Context::PREDICATE).ok()?;
                    if self.program.constant(written)? == key {
                        found.push((term, arguments));
                    }
                }
                _ => {}
            }
        }
        let [(write, arguments)] = found[..] else { return None };
        let &[_, value] = &arguments[..] else { return None };
        let is_assumed = resolved.assumptions.iter().any(|&(_, assumed)| self.has_conjunct(assumed, write));
        (is_assumed && self.level(Site::root(value)) == Level::Constant).then_some(Site::root(value))
    }

    fn has_conjunct(&self, whole: TermId, part: TermId) -> bool {
        let conjuncts = match &self.resolved.terms[whole].kind {
            TermKind::Form(Form::And, conjuncts) => &conjuncts[..],
            TermKind::Apply(id, conjuncts) if self.resolved.definitions[*id].name.text == "/\\" => conjuncts,
            _ => &[],
        };
        whole == part || conjuncts.iter().any(|&conjunct| with_stack(|| self.has_conjunct(conjunct, part)))
    }

    /// Whether a test reads a register only to decide what to write or print, so that the outcome is true either way.
    pub(super) fn is_bookkeeping(&self, test: NodeId, outcomes: &[NodeId]) -> bool {
        self.register_readers.contains(&test) && outcomes.iter().all(|&outcome| self.is_always_true(outcome))
    }

    fn is_always_true(&self, node: NodeId) -> bool {
        match self.program.op(self.program.bare(node)) {
            Op::Constant(Value::TRUE) | Op::Native(Native::Print, _) => true,
            Op::And(operands) => operands.iter().all(|&operand| self.is_always_true(operand)),
            _ => false,
        }
    }
}
