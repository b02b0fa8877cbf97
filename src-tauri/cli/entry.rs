//! How the process starts. A hook lives for a few milliseconds, so each library and system call here is felt.
#![allow(unsafe_code)]

use std::{fs::File, io, os::fd::IntoRawFd, panic, process};

use libc::{SIGPIPE, SIGXFSZ, c_int};

/// In place of Rust's own, which reads `/proc/self/maps` only to word a stack overflow better.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // A closed pipe, or a write past `ulimit -f`, would end the process, and a hook that dies stops nothing.
    for signal in [SIGPIPE, SIGXFSZ] {
        // SAFETY: the handler does nothing. Unlike an ignored signal, it is not passed on to other programs.
        unsafe { libc::signal(signal, carry_on as *const () as libc::sighandler_t) };
    }
    let has_passed = fill_closed_streams().is_ok() && panic::catch_unwind(crate::run).unwrap_or(false);
    process::exit(if has_passed { 0 } else { 1 })
}

extern "C" fn carry_on(_: c_int) {}

/// A file that was opened later would take a closed stream's number, and be printed into.
fn fill_closed_streams() -> io::Result<()> {
    for stream in 0..3 {
        // SAFETY: this only asks about a number, and nothing owns the descriptor that then fills it.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                let null = File::options().read(true).write(true).open("/dev/null")?.into_raw_fd();
                libc::fcntl(null, libc::F_SETFD, 0);
            }
        }
    }
    Ok(())
}

/// SQLite's ranking is the one caller of the system's maths library, which then need not be loaded.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn log(number: f64) -> f64 {
    libm::log(number)
}
