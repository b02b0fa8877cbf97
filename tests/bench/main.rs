//! `make bench`. Each benchmark is a module that prints its figures and fails if it misses its target.

mod before_tool;
mod packet;
mod project;
mod stop;
mod timings;

use std::process::ExitCode;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Benchmark = (&'static str, fn() -> Outcome);

const BENCHMARKS: &[Benchmark] = &[
    ("before-tool hook", before_tool::shell),
    ("before-edit hook, under a lease", before_tool::edit),
    ("packet", packet::run),
    ("stop hook", stop::run),
];

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for (name, run) in BENCHMARKS {
        println!("{name}");
        if let Err(error) = run() {
            eprintln!("  FAILED: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
