//! Recursion of any depth. Growing a stack in place takes assembly and a C compiler, so a deep one moves to a thread.

use std::cell::Cell;
use std::thread;

/// What a recursion may take of its caller's stack, whose size we do not know.
const BORROWED: usize = 64 << 10;
const THREAD_STACK: usize = 16 << 20;
const RESERVE: usize = 256 << 10;

thread_local! {
    /// The address at which this thread's recursion began, and how far from it that may go.
    static ROOM: Cell<Option<(usize, usize)>> = const { Cell::new(None) };
}

fn stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Runs one level of a recursion, on a new thread if it has used up its room on this one.
pub(crate) fn deeper<T: Send>(level: impl FnOnce() -> T + Send) -> T {
    match ROOM.get() {
        Some((start, room)) if start.abs_diff(stack_address()) < room => level(),
        Some(_) => on_new_thread(level),
        None => with_room(BORROWED, level),
    }
}

fn with_room<T>(room: usize, level: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            ROOM.set(None);
        }
    }
    ROOM.set(Some((stack_address(), room)));
    let _leave = Leave;
    level()
}

#[cold]
#[inline(never)]
fn on_new_thread<T: Send>(level: impl FnOnce() -> T + Send) -> T {
    let mut waiting = Some(level);
    let result = thread::scope(|scope| {
        let work = || waiting.take().map(|level| with_room(THREAD_STACK - RESERVE, level));
        let thread = thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, work).ok()?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    // Where the system refuses a thread, what is left of this stack is all there is.
    result.or_else(|| waiting.map(|level| level())).expect("the level ran there or here")
}
