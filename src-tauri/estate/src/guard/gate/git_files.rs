//! Reads git's settings for the parser, which asks only about a push or a subcommand that may be an alias.

use std::path::Path;

use watchbill_gate::{GitFiles, GitPlace};

use super::{repository::checkout_of, targets::real};
use crate::sys::git;

/// A folder that is unknown is taken for `cwd`, and one that is yet to be made for the nearest above it.
pub(super) fn read(place: &GitPlace, cwd: &Path) -> Option<GitFiles> {
    let meant = real(place.folder.as_deref().unwrap_or(cwd));
    let folder = meant.ancestors().find(|folder| folder.is_dir())?;
    let ask = |arguments: &[&str]| {
        let includes = place.includes.iter().flat_map(|setting| ["-c", setting]);
        let arguments: Vec<&str> = includes.chain(arguments.iter().copied()).collect();
        let output = git::run_with(folder, &arguments, &place.environment)?;
        Some(String::from_utf8_lossy(&output).into_owned())
    };
    let listing = ask(&["config", "--list", "-z"])?;
    let pairs = listing.split_terminator('\0').map(|it| it.split_once('\n').unwrap_or((it, "true")));
    let settings: Vec<_> = pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
    // The branch only chooses among remotes, so it matters only if one of them changes what a push does.
    let matters = settings.iter().any(|(key, _)| key.ends_with(".mirror") || key.ends_with(".push"));
    let head = matters.then(|| ask(&["symbolic-ref", "-q", "HEAD"])).flatten();
    Some(GitFiles {
        settings,
        checkout: checkout_of(folder).filter(|_| folder == meant).map(Path::to_owned),
        branch: head.and_then(|head| Some(head.trim_end().strip_prefix("refs/heads/")?.to_owned())),
    })
}
