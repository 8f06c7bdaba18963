//! Limits on memory: the one that this process runs under, and the one that it puts on tools.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::Environment;

const DEFAULT_TOOL_MEGABYTES: u64 = 4096;

/// The bytes that this process may map, if `ulimit -v` or `ulimit -d` bounds them.
pub fn address_space_limit() -> Option<u64> {
    let limits = [libc::RLIMIT_AS, libc::RLIMIT_DATA].into_iter().map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the pointer is to a live value of the right type.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur
    });
    limits.filter(|&bytes| bytes != libc::RLIM_INFINITY).min()
}

/// The bytes for each process of a tool. A tool inherits this process's own limit too.
pub(crate) fn of_tools(environment: &Environment) -> u64 {
    let chosen =
        environment.value("GPULINT_MEMORY_LIMIT").and_then(|text| text.to_str()?.parse().ok());
    let bytes = chosen.unwrap_or(DEFAULT_TOOL_MEGABYTES).saturating_mul(1 << 20);
    bytes.min(address_space_limit().unwrap_or(u64::MAX))
}

/// Bounds the address space of a command and of each process that it starts.
pub(crate) fn impose(command: &mut Command, bytes: u64) {
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
    // SAFETY: the closure makes one async-signal-safe call, with a pointer to its own copy.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_AS, &limit) {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        });
    }
}
