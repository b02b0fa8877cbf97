//! Sizes past which Watchbill refuses quickly and stores nothing.

use crate::{Code, Result};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

pub const HOOK_INPUT: usize = 64 * MIB;
pub const COMMAND: usize = MIB;
pub const ENTRY: usize = 8 * KIB;
pub const MESSAGE: usize = 8 * KIB;
pub const BRIEF: usize = 64 * KIB;
pub const TASK: usize = 64 * KIB;
pub const OUTPUT: usize = MIB;
/// A command that prints more than this is ended.
pub const FLOOD: usize = 256 * MIB;
/// Less than Linux allows one argument.
pub const PROMPT: usize = 100 * KIB;
/// With the policy's laws, it leaves room for the rest of an opening within [`REPLY_BYTES`].
pub const GOAL: usize = 5 * KIB;
pub const LABEL: usize = 200;
pub const EDITED_FILE: usize = MIB;
/// The most added context that every harness passes on whole.
pub const REPLY_BYTES: usize = 9_500;

pub fn within(what: &str, size: usize, limit: usize) -> Result<()> {
    if size <= limit {
        return Ok(());
    }
    Err(Code::TooLarge.because(
        format!("{what} is over the limit of {}.", describe(limit)),
        "Nothing was stored. Shorten it, or put the detail in a file and name that file.",
    ))
}

/// Trims `text`, and refuses it if nothing or too much is left.
pub fn filled<'a>(what: &str, text: &'a str, limit: usize) -> Result<&'a str> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Code::Invalid.because(format!("{what} is empty."), "Give it some text."));
    }
    within(what, text.len(), limit).map(|()| text)
}

fn describe(bytes: usize) -> String {
    match bytes {
        MIB.. => format!("{} MiB", bytes / MIB),
        KIB.. => format!("{} KiB", bytes / KIB),
        _ => format!("{bytes} bytes"),
    }
}
