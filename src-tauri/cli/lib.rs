//! `watchbill`: the hook, the MCP server and the commands. It links no GTK, and starts no runtime on the hook's path.

mod args;
mod commands;
mod hook;
mod mcp;
mod output;

use std::{panic, process::ExitCode, sync::Arc};

use clap::Parser;
use signal_hook::consts::SIGXFSZ;
use watchbill_core::Code;
use watchbill_estate::Layout;
use watchbill_hosts::{login, reach::askpass};

pub fn main() -> ExitCode {
    // A write past `ulimit -f` would end the process, and a hook that dies stops nothing. With a handler, the write
    // only fails. Rust's start-up sees to a closed pipe and a closed stream.
    signal_hook::flag::register(SIGXFSZ, Arc::default()).ok();
    // A panic's own status, 101, is one that a harness may take for a refusal.
    if panic::catch_unwind(run).unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Whether the command succeeded.
fn run() -> bool {
    // Before any other set-up: this runs ahead of every tool call of every agent.
    let mut words = std::env::args_os().skip(1);
    let first = words.next().unwrap_or_default();
    if first == "hook"
        && let Some(harness) = words.next().and_then(|word| watchbill_harness::named(word.to_str()?).ok())
    {
        hook::run(harness);
        return true;
    }
    // It lives as long as its session, and would hold the parser's pages for all that time.
    if first == "mcp" && std::env::args_os().len() == 2 {
        return output::print(mcp::serve().map(|()| output::Output::Done), false);
    }
    if let Some(was_answered) = askpass::ask_window() {
        return was_answered;
    }
    let args = args::Args::parse();
    if args.login {
        // SAFETY: no thread has been started yet.
        #[allow(unsafe_code)]
        unsafe {
            login::adopt_environment();
        }
    }
    let outcome = match &args.host {
        Some(host) => commands::host::run(host, args.folder.as_deref(), args.install, args.json),
        None if args.folder.is_some() || args.install => Err(Code::Invalid.because(
            "`--folder` and `--install` are for another host.",
            "Name it with `--host`, or leave them out.",
        )),
        None => commands::run(args.command, args.epoch),
    };
    let outcome = outcome.map_err(|error| match Layout::from_environment() {
        Ok(layout) => layout.blame_sandbox(error),
        Err(_) => error,
    });
    output::print(outcome, args.json)
}
