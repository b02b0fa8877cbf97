//! Which writes a session may not make, and what it is told instead.

use std::path::{Path, PathBuf};

use crate::{
    frame::Framed,
    gate::Judgement,
    project::{FOLDER, GOAL_FILE, Project},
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

fn is_copy(in_folder: &Path) -> bool {
    let top = in_folder.iter().next().unwrap_or_default().to_string_lossy();
    top.starts_with("COORD") || ["briefs", "handoffs", "spend"].contains(&&*top)
}
