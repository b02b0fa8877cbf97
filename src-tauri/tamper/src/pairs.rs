//! The tests on one side of a change, and which of them are the same test on the other.

use std::collections::{HashMap, HashSet};

use super::lex::{self, Language, Token};
use super::suite::{self, Part, Role, Unit};
use super::{marks::Mark, paths};

/// Past this many, the tests that were both renamed and changed are not looked for.
const MOST_COMPARED: usize = 40_000;

pub struct File<'a> {
    pub path: &'a str,
    pub tokens: Vec<Token<'a>>,
}

/// The changed code as it stood before the work, or after it.
#[derive(Default)]
pub struct Side<'a> {
    pub files: Vec<File<'a>>,
    pub units: Vec<(&'a str, Unit<'a>)>,
}

impl<'a> Side<'a> {
    pub fn of(texts: impl Iterator<Item = (&'a Option<String>, &'a String)>) -> Self {
        let mut side = Self::default();
        for (path, text) in texts {
            let Some(path) = path.as_deref().filter(|path| !paths::is_data(path)) else { continue };
            let Some(language) = paths::language(path) else { continue };
            let tokens = lex::tokens(text, language);
            if language == Language::Rust || paths::is_test(path) {
                let tag = text.lines().find(|it| it.starts_with("//go:build") || it.starts_with("// +build"));
                let first = side.units.len();
                let units = suite::read(&tokens, language, paths::is_test(path));
                side.units.extend(units.into_iter().map(|unit| (path, unit)));
                side.units[first..].iter_mut().for_each(|(_, unit)| unit.parent += first);
                side.units[first].1.marks.extend(tag.map(|_| Mark::new("is now behind a build tag", &[])));
            }
            side.files.push(File { path, tokens });
        }
        side
    }

    /// The functions that the changed files define, among the tests or outside them.
    pub fn defined(&self, in_tests: bool) -> HashSet<&'a str> {
        let files = self.files.iter().filter(|file| paths::is_test(file.path) == in_tests);
        let named = files
            .flat_map(|file| file.tokens.windows(2))
            .filter(|it| it[0].among("def fn func function const"));
        named.map(|it| it[1].text).collect()
    }
}

/// For each earlier unit, the later one that it became.
pub fn pair(before: &Side, after: &Side) -> Vec<Option<usize>> {
    let (mut pairs, mut taken) = (vec![None; before.units.len()], vec![false; after.units.len()]);
    for pass in 0..7 {
        let key = |(path, unit): &(&str, Unit)| {
            let Unit { role, name, group, .. } = unit;
            let body = || unit.texts().collect::<Vec<_>>().join("\n");
            let has_body = !unit.steps.is_empty();
            match pass {
                0 => Some(format!("{path}\n{group}\n{name}\n{}", body())),
                1 if has_body || *role != Role::File => Some(format!("{name}\n{role:?}\n{}", body())),
                2 => Some(format!("{path}\n{group}\n{name}\n{role:?}")),
                3 if has_body => Some(format!("{role:?}\n{}", body())),
                4 if *role == Role::Test => Some((*name).to_owned()),
                5 if has_body => Some(body()),
                6 if unit.parts(Part::Check).count() > 0 => {
                    let steps = unit.steps.iter().filter(|it| it.part != Part::Row);
                    Some(steps.fold(format!("{path}\n{role:?}"), |all, it| all + "\n" + &it.text))
                }
                _ => None,
            }
        };
        let mut free = HashMap::<_, Vec<_>>::new();
        for (index, unit) in after.units.iter().enumerate().rev().filter(|(index, _)| !taken[*index]) {
            key(unit).into_iter().for_each(|key| free.entry(key).or_default().push(index));
        }
        for (unit, pair) in before.units.iter().zip(&mut pairs).filter(|(_, pair)| pair.is_none()) {
            *pair = key(unit).and_then(|key| free.get_mut(&key)?.pop());
            pair.iter().for_each(|&index| taken[index] = true);
        }
    }
    let is_test = |side: &Side, index: usize| side.units[index].1.role == Role::Test;
    let gone: Vec<usize> =
        (0..pairs.len()).filter(|&it| pairs[it].is_none() && is_test(before, it)).collect();
    let mut come: Vec<usize> = (0..taken.len()).filter(|&it| !taken[it] && is_test(after, it)).collect();
    if gone.len() * come.len() <= MOST_COMPARED {
        for old in gone {
            let alike = come.iter().position(|&new| is_alike(&before.units[old].1, &after.units[new].1));
            pairs[old] = alike.map(|at| come.remove(at));
        }
    }
    pairs
}

/// Whether most of the old test's values and most of its words are in the new one.
fn is_alike(old: &Unit, new: &Unit) -> bool {
    let mostly = |had: HashSet<&str>, has: HashSet<&str>| had.intersection(&has).count() * 3 >= had.len() * 2;
    let [had, has] = [old, new].map(|it| it.steps.iter().flat_map(|step| step.literals.clone()).collect());
    !old.steps.is_empty() && mostly(had, has) && mostly(old.words.clone(), new.words.clone())
}
