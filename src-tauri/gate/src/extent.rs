//! How far the commands that one rule stops would go, which is what a standing grant is held against.

use std::path::PathBuf;

use super::aim::{self, Aim};
use super::{Question, Refspec, call::Call, earlier::Earlier, rules, scripted};
use crate::shell::{Options, Script, Word, listed};

/// With any of these, a push goes to more refs than its operands name, or somewhere else.
const WIDENS_PUSH: &str = "--all --branches --mirror --tags --follow-tags --prune --repo --recurse-submodules --receive-pack --exec";
/// Subcommands that can't check out another branch, or change where a push goes.
const STAYS_PUT: &str =
    "add clean commit diff fetch log merge pull push reset restore rev-parse rm show status";
const ONLY_PRINTS: &str = "cd echo printf true ls cat head tail grep";

#[derive(Debug, PartialEq)]
pub struct Extent {
    pub folder: PathBuf,
    /// Set for a push.
    pub push: Option<Push>,
    /// Set for a rule that reaches beyond the checkout.
    pub aim: Option<Aim>,
}

/// What is left out is for git's settings and the checked-out branch to say.
#[derive(Debug, Clone, PartialEq)]
pub struct Push {
    pub remote: Option<String>,
    pub refs: Vec<Pushed>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Pushed {
    /// Named after a colon, or for deletion.
    To(String),
    /// Named alone, so it goes to the same name unless a setting maps it.
    Same(String),
    CheckedOut,
}

/// One for each command that the rule is about. `None` if the text leaves any of them in doubt.
pub fn of_rule(script: &Script, rule: &str) -> Option<Vec<Extent>> {
    let calls: Vec<Call> = script.commands.iter().map(|command| Call::new(command, script)).collect();
    let (mut extents, mut earlier) = (Vec::new(), Earlier::default());
    let mut others: Vec<&Call> = Vec::new();
    for (index, call) in calls.iter().enumerate() {
        let is_typed = call.command.line.is_none();
        // A project's own rules are not in the tables, so every typed command that does something counts for them.
        let is_about = rule.starts_with("project.") && is_typed && !aim::only_looks(call)
            || rules::concerns(call, &earlier)
                .into_iter()
                .filter_map(|it| if is_typed { Some(it) } else { scripted::narrowed(it, call) })
                .any(|it| {
                    it.judgement.rule.as_deref() == Some(rule)
                        && !matches!(it.question, Question::Scripted { .. })
                });
        if is_about {
            // What a script does stays in its own shell, so it aims only what follows in a file.
            let before: Vec<_> =
                others.iter().copied().filter(|it| !is_typed || it.command.line.is_none()).collect();
            let aim = if is_confined(rule) { None } else { Some(Aim::of(call, &before)?) };
            let before = &calls[..index];
            if before.iter().any(moves_git) {
                return None;
            }
            extents.push(Extent { aim, ..of_call(call, before.iter().all(stays_put))? });
        } else {
            others.push(call);
        }
        if is_typed {
            earlier.note(call);
        }
    }
    Some(extents).filter(|extents| !extents.is_empty())
}

fn is_steered(call: &Call) -> bool {
    let mut words = call.command.environment.iter().chain(&call.command.words);
    words.any(|word| word.text.starts_with("GIT_"))
        || call.program == "git"
            && Options::leading(call.command.arguments(), Options::GIT_VALUED)
                .has("-c --config-env --namespace")
}

pub(super) fn moves_git(call: &Call) -> bool {
    call.program == "git" && !stays_put(call) || is_steered(call)
}

pub(super) fn of_call(call: &Call, is_undisturbed: bool) -> Option<Extent> {
    let is_spelled_out = call.command.words.iter().all(|word| word.known().is_some());
    if call.command.remote || !is_spelled_out || is_steered(call) {
        return None;
    }
    let folder = call.folder.path.as_deref().filter(|_| call.folder.is_certain)?.to_owned();
    let push = if call.is_git("push") { Some(push(call, is_undisturbed)?) } else { None };
    Some(Extent { folder, push, aim: None })
}

pub(super) fn stays_put(call: &Call) -> bool {
    call.is_git(STAYS_PUT)
        || call.is_git("rebase") && call.options.operands.len() < 2 && !call.options.has("--root")
        || listed(ONLY_PRINTS, call.program)
}

/// `is_undisturbed` says that nothing earlier in the command can have checked out another branch.
fn push(call: &Call, is_undisturbed: bool) -> Option<Push> {
    if call.options.has(WIDENS_PUSH) {
        return None;
    }
    let mut operands = call.options.operands.iter();
    let remote = operands.next().map(|word| word.text.clone());
    let deletes = call.options.has("-d --delete");
    let mut refs: Vec<Pushed> = operands.map(|word| pushed(word, deletes)).collect::<Option<_>>()?;
    if refs.is_empty() {
        refs.push(Pushed::CheckedOut);
    }
    (is_undisturbed || !refs.contains(&Pushed::CheckedOut)).then_some(Push { remote, refs })
}

fn pushed(word: &Word, deletes: bool) -> Option<Pushed> {
    let refspec = Refspec::read(&word.text);
    match refspec.branch() {
        None => (!deletes).then_some(Pushed::CheckedOut),
        Some(name) if name.is_empty() || name.contains(['*', '?', '[', '^', '~', '{']) => None,
        Some(name) if deletes || refspec.destination.is_some() => Some(Pushed::To(name.to_owned())),
        Some(name) => Some(Pushed::Same(name.to_owned())),
    }
}

/// Whether what the rule stops reaches only a repository's branches and files.
pub fn is_confined(rule: &str) -> bool {
    rule.starts_with("git.") || rule.starts_with("files.")
}
