use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::expr::Kind;
use crate::{Expr, Type};

/// A variable. Each call of [`Var::new`] makes a different one, so names may repeat.
#[derive(Clone)]
pub struct Var(Arc<(u64, String, Type)>);

impl Var {
    /// A new variable. The name is for messages.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new((NEXT.fetch_add(1, Ordering::Relaxed), name.into(), ty)))
    }

    /// The name it was given.
    pub fn name(&self) -> &str {
        &self.0.1
    }

    /// Its type.
    pub fn ty(&self) -> &Type {
        &self.0.2
    }

    /// Its current value.
    pub fn expr(&self) -> Expr {
        Expr::build(self.ty().validate().map(|()| self.ty().clone()), Kind::Var(self.clone()), Vec::new())
    }

    /// Ascending in order of creation. It must never reach the solver, or runs would differ.
    pub(crate) fn id(&self) -> u64 {
        self.0.0
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.ty())
    }
}
