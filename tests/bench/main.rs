//! `make bench`. Each benchmark is a module that prints its figures and fails if it misses its target.

mod audit;
mod before_tool;
mod crowd;
mod history;
mod packet;
mod project;
mod search;
mod start;
mod stop;
mod timings;

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Benchmark = (&'static str, fn() -> Outcome);

const BENCHMARKS: &[Benchmark] = &[
    ("before-tool hook", before_tool::shell),
    ("before-edit hook, under a lease", before_tool::edit),
    ("session start", start::run),
    ("every hook, after a long history", history::run),
    ("a crowd of sessions", crowd::run),
    ("packet", packet::run),
    ("stop hook", stop::run),
    ("audit", audit::run),
    ("search", search::run),
];

fn main() -> ExitCode {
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
