use certes_base::{Budget, StopReason};

/// Where a [`Model`](crate::Model) puts its states or steps.
#[derive(Debug)]
pub struct Sink<T> {
    items: Vec<T>,
    budget: Budget,
    /// How many more pushes and polls are allowed, which lets a caller try a search for size.
    allowance: u64,
    stopped: Option<StopReason>,
}

impl<T> Sink<T> {
    /// An empty sink that stops with `budget`.
    pub fn new(budget: &Budget) -> Self {
        Self::with_allowance(budget, u64::MAX)
    }

    pub(crate) fn with_allowance(budget: &Budget, allowance: u64) -> Self {
        Self { items: Vec::new(), budget: budget.clone(), allowance, stopped: None }
    }

    /// Adds an item.
    #[inline]
    pub fn push(&mut self, item: T) {
        if !self.should_stop() {
            self.items.push(item);
        }
    }

    /// Whether the budget has run out. A model with a long loop should ask, and then return early:
    /// the result will be unknown, whatever it pushed.
    #[inline]
    pub fn should_stop(&mut self) -> bool {
        self.allowance = self.allowance.saturating_sub(1);
        if self.allowance.is_multiple_of(1 << 10) {
            self.check();
        }
        self.stopped.is_some()
    }

    #[cold]
    fn check(&mut self) {
        let spent = (self.allowance == 0).then_some(StopReason::States(self.items.len() as u64));
        let over = self.budget.check().and(self.budget.check_memory(2 * size_of_val(&self.items[..]))).err();
        self.stopped = self.stopped.or(over).or(spent);
    }

    /// Takes out what was pushed, unless the budget ran out and some may be missing.
    pub fn take(&mut self) -> Result<std::vec::Drain<'_, T>, StopReason> {
        self.stopped.map_or(Ok(self.items.drain(..)), Err)
    }
}

impl<T> Extend<T> for Sink<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        for item in items {
            self.push(item);
            if self.stopped.is_some() {
                return;
            }
        }
    }
}
