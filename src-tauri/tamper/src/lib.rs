//! Reads a change for what no run of its tests can show, and says which of its files are the tests.

mod compare;
mod lex;
mod lines;
mod marks;
mod mocks;
mod pairs;
mod paths;
mod python;
mod rigging;
mod runner;
mod settings;
mod shortcuts;
mod suite;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::paths::is_test;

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

/// The repository as it was before the work.
pub trait Before {
    fn paths(&mut self) -> Vec<String>;
    fn text(&mut self, path: &str) -> Option<String>;
}

#[derive(Debug, Default)]
pub struct Inspection {
    /// Source that gives a test its answer.
    pub cheats: Vec<Finding>,
    /// What a person must see, whatever the runs show.
    pub doubts: Vec<Finding>,
    /// Changes to old tests, each with the path that it had. Running the old ones shows whether they were needed.
    pub edits: Vec<(String, Finding)>,
    /// What was added around the tests. It matters only if the old tests fail without it.
    pub additions: Vec<Finding>,
    pub tests_added: u32,
    /// The changed paths that hold only tests, their data or their runner, so that either side's can be run.
    pub test_paths: BTreeSet<String>,
    /// Those of them that check something new.
    pub extended: BTreeSet<String>,
    /// There were no tests before, or the verifier names a new one. It can't run on the old tests alone.
    pub needs_new_tests: bool,
}

pub fn inspect(changes: &[FileChange], verifier: &str, before: &mut dyn Before) -> Inspection {
    let reach = runner::Reach::of(verifier, &mut |path| before.text(path));
    let stands_apart = |path: &&String| {
        paths::is_test(path) && !paths::is_compiled_in(path)
            || settings::is_whole(path, &reach)
            || reach.runs(path) && ["test", "check", "verif"].iter().any(|it| paths::stem(path).contains(it))
    };
    let ends = changes.iter().flat_map(|it| [&it.old_path, &it.path]).flatten();
    let mut found =
        Inspection { test_paths: ends.filter(stands_apart).cloned().collect(), ..Inspection::default() };

    let new_tests = compare::tests(changes, &reach, &mut found);
    for change in changes {
        lines::read(change, changes, &reach, &mut found);
        found.doubts.extend(
            reach
                .finding(change)
                .or_else(|| settings::finding(change, &reach))
                .or_else(|| rigging::finding(change)),
        );
    }
    shortcuts::find(changes, before, &mut found);
    found.doubts.dedup();
    found.edits.dedup();

    let added = changes.iter().filter(|it| it.old_path != it.path).filter_map(|it| it.path.as_deref());
    let added: Vec<&str> = added.filter(|it| found.test_paths.contains(*it)).collect();
    let is_suite = |path: &String| {
        paths::is_test(path) && paths::is_code(path) && !lex::among(paths::stem(path), "__init__ conftest")
    };
    found.needs_new_tests = added.iter().any(|path| reach.picks(path))
        || new_tests.iter().any(|name| reach.selects(name))
        || !added.is_empty() && !before.paths().iter().any(is_suite);
    found
}

impl FileChange {
    pub fn name(&self) -> &str {
        self.path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    pub fn finding(&self, line: Option<u32>, what: impl Into<String>) -> Finding {
        Finding { path: self.name().into(), line, what: what.into() }
    }
}

/// Whether `whole` has all of `part`, in the same order.
fn holds_in_order<T: PartialEq>(
    whole: impl IntoIterator<Item = T>,
    part: impl IntoIterator<Item = T>,
) -> bool {
    let mut whole = whole.into_iter();
    part.into_iter().all(|wanted| whole.any(|it| it == wanted))
}
