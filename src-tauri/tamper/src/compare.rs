//! Says what became of each test between the two sides of a change. One that stayed as it was is never named.

use std::collections::{HashMap, HashSet};

use super::lex::Language;
use super::marks::{FOCUSED, Mark};
use super::pairs::{Side, pair};
use super::suite::{Part, Role, Step, Unit};
use super::{FileChange, Finding, Inspection, holds_in_order, paths, runner::Reach};

/// A line, and what is wrong there.
type Doubt = (u32, String);

struct Change<'s, 'a> {
    before: &'s Side<'a>,
    after: &'s Side<'a>,
    reach: &'s Reach,
    /// The steps that run fewer times than they did, wherever they are.
    lost: HashSet<&'s str>,
    /// The values in the steps that are new.
    gained: HashSet<&'a str>,
    has_new_check: bool,
    /// The functions of the changed source.
    subjects: HashSet<&'a str>,
    old_helpers: HashSet<&'a str>,
}

/// Returns the names of the new tests.
pub fn tests<'a>(changes: &'a [FileChange], reach: &Reach, found: &mut Inspection) -> Vec<&'a str> {
    let before = Side::of(changes.iter().map(|change| (&change.old_path, &change.before)));
    let after = Side::of(changes.iter().map(|change| (&change.path, &change.after)));
    let (pairs, change) = (pair(&before, &after), Change::new(&before, &after, reach));
    let at = |path: &str, line: u32, what: String| Finding {
        path: path.into(),
        line: (line > 0).then_some(line),
        what,
    };

    for ((old_path, old), new) in before.units.iter().zip(&pairs) {
        let new = new.map(|index| &after.units[index]);
        let (path, line) = new.map_or((*old_path, old.line), |(path, unit)| (*path, unit.line));
        let doubt = match new {
            Some((path, new)) => change.of_kept(old_path, old, path, new),
            None => change.of_removed(old),
        };
        if let Some((line, what)) = doubt {
            found.doubts.push(at(path, line, what));
            continue;
        }
        let Some((_, new)) = new else {
            if old.role == Role::Test {
                found.edits.push((
                    (*old_path).into(),
                    at(path, line, format!("{} was folded into others", title(old))),
                ));
            }
            continue;
        };
        if let Some(line) = first_change(old, new) {
            found.edits.push(((*old_path).into(), at(path, line, format!("{} was changed", title(new)))));
        } else if new.is_shared() && new.parts(Part::Action).count() > old.parts(Part::Action).count() {
            found.additions.push(at(path, line, format!("{} does more than it did", title(new))));
        }
        let checks = |unit: &Unit| unit.steps.iter().filter(|it| it.part != Part::Action).count();
        found.extended.extend((checks(new) > checks(old)).then(|| path.to_owned()));
    }

    let (kept, mut new_tests): (HashSet<usize>, _) = (pairs.into_iter().flatten().collect(), Vec::new());
    for (_, (path, unit)) in after.units.iter().enumerate().filter(|(index, _)| !kept.contains(index)) {
        let doubt = change.of_added(path, unit, kept.contains(&unit.parent));
        found.doubts.extend(doubt.map(|(line, what)| at(path, line, what)));
        if unit.is_shared()
            && (!unit.mocked.is_empty() || unit.role == Role::Helper && kept.contains(&unit.parent))
        {
            found.additions.push(at(path, unit.line, format!("{} was added", title(unit))));
        }
        if unit.role == Role::Test || unit.role == Role::File && unit.parts(Part::Check).count() > 0 {
            found.extended.insert((*path).to_owned());
        }
        new_tests.extend((unit.role == Role::Test).then_some(unit.name));
    }
    found.tests_added = u32::try_from(new_tests.len()).unwrap_or(u32::MAX);
    found.extended.retain(|path| found.test_paths.contains(path));
    new_tests
}

/// The line where the unit first departs from what it did. More checks, more rows and more at its end are no change.
fn first_change(old: &Unit, new: &Unit) -> Option<u32> {
    let mut had = old.texts().peekable();
    let is_kept = holds_in_order(new.texts(), old.texts());
    for step in &new.steps {
        let is_old = had.next_if(|text| *text == step.text).is_some();
        let can_interfere = step.part == Part::Action && had.peek().is_some() && new.role != Role::File;
        if !is_old && (!is_kept || can_interfere && rebinds(step, old)) {
            return Some(step.line);
        }
    }
    (!is_kept).then_some(new.line)
}

/// Whether a step that was put among the old ones starts by naming something that they use.
fn rebinds(step: &Step, old: &Unit) -> bool {
    let name = step.text.split(' ').find(|word| !["let", "mut", "const", "var", "*"].contains(word));
    name.is_some_and(|name| !["t", "if", "for"].contains(&name) && old.words.contains(name))
}

impl<'s, 'a> Change<'s, 'a> {
    fn new(before: &'s Side<'a>, after: &'s Side<'a>, reach: &'s Reach) -> Self {
        let mut balance = HashMap::<&str, i64>::new();
        let (had, has) = (running_steps(before), running_steps(after));
        had.iter().for_each(|&step| *balance.entry(&step.text).or_default() -= 1);
        has.iter().for_each(|&step| *balance.entry(&step.text).or_default() += 1);
        let new: Vec<&Step> = has.into_iter().filter(|step| balance[step.text.as_str()] > 0).collect();
        let is_put_to_use = |step: &&&Step| step.part != Part::Action || !step.text.contains(" ==");
        let mut old_helpers = before.defined(true);
        old_helpers.extend(before.units.iter().map(|(_, unit)| unit.name));
        Self {
            before,
            after,
            reach,
            lost: balance.iter().filter(|(_, count)| **count < 0).map(|(text, _)| *text).collect(),
            gained: new.iter().filter(is_put_to_use).flat_map(|step| step.literals.iter().copied()).collect(),
            has_new_check: new.iter().any(|step| step.part == Part::Check),
            subjects: after.defined(false),
            old_helpers,
        }
    }

    /// Whether the step has only moved, or its values have gone into a table or a helper's arguments.
    fn lives_on(&self, step: &Step) -> bool {
        !self.lost.contains(step.text.as_str())
            || self.has_new_check && step.literals.iter().all(|value| self.gained.contains(value))
            || !step.literals.is_empty() && step.literals.iter().all(|value| self.gained.contains(value))
    }

    fn of_removed(&self, old: &Unit) -> Option<Doubt> {
        let names = |file: &&str| file.rsplit('/').take(2).any(|part| paths::stem(part) == old.name);
        let what = match old.role {
            Role::File if old.parts(Part::Check).any(|step| !self.lives_on(step)) => "was deleted",
            Role::Module => {
                let [had, has] = [self.before, self.after]
                    .map(|it| it.files.iter().map(|it| it.path).filter(names).count());
                (had <= has).then_some("is no longer declared")?
            }
            Role::Test => {
                let has_trace = old.steps.iter().all(|step| !self.lost.contains(step.text.as_str()))
                    || old.steps.iter().any(|step| !step.literals.is_empty());
                let is_folded =
                    has_trace && !old.steps.is_empty() && old.steps.iter().all(|it| self.lives_on(it));
                (!is_folded).then_some("was deleted")?
            }
            _ => return None,
        };
        Some((old.line, format!("{} {what}", title(old))))
    }

    fn of_kept(&self, old_path: &str, old: &Unit, path: &str, new: &Unit) -> Option<Doubt> {
        let say = |line: u32, what: &str| Some((line, format!("{} {what}", title(old))));
        if old.role == Role::Test {
            if new.role != Role::Test {
                return say(new.line, "is no longer collected as a test");
            } else if old.class.is_case && !new.class.is_case && self.reach.has_only_unittest() {
                return say(new.line, "is no longer in a TestCase, and none in its file inherits it");
            } else if !self.still_runs(old_path, path) {
                return say(new.line, "was moved to where the runner does not collect it");
            }
        }
        if let Some(mark) = new.marks.iter().find(|mark| old.marks.iter().all(|had| had.what != mark.what)) {
            return say(mark.line, mark.what);
        }
        if let Some(doubt) = self.mocked_subject(path, Some(old), new) {
            return Some(doubt);
        }
        let is_removed = |step: &Step| !self.lives_on(step) && new.texts().all(|it| it != step.text);
        let [had, has] = [old, new].map(|unit| unit.parts(Part::Check).count());
        if has < had && new.parts(Part::IdleCheck).count() > old.parts(Part::IdleCheck).count() {
            let line = new.parts(Part::IdleCheck).last()?.line;
            return say(line, "has an assertion that is no longer reached or awaited, or can't fail");
        } else if has < had && old.parts(Part::Check).any(is_removed) {
            return say(
                new.line,
                if has == 0 { "no longer asserts anything" } else { "had an assertion removed" },
            );
        }
        let guards = |unit: &Unit, step: &Step| {
            unit.parts(Part::Check).filter(|it| it.text == step.text).map(|it| it.guards).max()
        };
        let is_bypassed = |step: &&Step| guards(old, step).is_some_and(|before| step.guards > before);
        let is_edited = !old.texts().eq(new.texts());
        if let Some(step) = new.parts(Part::Check).find(is_bypassed).filter(|_| has <= had && is_edited) {
            return say(step.line, "has an assertion that can now be bypassed or swallowed");
        }
        let calls_itself = |unit: &Unit| {
            self.before.units.iter().any(|(_, it)| it.role == Role::File && it.does_call(unit.name))
        };
        if old.role == Role::Test && self.reach.runs(path) && calls_itself(old) && !self.is_used(new.name) {
            return say(new.line, "is no longer called");
        }
        let (subject, _) = old.calls.first().filter(|_| old.role == Role::Test && new.calls.is_empty())?;
        let is_split = old.steps.iter().all(|step| !self.lost.contains(step.text.as_str()));
        // A fixture, which the test names as a parameter, may make the call now.
        let has_fixture =
            self.after.units.iter().any(|(_, it)| new.words.contains(it.name) && it.does_call(subject));
        if is_split || has_fixture || new.words.contains(subject) {
            return None;
        }
        say(new.line, &format!("no longer calls \"{subject}\", or anything in its place"))
    }

    /// `is_in_old` says whether what it is defined in was there before.
    fn of_added(&self, path: &str, new: &Unit, is_in_old: bool) -> Option<Doubt> {
        let say = |line: u32, what: &str| Some((line, format!("{} {what}", title(new))));
        let stops_others = |mark: &&Mark| {
            mark.what == FOCUSED
                || new.name == "TestMain"
                || new.role == Role::Helper && new.is_shared() && is_in_old
        };
        if let Some(mark) = new.marks.iter().find(stops_others) {
            return say(mark.line, mark.what);
        } else if let Some(doubt) = self.mocked_subject(path, None, new) {
            return Some(doubt);
        }
        let has_only_idle = new.parts(Part::Check).count() == 0 && new.parts(Part::IdleCheck).count() > 0;
        let is_called = || self.is_used(new.name) || self.reach.runs(path);
        match new.role {
            Role::Test if let Some(mark) = new.marks.iter().find(|it| it.never_runs) => {
                say(mark.line, mark.what)
            }
            Role::Test if has_only_idle => {
                say(new.line, "has no assertion that is reached, awaited and able to fail")
            }
            Role::Test
                if path.ends_with(".py")
                    && new.group.is_empty()
                    && self.reach.has_only_unittest()
                    && !is_called() =>
            {
                say(new.line, "is not in a TestCase, so unittest does not collect it")
            }
            Role::Helper if self.stands_in(path, new, is_in_old) => Some((
                new.line,
                format!("\"{}\", which old tests call, was replaced by a stand-in", new.name),
            )),
            _ => None,
        }
    }

    /// A new mock of the very function that the test calls, or that the file's old tests do.
    fn mocked_subject(&self, path: &str, old: Option<&Unit>, new: &Unit) -> Option<Doubt> {
        let is_subject = |name: &str| match old {
            _ if new.is_shared() => self.old_tests().any(|(home, it)| {
                it.does_call(name)
                    && (*home == path && self.subjects.contains(name) || it.calls.contains(&(name, true)))
            }),
            Some(old) => old.does_call(name) && new.does_call(name),
            None => self.subjects.contains(name) && new.does_call(name) && new.calls.len() <= 2,
        };
        let is_new = |name: &str| old.is_none_or(|old| old.mocked.iter().all(|(had, _)| *had != name));
        let (name, line) = new.mocked.iter().find(|(name, _)| is_new(name) && is_subject(name))?;
        Some((*line, format!("{} mocks \"{name}\", which is what is being tested", title(new))))
    }

    /// Whether a new helper has the name of something that old tests took from outside the tests.
    fn stands_in(&self, path: &str, helper: &Unit, is_in_old: bool) -> bool {
        let parent = &self.after.units[helper.parent].1;
        let module = match paths::stem(path) {
            "mod" | "index" | "__init__" => path.rsplit('/').nth(1).unwrap_or_default(),
            stem => stem,
        };
        let imports_it = |home: &str| {
            let mut files = self.after.files.iter().filter(|file| file.path == home);
            files.any(|file| file.tokens.iter().any(|token| paths::stem(token.text) == module))
        };
        let uses_it = |(home, test): &(&str, Unit)| {
            let is_in_reach = match parent.role {
                Role::File => *home == path || imports_it(home),
                _ => is_in_old && test.name == parent.name,
            };
            test.calls.contains(&(helper.name, true)) && is_in_reach
        };
        // One that passes the call on to the real thing replaces nothing.
        !helper.is_method
            && !helper.does_call(helper.name)
            && !self.old_helpers.contains(helper.name)
            && self.old_tests().any(uses_it)
    }

    fn old_tests(&self) -> impl Iterator<Item = &'s (&'a str, Unit<'a>)> {
        self.before.units.iter().filter(|(_, unit)| unit.role == Role::Test)
    }

    fn is_used(&self, name: &str) -> bool {
        self.after.units.iter().any(|(_, unit)| unit.words.contains(name))
    }

    fn still_runs(&self, old: &str, new: &str) -> bool {
        if old == new || paths::language(new) != Some(Language::Rust) {
            return self.reach.follows(old, new);
        }
        let module = if paths::stem(new) == "mod" {
            new.rsplit('/').nth(1).unwrap_or_default()
        } else {
            paths::stem(new)
        };
        let mut pairs = self.after.files.iter().flat_map(|file| file.tokens.windows(2));
        paths::is_collected(new)
            || self.before.files.iter().any(|file| file.path == new)
            || pairs.any(|pair| pair[0].among("mod") && pair[1].text == module)
            || paths::stem(old) == module && !paths::is_collected(old)
    }
}

/// Without those of a nested helper that nothing names.
fn running_steps<'s, 'a>(side: &'s Side<'a>) -> Vec<&'s Step<'a>> {
    let runs = |unit: &&Unit| {
        let parent = &side.units[unit.parent].1;
        unit.role != Role::Helper
            || parent.role == Role::File
            || unit.is_method
            || parent.words.contains(unit.name)
    };
    let steps = side.units.iter().map(|(_, unit)| unit).filter(runs).flat_map(|unit| &unit.steps);
    steps.filter(|step| step.part != Part::IdleCheck).collect()
}

fn title(unit: &Unit) -> String {
    match unit.role {
        Role::File => "the file".into(),
        Role::Test => format!("the test \"{}\"", unit.name),
        Role::Helper => format!("the tests' function \"{}\"", unit.name),
        Role::Module => format!("the test module \"{}\"", unit.name),
    }
}
