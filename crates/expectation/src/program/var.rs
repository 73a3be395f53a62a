use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{self, AtomicU64};

use crate::{Expr, Type};

/// A variable. Each call of [`Var::new`] makes a different one, whatever its name.
#[derive(Clone)]
pub struct Var(Arc<Declared>);

struct Declared {
    serial: u64,
    name: String,
    ty: Type,
}

/// A number that no earlier call gave.
pub(crate) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, atomic::Ordering::Relaxed)
}

impl Var {
    /// A new variable.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self(Arc::new(Declared { serial: serial(), name: name.into(), ty }))
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    /// The variable as an expression.
    pub fn expr(&self) -> Expr {
        self.into()
    }

    /// Another variable with the same name and type.
    pub(crate) fn twin(&self) -> Self {
        Self::new(self.name(), self.ty().clone())
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Var {}

/// Variables are ordered as they were made.
impl Ord for Var {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.serial.cmp(&other.0.serial)
    }
}

impl PartialOrd for Var {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.serial.hash(state);
    }
}

impl fmt::Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.ty())
    }
}
