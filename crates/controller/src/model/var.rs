use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{BuildError, Type, Value};

/// A variable of a controller or of a function. Two are equal only if they are one.
#[derive(Clone, Debug)]
pub struct Var(Arc<Variable>);

#[derive(Debug)]
struct Variable {
    /// A user's name, or within an instance, a timer, a rule or a chart, `owner.part`.
    name: String,
    ty: Type,
    role: Role,
    initial: Value,
    /// The variable whose value at the previous tick this is.
    remembers: Option<Var>,
    /// Whether only its timer, rule or chart may set it.
    is_part: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
    Register,
    Temporary,
    Parameter,
    Counter,
}

impl Var {
    pub(crate) fn new(
        name: String,
        ty: Type,
        role: Role,
        initial: Option<Value>,
    ) -> Result<Self, BuildError> {
        Self::declared(name, ty, role, initial, false)
    }

    pub(super) fn declared(
        name: String,
        ty: Type,
        role: Role,
        initial: Option<Value>,
        is_part: bool,
    ) -> Result<Self, BuildError> {
        let initial = initial.map_or_else(|| Ok(ty.default_value()), |value| ty.check(value))?;
        Ok(Self(Arc::new(Variable { name, ty, role, initial, remembers: None, is_part })))
    }

    /// What this input, output or register was at the previous tick. At tick 0 that may be any value. Only the
    /// conditions of [`Controller::checker`](crate::Controller::checker) may use it.
    pub fn remembered(&self) -> Self {
        Self(Arc::new(Variable {
            name: format!("prev({})", self.name()),
            ty: self.ty().clone(),
            role: Role::Input,
            initial: self.initial().clone(),
            remembers: Some(self.clone()),
            is_part: false,
        }))
    }

    pub(crate) fn remembers(&self) -> Option<&Self> {
        self.0.remembers.as_ref()
    }

    /// The counter of one [loop](super::Stmt::repeat), which lives only there.
    pub fn counter(name: &str, ty: Type) -> Result<Self, BuildError> {
        Self::new(format!("{}.counter", super::error::identifier(name)?), ty, Role::Counter, None)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// Its value at power-on, or for a temporary, at the start of each scan or call.
    pub fn initial(&self) -> &Value {
        &self.0.initial
    }

    /// Whether it is an output of its controller.
    pub fn is_output(&self) -> bool {
        self.role() == Role::Output
    }

    pub(super) fn is_part(&self) -> bool {
        self.0.is_part
    }

    pub(crate) fn role(&self) -> Role {
        self.0.role
    }

    /// The name of each scalar in it.
    pub(crate) fn scalar_names(&self) -> Vec<String> {
        match self.ty().as_array() {
            Some(array) => {
                (array.first()..=array.last()).map(|at| format!("{}[{at}]", self.name())).collect()
            }
            None => vec![self.name().to_owned()],
        }
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
