//! Says beforehand what a command would destroy, and what of that can't be saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs::File, time::Instant};

use watchbill_core::base::text;
use watchbill_core::model::loss::{FILES_NAMED, FileStanding, Loss};
use watchbill_core::model::policy::Undo;
use watchbill_gate::Place;

use crate::guard::gate::{Plan, Stakes};
use crate::guard::points::{self, Holder, Tip};

struct Room {
    bytes: u64,
    largest: u64,
    /// By reason.
    left_out: BTreeMap<String, Vec<String>>,
}

impl Room {
    fn admits(&mut self, size: Option<u64>, name: impl FnOnce() -> String) -> bool {
        let reason = match size {
            Some(size) if size > self.largest => format!("past the limit of {} MB", self.largest / 1_000_000),
            Some(size) if size > self.bytes => "past the budget for restore points".to_owned(),
            Some(size) => {
                self.bytes -= size;
                return true;
            }
            None => "could not be read".to_owned(),
        };
        self.left_out.entry(reason).or_default().push(name());
        false
    }
}

/// What exists nowhere else gets the room first, and small files before large ones. The plan keeps only what fits.
/// `own` are the files that the asking session alone has changed, which the card names last.
pub(super) fn fit(
    stakes: Stakes,
    own: &BTreeSet<PathBuf>,
    policy: &Undo,
    place: &Place,
    deadline: Instant,
) -> (Loss, Plan) {
    let Stakes { files, commits, unmeasured, under_way, mut plan, .. } = stakes;
    let show = |path: &Path| path.strip_prefix(&place.cwd).unwrap_or(path).display().to_string();
    let mut room = Room { bytes: policy.room(), largest: place.largest_saved, left_out: BTreeMap::new() };
    // Bare folders and missing files are only worth bringing back along with some content.
    let mut has_content = false;

    let mut sized: Vec<_> =
        plan.paths.iter().map(|path| (!files.contains_key(path), size_of(path), path.clone())).collect();
    sized.sort();
    for (_, size, path) in sized {
        if room.admits(size, || show(&path)) {
            has_content |= path.is_symlink() || path.is_file();
        } else {
            plan.paths.remove(&path);
        }
    }
    plan.tips.retain(|tip| {
        room.admits(points::pack_size(&tip.repository, &tip.revisions(), &[], deadline).ok(), || tip.name())
    });

    let is_remote = |tip: &Tip| matches!(tip.holder, Holder::Remote { .. });
    let unsaved = room.left_out.iter().map(|(why, names)| format!("{}: {why}", text::some_of(names, 5)));
    let unresumed = under_way.iter().map(|name| format!("the {name} under way: Undo does not resume it"));
    let mut named: Vec<_> = files.iter().collect();
    named.sort_by_key(|(path, file)| (own.contains(*path), file.standing == FileStanding::Ignored));
    let loss = Loss {
        file_count: files.len() as u32,
        untracked_count: files.values().filter(|file| file.standing != FileStanding::Changed).count() as u32,
        lines: files.values().filter_map(|file| file.lines).fold(0, u32::saturating_add),
        files: named.into_iter().take(FILES_NAMED).map(|(_, file)| file.clone()).collect(),
        commits,
        unmeasured: unmeasured.into_iter().collect(),
        unsaved: unsaved.chain(unresumed).collect(),
        saves_work: has_content
            || !plan.indexes.is_empty() && !plan.paths.is_empty()
            || !plan.tips.iter().all(is_remote),
        saves_tip: plan.tips.iter().any(is_remote),
        keep_days: policy.keep_days.0,
        has_grown: false,
    };
    (loss, plan)
}

fn size_of(path: &Path) -> Option<u64> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => File::open(path).map(|_| metadata.len()).ok(),
        _ => Some(0),
    }
}
