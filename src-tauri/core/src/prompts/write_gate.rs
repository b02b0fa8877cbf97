//! Which writes a session may not make, and what it is told instead.

use std::path::{Path, PathBuf};

use watchbill_gate::Judgement;

use crate::model::project::{FOLDER, GOAL_FILE};
use crate::model::session::{Fence, FenceKind, Session};
use crate::{base::frame::Framed, base::id::TaskId, base::text, model::assignment::Assignment};

/// What a session is told about a command that no button can approve.
pub fn forbidden(judgement: &Judgement) -> Framed {
    let instead = judgement.safer.as_deref().unwrap_or("Do not work around this.");
    Framed::say(&format!("refused. {} {instead}", judgement.reason))
}

pub fn past_hard_limit() -> Framed {
    Framed::say("refused: this session is past a hard limit. Add to your `handoff`, and end your turn.")
}

/// Refuses a write to Watchbill's own files or to a readable copy. All paths are resolved, and `root` is the project's.
pub fn guard(files: &[PathBuf], root: &Path, protected: &[PathBuf], is_main: bool) -> Option<Framed> {
    files.iter().find_map(|file| {
        let why = if protected.iter().any(|own| file.starts_with(own)) {
            "holds Watchbill's records or hooks. If it must change, ask the owner"
        } else if !is_main && *file == root.join(FOLDER).join(GOAL_FILE) {
            "is kept by the owner and the session whose role is MAIN. Propose a change with `record`"
        } else if is_copy(file.strip_prefix(root.join(FOLDER)).ok()?) {
            "is a copy that Watchbill rebuilds, so an edit would be lost. Use `watchbill log \"…\"`"
        } else {
            return None;
        };
        Some(Framed::say(&format!("refused. {} {why}.", file.display())))
    })
}

/// Why a rotation, or a lease that it has lost, keeps a session from writing.
pub fn fenced(session: &Session) -> Option<String> {
    session
        .fence
        .as_ref()
        .map(by_rotation)
        .or_else(|| session.tracking.lost_epoch.map(|_| LOST_LEASE.to_owned()))
}

pub fn by_rotation(Fence { kind, handoff }: &Fence) -> String {
    match kind {
        FenceKind::HandingOver => {
            "the owner is handing this session's work to a successor. Change nothing, and end your turn"
                .to_owned()
        }
        FenceKind::Archived => {
            "this session's work has passed to a successor. Change nothing, and end your turn".to_owned()
        }
        FenceKind::Inheriting => format!(
            "you can only read until you acknowledge your handoff. The `handoff` tool fetches it, with id \"{handoff}\""
        ),
    }
}

pub const LOST_LEASE: &str = "another session wrote in this checkout while you waited, and files may have changed. Read the `packet` and those files again";

pub fn lost_lease() -> Framed {
    Framed::say(&format!("{LOST_LEASE}."))
}

pub fn refused(why: &str) -> Framed {
    Framed::say(&format!("refused: {why}."))
}

pub fn owner_is_writing() -> Framed {
    Framed::say(
        "refused. The owner is integrating a task or undoing a command in this checkout. Try again in a moment.",
    )
}

/// For a write that takes no place in the line.
pub fn writer_ahead(holder: &str, what: &str) -> Framed {
    Framed::say(&format!("refused. {holder} is writing in {what}. Try again when its turn has ended."))
}

/// What a second writer is told. `what` is the checkout, or the file where files are shared.
pub fn second_writer(holder: &str, what: &str) -> Framed {
    Framed::say(&format!(
        "refused. {holder} is writing in {what}, and it has one writer at a time. Go on with other work, or end your turn: \
         you will be told when it is free, or if the owner gives you a worktree. Do not work around this."
    ))
}

/// For `git add -A` and `git commit -a`, which the session can put right by itself.
pub fn stages_others_work(holder: &str, files: &str) -> Framed {
    Framed::say(&format!(
        "refused. {holder} is writing in {files}, and this would stage its unfinished work too. Name your own files \
         instead: `git add FILE…`, then `git commit` without -a."
    ))
}

pub fn freed(what: &str) -> Framed {
    Framed::say(&format!(
        "the other writer is done with {what}. If you still need the write that was refused, read the files again, since \
         they may have changed, and then make it."
    ))
}

pub fn given_worktree(path: &Path, moved: &[String], left: &[String]) -> Framed {
    let list = |files: &[String], what: &str| match files {
        [] => Framed::default(),
        _ => Framed::say(&format!("{what}: {}.", text::clip(&text::some_of(files, 20), 1500))),
    };
    let given = format!(
        "the owner has given you a worktree: {}. `cd` there, work only there, and make the write that was refused.",
        path.display()
    );
    Framed::say(&given)
        .then(list(moved, "your uncommitted changes to these files were moved there"))
        .then(list(left, "your changes to these stayed in the old checkout, where others' work may be mixed with them. Make them again if you need them"))
}

pub fn outside_given_worktree(path: &Path) -> Framed {
    Framed::say(&format!(
        "refused. The owner gave you a worktree, and this write is outside it. Make it under {}, by its whole path.",
        path.display()
    ))
}

/// For a guard whose facts are in a row that can't be decoded.
pub fn unreadable(what: &str) -> Framed {
    Framed::say(&format!(
        "refused. Watchbill's record of {what} can't be read. Do not work around this. Tell the owner to run \
         `watchbill doctor`."
    ))
}

pub fn dead_workers_lease(task: &TaskId) -> Framed {
    Framed::say(&format!(
        "refused. The worker of {task} died while writing in this checkout, and left it in CONFLICT. `watchbill recover` \
         saves its work and frees the checkout."
    ))
}

/// A path that a worker's tool call would write.
pub struct Target<'a> {
    pub resolved: &'a Path,
    pub exists: bool,
    /// In a temporary folder, and not reached by way of the checkout.
    pub is_scratch: bool,
}

/// Refuses a worker's write that its task does not allow. `trees` are folders in which git would change a checkout.
/// What git ignores never becomes part of the work, so no scope has to name it.
pub fn out_of_scope(
    work: &Assignment,
    files: &[Target],
    trees: &[PathBuf],
    is_ignored: &dyn Fn(&Path) -> bool,
) -> Option<Framed> {
    let task = &work.task;
    let files = || files.iter().filter(|file| !file.is_scratch);
    if files().next().is_none() && trees.is_empty() {
        return None;
    }
    if work.is_withdrawn {
        return Some(Framed::say(&format!(
            "refused. {task} is no longer yours. Change nothing, and end your turn."
        )));
    }
    if work.has_reported {
        return Some(Framed::say(&format!(
            "refused. You have reported on {task}, so you can change nothing more. End your turn."
        )));
    }
    let is_in = work.scope.matcher();
    // The main checkout has git's own files and the other worktrees beneath it.
    let apart = [work.checkout.join(".git"), work.checkout.join(FOLDER).join("wt")];
    let is_own =
        |path: &Path| path.starts_with(&work.checkout) && !apart.iter().any(|it| path.starts_with(it));
    let is_allowed = |file: &&Target| {
        let inner = file.resolved.strip_prefix(&work.checkout).ok().filter(|_| is_own(file.resolved));
        let Some(path) = inner.and_then(Path::to_str) else { return false };
        let is_evidence =
            work.evidence_path.iter().any(|it| it == path || !file.exists && Path::new(it).starts_with(path));
        let is_spare =
            || !path.is_empty() && !Path::new(path).starts_with(FOLDER) && is_ignored(file.resolved);
        !work.frozen.iter().any(|frozen| Path::new(frozen).starts_with(path))
            && (is_in(path) || is_evidence || !file.exists && work.scope.leads_through(path) || is_spare())
    };
    let stray = files().find(|file| !is_allowed(file)).map(|file| file.resolved);
    let stray = stray.or_else(|| trees.iter().map(PathBuf::as_path).find(|tree| !is_own(tree)))?;
    Some(Framed::say(&format!(
        "refused. {} is frozen, or outside the scope of {task}, which is {} in {}. If the task can't be done within \
         that, report OWNER_DECISION_REQUIRED and say why.",
        stray.display(),
        text::some_of(work.scope.patterns(), 10),
        work.checkout.display()
    )))
}

fn is_copy(in_folder: &Path) -> bool {
    let top = in_folder.iter().next().unwrap_or_default().to_string_lossy();
    top.starts_with("COORD") || ["briefs", "handoffs", "spend"].contains(&&*top)
}
