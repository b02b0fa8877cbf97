//! Measures all that a command would destroy, where the gate stops at the first thing that it finds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use watchbill_core::model::loss::{LostCommits, LostFile};
use watchbill_gate as gate;
use watchbill_gate::{Answer, Place, Question};

use super::look::{CannotTell, Look};
use crate::guard::points::Tip;

#[derive(Default)]
pub(crate) struct Stakes {
    pub files: BTreeMap<PathBuf, LostFile>,
    /// Those of the files that the command may well leave alone.
    pub doubted: BTreeSet<PathBuf>,
    pub commits: Vec<LostCommits>,
    /// Each commit of those.
    pub commit_ids: BTreeSet<String>,
    pub unmeasured: BTreeSet<String>,
    /// What git has under way, such as a merge. Its files are saved, and not its place in that.
    pub under_way: BTreeSet<&'static str>,
    /// All that Undo needs. That is more than is lost: folders, links and committed files go too.
    pub plan: Plan,
}

impl Stakes {
    /// A card states its files as facts. These stay in the plan, so they are saved all the same.
    pub fn leave_out_doubted(&mut self) {
        self.files.retain(|path, _| !self.doubted.contains(path));
        self.unmeasured.extend((!self.doubted.is_empty()).then(|| "which files it picks".to_owned()));
    }
}

#[derive(Default)]
pub(crate) struct Plan {
    /// Absolute, with the links above them resolved. That one is missing is saved too.
    pub paths: BTreeSet<PathBuf>,
    /// The checkouts whose index changes.
    pub indexes: BTreeSet<PathBuf>,
    pub tips: Vec<Tip>,
}

pub(crate) type Measured = Result<(), CannotTell>;

pub(crate) struct Survey<'a> {
    pub look: Look<'a>,
    pub stakes: Stakes,
    /// By checkout, the lines changed in each file.
    pub changes: BTreeMap<PathBuf, BTreeMap<PathBuf, Option<u32>>>,
    /// The command moves a checkout, so what it pushes may not exist yet.
    pub moves_checkout: bool,
    pub has_dropped_stash: bool,
}

pub(crate) fn measure(command: &str, place: &Place, deadline: Instant) -> Stakes {
    let script = super::read(command, place);
    let mut survey = Survey {
        look: Look::until(place, deadline),
        stakes: Stakes::default(),
        changes: BTreeMap::new(),
        moves_checkout: !gate::written(&script).trees.is_empty(),
        has_dropped_stash: false,
    };
    for concern in gate::concerns(&script, place) {
        if survey.add(&concern.question).is_err() {
            survey.stakes.unmeasured.insert(concern.judgement.act.unwrap_or_else(|| "command".to_owned()));
        }
    }
    survey.move_tips_to_what_stays();
    survey.stakes
}

impl Survey<'_> {
    fn add(&mut self, question: &Question) -> Measured {
        match question {
            Question::IfMissing { folder, .. } if folder.is_dir() => Ok(()),
            Question::IfMissing { then, .. } => self.add(then),
            Question::Scripted { then } if self.look.answer(question) != Answer::Nothing => self.add(then),
            Question::Oversized { target } if self.look.oversized(target)?.is_some() => {
                self.target(target, false)
            }
            Question::Unsaved { target, tree } => self.target(target, *tree),
            Question::Settings { target } if self.look.settings(target)?.is_some() => {
                self.target(target, false)
            }
            Question::Uncommitted { folder, revision, paths, staged } => {
                self.uncommitted(folder, revision.as_deref(), paths, *staged)
            }
            Question::Untracked { folder, sweep } => self.untracked(folder, sweep),
            Question::Worktree { folder, name } => {
                self.look.worktrees(folder, name)?.iter().try_for_each(|tree| self.worktree(tree))
            }
            Question::Unmerged { folder, branches, kept } => self.branches(folder, branches, kept),
            Question::Stashed { folder, entry, pushed }
                if pushed.iter().any(|it| self.look.answer(it) != Answer::Nothing) =>
            {
                self.stashes_beneath(pushed, folder, entry.as_deref())
            }
            Question::Stashed { folder, entry, .. } => self.stashes(folder, entry.as_deref()),
            Question::Pushed { folder, remote, refspecs } => self.push(folder, remote.as_deref(), refspecs),
            other if self.look.answer(other) == Answer::Nothing => Ok(()),
            _ => Err(CannotTell),
        }
    }

    /// The command stashes something first, so the older entries have moved down by one when it drops any.
    fn stashes_beneath(&mut self, pushed: &[Question], folder: &Path, entry: Option<&str>) -> Measured {
        let number = |it: &str| it.trim_start_matches("stash@{").trim_end_matches('}').parse::<u32>().ok();
        let at = entry.and_then(number).filter(|_| !self.has_dropped_stash);
        if at.is_none_or(|at| at == 0) {
            pushed.iter().try_for_each(|it| self.add(it))?;
        }
        match at {
            Some(0) => self.has_dropped_stash = true,
            at => self.stashes(folder, at.map(|at| (at - 1).to_string()).as_deref())?,
        }
        Ok(())
    }

    pub(super) fn text(&self, folder: &Path, arguments: &[&str]) -> Result<String, CannotTell> {
        Ok(String::from_utf8_lossy(&self.look.git(folder, arguments)?).trim_end().to_owned())
    }
}
