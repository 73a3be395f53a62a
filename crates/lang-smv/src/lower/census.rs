//! Counts what a model would flatten into, so that one past a limit is refused before any of it is built.

use certes_syntax::{MAX_NESTING, with_stack};
use rustc_hash::FxHashMap;

use crate::ast::{Item, Module};

/// What one instance of a module adds to a model, with the instances inside it. Each array counts as one name.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub(super) names: usize,
    pub(super) expressions: usize,
}

pub(super) struct Census<'a, 'm> {
    modules: &'a FxHashMap<&'m str, &'m Module>,
    sizes: FxHashMap<&'m str, Size>,
}

impl<'a, 'm> Census<'a, 'm> {
    pub(super) fn new(modules: &'a FxHashMap<&'m str, &'m Module>) -> Self {
        Self { modules, sizes: FxHashMap::default() }
    }

    /// A module that is unknown, inside itself or too deep counts for nothing: unfolding has the better message.
    pub(super) fn size(&mut self, name: &'m str, depth: usize) -> Size {
        let (None, Some(&module), true) = (self.sizes.get(name), self.modules.get(name), depth < MAX_NESTING)
        else {
            return self.sizes.get(name).copied().unwrap_or_default();
        };
        self.sizes.insert(name, Size::default());
        let mut size = Size { names: module.parameters.len(), expressions: module.expressions };
        for item in &module.items {
            let is_named =
                matches!(item, Item::Variable { .. } | Item::Define { .. } | Item::Instance { .. });
            let inner = match item {
                Item::Instance { module, .. } | Item::Isa(module) => {
                    with_stack(|| self.size(&module.text, depth + 1))
                }
                _ => Size::default(),
            };
            size.names = size.names.saturating_add(inner.names).saturating_add(is_named.into());
            size.expressions = size.expressions.saturating_add(inner.expressions);
        }
        self.sizes.insert(name, size);
        size
    }
}
