//! Finds what a change did to make a verifier pass without earning it, and the secrets that it added.

mod claim;
mod compare;
mod imports;
mod lex;
mod lines;
mod marks;
mod paths;
mod python;
mod results;
mod rigging;
mod runner;
mod settings;
mod shell;
mod side;
mod suite;
#[cfg(test)]
mod tests;

/// One file, before and after. Paths start at the checkout's top.
pub struct FileChange {
    /// `None` for a file that was added.
    pub old_path: Option<String>,
    /// `None` for a file that was deleted.
    pub path: Option<String>,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub path: String,
    pub line: Option<u32>,
    pub what: String,
}

pub struct Inspection {
    pub findings: Vec<Finding>,
    pub tests_added: u32,
}

/// `read_base` gives a file as it was before the work. It is asked only for what the verifier runs.
pub fn inspect(
    changes: &[FileChange],
    verifier: &str,
    read_base: &mut dyn FnMut(&str) -> Option<String>,
) -> Inspection {
    let reach = runner::Reach::of(verifier, read_base);
    let mut inspection = compare::tests(changes, &reach);
    inspection.findings.extend(lines::tests(changes, &reach));
    inspection.findings.extend(changes.iter().filter_map(|change| {
        reach
            .finding(change)
            .or_else(|| settings::finding(change, &reach))
            .or_else(|| rigging::finding(change))
    }));
    inspection.findings.dedup();
    inspection
}

impl FileChange {
    pub fn name(&self) -> &str {
        self.path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    pub fn finding(&self, line: Option<u32>, what: impl Into<String>) -> Finding {
        Finding { path: self.name().into(), line, what: what.into() }
    }
}
