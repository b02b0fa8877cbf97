//! Deleting and overwriting files that can't be brought back.

use std::path::Path;

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict};
use crate::changes::{Change, Effect};
use crate::{Selection, Target, output, paths, shell::normalise};

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "files.delete-tree",
        verdict: Verdict::Ask,
        reason: "It deletes files that neither git nor a rebuild can bring back.",
        safer: "Commit them first, or delete only the files that you made, by name.",
        act: "deleting files",
        forms: &[Form { stakes: deleted, ..ANY }],
        examples: Examples {
            stops: &[
                "rm -R src",
                "rm src -fr",
                "rm *.txt",
                "find . -name '*.rs' | xargs rm",
                "mv notes.txt dist && rm -rf dist",
            ],
            passes: &[
                "rm -rf target/*",
                "rm notes.txt",
                "rm -f *.log",
                "find . -name '*.md' -delete",
                "rsync -an --delete a/ src/",
            ],
        },
    },
    Rule {
        id: "files.delete-settings",
        verdict: Verdict::Ask,
        reason: "It deletes settings, secrets or data of which git has no copy.",
        safer: "Rename the file instead, so that it can be put back.",
        act: "deleting the file",
        forms: &[Form { stakes: |call, _| settings(call, Effect::Remove), ..ANY }],
        examples: Examples {
            stops: &["rm -f ./.env", "unlink .env", "rm .git/index"],
            passes: &["rm -f .env.local", "rm -f .git/index.lock"],
        },
    },
    Rule {
        id: "files.wipe",
        verdict: Verdict::Ask,
        reason: "It destroys the content of a file that git can't bring back.",
        safer: "Commit the file or copy it first.",
        act: "wiping the file",
        forms: &[Form { stakes: wiped, ..ANY }],
        examples: Examples {
            stops: &["shred notes.txt", "truncate -s 0 src/main.rs", ": > notes.txt", "cp /dev/null .env"],
            passes: &[
                "> new.txt",
                "truncate -s 0 README.md",
                ": > debug.log",
                "dd if=/dev/zero of=/tmp/blank.img count=1",
            ],
        },
    },
    Rule {
        id: "files.overwrite-settings",
        verdict: Verdict::Ask,
        reason: "It overwrites settings, secrets or data of which git has no copy.",
        safer: "Append to the file or edit it in place, or copy it first.",
        act: "overwriting the file",
        forms: &[Form { stakes: |call, _| settings(call, Effect::Replace), ..ANY }],
        examples: Examples {
            stops: &["echo A=1 > .env", "cp README.md .env"],
            passes: &["echo A=1 >> .env", "cp -n README.md .env", "echo A=1 > .env.test"],
        },
    },
    Rule {
        id: "files.too-large",
        verdict: Verdict::Ask,
        reason: "It deletes or overwrites a file that is too large to save, and of which git has no copy.",
        safer: "Rename the file instead, so that it can be put back.",
        act: "destroying the large file",
        forms: &[Form { stakes: oversized, ..ANY }],
        examples: Examples {
            stops: &["rm ~/Documents/talk.mp4", "echo a > ~/Documents/talk.mp4", "cp talk.mp4 ~/Documents"],
            passes: &["echo a >> ~/Documents/talk.mp4", "mv ~/Documents/talk.mp4 ."],
        },
    },
];

/// Asks about a change's target if that can be placed, and otherwise says why it can't.
fn located(call: &Call, change: &Change, ask: impl FnOnce(Target) -> Question) -> Option<Question> {
    let text = change.word.text.as_str();
    let is_absolute = text.starts_with('/');
    let is_plain = !text.split('/').any(|part| part == "..");
    let in_cache = is_plain && text.split('/').any(output::is_tools_own)
        || change.selection.as_ref().is_some_and(Selection::names_tools_own);
    if text.is_empty() || change.selection.as_ref().is_some_and(Selection::is_harmless) {
        return None;
    }
    let question = match change.target() {
        _ if call.command.remote && is_plain && paths::is_temporary(Path::new(text)) => return None,
        Some(target) if !call.command.remote && (is_absolute || change.folder.is_certain) => {
            // What follows a hole is not looked at, so it must not climb back out.
            if change.word.known().is_some() || is_plain {
                return Some(ask(target));
            } else {
                Question::Unknowable
            }
        }
        Some(_) if !call.command.remote => Question::Adrift,
        _ => Question::Unknowable,
    };
    (!in_cache).then_some(question)
}

fn unsaved(call: &Call, change: &Change) -> Option<Question> {
    let tree = change.reaches_beneath();
    located(call, change, |target| Question::Unsaved { target, tree })
}

/// Whether the command spells out the name of the one file that it means.
fn is_named(change: &Change) -> bool {
    let word = &change.word;
    change.selection.is_none()
        && word.pattern.is_none()
        && (word.known().is_some() || word.known_end().contains(['/', '.']))
}

fn deleted(call: &Call, earlier: &Earlier) -> Vec<Question> {
    let is_sweeping = |change: &&Change| {
        change.effect == Effect::RemoveTree || change.effect == Effect::Remove && !is_named(change)
    };
    let mut questions = Vec::new();
    for change in call.changes.iter().filter(is_sweeping) {
        questions.extend(unsaved(call, change));
        let target =
            change.target().filter(|_| !change.selection.as_ref().is_some_and(Selection::is_harmless));
        questions.extend(target.iter().flat_map(|target| moved_into(&target.path, call, earlier)));
    }
    questions
}

/// What an earlier `mv` puts there is lost too, and is looked at where it lies now.
pub(super) fn moved_into(path: &Path, call: &Call, earlier: &Earlier) -> Vec<Question> {
    match earlier.moved_into(path) {
        Some(sources) => sources.into_iter().filter_map(|source| unsaved(call, source)).collect(),
        None => vec![Question::Unknowable],
    }
}

fn wiped(call: &Call, _: &Earlier) -> Vec<Question> {
    let is_wiped = |change: &&Change| change.effect == Effect::Wipe && !change.word.text.starts_with("/dev/");
    // `: > "$log"` is how scripts start a file of their own.
    let is_routine =
        |question: &Question| *question == Question::Unknowable && !call.command.redirects.is_empty();
    call.changes
        .iter()
        .filter(is_wiped)
        .filter_map(|change| unsaved(call, change))
        .filter(|question| !is_routine(question))
        .collect()
}

fn settings(call: &Call, effect: Effect) -> Vec<Question> {
    let mut questions = Vec::new();
    for change in call.changes.iter().filter(|change| change.effect == effect && is_named(change)) {
        let path = change
            .folder
            .resolve(&change.word)
            .map_or_else(|| change.word.text.clone().into(), |path| normalise(&path));
        let is_settings = paths::is_settings(&path);
        let may_be = paths::is_configuration(&path) && effect == Effect::Remove
            || change.child.as_ref().is_some_and(|name| paths::is_settings(Path::new(name)));
        if is_settings || may_be {
            let question = located(call, change, |target| Question::Settings { target });
            // Overwriting is also how such a file is first made, so there a doubt is not enough.
            let is_doubt_enough = is_settings && effect == Effect::Remove;
            questions.extend(question.filter(|question| {
                is_doubt_enough
                    || matches!(question, Question::Settings { .. })
                    || is_settings && *question == Question::Adrift
            }));
        }
    }
    questions
}

fn oversized(call: &Call, _: &Earlier) -> Vec<Question> {
    let destroys = |change: &&Change| {
        matches!(change.effect, Effect::Remove | Effect::Replace)
            && is_named(change)
            && change.word.known().is_some_and(|text| !text.starts_with("/dev/"))
            && !call.command.remote
    };
    let targets = call.changes.iter().filter(destroys).filter_map(Change::target);
    targets.map(|target| Question::Oversized { target }).collect()
}
