//! Measures the commits that only a branch, the stash, a clone or a remote has. No remote is contacted.

use std::fs;
use std::path::{Path, PathBuf};

use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::loss::{Keeper, LostCommits};
use watchbill_gate::{Refspec, secret};

use super::measure::{Measured, Plan, Survey};
use super::{look::CannotTell, repository::checkout_of, targets::real};
use crate::guard::points::{Holder, Tip, stash_list};
use crate::{sys::git::records, sys::locate};

const SUBJECTS_SHOWN: usize = 3;

impl Survey<'_> {
    pub(super) fn branches(&mut self, folder: &Path, branches: &[String], kept: &[String]) -> Measured {
        let (names, others) = self.look.tips_and_keepers(folder, branches, kept)?;
        let current = self.text(folder, &["rev-parse", "--symbolic-full-name", "HEAD"]).ok();
        for name in names {
            self.look.in_time()?;
            let Ok(commit) = self.commit(folder, &name) else { continue };
            let short = name.strip_prefix("refs/heads/").unwrap_or(&name);
            let bases = self.count(folder, Keeper::Branch, short, &commit, &others)?;
            // Moving the branch that is checked out also rewrites the files in which the two commits differ.
            let destination = kept.first().filter(|_| current.as_ref() == Some(&name));
            if let Some(destination) = destination.and_then(|it| self.commit(folder, it).ok()) {
                let checkout = top(folder);
                let compare = ["diff-tree", "-r", "-z", "--name-only", &commit, &destination];
                for path in records(&self.look.git(&checkout, &compare)?).map(|it| checkout.join(it)) {
                    if path.is_file() {
                        self.lose(&path)?;
                    }
                    self.keep_tracked(&checkout, path)?;
                }
            }
            self.keep(folder, Holder::Ref(name), commit, bases);
        }
        Ok(())
    }

    /// Every stash is saved, since dropping one renumbers the rest. For that reason a second drop counts them all.
    pub(super) fn stashes(&mut self, folder: &Path, entry: Option<&str>) -> Measured {
        self.look.in_time()?;
        let entry = entry.filter(|_| !std::mem::replace(&mut self.has_dropped_stash, true));
        let name = entry.map(|it| it.parse::<u32>().map_or(it.to_owned(), |at| format!("stash@{{{at}}}")));
        let meant = name.map(|name| self.commit(folder, &name)).transpose()?;
        for (at, (commit, message)) in stash_list(folder).map_err(|_| CannotTell)?.into_iter().enumerate() {
            if meant.as_ref().is_none_or(|meant| *meant == commit) {
                self.stakes.commit_ids.insert(commit.clone());
                self.note(LostCommits {
                    keeper: Keeper::Stash,
                    name: format!("stash@{{{at}}}"),
                    count: 1,
                    tip: commit.clone(),
                    subjects: vec![secret::excerpt(&message, 120)],
                    as_of: None,
                });
            }
            let bases = vec![format!("{commit}^1")];
            self.keep(folder, Holder::Stash(message), commit, bases);
        }
        Ok(())
    }

    /// Commits that were found from a linked worktree which the command removes are put back from the repository.
    pub(super) fn move_tips_to_what_stays(&mut self) {
        let Plan { tips, paths, .. } = &mut self.stakes.plan;
        for tip in tips {
            let link = tip.repository.join(".git");
            let is_removed = paths.contains(&link) && link.is_file();
            let common = locate::upwards(&tip.repository).next().and_then(|top| top.common);
            let Some(common) = common.filter(|_| is_removed) else { continue };
            if tip.holder == Holder::Ref("HEAD".to_owned()) {
                tip.holder = Holder::Detached;
            }
            tip.repository =
                common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&common).to_owned();
        }
    }

    /// A repository that is deleted is saved as files.
    pub(super) fn clone_at(&mut self, checkout: &Path) -> Measured {
        let newest = self.text(checkout, &["rev-list", "--max-count=1", "--all", "--not", "--remotes"])?;
        if newest.is_empty() {
            return Ok(());
        }
        let range = ["--all", "--not", "--remotes"].map(String::from);
        self.count(checkout, Keeper::Clone, &self.look.show(checkout), &newest, &range).map(drop)
    }

    pub(super) fn push(&mut self, folder: &Path, remote: Option<&str>, refspecs: &[String]) -> Measured {
        let branch = self.text(folder, &["symbolic-ref", "--short", "HEAD"]);
        if let (Some(remote), [_, ..]) = (remote, refspecs) {
            let measured = refspecs.iter().map(|refspec| {
                let refspec = Refspec::read(refspec);
                // Only the remote knows which branch its HEAD is.
                let destination = refspec
                    .branch()
                    .or(branch.as_deref().ok())
                    .filter(|it| *it != "HEAD")
                    .ok_or(CannotTell)?;
                self.remote_branch(folder, remote, destination, refspec.source)
            });
            // One that can't be measured must not hide the others.
            return measured.collect::<Vec<_>>().into_iter().collect();
        }
        let format = "--format=%(push:remotename) %(push)";
        let usual = self.text(folder, &["for-each-ref", format, &format!("refs/heads/{}", branch?)])?;
        let (usual, tracking) = usual.split_once(' ').ok_or(CannotTell)?;
        let destination = tracking.strip_prefix(&format!("refs/remotes/{}/", remote.unwrap_or(usual)));
        self.remote_branch(folder, usual, destination.ok_or(CannotTell)?, "HEAD")?;
        // With this setting every branch that the remote has is pushed.
        let pushes_all = self.text(folder, &["config", "push.default"]).is_ok_and(|it| it == "matching");
        if pushes_all { Err(CannotTell) } else { Ok(()) }
    }

    /// An empty `source` deletes the branch.
    fn remote_branch(&mut self, folder: &Path, remote: &str, branch: &str, source: &str) -> Measured {
        let (name, tracking) = (format!("{remote}/{branch}"), format!("refs/remotes/{remote}/{branch}"));
        let commit = self.commit(folder, &tracking)?;
        let mut others = vec!["--not".to_owned()];
        others.extend(match source {
            "" => vec![
                format!("--exclude={name}"),
                format!("--exclude={remote}/HEAD"),
                format!("--remotes={remote}"),
            ],
            _ => vec![self.commit(folder, source)?],
        });
        let bases = self.count(folder, Keeper::Remote, &name, &commit, &others)?;
        let as_of = self.last_heard(folder, &tracking, &commit);
        self.stakes.commits.iter_mut().filter(|it| it.name == name).for_each(|it| it.as_of = as_of);
        self.keep(
            folder,
            Holder::Remote { remote: remote.to_owned(), branch: branch.to_owned() },
            commit,
            bases,
        );
        if self.moves_checkout && !source.is_empty() { Err(CannotTell) } else { Ok(()) }
    }

    /// When the remote-tracking ref last moved, or a fetch last found it where it is.
    fn last_heard(&self, folder: &Path, tracking: &str, commit: &str) -> Option<Timestamp> {
        let written = |name: &str| {
            let file = folder.join(self.text(folder, &["rev-parse", "--git-path", name]).ok()?);
            fs::read_to_string(&file).ok().filter(|content| content.contains(commit))?;
            jiff::Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok().map(Timestamp::from)
        };
        written("FETCH_HEAD").max(written(&format!("logs/{tracking}")))
    }

    /// Notes what `tip` has within `range`, and returns the commits that those stand on.
    fn count(
        &mut self,
        folder: &Path,
        keeper: Keeper,
        name: &str,
        tip: &str,
        range: &[String],
    ) -> Result<Vec<String>, CannotTell> {
        let list =
            ["rev-list", "--ignore-missing", "--boundary", "--no-commit-header", "--format=%m%H %s", tip];
        let arguments: Vec<_> =
            list.into_iter().chain(range.iter().map(String::as_str)).chain(["--"]).collect();
        let listing = self.text(folder, &arguments)?;
        let (bases, lost): (Vec<_>, Vec<_>) = listing
            .lines()
            .map(|line| line.split_once(' ').unwrap_or((line, "")))
            .partition(|(id, _)| id.starts_with('-'));
        self.stakes.commit_ids.extend(lost.iter().map(|(id, _)| id[1..].to_owned()));
        if !lost.is_empty() || keeper == Keeper::Remote {
            self.note(LostCommits {
                keeper,
                name: text::one_line(name),
                count: lost.len() as u32,
                tip: tip.to_owned(),
                subjects: lost.iter().take(SUBJECTS_SHOWN).map(|(_, it)| secret::excerpt(it, 120)).collect(),
                as_of: None,
            });
        }
        Ok(if lost.is_empty() {
            vec![tip.to_owned()]
        } else {
            bases.iter().map(|(id, _)| id[1..].to_owned()).collect()
        })
    }

    /// A later part of the command can leave more of the same branch without a keeper.
    fn note(&mut self, lost: LostCommits) {
        match self.stakes.commits.iter_mut().find(|it| (&it.name, &it.tip) == (&lost.name, &lost.tip)) {
            Some(known) if known.count < lost.count => *known = lost,
            Some(_) => {}
            None => self.stakes.commits.push(lost),
        }
    }

    fn keep(&mut self, folder: &Path, holder: Holder, commit: String, bases: Vec<String>) {
        let tip = Tip { repository: top(folder), holder, commit: Some(commit), bases };
        let is_same = |it: &&mut Tip| {
            (&it.repository, &it.holder, &it.commit) == (&tip.repository, &tip.holder, &tip.commit)
        };
        match self.stakes.plan.tips.iter_mut().find(is_same) {
            Some(known) => known.bases = tip.bases,
            None => self.stakes.plan.tips.push(tip),
        }
    }

    fn commit(&self, folder: &Path, name: &str) -> Result<String, CannotTell> {
        self.text(
            folder,
            &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")],
        )
    }
}

fn top(folder: &Path) -> PathBuf {
    let folder = real(folder);
    checkout_of(&folder).unwrap_or(&folder).to_owned()
}
