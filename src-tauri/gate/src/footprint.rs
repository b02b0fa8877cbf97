//! How much of a checkout a git command reaches.

use std::path::PathBuf;

use crate::{call::Call, shell::Word};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Footprint {
    /// Only these files and folders. A commit of what is staged names none.
    Paths(Vec<PathBuf>),
    /// It changes no file, but stages or commits every one that has changed.
    StagesAll,
    Whole,
}

pub(crate) fn of(call: &Call) -> Footprint {
    let (options, operands) = (&call.options, call.options.operands.as_slice());
    let named = match options.before_dashes {
        _ if options.has("--pathspec-from-file") => None,
        _ if call.is_git("commit") => Some(operands).filter(|_| !options.has("-a --all")),
        _ if call.is_git("add mv restore rm") => Some(operands).filter(|it| !it.is_empty()),
        Some(at) if call.is_git("checkout reset") => operands.get(at..).filter(|it| !it.is_empty()),
        _ => None,
    };
    match named.and_then(|words| words.iter().map(|word| plain_path(call, word)).collect()) {
        Some(paths) => Footprint::Paths(paths),
        None if call.is_git("add commit") => Footprint::StagesAll,
        None => Footprint::Whole,
    }
}

/// Git's own wildcards and magic reach into any folder, and `.` is most often the whole checkout.
fn plain_path(call: &Call, word: &Word) -> Option<PathBuf> {
    let is_wide =
        |text: &&str| matches!(*text, "." | "./") || text.starts_with(':') || text.contains(['*', '?']);
    word.known().filter(|text| !is_wide(text))?;
    call.folder.resolve(word)
}
