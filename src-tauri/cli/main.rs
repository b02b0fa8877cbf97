//! `watchbill`: the hook, the MCP server and the commands. It links no GTK, and starts no runtime on the hook's path.

// `entry` holds the program's `main`.
#![no_main]

mod args;
mod commands;
mod entry;
mod hook;
mod mcp;
mod output;

use clap::Parser;
use watchbill_estate::Site;

/// Whether the command succeeded.
fn run() -> bool {
    // Before any other set-up: this runs ahead of every tool call of every agent.
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == "hook")
        && let Some(harness) = words.next().and_then(|word| word.to_str()?.parse().ok())
    {
        hook::run(harness);
        return true;
    }
    let args = args::Args::parse();
    let outcome = commands::run(args.command, args.epoch).map_err(|error| match Site::from_environment() {
        Ok(site) => site.blame_sandbox(error),
        Err(_) => error,
    });
    output::print(outcome, args.json)
}
