//! Keeps within a cap on the address space, as `ulimit -v` sets: past it, the process would be aborted.

#[cfg(target_os = "linux")]
fn cap() -> Option<usize> {
    rustix::process::getrlimit(rustix::process::Resource::As).current?.try_into().ok()
}

#[cfg(not(target_os = "linux"))]
fn cap() -> Option<usize> {
    None
}

/// The bytes that an engine's tables may hold. The rest is for their growth, for stacks and for the input.
pub(crate) fn for_tables() -> Option<usize> {
    cap().map(|bytes| bytes >> 22 << 20)
}

/// Two libraries reserve space that they never use: `oxidd` 1 GiB of stack for an idle thread of each manager,
/// and glibc 64 MiB for each thread's heap. Only the environment tells them not to, and safe code can set that
/// only for a new program.
pub(crate) fn restart_if_capped() {
    const SETTINGS: [(&str, &str); 2] = [("OXIDD_STACK_SIZE", "2097152"), ("MALLOC_ARENA_MAX", "4")];
    let mut unset = SETTINGS.into_iter().filter(|(name, _)| std::env::var_os(name).is_none()).peekable();
    if cap().is_some() && unset.peek().is_some() {
        #[cfg(unix)]
        if let (Ok(program), mut arguments) = (std::env::current_exe(), std::env::args_os()) {
            use std::os::unix::process::CommandExt;
            let name = arguments.next().unwrap_or_default();
            // If this fails, the work goes on with less room.
            let _ = std::process::Command::new(program).arg0(name).args(arguments).envs(unset).exec();
        }
    }
}
