//! The part of a point that git holds. Commits are copied, since the repository's own go when it is pruned or deleted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use watchbill_core::base::id::Digest;
use watchbill_core::model::point::WhyUnsaved;
use watchbill_core::{Code, Error, Result};

use super::content::{Saver, too_slow};
use super::git_state::{self, GitState, Holder, LIST_OBJECTS, Tip};
use super::record::{Draft, Update};
use super::store::Store;
use super::take::Turn;
use super::version::{Entry, Key, Kind, Version};
use crate::db::store::json;
use crate::sys::{faults, git};

pub(super) const STATE: &str = "state";
/// Each pack holds what is new since the one before. After so many, one is made of everything.
const MOST_PACKS: usize = 64;

impl Store {
    pub(super) fn git_state(&self, entry: &Entry) -> Result<GitState> {
        serde_json::from_slice(&self.read(&entry.content, entry.size)?).map_err(Error::internal)
    }
}

pub(super) fn saved(saver: &mut Saver, kind: Kind, from: impl std::io::Read) -> Result<Entry> {
    let (content, size) = saver.save(from)?.map_err(Error::internal)?;
    Ok(Entry { kind, mode: 0, size, content })
}

pub(super) fn pack_key(repository: &Path, pack: &Entry) -> Key {
    Key::of_git(repository, &Digest::of(&pack.content).as_str()[..16])
}

impl Turn<'_> {
    pub(super) fn look_at_git(
        &self,
        repositories: &[PathBuf],
        tips: &[Tip],
        saver: &mut Saver,
        draft: &mut Draft,
    ) -> Result<()> {
        let mut live = self.store.special(self.series)?;
        live.retain(|it| it.key.is_gits());
        for repository in repositories {
            let checkout = self.series.outer(repository);
            let Some(stamp) = git_state::stamp(&checkout) else { continue };
            let held: Vec<_> = live.extract_if(.., |it| it.key.folder == *repository).collect();
            let tips: Vec<_> = tips.iter().filter(|tip| tip.repository == checkout).collect();
            if stamp != 0
                && tips.is_empty()
                && held.iter().any(|it| it.entry.kind == Kind::Git && it.stamp == stamp)
            {
                continue;
            }
            match self.read_git(repository, stamp, held, &tips, saver, draft) {
                Err(_) if Instant::now() >= self.deadline => return Err(too_slow()),
                // The files are worth a point all the same.
                Err(error) if error.code == Code::Io && tips.is_empty() => {
                    let message = format!(
                        "Restore points do not hold the branches of {}. {}",
                        checkout.display(),
                        error.message
                    );
                    faults::record_once(&self.store.layout.estate, &Error { message, ..error });
                }
                outcome => outcome?,
            }
        }
        draft.updates.extend(live.into_iter().map(ended));
        Ok(())
    }

    fn read_git(
        &self,
        repository: &Path,
        stamp: i64,
        mut packs: Vec<Version>,
        tips: &[&Tip],
        saver: &mut Saver,
        draft: &mut Draft,
    ) -> Result<()> {
        let checkout = self.series.outer(repository);
        let old = packs.extract_if(.., |it| it.entry.kind == Kind::Git).next();
        let before = old.as_ref().map(|it| self.store.git_state(&it.entry)).transpose()?;
        let mut state = GitState::read(&checkout, self.deadline)?;
        for tip in tips {
            if let (Holder::Ref(name), Some(commit)) = (&tip.holder, &tip.commit) {
                state.refs.extend(name.starts_with("refs/").then(|| (name.clone(), commit.clone())));
            }
        }
        // The main checkout's own points hold its branch.
        let less: &[&str] = if state.is_linked {
            &["--not", "--remotes", "main-worktree/HEAD"]
        } else {
            &["--not", "--remotes"]
        };
        let mut pack = |new: BTreeSet<String>, had: BTreeSet<String>, less: &[&str]| {
            let revisions = new.difference(&had).map(|it| format!("{it}\n")).collect::<String>();
            if revisions.is_empty() {
                return Ok(None);
            }
            let bases = had.iter().map(|it| format!("^{it}\n")).collect::<String>();
            self.pack(&checkout, &(revisions + &bases), less, saver)
        };
        let (mut added, mut dropped) = (Vec::new(), Vec::new());
        if self.series.reach.is_none() && packs.len() >= MOST_PACKS {
            let all = pack(state.tips(), BTreeSet::new(), less)?;
            if all.as_ref().is_none_or(|it| it.kind == Kind::Pack) {
                added.extend(all.into_iter().chain(pack(state.staged.blobs(), BTreeSet::new(), &[])?));
                dropped = std::mem::take(&mut packs);
            }
        }
        if dropped.is_empty() {
            // What a held command lets go of is among its tips, and the rest of its history stays where it is.
            let unneeded = || if self.series.reach.is_some() { state.tips() } else { BTreeSet::new() };
            added.extend(pack(state.tips(), before.as_ref().map_or_else(unneeded, GitState::tips), less)?);
            added.extend(pack(
                state.staged.blobs(),
                before.as_ref().map(|it| it.staged.blobs()).unwrap_or_default(),
                &[],
            )?);
        }
        for tip in tips {
            added.extend(self.pack(&checkout, &tip.revisions(), &[], saver)?);
        }
        let entry = saved(saver, Kind::Git, json(&state)?.as_bytes())?;

        let mut keys: BTreeSet<Key> = packs.into_iter().map(|it| it.key).collect();
        for pack in added {
            let key = pack_key(repository, &pack);
            let old = dropped.extract_if(.., |it| it.key == key).next();
            draft.updates.extend(keys.insert(key.clone()).then_some(Update {
                key,
                old,
                new: Some(pack),
                stamp: 0,
            }));
        }
        draft.updates.extend(dropped.into_iter().map(ended));
        draft.is_unstashed |=
            before.is_some_and(|it| it.stashes.iter().any(|stash| !state.stashes.contains(stash)));
        draft.updates.push(Update { key: Key::of_git(repository, STATE), old, new: Some(entry), stamp });
        Ok(())
    }

    /// `None` where there is nothing to pack.
    fn pack(
        &self,
        checkout: &Path,
        revisions: &str,
        less: &[&str],
        saver: &mut Saver,
    ) -> Result<Option<Entry>> {
        match git_state::size(checkout, revisions, less, self.deadline)? {
            0 => Ok(None),
            size if size > self.store.policy.bytes() => Ok(Some(Entry::unsaved(WhyUnsaved::TooLarge, size))),
            _ => {
                let objects = git::pipe(
                    checkout,
                    &[&LIST_OBJECTS[..], less].concat(),
                    revisions.as_bytes(),
                    self.deadline,
                )?;
                let pack = git::pipe(checkout, &["pack-objects", "-q", "--stdout"], objects, self.deadline)?;
                saved(saver, Kind::Pack, pack).map(Some)
            }
        }
    }
}

fn ended(old: Version) -> Update {
    Update { key: old.key.clone(), old: Some(old), new: None, stamp: 0 }
}
