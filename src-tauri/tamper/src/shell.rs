//! What a shell script's variables, functions and conditions mean for its checks.

use std::collections::{HashMap, HashSet};

use super::lines::{code, is_check};
use super::{FileChange, paths};

/// A longer value is left behind its name, which bounds what a chain of variables can cost.
const LONGEST: usize = 200;

fn in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(in_name)
}

/// The commands with each variable replaced by its value, so that its name is nothing and its value counts.
pub fn expanded(commands: impl Iterator<Item = (u32, String)>) -> Vec<(u32, String)> {
    let (mut values, mut opaque) = (HashMap::<String, String>::new(), HashSet::new());
    let expand = |(number, command): (u32, String)| {
        let mut pieces = command.split('$');
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let plain = piece.split_at(piece.find(|character| !in_name(character)).unwrap_or(piece.len()));
            let (name, rest) = piece.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(plain);
            whole.extend(values.get(name).map_or(["$", piece], |value| [value, rest]));
        }
        let set = whole.trim_start_matches("local ").split_once('=');
        if let Some((name, value)) = set.filter(|(name, value)| is_name(name) && value.len() <= LONGEST) {
            let bare = value.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(value);
            // A count of failures grows with each new test, and a folder's place follows the script's own.
            if ["", "0"].contains(&bare) || ["dirname", "mktemp"].iter().any(|word| bare.contains(word)) {
                opaque.insert(name.to_owned());
            }
            match opaque.contains(name) {
                true => values.remove(name),
                false => values.insert(name.to_owned(), bare.to_owned()),
            };
        }
        (number, whole)
    };
    commands.map(expand).collect()
}

fn functions(text: &str) -> Vec<(u32, String)> {
    let defined = |(number, line): (u32, String)| {
        let name = line.split_once("()")?.0.trim();
        is_name(name).then(|| (number, name.to_owned()))
    };
    code(text).into_iter().filter_map(defined).collect()
}

/// The functions, and the product's files, that now go by another name. The old name comes first.
pub fn renames(changes: &[FileChange]) -> Vec<(String, String)> {
    let mut renames = Vec::new();
    for change in changes.iter().filter(|change| paths::language(change.name()).is_none()) {
        let [before, after] = [&change.before, &change.after]
            .map(|text| functions(text).into_iter().map(|(_, name)| name).collect::<Vec<_>>());
        let gone = before.iter().filter(|name| !after.contains(name)).cloned();
        renames.extend(gone.zip(after.iter().filter(|name| !before.contains(name)).cloned()));
    }
    let moves = changes.iter().filter_map(|change| change.old_path.clone().zip(change.path.clone()));
    renames.extend(moves.filter(|(old, new)| old != new && !paths::is_test(old)));
    renames
}

pub fn renamed(command: &str, renames: &[(String, String)]) -> String {
    let rename = |piece: &str| {
        let word = piece.trim_end_matches(|character| !in_name(character));
        let new = renames.iter().find(|(old, _)| old == word).map_or(word, |(_, new)| new);
        [new, &piece[word.len()..]].concat()
    };
    let files = renames.iter().filter(|(old, _)| !is_name(old));
    let moved = files.fold(command.to_owned(), |command, (old, new)| command.replace(old, new));
    moved.split_inclusive(|character| !in_name(character) && !"./".contains(character)).map(rename).collect()
}

/// The first check that is now under more conditions than it was.
pub fn guard(change: &FileChange) -> Option<u32> {
    let depths = |text: &str| {
        let (mut depth, mut least) = (0_usize, HashMap::new());
        for (number, line) in code(text) {
            let count =
                |keyword| line.split(';').filter(|it| it.split_whitespace().next() == Some(keyword)).count();
            let next = (depth + count("if")).saturating_sub(count("fi"));
            if is_check(&line) {
                let seen = least.entry(line).or_insert((depth, number));
                *seen = (depth, number).min(*seen);
            }
            depth = next;
        }
        least
    };
    let (before, after) = (depths(&change.before), depths(&change.after));
    before.iter().filter_map(|(line, old)| after.get(line).filter(|new| new.0 > old.0)).map(|new| new.1).min()
}

/// A function that the script used to get from elsewhere, and now defines for itself.
pub fn stand_in(change: &FileChange, changes: &[FileChange]) -> Option<u32> {
    let lines = code(&change.before);
    let is_called = |name: &str| {
        let mut commands = lines.iter().flat_map(|(_, line)| line.split(['(', ')', '`', '|', ';', '&']));
        commands.any(|command| command.split_whitespace().next() == Some(name))
    };
    let tests = changes.iter().filter(|it| paths::is_test(it.name()));
    let known: Vec<String> = tests.flat_map(|it| functions(&it.before)).map(|(_, name)| name).collect();
    let new = functions(&change.after).into_iter().find(|(_, name)| !known.contains(name) && is_called(name));
    new.map(|(number, _)| number)
}
