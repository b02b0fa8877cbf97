//! A checkout's commits and uncommitted work as one git pack, and a new worktree made from such a pack.
//!
//! A pack and not a bundle, since it needs no ref at either end, and every git checks one as it reads it.

use std::collections::HashSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, fs::File};

use watchbill_core::base::text;
use watchbill_core::model::handoff::{MOST_MOVED, WorkPack};
use watchbill_core::model::project::{FOLDER, Project};
use watchbill_core::{Code, Error, Result};

use crate::Estate;
use crate::sys::git::{self, ScratchIndex};
use crate::sys::locate;

const PATIENCE: Duration = Duration::from_secs(300);
/// How much larger than the project's own checkout one from another host may be. A small pack can name far more.
const MOST_GROWTH: u64 = 2 << 30;
const BLOCK: u64 = 4096;

/// Enough of a repository's newest commits for another clone to find where the two part.
pub(crate) fn recent_commits(root: &Path) -> Result<Vec<String>> {
    let ask = ["rev-list", "-5000", "--ignore-missing", "--branches", "--remotes", "HEAD", "--"];
    Ok(git::act(root, &ask)?.lines().map(String::from).collect())
}

/// Refuses work that could not move, without reading it. Gives the newest of its commits that are among `theirs`.
pub(crate) fn weigh(checkout: &Path, theirs: &[String]) -> Result<Vec<String>> {
    let unfit = |why, fix| Err(Code::Unsupported.because(why, fix));
    if git::head(checkout).commit.is_none() {
        return unfit("Only work in a repository with a commit can move.", "Make a first commit.");
    }
    if !git::act(checkout, &["ls-files", "--unmerged"])?.is_empty() {
        return unfit("Its checkout has conflicts, which can't move.", "Resolve them first.");
    }
    let (theirs, own): (HashSet<&str>, _) = (
        theirs.iter().map(String::as_str).collect(),
        git::act(checkout, &["rev-list", "-50000", "HEAD", "--"])?,
    );
    let shared: Vec<&str> = own.lines().filter(|it| theirs.contains(it)).take(10).collect();
    let ask = [&["rev-list", "--disk-usage", "--objects", "HEAD", "--not"], &shared[..], &["--"]].concat();
    let commits: u64 = git::act(checkout, &ask)?.parse().map_err(Error::internal)?;
    let (_, dirty) =
        git::status(checkout, PATIENCE).ok_or_else(|| Error::io("read", checkout, "`git status` failed"))?;
    let files = dirty.iter().filter_map(|it| checkout.join(it).symlink_metadata().ok()).map(|it| it.len());
    must_fit(commits + files.sum::<u64>())?;
    Ok(shared.into_iter().map(String::from).collect())
}

pub(crate) fn must_fit(bytes: u64) -> Result<u32> {
    u32::try_from(bytes).ok().filter(|it| *it <= MOST_MOVED).ok_or_else(|| {
        Code::TooLarge.because(
            format!(
                "The commits and uncommitted files to be moved come to {} MiB, and the limit is {}.",
                bytes.div_ceil(1 << 20),
                MOST_MOVED >> 20
            ),
            "Have git ignore large files, or push the commits and fetch them on the other host.",
        )
    })
}

/// The checkout, its index and its refs stay as they are.
pub(crate) fn pack(checkout: &Path, shared: &[String], drift: Vec<String>) -> Result<(WorkPack, File)> {
    let index = ScratchIndex::of(checkout)?;
    let pin = |parent: &str| {
        let tree = index.act(&["write-tree"])?;
        git::commit(
            checkout,
            &["commit-tree", "--no-gpg-sign", "-p", parent, "-m", "Uncommitted work", &tree],
        )
    };
    let staged = pin("HEAD")?;
    index.add_all(&[], &[])?;
    let pin = pin(&staged)?;
    let wanted = shared.iter().fold(format!("{pin}\n"), |wanted, it| wanted + "^" + it + "\n");
    let ask = ["pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"];
    let file = git::pipe(checkout, &ask, wanted.as_bytes(), Instant::now() + PATIENCE)?;
    let bytes = must_fit(file.metadata().map_err(Error::internal)?.len())?;
    let (branch, left) = (git::head(checkout).branch, left_behind(checkout)?);
    Ok((WorkPack { bytes, pin, branch, left, drift }, file))
}

fn left_behind(checkout: &Path) -> Result<Vec<String>> {
    let status = ["status", "--porcelain=2", "-z", "--no-renames", "--ignored=matching", "-unormal"];
    let status = git::act(checkout, &[&status[..], &["--ignore-submodules=none"]].concat())?;
    let (mut ignored, mut submodules) = (Vec::new(), Vec::new());
    for entry in status.split('\0') {
        match entry.splitn(9, ' ').collect::<Vec<_>>()[..] {
            ["!", ..] if !Path::new(&entry[2..]).starts_with(FOLDER) => ignored.push(entry[2..].to_owned()),
            ["1", _, kind, .., path] if kind.starts_with('S') => submodules.push(path.to_owned()),
            _ => {}
        }
    }
    let mut left = Vec::new();
    for (what, paths) in [
        ("files that git ignores", ignored),
        ("changes inside submodules", submodules),
        ("repositories inside the checkout", git::nested_repositories(checkout)?),
    ] {
        left.extend((!paths.is_empty()).then(|| format!("{what}: {}", text::some_of(&paths, 10))));
    }
    let own = locate::git_directory(checkout).unwrap_or_default();
    let signs = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];
    let is_midway = signs.iter().any(|it| own.join(it).exists());
    let has_lfs =
        fs::read_to_string(checkout.join(".gitattributes")).is_ok_and(|it| it.contains("filter=lfs"));
    for (is_so, what) in [
        (git::run(checkout, &["show-ref", "--verify", "refs/stash"]).is_some(), "the stashes"),
        (is_midway, "git's record of the merge, rebase or pick that is under way"),
        (has_lfs, "the content of Git LFS files that has not been pushed"),
    ] {
        left.extend(is_so.then(|| what.to_owned()));
    }
    Ok(left)
}

/// The pack is another host's data. Called again, even after a kill, it finishes the same worktree, so `name` must be
/// this pack's alone.
pub(crate) fn unpack(
    estate: &Estate,
    project: &Project,
    name: &str,
    pin: &str,
    pack: &Path,
) -> Result<PathBuf> {
    let root = &project.root;
    if pin.len() < 40 || !pin.bytes().all(|it| it.is_ascii_hexdigit()) {
        return Err(unsound("it names no commit"));
    }
    let file = File::open(pack).map_err(|cause| Error::io("read", pack, cause))?;
    git::pipe(root, &["index-pack", "--stdin", "--strict", "--fix-thin"], file, Instant::now() + PATIENCE)?;
    let (staged, head) = (format!("{pin}^"), format!("{pin}^^"));
    git::act(root, &["rev-list", "--quiet", "--objects", pin, "--not", "--all", "--"])?;
    let most = size_of(root, "HEAD").unwrap_or_default() + MOST_GROWTH;
    for commit in [&head, &staged, pin] {
        if size_of(root, commit)? > most {
            return Err(unsound("its files would take over 2 GiB more than the project's own"));
        }
    }
    // The changes go in after the set-up, which would take them for its own products.
    let folder = super::ready_worktree(estate, project, name, &head)?;
    if git::text(&folder, &["config", "--type=bool", "core.sparseCheckout"]).as_deref() == Some("true") {
        git::act(&folder, &["sparse-checkout", "disable"])?;
    }
    git::act(&folder, &["read-tree", "--reset", "-u", "--no-recurse-submodules", pin])?;
    git::act(&folder, &["read-tree", "--reset", "--no-recurse-submodules", &staged])?;
    git::act(&folder, &["update-index", "-q", "--refresh"]).ok();
    Ok(folder)
}

/// About what a commit's files take on disk.
fn size_of(root: &Path, commit: &str) -> Result<u64> {
    let (ask, deadline) =
        (["ls-tree", "-r", "--format=%(objectsize)", commit], Instant::now() + PATIENCE / 10);
    let sizes = BufReader::new(git::pipe(root, &ask, &b""[..], deadline)?).lines().map_while(|it| it.ok());
    Ok(sizes.map(|it| it.parse().unwrap_or(0) + BLOCK).sum())
}

pub(crate) fn unsound(why: &str) -> Error {
    Code::Invalid.because(
        format!("The work that arrived was refused: {why}."),
        "Check the source's checkout, and the Watchbill on its host.",
    )
}
