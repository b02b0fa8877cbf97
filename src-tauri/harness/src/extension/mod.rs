//! What the CLIs share that have no hooks, and load code instead. One file of Watchbill's passes their events to
//! `watchbill hook`, in the words that `hook.ts` declares.

mod events;
mod file;

use std::{os::unix::fs::FileTypeExt, path::PathBuf, time::Duration};

use watchbill_core::Error;
use watchbill_core::base::id::Digest;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};
use watchbill_core::model::session::Session;

use crate::{claude, hook_table::LONG_SECONDS, install::UserFolders, waking::Route};

pub use self::{
    events::{complete, moment},
    file::Extension,
};

/// `hook.ts` reads what Claude Code would.
pub fn reply(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    (claude::ADAPTER.reply)(event, reply, fault)
}

/// An extension waits for as long as its hook runs.
pub fn hook_limit(_: &UserFolders, _: &Moment) -> Duration {
    Duration::from_secs(LONG_SECONDS)
}

/// To the socket that `listenForPrompts` opens. It is named by a digest, since a socket's path must be short.
pub fn route(user: &UserFolders, session: &Session) -> Result<Route, &'static str> {
    let socket = sockets(user).join(&Digest::of(&session.thread_id).as_str()[..16]);
    let is_open = socket.metadata().is_ok_and(|it| it.file_type().is_socket());
    let line = |prompt: &str| serde_json::Value::from(prompt).to_string();
    is_open.then_some(Route::Socket(socket, line)).ok_or("It is headless, or could not open its socket.")
}

fn sockets(user: &UserFolders) -> PathBuf {
    user.home.join(".local/state/watchbill")
}
