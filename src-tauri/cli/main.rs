//! The program is a library, so that it is compiled beside the estate and not after it.

fn main() -> std::process::ExitCode {
    watchbill_cli::main()
}
