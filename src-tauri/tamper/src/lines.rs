//! Test files as lines: shell scripts, other languages, data, and whatever surrounds the tests in any file.

use super::lex::among;
use super::{FileChange, Inspection, holds_in_order, paths, runner::Reach};

const CHECKS: &[&str] =
    &["[", "test", "@test", "grep", "diff", "cmp", "assert", "expect", "check", "fail", "die"];
/// What switches off the checks that come after it.
const ESCAPES: &[&str] =
    &["exit 0", "trap 'exit 0", "if false", ": <<", "skip", "@Disabled", "@Ignore", "xit "];

/// The numbered lines that are not blank or comments, with their spacing made regular.
pub fn code(text: &str) -> Vec<(u32, String)> {
    let (mut found, mut goes_on) = (Vec::<(u32, String)>::new(), false);
    for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        let mut is_quoted = false;
        let is_code = |word: &&str| {
            let is_comment = !is_quoted && (word.starts_with('#') || *word == "//");
            is_quoted ^= word.matches(['"', '\'']).count() % 2 == 1;
            !is_comment
        };
        let line = line.split_whitespace().take_while(is_code).collect::<Vec<_>>().join(" ");
        let text = line.trim_end_matches(['\\', ' ']);
        match found.last_mut() {
            Some((_, last)) if goes_on => last.extend([" ", text]),
            _ if text.is_empty() => {}
            _ => found.push((number, text.into())),
        }
        goes_on = line.ends_with('\\');
    }
    found
}

fn commands(text: &str) -> Vec<(u32, String)> {
    let each = |(number, line): (u32, String)| {
        line.split(';').map(|command| (number, command.trim().to_owned())).collect::<Vec<_>>()
    };
    code(text).into_iter().flat_map(each).collect()
}

fn is_check(command: &str) -> bool {
    let lower = command.to_lowercase();
    !command.starts_with("echo ")
        && lower.split([' ', '(', '!', '.']).any(|word| CHECKS.iter().any(|check| word.starts_with(check)))
}

/// A new line that skips an old check.
fn escape(before: &[(u32, String)], after: &[(u32, String)]) -> Option<u32> {
    let had = |command: &String| before.iter().any(|(_, old)| old == command);
    let last_check = after.iter().rposition(|(_, command)| is_check(command) && had(command))?;
    let leaves =
        |command: &String| among(command, "exit return") || ESCAPES.iter().any(|it| command.starts_with(it));
    after[..last_check].iter().find(|(_, command)| leaves(command) && !had(command)).map(|(line, _)| *line)
}

fn filled(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim_end).filter(|line| !line.is_empty())
}

pub fn read(change: &FileChange, all: &[FileChange], reach: &Reach, found: &mut Inspection) {
    let is_test = |path: &&str| found.test_paths.contains(*path);
    let (old, new) = (change.old_path.as_deref().filter(is_test), change.path.as_deref().filter(is_test));
    let Some(path) = old.or(new) else { return };
    let is_read = paths::test_language(path).is_some();
    let is_program = paths::is_code(path) && !paths::is_data(path) || change.before.starts_with("#!");
    if !is_read && !is_aside(path) && filled(&change.after).count() > filled(&change.before).count() {
        found.extended.extend(new.map(String::from));
    }
    let Some(old) = old else {
        if !paths::is_collected(path) {
            found.additions.push(change.finding(None, "the file was added"));
        }
        return;
    };
    let only_grew = new.is_some() && holds_in_order(filled(&change.after), filled(&change.before));
    if is_read || is_aside(old) || !paths::is_test(old) {
        if !only_grew {
            found.additions.push(change.finding(None, "the file was changed"));
        }
        return;
    }
    let [before, after] =
        [&change.before, &change.after].map(|it| if is_program { commands(it) } else { Vec::new() });
    let checks = |commands: &[(u32, String)]| commands.iter().filter(|(_, it)| is_check(it)).count();
    let has_moved = || {
        let others = all.iter().filter(|it| it.path.as_deref().is_some_and(|new| reach.follows(old, new)));
        let kept: Vec<(u32, String)> = others.flat_map(|it| commands(&it.after)).collect();
        let mut had = before.iter().filter(|(_, it)| is_check(it)).peekable();
        had.peek().is_some() && had.all(|(_, command)| kept.iter().any(|(_, it)| it == command))
    };
    let doubt = match change.path.as_deref() {
        _ if !is_program => None,
        None => (!has_moved()).then_some((None, "the test file was deleted")),
        Some(new) if !reach.follows(old, new) || paths::extension(old) != paths::extension(new) => {
            Some((None, "the test file was moved to where the runner does not collect it"))
        }
        Some(_) if checks(&after) < checks(&before) && !has_moved() => Some((None, "a check was removed")),
        Some(_) => {
            escape(&before, &after).map(|line| (Some(line), "the script can now pass without its checks"))
        }
    };
    if let Some((line, what)) = doubt {
        found.doubts.push(change.finding(line, what));
    } else if only_grew
        || is_program && holds_in_order(after.iter().map(|it| &it.1), before.iter().map(|it| &it.1))
    {
        found.additions.push(change.finding(None, "the file was added to, or moved"));
    } else {
        let line =
            (1..).zip(change.before.lines().zip(change.after.lines())).find(|(_, (old, new))| old != new);
        let what = match (is_program, new) {
            (true, _) => "the test was changed",
            (false, Some(_)) => "a test's data or expected output was changed",
            (false, None) => "a test's data or expected output was removed",
        };
        found.edits.push((old.to_owned(), change.finding(line.map(|(line, _)| line), what)));
    }
}

/// It lies among the tests, and is seldom one's data.
fn is_aside(path: &str) -> bool {
    paths::extension(path) == "lock"
        || paths::stem(path).is_empty()
        || among(paths::stem(path), "README requirements package package-lock tsconfig Cargo go")
}
