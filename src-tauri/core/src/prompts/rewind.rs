//! What a session is told when the owner has put files back.

use crate::base::{frame::Framed, text};
use crate::model::point::Rewind;

const NAMED: usize = 12;

pub fn notice(rewind: &Rewind) -> Framed {
    let said = "the owner has put part of your checkout back as it was earlier. Read a file again before you change \
                it, and do not redo what was taken back unless you are asked to. If you had finished, say in a line \
                what this changes, and end your turn.";
    let files = (!rewind.changed.is_empty()).then(|| text::some_of(&rewind.changed, NAMED));
    let what: Vec<_> = files.into_iter().chain(rewind.git.iter().take(NAMED).cloned()).collect();
    Framed::say(said).then(Framed::quote("PUT BACK", &what.join("\n")))
}
