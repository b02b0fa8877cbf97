//! The pane of the owner's own tmux that a session runs in.

use std::{env, path::Path};

use watchbill_core::model::pane::Pane;

use crate::{Layout, sys::tmux};

/// The pane that this hook runs in. Watchbill's own server is not the owner's: the window shows its panes.
pub(crate) fn around_hook(layout: &Layout) -> Option<Pane> {
    let pane = Pane::named_by(&env::var("TMUX").ok()?, &env::var("TMUX_PANE").ok()?)?;
    (Path::new(&pane.socket) != tmux::socket(layout)).then_some(pane)
}
