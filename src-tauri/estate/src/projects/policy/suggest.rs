//! Checks that a project's own files point to.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use watchbill_core::base::Type;

use crate::sys::files;

/// A file, text that it must hold, and the check's name and command.
const BY_FILE: &[(&str, &str, &str, &str)] = &[
    ("Cargo.toml", "", "Rust tests", "cargo test"),
    ("go.mod", "", "Go tests", "go test ./..."),
    ("pytest.ini", "", "Python tests", "python3 -m pytest"),
    ("pyproject.toml", "pytest", "Python tests", "python3 -m pytest"),
    ("pyproject.toml", "[tool.ruff", "Ruff", "ruff check"),
    ("Makefile", "\ntest:", "make test", "make test"),
    ("Makefile", "\nlint:", "make lint", "make lint"),
    ("justfile", "\ntest", "just test", "just test"),
    ("tests/run.sh", "", "test script", "sh tests/run.sh"),
];

const RUNNERS: &[(&str, &str)] = &[("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun")];

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Suggestion {
    pub name: String,
    pub run: String,
    /// The file that points to it.
    pub source: String,
    /// What to add to the policy.
    pub toml: String,
}

pub(super) fn from_files(root: &Path) -> Vec<Suggestion> {
    let read = |file: &str| files::read_edited(&root.join(file)).ok().flatten();
    let holds = |file, sign| read(file).is_some_and(|text| format!("\n{text}").contains(sign));
    let mut found: Vec<Suggestion> = BY_FILE
        .iter()
        .filter(|(file, sign, ..)| holds(file, sign))
        .map(|(file, _, name, run)| suggestion(name, run, file))
        .collect();
    found.dedup_by(|one, other| one.run == other.run);

    let package: Value =
        read("package.json").and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let runner =
        RUNNERS.iter().find(|(lock, _)| root.join(lock).exists()).map_or("npm", |(_, runner)| runner);
    for script in ["test", "typecheck", "lint"] {
        // `npm init` writes a test script that only fails.
        if package["scripts"][script].as_str().is_some_and(|command| !command.contains("no test specified")) {
            found.push(suggestion(
                &format!("{runner} {script}"),
                &format!("{runner} run {script}"),
                "package.json",
            ));
        }
    }
    found
}

fn suggestion(name: &str, run: &str, source: &str) -> Suggestion {
    let toml = format!("[[checks]]\nname = {}\nrun = {}\n", json!(name), json!(run));
    Suggestion { name: name.to_owned(), run: run.to_owned(), source: source.to_owned(), toml }
}
