//! `watchbill`: the hook, the MCP server and the commands. It links no GTK, and starts no runtime on the hook's path.

mod args;
mod commands;
mod hook;
mod mcp;
mod output;

use std::process::ExitCode;

use clap::Parser;
use watchbill_estate::Site;

fn main() -> ExitCode {
    outlive_file_size_limit();
    // Before any other set-up: this runs ahead of every tool call of every agent.
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook")
        && let Some(harness) = words.next().and_then(|word| word.to_str()?.parse().ok())
    {
        hook::run(harness);
        return ExitCode::SUCCESS;
    }
    let args = args::Args::parse();
    let outcome = commands::run(args.command, args.epoch).map_err(|error| match Site::from_environment() {
        Ok(site) => site.blame_sandbox(error),
        Err(_) => error,
    });
    output::print(outcome, args.json)
}

/// A write past `ulimit -f` would end the process, and a hook that dies stops nothing. Caught, it only fails.
#[allow(unsafe_code)]
fn outlive_file_size_limit() {
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing. Unlike an ignored signal, it is not passed on to programs that this one runs.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}
