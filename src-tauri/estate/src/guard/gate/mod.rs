//! The command gate's eyes: answers the rules' questions from the file system and read-only git.
//!
//! The command itself is never run, and an ordinary one raises no question that needs git.

mod aim;
mod disposable;
mod git_files;
mod hook_settings;
mod kept;
mod look;
mod lost_commits;
mod lost_files;
mod measure;
mod permits;
mod picks;
mod push;
mod repository;
mod script_files;
mod targets;
mod throwaway;
mod unsaved;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use watchbill_gate as gate;
use watchbill_gate::{Footprint, Judgement, Place, Readers, Script, Target, Writes, normalise};

use self::look::Look;
use crate::sys::locate;

pub(crate) use self::{
    hook_settings::linked_settings,
    measure::{Plan, Stakes, measure},
    permits::permits,
};

pub fn check(command: &str, place: &Place) -> Judgement {
    judge(&read(command, place), place)
}

/// What the command can be seen to change.
pub fn writes(command: &str, place: &Place) -> Writes {
    written(&read(command, place), place)
}

/// Both [`check`] and [`writes`], for the price of one parse.
pub(crate) fn inspect(command: &str, place: &Place) -> (Judgement, Writes) {
    let script = read(command, place);
    (judge(&script, place), written(&script, place))
}

pub(crate) fn commits(command: &str, place: &Place) -> Vec<gate::commits::Intended> {
    let resolved = |it: gate::commits::Intended| gate::commits::Intended {
        folder: locate::resolve(&without_dots(&it.folder)),
        ..it
    };
    gate::commits::of(&read(command, place)).into_iter().map(resolved).collect()
}

/// Whether the command is known to change no file. One that runs a script never is.
pub fn only_reads(command: &str, place: &Place) -> bool {
    gate::only_reads(&gate::read(command, place, None, None))
}

fn read(command: &str, place: &Place) -> Script {
    let checkout = command.contains("--show-toplevel").then(|| repository::checkout_of(&place.cwd)).flatten();
    let (cwd, start, home) = (place.cwd.clone(), place.cwd.clone(), place.home.clone());
    let readers = Readers {
        git: Box::new(move |at| git_files::read(at, &cwd)),
        files: Box::new(move |path| script_files::read(path, &start, &home)),
    };
    gate::read(command, place, checkout, Some(readers))
}

fn judge(script: &Script, place: &Place) -> Judgement {
    let look = Look::new(place);
    gate::judge(gate::concerns(script, place), |question| look.answer(question), |excuse| look.excuse(excuse))
}

fn written(script: &Script, place: &Place) -> Writes {
    let look = Look::new(place);
    let written = gate::written(script);
    let expanded = |targets: &[Target]| -> BTreeSet<PathBuf> {
        let paths = targets.iter().flat_map(|it| look.expand(it).unwrap_or_else(|_| vec![it.path.clone()]));
        paths.map(|path| without_dots(&path)).collect()
    };
    let (files, made) = (expanded(&written.files), expanded(&written.folders_made));
    let (mut whole, mut in_part, mut pathspecs) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let reaches = |how: Footprint| written.trees.iter().any(|it| it.1 == how);
    let stages_all = reaches(Footprint::StagesAll) && !reaches(Footprint::Whole);
    for (folder, footprint) in written.trees {
        match footprint {
            Footprint::Paths(paths) => {
                pathspecs.extend(paths.iter().map(|path| without_dots(path)));
                in_part.insert(folder)
            }
            Footprint::StagesAll | Footprint::Whole => whole.insert(folder),
        };
    }
    Writes {
        untouched: Vec::from_iter(&(&made | &in_part) - &(&files | &whole)),
        files: Vec::from_iter(&files | &made),
        trees: Vec::from_iter(&whole | &in_part),
        pathspecs,
        stages_all,
    }
}

/// A `..` after a link leads up from where the link points.
fn without_dots(path: &Path) -> PathBuf {
    let upward = path.ancestors().find(|start| start.ends_with(".."));
    let followed = upward.and_then(|start| Some(locate::resolve(start).join(path.strip_prefix(start).ok()?)));
    normalise(followed.as_deref().unwrap_or(path))
}
