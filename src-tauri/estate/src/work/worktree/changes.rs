//! What has changed in a checkout, as a diff.

use watchbill_core::Result;
use watchbill_core::model::changes::{Changes, DIFF_BYTES};
use watchbill_core::model::session::Session;
use watchbill_gate::secret;

use crate::sys::git::{self, ScratchIndex};

/// Whatever the user's configuration says, so that the window can read it and no program of theirs is run.
const PLAIN: &[&str] =
    &["--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"];

/// All that differs in a session's checkout from when it came there: committed, uncommitted and untracked.
pub(crate) fn changes(session: &Session) -> Result<Changes> {
    let index = ScratchIndex::of(&session.checkout)?;
    index.add_all(&["--intent-to-add"], &[])?;
    let empty_tree = || git::act(&session.checkout, &["hash-object", "-t", "tree", "/dev/null"]);
    let base = session.base.clone().map_or_else(empty_tree, Ok)?;
    Ok(Changes { base: session.base.clone(), ..read(&[&base], |args| index.act(args))? })
}

pub(crate) fn changes_between(repository: &std::path::Path, from: &str, to: &str) -> Result<Changes> {
    Ok(Changes { base: Some(from.to_owned()), ..read(&[from, to], |args| git::act(repository, args))? })
}

fn read(ends: &[&str], git: impl Fn(&[&str]) -> Result<String>) -> Result<Changes> {
    let diff = |form| {
        git(&[&["-c", "core.quotePath=false", "diff", "--find-renames", form], PLAIN, ends, &["--"]].concat())
    };
    let counts = diff("--numstat")?;
    let sum =
        |column| counts.lines().filter_map(|line| line.split('\t').nth(column)?.parse::<u32>().ok()).sum();
    let whole = diff("--patch")?;
    let is_cut = whole.len() > DIFF_BYTES;
    let end = if is_cut {
        whole[..whole.floor_char_boundary(DIFF_BYTES)].rfind("\ndiff --git ").unwrap_or(0)
    } else {
        whole.len()
    };
    Ok(Changes {
        base: None,
        files: counts.lines().count() as u32,
        added: sum(0),
        removed: sum(1),
        diff: secret::mask(&whole[..end]),
        is_cut,
    })
}
