//! Which files beneath a folder a `find` or an `rsync` would really take.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use glob::{MatchOptions, Pattern};
use watchbill_gate::{Listing, Mirror, Selection, Target};

use super::look::Look;
use crate::sys::{git::records, printed::printed};

pub(super) struct Picks<'a> {
    pub takes: Box<dyn Fn(&Path) -> bool + 'a>,
    /// Otherwise it takes all that may go, and perhaps more.
    pub is_exact: bool,
}

impl Look<'_> {
    /// `root` is one of the paths that the target stands for.
    pub(super) fn picks<'a>(&self, target: &'a Target, root: &'a Path) -> Picks<'a> {
        match (&target.selection, &target.mirror) {
            (Some(selection), _) => self.found(selection, root),
            (None, Some(mirror)) => self.mirrored(mirror, root),
            (None, None) => Picks { takes: Box::new(|_| true), is_exact: true },
        }
    }

    fn found<'a>(&self, selection: &'a Selection, root: &'a Path) -> Picks<'a> {
        let listed = selection.listing.as_ref().and_then(|it| self.list(it));
        let is_exact = !selection.is_filtered && (listed.is_some() || !selection.is_wide);
        let takes = move |rest: &Path| match &listed {
            Some(listed) if selection.with_contents => rest.ancestors().any(|it| listed.contains(it)),
            Some(listed) => listed.contains(rest),
            None => selection.takes(rest),
        };
        Picks { takes: Box::new(move |file| file.strip_prefix(root).is_ok_and(&takes)), is_exact }
    }

    /// From the starting point. Time is left for the wider look that follows a failure.
    fn list(&self, listing: &Listing) -> Option<HashSet<PathBuf>> {
        let mut find = Command::new("find");
        find.args(&listing.arguments).current_dir(&listing.folder).stdin(Stdio::null());
        let paths = printed(&mut find, self.time_left() / 2)?;
        records(&paths).map(|it| Some(Path::new(it).strip_prefix(&listing.root).ok()?.to_owned())).collect()
    }

    fn mirrored<'a>(&self, mirror: &'a Mirror, root: &'a Path) -> Picks<'a> {
        let filters =
            mirror.patterns.as_ref().and_then(|all| all.iter().map(Filter::new).collect::<Option<Vec<_>>>());
        let source = mirror.source.as_deref().filter(|it| it.exists());
        let is_exact = filters.is_some() && source.is_some();
        let deadline = Instant::now() + self.time_left();
        let takes = move |file: &Path| {
            let (Ok(rest), Some(filters)) = (file.strip_prefix(root), &filters) else { return true };
            let is_folder = file.symlink_metadata().is_ok_and(|it| it.is_dir());
            if Filter::exclude(filters, &mirror.prefix.join(rest), is_folder) {
                return mirror.deletes_excluded;
            }
            let twin =
                source.map(|it| if rest.as_os_str().is_empty() { it.to_owned() } else { it.join(rest) });
            is_folder || twin.and_then(|twin| is_same(file, &twin, deadline)) != Some(true)
        };
        Picks { takes: Box::new(takes), is_exact }
    }
}

fn is_same(one: &Path, other: &Path, deadline: Instant) -> Option<bool> {
    let [first, second] = [one.symlink_metadata().ok()?, other.symlink_metadata().ok()?];
    if !first.is_file() || !second.is_file() || first.len() != second.len() {
        return Some(fs::read_link(one).ok()? == fs::read_link(other).ok()?);
    }
    let [mut one, mut other] = [File::open(one).ok()?, File::open(other).ok()?].map(BufReader::new);
    loop {
        (Instant::now() < deadline).then_some(())?;
        let (ours, theirs) = (one.fill_buf().ok()?, other.fill_buf().ok()?);
        let length = ours.len().min(theirs.len());
        if length == 0 || ours[..length] != theirs[..length] {
            return Some(ours.is_empty() && theirs.is_empty());
        }
        one.consume(length);
        other.consume(length);
    }
}

/// One of rsync's patterns.
struct Filter {
    pattern: Pattern,
    only_folders: bool,
    excludes: bool,
}

impl Filter {
    /// `None` for one that a glob would read differently.
    fn new((text, excludes): &(String, bool)) -> Option<Self> {
        let name = Some(text.trim_end_matches('/')).filter(|it| {
            !it.contains('\\') && !it.contains("[^") && !it.contains("[:") && !it.contains("/**/")
        })?;
        let glob = name.strip_prefix('/').map_or_else(|| format!("**/{name}"), String::from);
        Some(Self {
            pattern: Pattern::new(&glob).ok()?,
            only_folders: text.ends_with('/'),
            excludes: *excludes,
        })
    }

    /// The first pattern that fits decides, and nothing is looked at in a folder that is excluded.
    fn exclude(filters: &[Self], path: &Path, is_folder: bool) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let path: PathBuf = path.components().collect();
        path.ancestors().filter(|it| !it.as_os_str().is_empty()).any(|part| {
            let fits = |it: &&Self| {
                (is_folder || part != path || !it.only_folders) && it.pattern.matches_path_with(part, options)
            };
            filters.iter().find(fits).is_some_and(|it| it.excludes)
        })
    }
}
