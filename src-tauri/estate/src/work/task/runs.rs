//! Makes an audit's runs of the verifier: on the work, and with its tests or its source swapped for the target's.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use watchbill_core::Result;
use watchbill_core::model::audit::{OtherRun, RunKind, VerifierRun};
use watchbill_core::model::{project::Project, task::Task};
use watchbill_core::rules::audit::{Runs, Work};

use super::runner::{self, VerifierLock};
use super::scratch::Scratch;
use crate::sys::git::{self, ScratchIndex};
use crate::{Estate, work::worktree};

/// Keeps a command line well under the system's limit.
const PATHS_AT_ONCE: usize = 200;

pub(super) struct Audited<'a> {
    pub estate: &'a Estate,
    pub project: &'a Project,
    pub task: &'a Task,
    pub commit: &'a str,
    pub work: &'a Work,
}

impl Audited<'_> {
    /// One checkout serves for as many runs as it soundly can. `None` stands for the run on the work itself.
    pub fn run(&self, verifier: &mut VerifierLock) -> Runs {
        runner::keep_output(self.estate, self.task, "");
        let mut runs = None;
        let mut due = None;
        loop {
            let started = Instant::now();
            let commit = self.commit_for(due);
            let made = commit
                .and_then(|it| verifier.in_checkout(&it, |at| self.run_in(at, due, started, &mut runs)));
            if let Err(error) = made {
                note(&mut runs, due, runner::not_set_up(&error, started), BTreeSet::new());
            }
            due = runs.as_ref().and_then(|it: &Runs| it.next(self.work));
            if let Some(runs) = runs.take_if(|_| due.is_none()) {
                return runs;
            }
        }
    }

    /// Fails only if the first run can't be made.
    fn run_in(
        &self,
        checkout: &Path,
        first: Option<RunKind>,
        mut started: Instant,
        runs: &mut Option<Runs>,
    ) -> Result<()> {
        let Self { estate, project, task, work, .. } = *self;
        let may_go_on = !work.tests.test_paths.is_empty();
        let mut scratch =
            Scratch::watch(checkout, work.paths.iter().filter(|_| may_go_on).cloned().collect());
        worktree::set_up(estate, project, checkout)?;
        let read_by_set_up = scratch.opened();
        let mut kind = first;
        loop {
            if may_go_on {
                scratch.take_stock();
            }
            let heading = kind.map(|it| format!("With {}:\n", it.in_words())).unwrap_or_default();
            let run = runner::run_verifier(estate, task, checkout, &heading, started);
            let has_started = run.has_started();
            let next = note(runs, kind, run, &scratch.opened() & &work.tests.test_paths).next(work);
            // What the set-up made from a file, as by building it, would outlast a swap of that file.
            let is_sound =
                may_go_on && has_started && self.differing(first, next).is_disjoint(&read_by_set_up);
            started = Instant::now();
            let swapped = self.differing(kind, next);
            if next.is_none()
                || !is_sound
                || !self.commit_for(next).is_ok_and(|it| scratch.turn_into(&it, &swapped))
            {
                return Ok(());
            }
            kind = next;
        }
    }

    fn differing(&self, one: Option<RunKind>, other: Option<RunKind>) -> BTreeSet<String> {
        let is_the_works = |kind: Option<RunKind>, path: &String| match kind {
            None => true,
            Some(RunKind::OldTests) => !self.work.tests.test_paths.contains(path),
            Some(RunKind::NewTests) => self.work.tests.test_paths.contains(path),
            Some(RunKind::Target) => false,
        };
        self.work
            .paths
            .iter()
            .filter(|it| is_the_works(one, it) != is_the_works(other, it))
            .cloned()
            .collect()
    }

    fn commit_for(&self, kind: Option<RunKind>) -> Result<String> {
        match kind {
            None => Ok(self.commit.to_owned()),
            Some(RunKind::OldTests) => self.mixed(self.commit, &self.work.from),
            Some(RunKind::NewTests) => self.mixed(&self.work.from, self.commit),
            Some(RunKind::Target) => Ok(self.work.from.clone()),
        }
    }

    /// A commit, on no branch, with the source of one commit and the tests of another.
    fn mixed(&self, source: &str, tests: &str) -> Result<String> {
        let root = &self.project.root;
        let compare =
            ["diff-tree", "-r", "--raw", "-z", "--no-abbrev", "--ignore-submodules=none", source, tests];
        let raw = git::act(root, &compare)?;
        let (mut removed, mut put) = (Vec::new(), Vec::new());
        for pair in raw.split('\0').collect::<Vec<_>>().chunks_exact(2) {
            let (record, path) = (pair[0].split(' ').collect::<Vec<_>>(), pair[1]);
            match record[..] {
                _ if !self.work.tests.test_paths.contains(path) => {}
                [.., "D"] => removed.push(path),
                [_, mode, _, id, _] => put.extend(["--cacheinfo", mode, id, path]),
                _ => {}
            }
        }
        let index = ScratchIndex::of(root)?;
        index.act(&["read-tree", source])?;
        for paths in removed.chunks(PATHS_AT_ONCE) {
            index.act(&[&["update-index", "--force-remove", "--"], paths].concat())?;
        }
        for entries in put.chunks(PATHS_AT_ONCE * 4) {
            index.act(&[&["update-index", "--add", "--replace"], entries].concat())?;
        }
        git::commit(
            root,
            &["commit-tree", "-p", source, "-m", "A run of an audit", &index.act(&["write-tree"])?],
        )
    }
}

fn note(runs: &mut Option<Runs>, kind: Option<RunKind>, run: VerifierRun, opened: BTreeSet<String>) -> &Runs {
    let runs = runs.get_or_insert_with(|| Runs { work: run.clone(), others: Vec::new() });
    runs.others.extend(kind.map(|kind| OtherRun { kind, run, opened }));
    runs
}
