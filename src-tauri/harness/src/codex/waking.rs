//! Codex takes a prompt through the queue that it keeps for each thread.

use watchbill_core::model::{hook::Moment, session::Session};

use crate::install::UserFolders;
use crate::waking::{Route, Waking, shows_placeholder};

pub const WAKING: Waking = Waking {
    route,
    shows_empty_prompt: |screen| shows_placeholder(screen, "› Ask Codex to do anything"),
    // It puts the reason for a blocked stop into XML.
    alters: |moment, text| matches!(moment, Moment::Stop { .. }) && text.contains(['<', '>', '&']),
    ..Waking::NONE
};

fn route(_: &UserFolders, session: &Session) -> Result<Route, &'static str> {
    if session.tracking.was_interrupted {
        return Err("Codex pauses its queue after an interruption.");
    }
    Ok(Route::Program(vec![
        "queue".to_owned(),
        format!("--thread={}", session.thread_id),
        "--message=".to_owned(),
    ]))
}
