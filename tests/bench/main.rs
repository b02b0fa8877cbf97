//! `make bench`. Each benchmark is a module that prints its figures and fails if it misses its target.

mod audit;
mod context;
mod conversation;
mod crowd;
mod history;
mod mcp;
mod packet;
mod points;
mod project;
mod search;
mod start;
mod stop;
mod timings;
mod tool;

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Benchmark = (&'static str, fn() -> Outcome);

const BENCHMARKS: &[Benchmark] = &[
    ("before-tool hook", tool::before),
    ("after-tool hook", tool::after),
    ("before-edit hook, under a lease", tool::edit),
    ("restore points, at 10,000 files", || points::cost(10_000)),
    ("restore points, at 100,000 files", || points::cost(100_000)),
    ("restore points, the space of 1,000", points::space),
    ("beside a peer", tool::beside_a_peer),
    ("idle MCP server", mcp::run),
    ("bytes added to the context", context::run),
    ("session start", start::run),
    ("every hook, after a long history", history::run),
    ("a crowd of sessions", crowd::run),
    ("packet", packet::run),
    ("stop hook", stop::run),
    ("audit", audit::run),
    ("search", search::run),
    ("conversation, opening", conversation::opening),
    ("conversation, searching", conversation::searching),
];

fn main() -> ExitCode {
    if let Some(outcome) = conversation::open_alone() {
        return outcome
            .inspect_err(|error| eprintln!("{error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    // Cargo links its own copy with the system's libraries, so `make bench` names the one that is shipped.
    let built = std::env::var("CLI_PROGRAM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_watchbill").to_owned());
    if let Err(error) = std::fs::copy(built, project::WATCHBILL) {
        eprintln!("The program could not be copied: {error}");
        return ExitCode::FAILURE;
    }
    let mut status = ExitCode::SUCCESS;
    // Words after `--` choose benchmarks by name.
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.iter().any(|word| name.contains(word));
    for (name, run) in BENCHMARKS.iter().filter(|(name, _)| is_chosen(name)) {
        println!("{name}");
        if let Err(error) = run() {
            eprintln!("  FAILED: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
