//! What is to be proved of a node, and what is taken as given.
//!
//! | | in the node that is checked | in a node that it calls | in an imported node |
//! | --- | --- | --- | --- |
//! | assertion | given | given | |
//! | assumption | given | proved | proved |
//! | guarantee | proved | proved while the assumptions have held | given while they have |
//! | property, subrange | proved | proved | |

use certes_model_check::Property;
use certes_model_check::system::{Expr, Moment, Op};
use certes_syntax::Span;
use rustc_hash::FxHashMap;

use super::{Lowered, Lowering, Stream};
use crate::ast::{Check, NodeKind, Role};
use crate::{Kind, Specification};

/// A condition in one instance.
pub(super) struct Stated<'a> {
    pub(super) instance: usize,
    /// The position of the check in its node, or else of the variable that must stay in its subrange.
    position: usize,
    check: Option<&'a Check>,
    holds: Expr,
    trigger: Option<Expr>,
}

#[derive(Debug)]
pub(crate) struct Duty {
    pub(crate) specification: Specification,
    /// What the interpreter calls it.
    pub(crate) key: String,
    pub(crate) property: Property<Expr>,
}

#[derive(Debug)]
pub(crate) struct Premise {
    pub(crate) span: Span,
}

impl<'a> Lowering<'a> {
    pub(super) fn state_check(
        &mut self,
        instance: usize,
        position: usize,
        holds: Expr,
        trigger: Option<Expr>,
    ) {
        let check = Some(&self.instances[instance].node.checks[position]);
        self.stated.push(Stated { instance, position, check, holds, trigger });
    }

    pub(super) fn state_bounds(&mut self, instance: usize, position: usize, value: &Stream) -> Lowered<()> {
        let span = self.instances[instance].node.variable(position).1.span;
        let always = self.system.terms().boolean(true);
        let mut holds = always;
        for &signal in value.leaves() {
            let inside = self.is_in_bounds(signal, span)?;
            holds = self.apply(Op::And, holds, inside, span)?;
        }
        self.stated.extend((holds != always).then_some(Stated {
            instance,
            position,
            check: None,
            holds,
            trigger: None,
        }));
        Ok(())
    }

    /// For each call whose contract has assumptions, whether they have been met.
    fn assumptions_met(&mut self, stated: &[Stated<'a>]) -> Lowered<FxHashMap<usize, Expr>> {
        let mut met = indexmap::IndexMap::new();
        for each in stated {
            let owner = self.instances[each.instance].owner;
            if let Some(check) = each.check.filter(|check| check.role == Role::Assumption && owner != 0) {
                let others = met.get(&owner).copied().unwrap_or(each.holds);
                met.insert(owner, self.apply(Op::And, others, each.holds, check.span)?);
            }
        }
        let over_time = met.into_iter().map(|(owner, now)| {
            let instance = &self.instances[owner];
            let key = format!("{}assumptions.met", instance.path);
            match instance.node.kind {
                NodeKind::Function => Ok((owner, now)),
                _ => Ok((owner, self.so_far(&key, now, instance.clock, instance.node.name.span)?)),
            }
        });
        over_time.collect()
    }

    /// Constrains the system by what is given. `takes_no_step` makes each invariant one about steps.
    pub(super) fn duties(&mut self, takes_no_step: Expr) -> Lowered<(Vec<Duty>, Vec<Premise>)> {
        let stated = std::mem::take(&mut self.stated);
        let met = self.assumptions_met(&stated)?;
        let mut duties = Vec::new();
        let mut premises = Vec::new();
        for each in stated {
            let instance = &self.instances[each.instance];
            let owner = instance.owner;
            let span =
                each.check.map_or_else(|| instance.node.variable(each.position).1.span, |check| check.span);
            let role = each.check.map(|check| check.role);
            let kind = match role {
                None => Some(Kind::Subrange),
                Some(Role::Assertion) => None,
                Some(Role::Property) => Some(Kind::Property),
                Some(Role::Reachability) => Some(Kind::Reachability),
                Some(Role::Assumption) => (owner != 0).then_some(Kind::Assumption),
                Some(Role::Guarantee) => self.instances[owner].node.has_body.then_some(Kind::Guarantee),
                Some(Role::Coverage) if owner == 0 => Some(Kind::Modes),
                Some(Role::Coverage) => continue,
            };
            let mut applies = self.clocks[instance.clock].ticks;
            if let Some(&met) = met.get(&owner).filter(|_| role == Some(Role::Guarantee)) {
                applies = self.apply(Op::And, applies, met, span)?;
            }
            let holds = self.apply(Op::Implies, applies, each.holds, span)?;
            let Some(kind) = kind else {
                self.constrain(Moment::Next, holds, span)?;
                premises.push(Premise { span });
                continue;
            };
            self.roots.extend([holds].into_iter().chain(each.trigger));
            let invariant = self.apply(Op::Or, holds, takes_no_step, span)?;
            let property = match each.trigger {
                Some(trigger) => {
                    let is_step = self.negated(takes_no_step, span)?;
                    let applies = self.apply(Op::And, applies, is_step, span)?;
                    Property::TriggeredInvariant {
                        invariant,
                        trigger: self.apply(Op::And, applies, trigger, span)?,
                    }
                }
                None => Property::Invariant(invariant),
            };
            duties.push(self.duty(&each, kind, span, property));
        }
        duties.sort_by_key(|duty| duty.specification.span());
        premises.sort_by_key(|premise| premise.span);
        premises.dedup_by_key(|premise| premise.span);
        Ok((duties, premises))
    }

    fn duty(&self, stated: &Stated<'a>, kind: Kind, span: Span, property: Property<Expr>) -> Duty {
        let instance = &self.instances[stated.instance];
        let path = &instance.path;
        let (key, statement) = match stated.check {
            Some(check) => {
                let first = check.trigger.map_or(check.condition, |trigger| trigger.min(check.condition));
                let is_whole = check.role != Role::Property || check.trigger.is_some();
                let shown = if is_whole { span } else { self.tree.span(first) };
                let text = self.source.one_line(shown);
                let text = ["--%PROPERTY ", "check "]
                    .iter()
                    .find_map(|word| text.strip_prefix(word))
                    .unwrap_or(&text);
                (format!("{path}{}", stated.position), text.to_owned())
            }
            None => {
                let name = instance.node.variable(stated.position).0;
                (format!("{path}{name}"), format!("{name} stays in its subrange"))
            }
        };
        let name = stated.check.and_then(|check| check.name.clone());
        let statement = if kind == Kind::Modes { name.clone().unwrap_or(statement) } else { statement };
        let place = path.strip_suffix('.').map(|path| format!(" in {path}")).unwrap_or_default();
        let name = name.unwrap_or_else(|| statement.clone()) + &place;
        Duty {
            specification: Specification { kind, name, statement: statement + &place, span },
            key,
            property,
        }
    }
}
