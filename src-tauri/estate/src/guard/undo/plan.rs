//! Chooses what to save within the size limit, and says beforehand what is left out.

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, fs::File, time::Instant};

use watchbill_core::base::text;
use watchbill_core::model::loss::{FILES_NAMED, FileStanding, Loss};
use watchbill_core::model::policy::Undo;

use crate::guard::gate::Stakes;
use crate::guard::git_state::{self, Holder, Index, Plan, Tip};

struct Room {
    bytes: u64,
    limit: String,
    /// By reason.
    left_out: BTreeMap<String, Vec<String>>,
}

impl Room {
    fn admits(&mut self, size: Option<u64>, name: impl FnOnce() -> String) -> bool {
        let reason = match size {
            Some(size) if size <= self.bytes => {
                self.bytes -= size;
                return true;
            }
            Some(_) => self.limit.clone(),
            None => "could not be read".to_owned(),
        };
        self.left_out.entry(reason).or_default().push(name());
        false
    }
}

/// What exists nowhere else gets the room first, and small files before large ones.
pub(super) fn fit(stakes: Stakes, policy: &Undo, cwd: &Path, deadline: Instant) -> (Loss, Plan) {
    let Stakes { files, commits, unmeasured, under_way, mut plan } = stakes;
    let show = |path: &Path| path.strip_prefix(cwd).unwrap_or(path).display().to_string();
    let limit = format!("past the limit of {} MB", policy.max_megabytes.0);
    let mut room = Room { bytes: policy.bytes(), limit, left_out: BTreeMap::new() };
    // Bare folders and missing files are only worth bringing back along with some content.
    let mut has_content = false;

    let mut sized: Vec<_> = plan.paths.iter().map(|path| (size_of(path), path.clone())).collect();
    sized.sort();
    let (lost, others): (Vec<_>, Vec<_>) = sized.into_iter().partition(|(_, path)| files.contains_key(path));
    let mut admit = |room: &mut Room, group: Vec<(Option<u64>, PathBuf)>| {
        for (size, path) in group {
            if room.admits(size, || show(&path)) {
                has_content |= path.is_symlink() || path.is_file();
            } else {
                plan.paths.remove(&path);
                for paths in plan.indexes.values_mut() {
                    paths.remove(&path);
                }
            }
        }
    };
    admit(&mut room, lost);
    plan.tips.retain(|tip| {
        room.admits(git_state::size(&tip.repository, &tip.revisions(), deadline).ok(), || tip.name())
    });
    admit(&mut room, others);
    plan.indexes.retain(|checkout, paths| {
        let size = Index::read(checkout, paths, deadline)
            .and_then(|index| git_state::size(checkout, &index.blobs(), deadline));
        !paths.is_empty() && room.admits(size.ok(), || "what is staged".to_owned())
    });

    let is_remote = |tip: &Tip| matches!(tip.holder, Holder::Remote { .. });
    let unsaved = room.left_out.iter().map(|(why, names)| format!("{}: {why}", text::some_of(names, 5)));
    let unresumed = under_way.iter().map(|name| format!("the {name} under way: Undo does not resume it"));
    let loss = Loss {
        file_count: files.len() as u32,
        untracked_count: files.values().filter(|file| file.standing != FileStanding::Changed).count() as u32,
        lines: files.values().filter_map(|file| file.lines).fold(0, u32::saturating_add),
        files: files.into_values().take(FILES_NAMED).collect(),
        commits,
        unmeasured: unmeasured.into_iter().collect(),
        unsaved: unsaved.chain(unresumed).collect(),
        saves_work: has_content || !plan.indexes.is_empty() || !plan.tips.iter().all(is_remote),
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
