//! Format 5 pinned reports under `refs/watchbill/`, where `git push --mirror` publishes them. They are moved out.

use std::io::{Read, Seek, SeekFrom};
use std::time::{Duration, Instant, SystemTime};
use std::{fs::File, path::Path};

use watchbill_core::Result;

use super::{kept_packs, pin::TIME_LIMIT};
use crate::sys::{faults, files, git, locate};
use crate::{Estate, projects::project};

const REFS: &str = "refs/watchbill/";
/// A hook can be the one that waits.
const BRIEF: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_secs(3600);
/// Packed refs are sorted, so ours come after every branch and tag.
const PACKED_TAIL: u64 = 8192;

/// Calls git only for a repository that may have such refs. `can_wait` lets a long history be packed.
pub(crate) fn settle_old_pins(estate: &Estate, can_wait: bool) {
    for project in project::projects(estate).unwrap_or_default().iter().filter(|_| !estate.db.is_read_only())
    {
        let Some(common) = locate::upwards(&project.root).next().and_then(|top| top.common) else {
            continue;
        };
        // Only git can read refs that are kept in tables.
        let is_unseen = common.join("reftable").exists();
        let looked = estate.layout.estate.join("runs").join(format!("{}-old-pins", project.id));
        let age = || looked.metadata().ok()?.modified().ok()?.elapsed().ok();
        if !(is_unseen || shows_refs(&common)) || age().is_some_and(|age| age < LOOK_AGAIN) {
            continue;
        }
        let outcome = retire(&project.root, if can_wait { TIME_LIMIT } else { BRIEF });
        if is_unseen || outcome.is_err() {
            files::open_private(&looked).map(|file| file.set_modified(SystemTime::now())).ok();
        }
        if let Err(fault) = outcome {
            faults::record(&estate.layout, &fault);
        }
    }
}

fn shows_refs(common: &Path) -> bool {
    let is_packed = || {
        let (mut file, mut tail) = (File::open(common.join("packed-refs")).ok()?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(PACKED_TAIL))).ok()?;
        file.read_to_end(&mut tail).ok()?;
        Some(String::from_utf8_lossy(&tail).contains(&format!(" {REFS}")))
    };
    let mut tasks = common.join(REFS).read_dir().into_iter().flatten().flatten();
    tasks.any(|task| task.path().read_dir().is_ok_and(|mut pins| pins.next().is_some()))
        || is_packed() == Some(true)
}

/// Each ref goes only once its commit is kept, and only if it has not moved.
fn retire(root: &Path, patience: Duration) -> Result<()> {
    let deadline = Instant::now() + patience;
    let listing = git::act(root, &["for-each-ref", "--format=%(objectname) %(refname)", REFS])?;
    for (commit, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
        kept_packs::keep(root, name.trim_start_matches(REFS), commit, deadline)?;
        // Another door can have taken it away meanwhile.
        let deleted = git::act(root, &["update-ref", "--no-deref", "-d", name, commit]);
        if git::run(root, &["show-ref", "--verify", name]).is_some() {
            deleted?;
        }
    }
    Ok(())
}
