//! A session's trail as one diff, or only as counts.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::{fs, time::Instant};

use watchbill_core::Result;
use watchbill_core::model::changes::{Changes, DIFF_BYTES};
use watchbill_gate::secret;

use super::patch::{COMPARING, FILE_BYTES, as_text};
use super::trail::{Changed, Trail};
use super::version::{Entry, Kind};
use super::{content::id_of, disentangle::without_own_edits, restore::shown, store::Store};
use crate::sys::files;

/// Each list names files.
#[derive(Default)]
pub(crate) struct TrailDiff {
    pub changes: Changes,
    /// Another writer's edits lie within the session's own lines.
    pub mixed: Vec<String>,
    /// Its lines have been changed since, and are shown as it left them.
    pub overtaken: Vec<String>,
    /// They changed while another session's command ran too.
    pub contested: Vec<String>,
}

/// For each file: how many steps were counted, and the lines that they added and removed, unless they came to nothing.
#[derive(Default)]
pub(crate) struct LineCounts(HashMap<PathBuf, (usize, Option<[u32; 2]>)>);

/// One file before and after a session's own edits. A text is `None` for what has no lines to show.
struct Sides {
    texts: [Option<String>; 2],
    is_mixed: bool,
}

impl Sides {
    /// Puts what others have done since on both sides, from the file itself, which no point may have seen yet.
    /// False if they have changed the session's own lines.
    fn catch_up(&mut self, file: &Changed, deadline: Instant) -> bool {
        let path = file.series.outer(&file.path);
        let (last, now) = match (file.ends()[1], files::look_directly(&path)) {
            (Some(last), Some(now)) if last.kind == Kind::File && now.is_file() => (last, now),
            // All of a worktree that has been removed is gone, and that changes none of its work.
            (last, now) => return last.is_some() == now.is_some() || !file.series.root.exists(),
        };
        let Some(bytes) = (now.len() <= FILE_BYTES).then(|| fs::read(&path).ok()).flatten() else {
            return now.len() == last.size;
        };
        if id_of(&bytes) == last.content {
            return true;
        }
        let ([Some(base), Some(left)], Some(later)) = (&self.texts, as_text(&bytes)) else { return false };
        let (base, is_mixed) = without_own_edits(base, left, &later, deadline);
        if !is_mixed {
            self.texts = [Some(base), Some(later)];
        }
        !is_mixed
    }
}

impl Store {
    /// Files in `checkout` are named from its top, and others in whole. Lines are numbered as the files now stand.
    pub fn diff_of(&self, trail: &Trail, checkout: &Path) -> Result<TrailDiff> {
        let (mut all, deadline) = (TrailDiff::default(), Instant::now() + COMPARING);
        let name = |path: &Path| path.strip_prefix(checkout).unwrap_or(path).to_owned();
        for (path, file, was) in standing(trail) {
            let (path, changes) = (name(path), &mut all.changes);
            let (patch, added, removed) = match was {
                Some(was) => {
                    let [from, to] = [shown(&name(was)), shown(&path)];
                    (format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n"), 0, 0)
                }
                None => {
                    let Some(mut sides) = self.sides(file, deadline)? else { continue };
                    let is_overtaken = !sides.catch_up(file, deadline);
                    all.mixed.extend(sides.is_mixed.then(|| shown(&path)));
                    all.overtaken.extend(is_overtaken.then(|| shown(&path)));
                    patch(&path, file, sides, deadline)
                }
            };
            all.contested.extend(file.steps.iter().any(|it| it.is_contested).then(|| shown(&path)));
            (changes.files, changes.added, changes.removed) =
                (changes.files + 1, changes.added + added, changes.removed + removed);
            changes.is_cut |= changes.diff.len() + patch.len() > DIFF_BYTES;
            changes.diff.extend((!changes.is_cut).then_some(patch));
        }
        all.changes.diff = secret::mask(&all.changes.diff);
        Ok(all)
    }

    /// The files, and the lines added and removed. Only a file with steps that `counts` lacks is read.
    pub fn count(&self, trail: &Trail, counts: &mut LineCounts) -> Result<[u32; 3]> {
        let (mut sum, deadline) = ([0; 3], Instant::now() + COMPARING);
        for (path, file, was) in standing(trail) {
            let lines = match counts.0.get(path) {
                _ if was.is_some() => Some([0, 0]),
                Some((steps, lines)) if *steps == file.steps.len() => *lines,
                _ => {
                    let sides = self.sides(file, deadline)?;
                    let lines = sides
                        .map(|it| patch(path, file, it, deadline))
                        .map(|(_, added, removed)| [added, removed]);
                    counts.0.insert(path.clone(), (file.steps.len(), lines));
                    lines
                }
            };
            if let Some([added, removed]) = lines {
                sum = [sum[0] + 1, sum[1] + added, sum[2] + removed];
            }
        }
        Ok(sum)
    }

    /// Whatever others did between its calls is put on both sides. `None` if its edits cancel out.
    fn sides(&self, file: &Changed, deadline: Instant) -> Result<Option<Sides>> {
        let [first, last] = file.ends();
        let (mut base, end, mut is_mixed) = (self.text(first)?, self.text(last)?, false);
        for pair in file.steps.windows(2).filter(|pair| pair[0].new != pair[1].old) {
            match (&base, self.text(pair[0].new.as_ref())?, self.text(pair[1].old.as_ref())?) {
                (Some(found), Some(left), Some(later)) => {
                    let (text, meets) = without_own_edits(found, &left, &later, deadline);
                    (base, is_mixed) = (Some(text), is_mixed || meets);
                }
                _ => is_mixed = true,
            }
        }
        let mode = |it: Option<&Entry>| it.map(|it| (it.kind, it.mode));
        let cancels_out = base.is_some() && base == end && mode(first) == mode(last);
        Ok((!cancels_out).then_some(Sides { texts: [base, end], is_mixed }))
    }
}

fn patch(path: &Path, file: &Changed, sides: Sides, deadline: Instant) -> (String, u32, u32) {
    let [old, new] = file.ends();
    // A file that it made is no longer new once it holds another's lines too.
    let has_others = sides.texts[0].as_ref().is_some_and(|it| !it.is_empty());
    Store::patch(path, [old.or(new.filter(|_| has_others)), new], sides.texts, deadline)
}

/// The files that it left changed. One that was only moved comes once, with the path that it had.
fn standing(trail: &Trail) -> Vec<(&PathBuf, &Changed, Option<&PathBuf>)> {
    let mut files: BTreeMap<_, _> =
        trail.files.iter().filter(|(_, it)| !it.is_undone()).map(|(path, it)| (path, (it, None))).collect();
    let mut deleted = HashMap::new();
    for (path, file) in &trail.files {
        if let [Some(old), None] = file.ends()
            && old.has_content()
            && old.size > 0
        {
            deleted.insert((&old.content, old.mode), path);
        }
    }
    for (path, file) in &trail.files {
        if let [None, Some(new)] = file.ends()
            && let Some(was) = deleted.remove(&(&new.content, new.mode))
        {
            files.remove(was);
            files.insert(path, (file, Some(was)));
        }
    }
    files.into_iter().map(|(path, (file, was))| (path, file, was)).collect()
}
