//! Joins a task's work and its target in a scratch checkout. Each new commit gets the owner's hooks and signature.

use std::path::{Path, PathBuf};
use std::{fs, time::Duration};

use watchbill_core::base::text;
use watchbill_core::model::task::{CatchUp, Landing, Task};
use watchbill_core::model::{completion::Exit, project::Project};
use watchbill_core::{Code, Error, Result};

use super::{pin, runner::VerifierLock};
use crate::guard::points::{self, Label};
use crate::sys::{git, run};
use crate::{Estate, work::worktree};

const COMMIT_HOOKS: [&str; 4] = ["pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg"];
/// For the hooks of one command, or for the owner to unlock their key.
const TIME_LIMIT: Duration = Duration::from_secs(15 * 60);
const AS_ONE: &str = "Its commits could not be replayed one by one, so they landed as one.";

pub(crate) enum Merged {
    /// With a word for the owner, if it came out otherwise than they asked.
    Commit(String, &'static str),
    Conflict(Vec<String>),
}

/// The commit that `tip` would be moved to.
pub(crate) fn merge(
    estate: &Estate,
    lock: &mut VerifierLock,
    project: &Project,
    task: &Task,
    tip: &str,
    method: Landing,
) -> Result<Merged> {
    let (root, work) = (&project.root, reported(task)?);
    let is_straight = git::act(root, &["rev-list", "--merges", "-1", &format!("{tip}..{work}")])?.is_empty();
    let habits = Habits::of(root)?;
    if git::is_ancestor(root, work, tip) {
        return Ok(Merged::Commit(tip.to_owned(), ""));
    }
    let can_fast_forward = method == Landing::Merge || method == Landing::Rebase && is_straight;
    if can_fast_forward && git::is_ancestor(root, tip, work) && !habits.are_missed_by(root, task, work) {
        return Ok(Merged::Commit(work.to_owned(), ""));
    }
    lock.in_checkout(tip, |checkout| {
        let scratch = Scratch::ready(estate, project, task, checkout, habits)?;
        match method {
            Landing::Merge => scratch.merge(tip, work),
            Landing::Rebase if is_straight && scratch.rebase(tip, work)? => scratch.head(""),
            Landing::Rebase => scratch.squash(tip, work, AS_ONE),
            Landing::Squash | Landing::PullRequest => scratch.squash(tip, work, ""),
        }
    })
}

/// The reported commit, made again with the owner's hooks and signature if Watchbill made it without.
pub(crate) fn as_owners_commit(estate: &Estate, project: &Project, task: &Task) -> Result<String> {
    let (work, habits) = (reported(task)?, Habits::of(&project.root)?);
    if !habits.are_missed_by(&project.root, task, work) {
        return Ok(work.to_owned());
    }
    VerifierLock::take(estate, project, task.id.as_str())?
        .in_checkout(work, |checkout| Scratch::ready(estate, project, task, checkout, habits)?.remake(work))
}

/// Begins to merge the target into the worker's checkout, if that is still as it was reported.
pub(crate) fn catch_up(estate: &Estate, project: &Project, task: &Task) -> Option<CatchUp> {
    let (attempt, target) = task.attempts.last().zip(task.target.as_ref())?;
    let (checkout, work, tip) = (&attempt.checkout, reported(task).ok()?, format!("refs/heads/{target}"));
    if git::is_ancestor(&project.root, &tip, work) {
        return None;
    }
    let is_as_left = pin::content_of(project, checkout).is_some_and(|it| Some(it.digest()) == attempt.left);
    let is_begun = is_as_left
        && git::head(checkout).branch.as_ref() != Some(target)
        && git::act(checkout, &["reset", "--quiet", "--mixed", work]).is_ok()
        && {
            let note = |label| points::take_point(estate, project, checkout, &label).ok();
            let was_saved = note(Label::OUTSIDE).is_some();
            // It fails on a conflict, which is what is expected.
            let begin = ["merge", "--no-commit", "--no-ff", "--no-autostash", "--no-overwrite-ignore", &tip];
            git::commit(checkout, &begin).ok();
            note(Label { is_author: was_saved, ..Label::OUTSIDE });
            pin::merging(checkout).is_some()
        };
    Some(CatchUp { is_begun, conflicts: if is_begun { conflicts(checkout) } else { Vec::new() } })
}

fn reported(task: &Task) -> Result<&str> {
    Ok(&task.report().ok_or_else(|| Error::internal("an accepted task has no report"))?.commit)
}

fn conflicts(checkout: &Path) -> Vec<String> {
    let unmerged = git::act(checkout, &["diff", "--name-only", "--diff-filter=U", "-z"]).unwrap_or_default();
    unmerged.split_terminator('\0').map(String::from).collect()
}

/// What the owner's own `git commit` would do.
struct Habits {
    /// The main checkout's, so that a worker's change to a hook is never what runs.
    hooks: PathBuf,
    has_hooks: bool,
    signs: bool,
}

impl Habits {
    fn of(root: &Path) -> Result<Self> {
        let hooks = root.join(git::ask(root, &["rev-parse", "--git-path", "hooks"])?.unwrap_or_default());
        let signs =
            git::ask(root, &["config", "--type=bool", "commit.gpgSign"])?.is_some_and(|it| it == "true");
        Ok(Self { has_hooks: COMMIT_HOOKS.iter().any(|it| hooks.join(it).is_file()), hooks, signs })
    }

    fn are_missed_by(&self, repository: &Path, task: &Task, commit: &str) -> bool {
        (self.has_hooks || self.signs) && pin::is_pin(repository, task, commit)
    }
}

struct Scratch<'a> {
    checkout: &'a Path,
    task: &'a Task,
    habits: Habits,
}

impl<'a> Scratch<'a> {
    /// Hooks tend to need what the project installs.
    fn ready(
        estate: &Estate,
        project: &Project,
        task: &'a Task,
        checkout: &'a Path,
        habits: Habits,
    ) -> Result<Self> {
        if habits.has_hooks {
            worktree::set_up(estate, project, checkout)?;
        }
        Ok(Self { checkout, task, habits })
    }

    fn merge(&self, tip: &str, work: &str) -> Result<Merged> {
        let work = self.remake(work)?;
        self.go_to(tip)?;
        let message = format!("Merge {}: {}", self.task.id, self.task.spec.title);
        let merged =
            self.as_owner(&["merge", "--ff", "--commit", "--no-squash", "--no-edit", "-m", &message, &work]);
        match conflicts(self.checkout) {
            none if none.is_empty() => merged.and_then(|()| self.head("")),
            paths => Ok(Merged::Conflict(paths)),
        }
    }

    fn squash(&self, tip: &str, work: &str, note: &'static str) -> Result<Merged> {
        self.go_to(tip)?;
        let staged = git::commit(self.checkout, &["merge", "--ff", "--squash", work]);
        let paths = conflicts(self.checkout);
        if !paths.is_empty() {
            return Ok(Merged::Conflict(paths));
        }
        staged?;
        if git::ask(self.checkout, &["diff", "--cached", "--quiet"])?.is_none() {
            self.commit()?;
        }
        self.head(note)
    }

    /// False if some commit conflicts.
    fn rebase(&self, tip: &str, work: &str) -> Result<bool> {
        self.go_to(&self.remake(work)?)?;
        let rebased =
            self.as_owner(&["rebase", "--no-update-refs", "--no-autosquash", "--no-autostash", tip]);
        if conflicts(self.checkout).is_empty() {
            return rebased.map(|()| true);
        }
        git::act(self.checkout, &["rebase", "--abort"]).map(|_| false)
    }

    /// A pin can stand on the pin of an earlier attempt, with the target merged in.
    fn remake(&self, commit: &str) -> Result<String> {
        if !self.habits.are_missed_by(self.checkout, self.task, commit) {
            return Ok(commit.to_owned());
        }
        let parents = git::act(self.checkout, &["rev-parse", &format!("{commit}^@")])?;
        let (first, merged) = parents.split_once('\n').unwrap_or((&parents, ""));
        self.go_to(&self.remake(first)?)?;
        git::act(self.checkout, &["read-tree", "--reset", "-u", commit])?;
        if !merged.is_empty() {
            let file =
                self.checkout.join(git::act(self.checkout, &["rev-parse", "--git-path", "MERGE_HEAD"])?);
            fs::write(&file, format!("{merged}\n")).map_err(|cause| Error::io("write", &file, cause))?;
        }
        self.commit()?;
        git::act(self.checkout, &["rev-parse", "HEAD"])
    }

    fn commit(&self) -> Result<()> {
        let (title, body) = (&self.task.spec.title, format!("Task {}.", self.task.id));
        self.as_owner(&[
            "commit",
            "--quiet",
            "--allow-empty",
            "--cleanup=whitespace",
            "-m",
            title,
            "-m",
            &body,
        ])
    }

    fn go_to(&self, commit: &str) -> Result<()> {
        git::act(self.checkout, &["reset", "--quiet", "--hard", commit]).map(drop)
    }

    fn head(&self, note: &'static str) -> Result<Merged> {
        git::act(self.checkout, &["rev-parse", "HEAD"]).map(|commit| Merged::Commit(commit, note))
    }

    fn as_owner(&self, args: &[&str]) -> Result<()> {
        let hooks = format!("core.hooksPath={}", self.habits.hooks.display());
        let settings = ["git", "-c", &hooks, "-c", "rerere.enabled=false"];
        let words = [&settings[..], git::stand_in(self.checkout), args].concat();
        let command = shlex::try_join(words).map_err(Error::internal)?;
        let mut shell = run::shell_in(self.checkout);
        shell
            .env("GIT_EDITOR", "true")
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE");
        let ran = run::within(shell, &command, TIME_LIMIT);
        if ran.exit == Exit::Status(0) {
            return Ok(());
        }
        Err(Code::Refused.because(
            format!(
                "`git {}`, with your hooks and signing, {}.\n{}",
                args[0],
                ran.exit,
                text::ends(ran.output.trim(), 1500)
            ),
            "Nothing was changed. Mend that and integrate again, or request a correction. The commit's message is the \
             task's title, which you can edit.",
        ))
    }
}
