//! How a session that is idle can be given a prompt.

use std::path::PathBuf;

use watchbill_core::model::{hook::Moment, session::Session};

use crate::install::UserFolders;

pub struct Waking {
    /// The harness's own way in, which leaves a half-typed prompt alone, or a sentence on why this session has none.
    pub route: fn(&UserFolders, &Session) -> Result<Route, &'static str>,
    /// Whether its screen shows a prompt with nothing typed in it.
    pub shows_empty_prompt: fn(&str) -> bool,
    /// Whether this text would be changed on its way to the model, if the hook for such a moment carried it.
    pub alters: fn(&Moment, &str) -> bool,
    /// Where no hook can approve a plan: how the numbered choice begins that approves it and allows nothing more.
    pub plan_yes: Option<&'static str>,
    /// The keys that interrupt a turn, by tmux's names.
    pub stop_keys: &'static [&'static str],
}

pub enum Route {
    /// Takes one line, which the function makes from the prompt.
    Socket(PathBuf, fn(&str) -> String),
    /// Arguments for the harness's program, which the prompt follows in the last of them.
    Program(Vec<String>),
}

impl Waking {
    pub const NONE: Self = Self {
        route: |_, _| Err("Its harness has no way to be given a prompt from outside."),
        shows_empty_prompt: |_| false,
        alters: |_, _| false,
        plan_yes: None,
        stop_keys: &["Escape"],
    };
}

/// Near the foot of the screen, where a harness keeps its prompt. It shows its placeholder only while that is empty.
pub(crate) fn shows_placeholder(screen: &str, placeholder: &str) -> bool {
    screen.lines().rev().filter(|line| !line.trim().is_empty()).take(6).any(|line| line.contains(placeholder))
}
