//! Which writes a session may not make, and what it is told instead.

use std::path::{Path, PathBuf};

use crate::{
    frame::Framed,
    gate::Judgement,
    lease::Epoch,
    project::{FOLDER, GOAL_FILE, Project},
    session::{Fence, FenceKind, Session},
};

/// What a session is told about a command that no button can approve.
pub fn forbidden(judgement: &Judgement) -> Framed {
    let instead = judgement.safer.as_deref().unwrap_or("Do not work around this.");
    Framed::say(&format!("refused. {} {instead}", judgement.reason))
}

/// Refuses a write to Watchbill's own files or to a readable copy. All paths are resolved.
pub fn guard(files: &[PathBuf], project: &Project, protected: &[PathBuf], is_main: bool) -> Option<Framed> {
    files.iter().find_map(|file| {
        let why = if protected.iter().any(|own| file.starts_with(own)) {
            "holds Watchbill's records or hooks. If it must change, ask the owner"
        } else if !is_main && *file == project.file(GOAL_FILE) {
            "is kept by the owner and MAIN. Put what you propose on the card, with `record`"
        } else if is_copy(file.strip_prefix(project.root.join(FOLDER)).ok()?) {
            "is a copy that Watchbill rebuilds, so an edit would be lost. Use `watchbill log \"…\"`"
        } else {
            return None;
        };
        Some(Framed::say(&format!("refused. {} {why}.", file.display())))
    })
}

/// Why a rotation, or a lease that it has lost, keeps a session from writing.
pub fn fenced(session: &Session) -> Option<String> {
    let by_rotation = session.fence.as_ref().map(|Fence { kind, handoff }| match kind {
        FenceKind::HandingOver => "the owner is handing this session's work to a successor. Change nothing, and end your turn".to_owned(),
        FenceKind::Archived => "this session's work has passed to a successor, so its epoch is stale. Change nothing, and end your turn".to_owned(),
        FenceKind::Inheriting => format!("you can only read until you acknowledge your handoff. The `handoff` tool fetches it, with id \"{handoff}\""),
    });
    by_rotation.or_else(|| session.tracking.lost_epoch.map(lost_lease))
}

pub fn lost_lease(epoch: Epoch) -> String {
    format!(
        "your epoch {epoch} is stale: the lease passed to another session while you waited, and files may have changed. Read the `packet` and those files again"
    )
}

/// What a second writer is told. `what` is the checkout, or the file where files are shared.
pub fn second_writer(holder: &str, what: &str) -> Framed {
    Framed::say(&format!(
        "refused. {holder} is writing in {what}, and it has one writer at a time. You can read meanwhile, and try \
         again when that turn has ended. The owner has been asked to give you a worktree, or to share file by file. \
         Do not work around this."
    ))
}

fn is_copy(in_folder: &Path) -> bool {
    let top = in_folder.iter().next().unwrap_or_default().to_string_lossy();
    top.starts_with("COORD") || ["briefs", "handoffs", "spend"].contains(&&*top)
}
