//! How a session that is idle can be given a prompt.

use std::path::PathBuf;

use watchbill_core::model::session::Session;

use crate::install::UserFolders;

pub struct Waking {
    /// The harness's own way in, which leaves a half-typed prompt alone, or a sentence on why this session has none.
    pub route: fn(&UserFolders, &Session) -> Result<Route, &'static str>,
    /// Whether its screen shows a prompt with nothing typed in it.
    pub shows_empty_prompt: fn(&str) -> bool,
    /// Whether this text would be changed on its way to the model, as a hook's added context.
    pub alters_context: fn(&str) -> bool,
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
        alters_context: |_| false,
    };
}
