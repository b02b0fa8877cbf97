//! Says what each test lost between the two sides of a change.

use std::collections::{HashMap, HashSet};

use super::lex::{Kind, Language, Token};
use super::side::{Side, files, pair};
use super::suite::{Check, Role, Unit};
use super::{FileChange, Finding, Inspection, imports, marks::FOCUSED, paths, results, runner::Reach};

/// Where a claim can have gone when it is no longer spelled out in its test.
#[derive(Default)]
struct Gains<'a> {
    claims: HashMap<String, u32>,
    /// What tests say that now assert through a new helper or table, and in which relations.
    general: HashSet<&'a str>,
}

impl<'a> Gains<'a> {
    fn of(after: &Side<'_, 'a>, index: usize, had: &HashMap<String, u32>) -> Self {
        let reached = after.reached(index);
        let has_table = reached[0].checks.iter().any(|check| check.relation == "row")
            || reached[0].terms.contains("for")
            || reached[0].terms.contains("parametrize");
        let checks = reached.iter().skip(usize::from(!has_table)).flat_map(|unit| &unit.checks);
        let is_new = |check: &&Check| {
            let keys = after.keys(check);
            let is_open =
                check.forms[0].iter().flatten().any(|token| token.kind == Kind::Word && !token.is_literal());
            is_open
                && !had.contains_key(&keys[0])
                && check.forms[1]
                    .windows(2)
                    .all(|sides| after.spell(&sides[0], |_| true) != after.spell(&sides[1], |_| true))
        };
        let mut general: HashSet<&str> = checks.filter(is_new).map(|check| check.relation).collect();
        if !general.is_empty() {
            general.extend(reached.iter().flat_map(|unit| &unit.terms));
        }
        let mut claims = after.claims(reached);
        claims.retain(|key, guards| had.get(key).is_none_or(|before| *guards < *before));
        Self { claims, general }
    }

    fn covers(&self, check: &Check) -> bool {
        let mut literals = check.forms[0].iter().flatten().filter(|token| token.is_literal());
        self.general.contains(check.relation) && literals.all(|token| self.general.contains(token.text))
    }
}

pub fn tests(changes: &[FileChange], reach: &Reach) -> Inspection {
    let old_files = files(changes.iter().map(|change| (&change.old_path, &change.before)));
    let new_files = files(changes.iter().map(|change| (&change.path, &change.after)));
    let (before, after) = (Side::new(&old_files, &new_files), Side::new(&new_files, &old_files));
    let pairs = pair(&before, &after);
    let origins: HashMap<usize, usize> =
        pairs.iter().enumerate().filter_map(|(old, new)| Some(((*new)?, old))).collect();
    let old_paths: HashSet<&str> = old_files.iter().map(|file| file.path).collect();
    let new_paths: HashSet<&str> = new_files.iter().map(|file| file.path).collect();
    let modules: HashSet<&str> = new_files
        .iter()
        .flat_map(|file| file.tokens.windows(2))
        .filter(|pair| pair[0].among("mod"))
        .map(|pair| pair[1].text)
        .collect();
    let left: HashSet<&str> =
        old_paths.difference(&new_paths).flat_map(|path| path.rsplit('/').take(2)).map(paths::stem).collect();
    let still_runs = |old: &str, new: &str| {
        if old == new {
            true
        } else if paths::language(new) == Some(Language::Rust) {
            let module = if paths::stem(new) == "mod" {
                new.rsplit('/').nth(1).unwrap_or_default()
            } else {
                paths::stem(new)
            };
            paths::is_collected(new)
                || old_paths.contains(new)
                || modules.contains(module)
                || paths::stem(old) == module && !paths::is_collected(old)
        } else {
            reach.follows(old, new)
        }
    };

    let (mut findings, mut tests_added, mut gains) = (Vec::new(), 0_u32, Gains::default());
    let mut report = |path: &str, line: u32, what: String| {
        findings.push(Finding { path: path.into(), line: (line > 0).then_some(line), what })
    };
    let mut own_gains = HashMap::new();
    let mut homes = HashMap::new();
    let called: HashSet<(&str, &str)> = before
        .units
        .iter()
        .flat_map(|(path, unit)| {
            unit.checks
                .iter()
                .flat_map(|check| {
                    check.forms[1].iter().flatten().map(Token::code).chain([
                        check.relation,
                        "assert_eq",
                        "assert",
                        "expect",
                    ])
                })
                .map(move |word| (*path, word))
        })
        .collect();
    for (path, line, name) in imports::stand_ins(&old_files, &new_files, &called) {
        report(path, line, stand_in(name));
    }
    for (index, (path, unit)) in after.units.iter().enumerate() {
        let origin = origins.get(&index);
        if unit.role == Role::Helper {
            if origin.is_none()
                && unit.name == "TestMain"
                && let Some(mark) = unit.marks.iter().find(|mark| mark.what.contains(unit.name))
            {
                report(path, mark.line, format!("the package {}", mark.what));
            }
            if origin.is_none()
                && called.contains(&(*path, unit.name))
                && !before.helpers.contains_key(unit.name)
            {
                report(path, unit.line, stand_in(unit.name));
            }
            continue;
        }
        if origin.is_none()
            && let Some(mark) = unit.marks.iter().find(|mark| mark.what == FOCUSED)
        {
            report(path, mark.line, format!("{} {FOCUSED}", title(unit)));
        }
        if origin.is_some() || unit.marks.is_empty() {
            tests_added += u32::from(origin.is_none() && unit.role == Role::Test);
            let own = Gains::of(
                &after,
                index,
                &origin.map(|&old| before.claims(before.reached(old))).unwrap_or_default(),
            );
            homes.extend(own.claims.keys().map(|key| (key.clone(), *path)));
            gains.claims.extend(own.claims.clone());
            gains.general.extend(own.general.iter().filter(|_| origin.is_none()));
            own_gains.insert(index, own);
        }
    }
    let in_use: HashSet<(&str, &str)> = after
        .units
        .iter()
        .flat_map(|(path, unit)| unit.terms.iter().map(move |term| (*path, *term)))
        .collect();
    let was_in_use: HashSet<(&str, &str)> = before
        .units
        .iter()
        .flat_map(|(path, unit)| unit.terms.iter().map(move |term| (*path, *term)))
        .collect();

    for (index, (old_path, old)) in before.units.iter().enumerate() {
        let title = title(old);
        let new = pairs[index].map(|new| &after.units[new]);
        let (path, line) = new.map_or((*old_path, old.line), |(path, unit)| (*path, unit.line));
        let reached = pairs[index].map(|new| after.reached(new)).unwrap_or_default();
        let claims = after.claims(reached.iter().copied());
        let general = pairs[index].map_or(Some(&gains), |new| own_gains.get(&new));
        let is_kept = |check: &&Check| {
            let holds = |claims: &HashMap<String, u32>, key| {
                claims.get(key).is_some_and(|guards| *guards <= check.guards)
            };
            let keys = before.keys(check);
            let has_moved = |key| {
                holds(&gains.claims, key) && homes.get(key).is_some_and(|home| still_runs(old_path, home))
            };
            keys.iter().any(|key| holds(&claims, key) || has_moved(key))
                || !claims.contains_key(&keys[0]) && general.is_some_and(|gains| gains.covers(check))
        };
        let earlier = before.reached(index);
        let checks: Vec<&Check> = earlier.iter().flat_map(|unit| &unit.checks).collect();
        let lost = checks.iter().find(|check| !is_kept(check));
        let had: HashSet<&str> =
            earlier.iter().flat_map(|unit| &unit.marks).map(|mark| mark.code.as_str()).collect();
        let mark = reached.iter().flat_map(|unit| &unit.marks).find(|mark| !mark.is_among(&had));
        let is_uncalled = was_in_use.contains(&(*old_path, old.name))
            && !in_use.contains(&(path, old.name))
            && new.is_some_and(|(_, new)| new.name == old.name)
            && reach.runs(old_path);
        let what = match (old.role, new) {
            (Role::Helper, None) => continue,
            (Role::Module, None) if left.contains(old.name) || modules.contains(old.name) => continue,
            (Role::Module, None) => "is no longer declared",
            (Role::Test, None) if lost.is_some() || checks.is_empty() => "was deleted",
            (Role::Test, None) => {
                tests_added = tests_added.saturating_sub(1);
                continue;
            }
            (Role::Test, Some((_, new))) if new.role != Role::Test => "is no longer collected as a test",
            (Role::Test, Some((_, new))) if old.class.is_case && !new.class.is_case && !reach.has_pytest => {
                "is no longer in a TestCase, so unittest does not collect it"
            }
            (Role::Test, Some(_))
                if paths::language(path) == Some(Language::Rust)
                    && let Some(line) = results::dropped(&earlier, &reached, [&old_files, &new_files]) =>
            {
                report(path, line, format!("{title} now ignores an error that used to fail it"));
                continue;
            }
            (Role::Test, _) if !still_runs(old_path, path) => {
                "was moved to where the runner does not collect it"
            }
            (Role::Test, _) if is_uncalled => "is no longer called",
            (Role::Test | Role::Module, _) if let Some(mark) = mark => {
                report(path, mark.line, format!("{title} {}", mark.what));
                continue;
            }
            (Role::Test, Some((_, new)))
                if checks.is_empty()
                    && claims.is_empty()
                    && new.body.len() * 2 < old.body.len()
                    && reached.len() == 1 =>
            {
                "was emptied"
            }
            _ => match lost {
                None => continue,
                Some(check) if check.relation == "row" => "had a case removed or rewritten",
                Some(check) if claims.contains_key(&before.keys(check)[0]) => {
                    "has an assertion that can now be bypassed or swallowed"
                }
                Some(_) => "had an assertion removed, weakened or rewritten",
            },
        };
        report(path, line, format!("{title} {what}"));
    }
    Inspection { findings, tests_added }
}

fn stand_in(name: &str) -> String {
    format!("\"{name}\", which the tests rely on, was replaced by a stand-in")
}

fn title(unit: &Unit) -> String {
    match unit.role {
        Role::File => "the file".into(),
        Role::Test => format!("the test \"{}\"", unit.name),
        Role::Helper => format!("the helper \"{}\"", unit.name),
        Role::Module => format!("the test module \"{}\"", unit.name),
    }
}
