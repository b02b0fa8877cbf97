//! Keeps a commit from `git gc` with no ref, since `git push --mirror` publishes every ref.
//!
//! Its objects go in a pack with a `.keep` file, which git never prunes and nothing lists.

use std::path::{Path, PathBuf};
use std::{fs, io::Read, time::Instant};

use watchbill_core::Result;

use crate::sys::git::{act, pipe};

/// Starts the text of each of our `.keep` files. The commit's id ends it.
const MARK: &str = "watchbill";
/// A remote's default branch is trusted to keep its own history, which is then not packed again.
const LASTING: [&str; 3] =
    ["--glob=refs/remotes/*/HEAD", "--glob=refs/remotes/*/main", "--glob=refs/remotes/*/master"];

/// The name and the commit of each that is kept.
pub(super) fn kept(repository: &Path) -> Result<Vec<(String, String)>> {
    let packs = repository.join(act(repository, &["rev-parse", "--git-path", "objects/pack"])?);
    let files = packs.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let is_whole =
        |it: &PathBuf| it.extension().is_some_and(|end| end == "keep") && it.with_extension("idx").exists();
    let read = |file| {
        let note = fs::read_to_string(file).ok()?;
        let (name, commit) = note.strip_prefix(MARK)?.trim().split_once(' ')?;
        Some((name.to_owned(), commit.to_owned()))
    };
    Ok(files.filter(is_whole).filter_map(read).collect())
}

/// A pack leaves out what an earlier one holds. `name` is the task and the attempt, as `T-1/2`.
pub(super) fn keep(repository: &Path, name: &str, commit: &str, deadline: Instant) -> Result<()> {
    let earlier: String = kept(repository)?.iter().map(|(_, commit)| format!("^{commit}\n")).collect();
    let list =
        [&["rev-list", "--objects", "--missing=allow-promisor", "--stdin", "--not"][..], &LASTING].concat();
    let objects = pipe(repository, &list, format!("{commit}\n{earlier}").as_bytes(), deadline)?;
    // The commit is always among them, so that there is a pack to bear its name.
    let own = format!("{commit}\n");
    let packing = ["pack-objects", "-q", "--delta-base-offset", "--stdout"];
    let pack = pipe(repository, &packing, own.as_bytes().chain(objects), deadline)?;
    let note = format!("--keep={MARK} {name} {commit}");
    pipe(repository, &["index-pack", "--stdin", &note], pack, deadline).map(drop)
}
