//! What an `rsync` that deletes leaves alone: what it excludes, and what its source has too.

use std::path::PathBuf;

use super::{call::Call, changes::is_on_another_host};
use crate::shell::{Word, listed};

/// These choose files in ways that are not followed.
const CHOOSES: &str = "-f --filter -F -C --cvs-exclude --files-from -u --update --existing --ignore-existing \
    --ignore-non-existing --size-only -b --backup -R --relative --max-size --min-size --max-delete";
const CHANGES_NO_SOURCE: &str = "cd pwd set true test [";
const MOST_ARGUMENTS: usize = 256;

#[derive(Debug, Clone, PartialEq)]
pub struct Mirror {
    /// `None` if what it will hold can't be seen now.
    pub source: Option<PathBuf>,
    /// What patterns see in front of each path: the source's name, unless only its content is sent.
    pub prefix: PathBuf,
    /// Each pattern in order, and whether it excludes. `None` if they are not all known.
    pub patterns: Option<Vec<(String, bool)>>,
    pub deletes_excluded: bool,
}

impl Mirror {
    pub(super) fn of(call: &Call, source: &Word, is_only_source: bool) -> Self {
        let arguments = call.command.arguments();
        let is_short = arguments.len() <= MOST_ARGUMENTS;
        let is_content = source.text.ends_with('/') || source.file_name() == ".";
        let mut earlier = call.script.commands.iter().take_while(|it| !std::ptr::eq(*it, call.command));
        let is_seen = source.known().is_some()
            && source.pattern.is_none()
            && !is_on_another_host(source)
            && (is_only_source || !is_content)
            && call.folder.is_certain
            && earlier.all(|it| listed(CHANGES_NO_SOURCE, it.program()) && it.redirects.is_empty());
        Self {
            source: call.folder.resolve(source).filter(|_| is_seen),
            prefix: if is_content { PathBuf::new() } else { source.file_name().into() },
            patterns: (is_short && !call.options.has(CHOOSES)).then(|| patterns(arguments)).flatten(),
            deletes_excluded: is_short && arguments.iter().any(|it| it.text.starts_with("--delete-e")),
        }
    }
}

/// The order of `--include` and `--exclude` matters, so they are read from the words themselves.
fn patterns(arguments: &[Word]) -> Option<Vec<(String, bool)>> {
    let (mut patterns, mut words) = (Vec::new(), arguments.iter());
    while let Some(word) = words.next() {
        if word.text.starts_with("--exc") || word.text.starts_with("--incl") {
            let text = word.known()?;
            let (option, pattern) = text.split_once('=').or_else(|| Some((text, words.next()?.known()?)))?;
            let is_plain =
                listed("--exclude --include", option) && pattern != "!" && pattern.get(1..2) != Some(" ");
            patterns.push(is_plain.then(|| (pattern.to_owned(), option == "--exclude"))?);
        }
    }
    Some(patterns)
}
