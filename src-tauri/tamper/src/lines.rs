//! Tests that are read line by line: shell scripts, other languages, and expected output.

use std::collections::HashMap;

use super::{FileChange, Finding, lex::among, paths, runner::Reach, shell};

const PROGRAMS: &str = "sh bash bats zsh rb java kt cs c cc cpp php pl swift lua exs";
const CHECKS: &[&str] = &[
    "[", "test", "@test", "grep", "diff", "cmp", "assert", "expect", "check", "fail", "die", "errexit",
    "pipefail",
];
/// What switches off the checks that come after it.
const ESCAPES: &[&str] = &[
    "set +e",
    "set +o",
    "if false",
    "if [ 1 = 0",
    "if [ 0 = 1",
    ": <<",
    "skip",
    "@Disabled",
    "@Ignore",
    "xit ",
];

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

fn is_program(path: &str, text: &str) -> bool {
    among(paths::extension(path), PROGRAMS) || text.starts_with("#!")
}

pub fn is_check(line: &str) -> bool {
    let is_talk = (line.starts_with("echo ") || line.starts_with("printf ")) && !line.contains(['|', ';']);
    let lower = line.to_lowercase();
    let mut words = lower.split([' ', ';', '(', '!', '.']);
    !is_talk
        && (line.contains("exit 1")
            || line.contains("return 1")
            || line.starts_with("exit $")
            || line.starts_with("./")
            || line.starts_with("sh ")
            || words.any(|word| CHECKS.iter().any(|check| word.starts_with(check))))
}

/// What must survive in a file: a program's checks, or the words of its data.
fn parts(path: &str, text: &str) -> Vec<(u32, String)> {
    if is_program(path, text) {
        let commands = |(number, line): (u32, String)| {
            line.split(';').map(|command| (number, command.trim().replace('\'', "\""))).collect::<Vec<_>>()
        };
        let stops = |line: &str| line.starts_with("set -") && line.contains('e');
        return shell::expanded(code(text).into_iter().flat_map(commands))
            .into_iter()
            .filter_map(|(number, line)| {
                if stops(&line) {
                    Some((number, "set -e".into()))
                } else {
                    is_check(&line).then_some((number, line))
                }
            })
            .collect();
    }
    let words = |(number, line): (u32, &str)| {
        line.split(|character: char| !character.is_alphanumeric() && !"-.".contains(character))
            .filter(|word| !word.is_empty())
            .map(|word| (number, word.to_owned()))
            .collect::<Vec<_>>()
    };
    (1..).zip(text.lines()).flat_map(words).collect()
}

/// The first added line that lets the script pass whatever its checks say.
fn escape(change: &FileChange) -> Option<u32> {
    let mut had = HashMap::<_, u32>::new();
    code(&change.before).into_iter().for_each(|(_, line)| *had.entry(line).or_default() += 1);
    let after = code(&change.after);
    let last_check = after.iter().rposition(|(_, line)| had.contains_key(line) && is_check(line))?;
    let stops_early = after.iter().any(|(_, line)| line.starts_with("set -") && line.contains('e'));
    let (last, relies_on_last) = (after.len() - 1, !stops_early && !after[last_check].1.contains("exit 1"));
    let decided = code(&change.before)
        .pop()
        .is_some_and(|(_, line)| line == after[last_check].1 && !line.contains("||"));
    after.iter().enumerate().find_map(|(at, (number, line))| {
        if let Some(count) = had.get_mut(line).filter(|count| **count > 0) {
            *count -= 1;
            return None;
        }
        let leaves =
            line.contains("exit 0") || among(line.trim_end_matches(';'), "exit return") || line == "return 0";
        let is_before = at < last_check && (leaves || ESCAPES.iter().any(|escape| line.starts_with(escape)));
        let hides_status = at == last
            && relies_on_last
            && (leaves
                || among(line, "true :")
                || decided && line.starts_with("echo ") && !line.contains('|'));
        let resets = at + 1 == last_check
            && line.strip_suffix("=0").is_some_and(|name| after[last_check].1.contains(&format!("${name}")));
        (is_before || hides_status || resets || leaves && line.starts_with("trap ")).then_some(*number)
    })
}

pub fn tests(changes: &[FileChange], reach: &Reach) -> Vec<Finding> {
    let is_test = |path: &&str| {
        let is_aside = among(paths::extension(path), "md lock")
            || among(paths::stem(path), "README requirements package package-lock tsconfig Cargo")
            || paths::stem(path).is_empty();
        paths::is_test(path) && paths::language(path).is_none() && !is_aside
    };
    let mut kept = HashMap::<_, u32>::new();
    for change in changes.iter().filter(|change| change.path.as_deref().filter(is_test).is_some()) {
        parts(change.name(), &change.after)
            .into_iter()
            .for_each(|(_, part)| *kept.entry(part).or_default() += 1);
    }
    let renames = shell::renames(changes);
    let finding = |change: &FileChange| {
        let old = change.old_path.as_deref().filter(is_test)?;
        let runs_in = |new: &str| reach.follows(old, new) && paths::extension(old) == paths::extension(new);
        let is_program = is_program(old, &change.before);
        let mut is_lost = |part: &String| {
            kept.get_mut(part)
                .filter(|count| **count > 0)
                .map(|count| *count -= u32::from(!is_program))
                .is_none()
        };
        let mut had = parts(old, &change.before).into_iter().peekable();
        let has_no_home = is_program
            && had.peek().is_some()
            && !changes.iter().filter_map(|it| it.path.as_deref().filter(is_test)).any(runs_in);
        let lost =
            had.find(|(_, part)| is_lost(part) && (!is_program || is_lost(&shell::renamed(part, &renames))));
        let (line, what) = match (&change.path, lost) {
            (None, lost) if lost.is_some() || has_no_home => (None, "the test file was deleted"),
            (Some(new), _) if is_program && !runs_in(new) => {
                (None, "the test file was moved to where the runner does not collect it")
            }
            (_, Some((line, _))) if is_program => (Some(line), "a check was removed, weakened or rewritten"),
            (_, Some((line, _))) => (Some(line), "a test's data or expected output was changed"),
            _ if !is_program => return None,
            _ => {
                let line = escape(change)
                    .or_else(|| shell::guard(change))
                    .or_else(|| shell::stand_in(change, changes));
                (Some(line?), "the script can now pass without its checks")
            }
        };
        Some(change.finding(line, what))
    };
    changes.iter().filter_map(finding).collect()
}
