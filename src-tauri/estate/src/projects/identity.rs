//! Keeps each project's identity, by which it is matched with projects on other hosts.

use std::{path::Path, time::Duration};

use watchbill_core::Result;
use watchbill_core::model::identity::{self, Identity, MOST};
use watchbill_core::model::project::Project;

use super::project;
use crate::sys::{git, locate};
use crate::{Estate, db::store::Keep};

/// A long history has to be walked to its start.
const PATIENCE: Duration = Duration::from_secs(20);
/// In the git directory: the files that change with its remotes or its depth, and then those that a commit changes.
const SIGNS: [&str; 6] = ["config", "shallow", "logs/HEAD", "refs/heads", "packed-refs", "reftable"];

/// For an open window's sweep. Git is asked only if one of a few files has changed since it last was.
pub(crate) fn keep_current(estate: &Estate, project: &Project) -> Result<()> {
    let Some(common) = locate::common_directory(&project.root) else { return Ok(()) };
    let is_shallow = common.join("shallow").exists();
    let awaits_a_root = !is_shallow && project.identity.as_ref().is_none_or(|it| it.roots.is_empty());
    let mut seen = String::new();
    for sign in &SIGNS[..if awaits_a_root { SIGNS.len() } else { 2 }] {
        seen += &format!("{:?}", common.join(sign).metadata().and_then(|it| it.modified()).ok());
    }
    let name = format!("identity/{}", project.id);
    if estate.db.get::<String>(&name)?.as_ref() == Some(&seen) {
        return Ok(());
    }
    let Some(remotes) = remotes(&project.root) else { return Ok(()) };
    let roots = if is_shallow { Vec::new() } else { roots(&project.root) };
    let identity = Some(Identity { roots, remotes });
    estate.db.write_if_able(Keep::Activity, |tx| {
        tx.set(&name, &seen)?;
        let kept = project::load(tx, &project.id)?;
        if kept.identity == identity {
            return Ok(());
        }
        project::save(tx, &Project { identity: identity.clone(), ..kept }, "")
    })
}

/// By first parents, since a library that was merged in has the same first commit in every project that did so.
fn roots(root: &Path) -> Vec<String> {
    let ask =
        ["rev-list", "--max-parents=0", "--first-parent", "--ignore-missing", "--branches", "HEAD", "--"];
    let listed = git::run_within(root, &ask, PATIENCE).unwrap_or_default();
    String::from_utf8_lossy(&listed).lines().rev().take(MOST).map(String::from).collect()
}

fn remotes(root: &Path) -> Option<Vec<String>> {
    let mut remotes = Vec::new();
    for line in git::text(root, &["remote", "--verbose"])?.lines() {
        let Some((name, rest)) = line.split_once('\t') else { continue };
        if let Some(remote) = rest.rsplit_once(" (fetch)").and_then(|it| identity::remote(it.0)) {
            remotes.insert(if name == "origin" { 0 } else { remotes.len() }, remote);
        }
    }
    remotes.truncate(MOST);
    Some(remotes)
}
