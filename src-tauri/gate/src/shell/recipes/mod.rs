//! Follows a task runner into the recipes that it would run.

mod just;
mod make;
mod make_text;
mod package;

use super::{Command, Word, walk::Walker};

/// How far one recipe is followed into those that it needs, and a variable into those that it holds.
const MAX_NESTING: usize = 24;

impl Walker {
    pub(super) fn recipes(&mut self, command: &Command) {
        let follow = match command.program() {
            "make" | "gmake" | "gnumake" => Self::make,
            "just" => Self::just,
            "npm" | "pnpm" | "yarn" | "bun" => Self::package_manager,
            "node" if command.arguments().first().is_some_and(|it| it.text == "--run") => {
                Self::package_manager
            }
            "run-s" | "run-p" | "npm-run-all" | "npm-run-all2" => Self::run_all,
            "concurrently" => return self.concurrently(command),
            _ => return,
        };
        if !command.remote && self.disk.reader.is_some() {
            self.in_file(|walker| walker.in_subshell(|walker| follow(walker, command)));
        }
    }
}

/// As one word of shell.
fn quoted(word: &Word) -> String {
    format!("'{}'", word.text.replace('\'', r"'\''"))
}
