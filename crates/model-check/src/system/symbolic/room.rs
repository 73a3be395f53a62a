//! `oxidd` panics where a cap on the address space leaves no room for a manager, so the room is tried first.

use std::sync::{Mutex, PoisonError};
use std::thread::{Builder, sleep};
use std::time::Duration;

use certes_base::StopReason;

/// A dropped manager's thread ends a moment later, and only then gives its stack back.
const PAUSE: Duration = Duration::from_millis(5);
const TRIES: usize = 100;

/// Calls `create` once a manager's thread and `bytes` of tables have been seen to fit.
pub(super) fn with_room<T>(bytes: usize, create: impl FnOnce() -> T) -> Result<T, StopReason> {
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
    // As `oxidd` chooses it.
    let stack = std::env::var("OXIDD_STACK_SIZE").ok().and_then(|size| size.parse().ok()).unwrap_or(1 << 30);
    for _ in 0..TRIES {
        let mut tables = Vec::<u8>::new();
        if tables.try_reserve_exact(bytes).is_ok()
            && Builder::new().stack_size(stack).spawn(|| ()).is_ok_and(|thread| thread.join().is_ok())
        {
            // An allocation that nothing looks at may be left out by the compiler.
            drop(std::hint::black_box(tables));
            return Ok(create());
        }
        sleep(PAUSE);
    }
    Err(StopReason::Memory(bytes.saturating_add(stack)))
}
