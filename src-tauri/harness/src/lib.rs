//! Adapters. One module for each agent CLI turns its JSON into Watchbill's events, and replies back.

mod claude;
mod fields;
mod hook_table;
pub mod install;
mod json_text;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use watchbill_core::{
    Error, Result,
    capability::Capabilities,
    hook::{HookEvent, Moment, Reply, Unreadable},
    launch::Opening,
    session::{Harness, Session, Sign},
    spend::Logged,
};

use crate::install::{Change, Installation, Program, Receipt, UserFolders};

/// All that Watchbill knows about one harness.
pub struct Adapter {
    /// Its name as people know it.
    pub name: &'static str,
    pub program: &'static str,
    /// Names the session in the environment of the commands that it runs.
    pub session_variable: &'static str,
    /// The arguments that start it, or resume a session, under exactly the given id.
    pub launch: fn(Opening) -> Vec<String>,
    /// Reads one hook's input. An event that Watchbill has no use for is `None`.
    pub read: fn(&str) -> std::result::Result<Option<HookEvent>, Unreadable>,
    /// What the hook prints, given the event if it was read, and any fault of Watchbill's own.
    pub reply: fn(Option<&HookEvent>, &Reply, Option<&Error>) -> Option<String>,
    /// What has happened in a session's turn since its last hook, that no hook announces.
    pub unannounced: fn(&UserFolders, &Session) -> Option<Sign>,
    /// What one line of a transcript says about usage.
    pub logged: fn(&str) -> Option<Logged>,
    /// The last thing that the model said in a lane's transcript.
    pub last_words: fn(&Path) -> Option<String>,
    /// What Watchbill can do with it, and what it can't.
    pub capabilities: Capabilities,
    /// What is in its settings now.
    pub installed: fn(&UserFolders) -> Result<Installation>,
    /// The file that holds its hooks.
    pub hook_settings: fn(&UserFolders) -> PathBuf,
    /// How long it lets the hook for such a moment run.
    pub hook_limit: fn(&UserFolders, &Moment) -> Duration,
    pub install: fn(&UserFolders, &Program, &mut Receipt) -> Result<Vec<Change>>,
    pub uninstall: fn(&UserFolders, &Receipt) -> Result<Vec<Change>>,
}

pub fn adapter(harness: Harness) -> &'static Adapter {
    match harness {
        Harness::Claude => &claude::ADAPTER,
    }
}
