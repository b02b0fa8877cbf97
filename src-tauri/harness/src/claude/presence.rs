//! What Claude Code does without firing a hook: Esc, and a yes at its own permission prompt.

use std::fs;

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::session::{Session, StatusEvent};

use super::{settings, transcript};
use crate::{fields::Fields, install::UserFolders};

pub fn unannounced(folders: &UserFolders, session: &Session) -> Option<StatusEvent> {
    let turn_began = session.turn_started_at?;
    if session.tracking.transcript.as_ref().is_some_and(|path| transcript::interrupted(path, turn_began)) {
        return Some(StatusEvent::TurnOver);
    }
    let own_dialog = session.tracking.waits.iter().map(|wait| &wait.key).find(|key| key.is_empty());
    let at_dialog = own_dialog.or(session.tracking.dialogs.first().map(|dialog| &dialog.waiter));
    match own_status(folders, session)?.as_str() {
        "idle" => Some(StatusEvent::TurnOver),
        "busy" => at_dialog.cloned().map(StatusEvent::DoneWaiting),
        _ => None,
    }
}

/// The status that an interactive Claude Code keeps for itself, if it is newer than the last hook. The file
/// is undocumented, so nothing depends on its being there; but Esc before any reply leaves no other trace.
fn own_status(folders: &UserFolders, session: &Session) -> Option<String> {
    let text = own_file(folders, session)?;
    let (fields, _) = Fields::read(&text);
    let is_news = Timestamp::from_unix_millis(fields.get("statusUpdatedAt")?)? > session.last_seen_at;
    fields.text("status").filter(|_| is_news)
}

/// What its process says of itself, if that is still this session's.
pub(super) fn own_file(folders: &UserFolders, session: &Session) -> Option<String> {
    let file = settings::folder(folders).join(format!("sessions/{}.json", session.process?.pid));
    fs::read_to_string(file)
        .ok()
        .filter(|text| Fields::read(text).0.text("sessionId").as_ref() == Some(&session.thread_id))
}
