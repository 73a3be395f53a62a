//! The operators of the language and of the standard modules, as nodes.

use super::frame::Site;
use super::{Compiled, Compiler, Context};
use crate::fault::Cause;
use crate::parser::ast::Form;
use crate::program::{Arithmetic, Infinite, Native, NodeId, Op, SetOp};
use crate::resolve::TermId;
use crate::value::Value;

fn plain(name: &str) -> Option<Native> {
    Some(match name {
        "Head" => Native::Head,
        "Tail" => Native::Tail,
        "Append" => Native::Append,
        "\\o" => Native::Concatenate,
        "SubSeq" => Native::SubSeq,
        ":>" => Native::MapsTo,
        "@@" => Native::Merge,
        "IsFiniteSet" => Native::IsFiniteSet,
        "ToString" => Native::ToString,
        "Permutations" => Native::Permutations,
        "PrintT" => Native::Print,
        "Assert" => Native::Assert,
        "NativeIndices" => Native::Indices,
        "NativeValues" => Native::Values,
        "NativeElements" => Native::Elements,
        "ToJson" => Native::ToJson,
        "ToJsonArray" => Native::ToJsonArray,
        "ToJsonObject" => Native::ToJsonObject,
        "atoi" => Native::ToInteger,
        "NativeSum" => Native::Sum,
        "NativeShuffle" => Native::Shuffle,
        _ => return None,
    })
}

impl Compiler<'_> {
    /// The context of what a prime applies to.
    pub(super) fn primed(&self, context: Context) -> Compiled<Context> {
        let message = "a prime cannot stand here: there is no next state, or this is primed already";
        let now = context.next.ok_or_else(|| self.problem(Cause::Meaningless, message))?;
        Ok(Context { now, next: None, ..context })
    }

    pub(super) fn native_value(
        &mut self,
        site: Site,
        name: &str,
        terms: &[TermId],
        context: Context,
    ) -> Compiled<NodeId> {
        match (name, terms) {
            ("'", &[inner]) => match self.primed(context) {
                Ok(primed) => self.value(site.at(inner), primed),
                Err(problem) => Ok(self.push(Op::Fail(Box::new(problem)))),
            },
            ("UNCHANGED", &[inner]) => self.unchanged(site.at(inner), context, false),
            ("ENABLED", &[action]) => self.enabled(site, action, None, context),
            ("\\cdot", _) => self.composed_value(site, context),
            ("[]" | "<>" | "~>" | "-+->", _) => Ok(self.temporal_in_value()),
            ("/\\", _) => self.form(site, Form::And, terms, context),
            ("\\/", _) => self.form(site, Form::Or, terms, context),
            ("\\X", _) => self.form(site, Form::Product, terms, context),
            ("NativeFold", &[start, items, step]) => self.fold(site, [start, items, step], context),
            ("=>", &[condition, result]) => self.implication(site.at(condition), context, |compiler| {
                compiler.value(site.at(result), context)
            }),
            _ => {
                let operands = self.values(site, terms, context)?;
                self.strict(name, &operands, context)
            }
        }
    }

    pub(super) fn implication(
        &mut self,
        condition: Site,
        context: Context,
        result: impl FnOnce(&mut Self) -> Compiled<NodeId>,
    ) -> Compiled<NodeId> {
        let (condition, otherwise) = (self.value(condition, context)?, self.constant(Value::TRUE));
        let then = if self.truth(condition) == Some(false) { otherwise } else { result(self)? };
        Ok(self.choice(condition, then, otherwise))
    }

    /// An operator that does not care how its operands are written.
    fn strict(&mut self, name: &str, operands: &[NodeId], context: Context) -> Compiled<NodeId> {
        let op = match (name, operands) {
            ("TRUE" | "FALSE", _) => return Ok(self.constant(Value::boolean(name == "TRUE"))),
            ("BOOLEAN", _) => {
                Op::Set(SetOp::List([Value::FALSE, Value::TRUE].map(|truth| self.constant(truth)).into()))
            }
            ("Nat", _) => Op::Set(SetOp::Infinite(Infinite::Naturals)),
            ("Int", _) => Op::Set(SetOp::Infinite(Infinite::Integers)),
            ("STRING", _) => Op::Set(SetOp::Infinite(Infinite::Strings)),
            ("Any", _) => Op::Set(SetOp::Infinite(Infinite::Anything)),
            ("~", &[a]) => Op::Not(a),
            ("<=>", &[a, b]) => Op::Equal(self.not(a), self.not(b)),
            ("=", &[a, b]) => Op::Equal(a, b),
            ("#", &[a, b]) => Op::Not(self.add(Op::Equal(a, b))),
            ("\\in", &[a, b]) => Op::In(a, b),
            ("\\notin", &[a, b]) => Op::Not(self.add(Op::In(a, b))),
            ("\\subseteq", &[a, b]) => Op::Subset(a, b),
            ("<", &[a, b]) | (">", &[b, a]) => Op::Less(a, b),
            (">=", &[a, b]) | ("<=", &[b, a]) => Op::Not(self.add(Op::Less(a, b))),
            ("+", &[a, b]) => Op::Arithmetic(Arithmetic::Add, a, b),
            ("-", &[a, b]) => Op::Arithmetic(Arithmetic::Subtract, a, b),
            ("-.", &[a]) => Op::Arithmetic(Arithmetic::Subtract, self.constant(Value::count(0)), a),
            ("*", &[a, b]) => Op::Arithmetic(Arithmetic::Multiply, a, b),
            ("\\div", &[a, b]) => Op::Arithmetic(Arithmetic::Divide, a, b),
            ("%", &[a, b]) => Op::Arithmetic(Arithmetic::Remainder, a, b),
            ("^", &[a, b]) => Op::Arithmetic(Arithmetic::Power, a, b),
            ("&", &[a, b]) => Op::Arithmetic(Arithmetic::BitAnd, a, b),
            ("|", &[a, b]) => Op::Arithmetic(Arithmetic::BitOr, a, b),
            ("^^", &[a, b]) => Op::Arithmetic(Arithmetic::BitXor, a, b),
            ("shiftR", &[a, b]) => Op::Arithmetic(Arithmetic::ShiftRight, a, b),
            ("..", &[a, b]) => Op::Set(SetOp::Range(a, b)),
            ("\\cup", &[a, b]) => Op::Set(SetOp::Union(a, b)),
            ("\\cap", &[a, b]) => Op::Set(SetOp::Intersection(a, b)),
            ("\\", &[a, b]) => Op::Set(SetOp::Difference(a, b)),
            ("SUBSET", &[a]) => Op::Set(SetOp::Subsets(a)),
            ("UNION", &[a]) => Op::Set(SetOp::Flatten(a)),
            ("Seq", &[a]) => Op::Set(SetOp::Sequences(a)),
            ("DOMAIN", &[a]) => match *self.program.op(self.program.bare(a)) {
                Op::Function(bind) => return Ok(bind.set),
                _ => Op::Domain(a),
            },
            ("Len", &[a]) => Op::Len(a),
            // A filter's elements are counted without being stored.
            ("Cardinality", &[a]) => match *self.program.op(a) {
                Op::Memo(.., inner) if matches!(self.program.op(inner), Op::Set(SetOp::Filter(_))) => {
                    Op::Cardinality(inner)
                }
                _ => Op::Cardinality(a),
            },
            ("TLCGet", &[key]) => return self.register(key, context),
            // A numbered register is read only if one assumption alone writes it.
            ("TLCSet", &[key, _]) if self.key_name(key).is_none() => return Ok(self.constant(Value::TRUE)),
            ("NativeLacking", &[operator]) => {
                return self.strict(&self.key_name(operator).unwrap_or_default(), &[], context);
            }
            _ if let Some(native) = plain(name) => {
                if native == Native::Shuffle {
                    self.program.random.get_or_insert(self.place);
                }
                Op::Native(native, operands.into())
            }
            _ => return Ok(self.failure(Cause::Unsupported, format!("cannot evaluate `{name}`"))),
        };
        Ok(self.add(op))
    }
}
