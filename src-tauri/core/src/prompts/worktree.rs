//! What a session is told of the set-up of a worktree that it came to by itself.

use crate::{Error, base::frame::Framed};

pub fn being_set_up() -> Framed {
    Framed::say(
        "this worktree's dependencies are being installed, so don't install them yourself. Go on reading and editing: \
         you will be told after a later call when that has ended.",
    )
}

pub fn set_up() -> Framed {
    Framed::say("this worktree is set up now.")
}

pub fn not_set_up(error: &Error) -> Framed {
    Framed::say("this worktree could not be set up, and that is not tried again.")
        .then(Framed::quote("SET-UP", &error.message))
}
