//! The difference that one point made, as a person reads it.

use std::path::Path;
use std::time::{Duration, Instant};

use similar::{ChangeTag, TextDiff};
use watchbill_core::Result;
use watchbill_core::model::changes::{Changes, DIFF_BYTES};
use watchbill_core::model::point::{PointChanges, PointId};
use watchbill_gate::secret;

use super::git_state::GitState;
use super::restore::shown;
use super::restore_git::short;
use super::store::{Series, Store};
use super::version::{Entry, Kind};

/// A larger file is only named.
pub(super) const FILE_BYTES: u64 = 512 << 10;
/// After that the diffs are still right, and no longer the shortest.
pub(super) const COMPARING: Duration = Duration::from_secs(2);

impl Store {
    pub fn changes(&self, series: &Series, older: PointId, newer: PointId) -> Result<PointChanges> {
        let (difference, deadline) = (self.difference(series, older, newer)?, Instant::now() + COMPARING);
        let mut changes = Changes::default();
        for (path, change) in difference.files.iter().filter(|(_, it)| it.has_content()) {
            changes.files += 1;
            if !changes.is_cut {
                let sides =
                    change.entries().map(|it| it.filter(|it| it.has_content() || it.kind == Kind::Unsaved));
                let texts = [self.text(sides[0])?, self.text(sides[1])?];
                let (patch, added, removed) = Self::patch(path, sides, texts, deadline);
                (changes.added, changes.removed) = (changes.added + added, changes.removed + removed);
                changes.is_cut = changes.diff.len() + patch.len() > DIFF_BYTES;
                changes.diff.extend((!changes.is_cut).then_some(patch));
            }
        }
        changes.diff = secret::mask(&changes.diff);
        let git = difference.repositories.iter().flat_map(|(path, states)| git_in_words(path, states));
        Ok(PointChanges { changes, git: git.collect() })
    }

    /// In git's format, with the lines added and removed.
    pub(super) fn patch(
        path: &Path,
        sides: [Option<&Entry>; 2],
        texts: [Option<String>; 2],
        deadline: Instant,
    ) -> (String, u32, u32) {
        let name = shown(path);
        let mode = |it: &Entry| if it.kind == Kind::Link { 0o120000 } else { 0o100000 | it.mode };
        let mut patch = format!("diff --git a/{name} b/{name}\n");
        patch += &match sides {
            [None, Some(new)] => format!("new file mode {:o}\n", mode(new)),
            [Some(old), None] => format!("deleted file mode {:o}\n", mode(old)),
            [Some(old), Some(new)] if old.kind == new.kind && old.mode != new.mode => {
                format!("old mode {:o}\nnew mode {:o}\n", mode(old), mode(new))
            }
            _ => String::new(),
        };
        let [from, to] = [("a", sides[0]), ("b", sides[1])]
            .map(|(side, it)| it.map_or("/dev/null".to_owned(), |_| format!("{side}/{name}")));
        let [Some(old), Some(new)] = texts else {
            return (patch + &format!("Binary files {from} and {to} differ\n"), 0, 0);
        };
        let diff = TextDiff::configure().deadline(deadline).diff_lines(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|it| it.tag() == tag).count() as u32;
        (
            patch + &diff.unified_diff().header(&from, &to).to_string(),
            count(ChangeTag::Insert),
            count(ChangeTag::Delete),
        )
    }

    /// `None` for what is not text, or is too long.
    pub(super) fn text(&self, entry: Option<&Entry>) -> Result<Option<String>> {
        let bytes = match entry {
            None => Vec::new(),
            Some(link) if link.kind == Kind::Link => link.content.clone(),
            Some(file) if file.kind == Kind::File && file.size <= FILE_BYTES => {
                self.read(&file.content, file.size)?
            }
            Some(_) => return Ok(None),
        };
        Ok(as_text(&bytes))
    }
}

pub(super) fn as_text(bytes: &[u8]) -> Option<String> {
    // A carriage return alone would end a line for the diff, and not for its reader.
    (!bytes.contains(&0)).then(|| String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "␍"))
}

fn git_in_words(repository: &Path, states: &[Option<GitState>; 2]) -> Vec<String> {
    let mut lines = Vec::new();
    match states {
        [Some(old), Some(new)] => {
            for name in old.refs.keys().chain(new.refs.keys().filter(|it| !old.refs.contains_key(*it))) {
                let branch = name.trim_start_matches("refs/heads/");
                lines.extend(match (old.refs.get(name), new.refs.get(name)) {
                    (Some(from), Some(to)) if from != to => {
                        Some(format!("The branch {branch} moved from {} to {}", short(from), short(to)))
                    }
                    (Some(from), None) => {
                        Some(format!("The branch {branch} was deleted, at {}", short(from)))
                    }
                    (None, Some(to)) => Some(format!("The branch {branch} was made, at {}", short(to))),
                    _ => None,
                });
            }
            let place = |it: &GitState| {
                it.head
                    .as_ref()
                    .and_then(|it| it.branch.clone().or(it.commit.as_deref().map(|it| short(it).to_owned())))
            };
            lines.extend(
                place(new).filter(|_| place(old) != place(new)).map(|it| format!("{it} was checked out")),
            );
            for (one, other, how) in [(old, new, "left the stash"), (new, old, "was stashed")] {
                let only = one.stashes.iter().filter(|it| !other.stashes.contains(it));
                lines.extend(only.map(|(_, message)| format!("\"{}\" {how}", secret::excerpt(message, 120))));
            }
            lines.extend(
                (old.staged != new.staged && old.commit() == new.commit())
                    .then(|| "What is staged changed".to_owned()),
            );
            lines.extend((old.settings != new.settings).then(|| "Git's settings changed".to_owned()));
        }
        [None, _] => lines.push("A repository was made".to_owned()),
        [_, None] => lines.push("The repository was deleted".to_owned()),
    }
    let place =
        if repository.as_os_str().is_empty() { String::new() } else { format!(", in {}", shown(repository)) };
    lines.into_iter().map(|line| format!("{line}{place}.")).collect()
}
