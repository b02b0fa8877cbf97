//! The restore points around a call and a turn. No failure here stops an agent: the owner gets a notice.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::point::PointCause;
use watchbill_core::model::session::{Call, Changing, Session};
use watchbill_core::model::{commit::Expected, hook::Tool};
use watchbill_core::{Code, Result};
use watchbill_gate::listed;
use watchbill_harness::adapter;

use super::{Hook, write::Written};
use crate::db::store::Keep;
use crate::guard::points::{self, Label, Look, Store, Turn};
use crate::guard::{gate, undo};
use crate::sys::{faults, git};
use crate::{flows::commits, projects::project, sessions::registry};

/// How long an agent waits for a point. One that takes longer is finished in the background.
const BEFORE_A_CALL: Duration = Duration::from_secs(10);
const AFTER_A_CALL: Duration = Duration::from_secs(5);
const AROUND_A_TURN: Duration = Duration::from_secs(2);
const CALLS_KEPT: usize = 16;
/// Of the files that a call is found to have changed, so many count towards its lease, its overlaps and its checks.
const FILES_TOLD: usize = 200;

/// What came of the point before a call, in the checkout that it runs in.
#[derive(Default)]
pub(super) struct Before {
    pub has_point: bool,
    /// The point has no room for a file of this size.
    pub crowded_out: Option<u64>,
}

impl Hook<'_> {
    /// `None` for a call that is known to change no file.
    pub(super) fn changing(&self, tool: &Tool, written: &Written, action: &str) -> Option<Changing> {
        let only = match tool {
            Tool::Shell { command }
                if written.writes.files.is_empty() && gate::only_reads(command, &self.place()) =>
            {
                return None;
            }
            Tool::Other { name, .. } if listed(adapter(self.event.harness).readers, name) => return None,
            Tool::Shell { .. } | Tool::LikeShell { .. } | Tool::Mcp { .. } | Tool::Other { .. } => None,
            Tool::Edit { .. } => Some(
                written.writes.files.iter().filter(|it| it.to_str().is_some()).cloned().collect::<Vec<_>>(),
            ),
            _ => return None,
        };
        let mut checkouts: BTreeSet<_> =
            written.needs.iter().map(|need| (need.project.id.clone(), need.checkout.clone())).collect();
        if only
            .as_ref()
            .is_none_or(|files| checkouts.is_empty() && files.iter().any(|it| it.starts_with(&self.checkout)))
        {
            checkouts.extend(
                [&self.checkout, &self.shell_checkout].map(|it| (self.project.id.clone(), it.clone())),
            );
        }
        let checkouts: Vec<_> = checkouts.into_iter().collect();
        let changing = Changing {
            call: self.call(),
            action: action.to_owned(),
            checkouts,
            only,
            request: None,
            is_overtaken: false,
            commits: self.expected_commits(tool),
        };
        Some(changing).filter(|it| !it.checkouts.is_empty())
    }

    pub(super) fn expected_commits(&self, tool: &Tool) -> Vec<Expected> {
        let command = tool.command().filter(|_| self.project.is_git);
        command
            .map(|it| commits::expect(self.estate, &self.project.id, it, &self.place()))
            .unwrap_or_default()
    }

    fn call(&self) -> Call {
        Call { id: self.event.call.clone(), lane: self.event.lane.clone() }
    }

    pub(super) fn begin_changing(&self, session: &mut Session, call: Changing) {
        session.note_changing_turn(crate::now());
        let calls = &mut session.tracking.changing;
        calls.iter_mut().filter(|it| it.call.lane == self.event.lane).for_each(|it| it.is_overtaken = true);
        calls.push(call);
        calls.drain(..calls.len().saturating_sub(CALLS_KEPT));
    }

    pub(super) fn end_changing(&self, session: &mut Session) {
        let calls = &mut session.tracking.changing;
        if let Some(at) = calls.iter().rposition(|it| it.call == self.call()) {
            calls.remove(at);
        }
    }

    pub(super) fn point_before(&self, call: &Changing) -> Before {
        let (deadline, mut before) = (self.deadline(BEFORE_A_CALL), Before::default());
        self.finish_unended(deadline);
        for (project, checkout) in &call.checkouts {
            let outcome = self.in_checkout(project, checkout, deadline, |turn| {
                turn.take(&Look { only: call.only.as_deref(), ..Look::default() }, &Label::OUTSIDE)?;
                if call.only.is_none() { turn.store.crowded_out(turn.series) } else { Ok(None) }
            });
            match outcome {
                Ok(crowded_out) if *checkout == self.shell_checkout => {
                    before = Before { has_point: true, crowded_out }
                }
                Ok(_) => {}
                Err(error) => points::note_failure(&self.estate.layout, checkout, &error),
            }
        }
        before
    }

    /// Gives the files that the call is found to have changed, less those that git ignores.
    pub(super) fn point_after(&self) -> Vec<PathBuf> {
        let is_this = |it: &&Changing| it.call == self.call();
        let Some((session, call)) =
            self.known.as_ref().and_then(|it| Some((it, it.tracking.changing.iter().rfind(is_this)?)))
        else {
            return Vec::new();
        };
        self.finish(session, call, true, self.deadline(AFTER_A_CALL))
    }

    /// A worker's audit must know of its commits, even from a call that ran though it was refused.
    pub(super) fn note_unexpected_commits(&self, tool: &Tool) {
        let is_unexpected = |it: &&Session| it.tracking.changing.iter().all(|it| it.call != self.call());
        if let Some(worker) =
            self.known.as_ref().filter(|it| it.tracking.assignment.is_some()).filter(is_unexpected)
        {
            commits::record_unexpected(self.estate, worker, self.expected_commits(tool));
        }
    }

    /// At the start and the end of a turn. Nothing is about to be destroyed, so running out of time needs no notice.
    pub(super) fn point_at_rest(&self) {
        let deadline = self.deadline(AROUND_A_TURN);
        self.finish_unended(deadline);
        let outcome = self.in_checkout(&self.project.id, &self.checkout, deadline, |turn| {
            turn.take(&Look::default(), &Label::OUTSIDE)
        });
        if let Some(error) = outcome.err().filter(|_| Instant::now() < deadline) {
            points::note_failure(&self.estate.layout, &self.checkout, &error);
        }
    }

    /// A call whose end no hook has announced. It may never have run, so the changes are not taken for its session's.
    fn finish_unended(&self, deadline: Instant) {
        let Some(session) = &self.known else { return };
        for call in
            session.tracking.changing.iter().filter(|it| it.call.lane == self.event.lane && !it.is_overtaken)
        {
            self.finish(session, call, false, deadline);
        }
    }

    fn finish(&self, session: &Session, call: &Changing, has_ended: bool, deadline: Instant) -> Vec<PathBuf> {
        commits::record(self.estate, session, call, has_ended);
        let mut changed = Vec::new();
        for (project, checkout) in &call.checkouts {
            match self.in_checkout(project, checkout, deadline, |turn| {
                self.take_after(turn, session, call, has_ended)
            }) {
                Ok(files) => changed.extend(files),
                Err(error) => points::note_failure(&self.estate.layout, checkout, &error),
            }
        }
        if let Some(Err(error)) =
            call.request.as_ref().map(|(id, _)| undo::note_end(self.estate, id, deadline))
        {
            faults::record(&self.estate.layout, &error);
        }
        changed
    }

    fn take_after(
        &self,
        turn: &Turn,
        session: &Session,
        call: &Changing,
        has_ended: bool,
    ) -> Result<Vec<PathBuf>> {
        let checkout = &turn.series.root;
        // An edit tool changes only its own files, whoever else is at work.
        let mut writers: Vec<SessionId> =
            if call.only.is_some() { Vec::new() } else { registry::changing_in(&self.estate.db, checkout)? };
        writers.retain(|it| *it != session.id);
        let label = Label {
            cause: PointCause::Call,
            session: Some(session.id.clone()),
            call: Some(call.action.clone()),
            is_author: has_ended && writers.is_empty(),
            kept_until: None,
        };
        let taken = turn.take(&Look { only: call.only.as_deref(), ..Look::default() }, &label)?;
        let Some(before) = taken.after.filter(|_| has_ended) else { return Ok(Vec::new()) };
        let difference = turn.store.difference(turn.series, before, taken.id)?;
        writers.push(session.id.clone());
        if call.request.as_ref().is_none_or(|(_, is_approved)| !is_approved) {
            let (points, until) = ([before, taken.id], crate::now().plus(turn.store.policy.keep()));
            let wiped = turn.find_wiped(points, &difference, &writers, until)?;
            if !wiped.is_empty() {
                let asker = Session { project: turn.store.project.id.clone(), ..session.clone() };
                self.estate.db.write(Keep::Fact, |tx| {
                    undo::file_loss(tx, &asker, &call.action, checkout, points, wiped, until)
                })?;
            }
        }
        if !label.is_author || call.only.is_some() {
            return Ok(Vec::new());
        }
        turn.note_commits(&session.id, taken.id, &difference)?;
        // What git wrote, as it moved to another commit, is not the session's work.
        let has_moved = difference
            .repositories
            .values()
            .any(|states| matches!(states, [Some(old), Some(new)] if old.commit() != new.commit()));
        let files = difference
            .files
            .iter()
            .filter(|(_, it)| it.has_content() && !has_moved)
            .map(|(path, _)| path.as_path());
        Ok(heeded(checkout, files.collect(), turn.deadline)
            .into_iter()
            .take(FILES_TOLD)
            .map(|it| checkout.join(it))
            .collect())
    }

    fn in_checkout<T>(
        &self,
        project: &ProjectId,
        checkout: &Path,
        deadline: Instant,
        work: impl FnOnce(&Turn) -> Result<T>,
    ) -> Result<T> {
        if self.estate.db.is_read_only() {
            return Err(
                Code::ReadOnly.because("The estate can't be written.", "Check its folder's permissions.")
            );
        }
        let store = match *project == self.project.id {
            true => Store::under(&self.estate.layout, &self.project, self.policy.undo.clone()),
            false => Store::open(self.estate, &project::get(self.estate, project)?),
        };
        store?.in_time(checkout, deadline, work)
    }

    fn deadline(&self, patience: Duration) -> Instant {
        let limit = (adapter(self.event.harness).hook_limit)(&self.estate.layout.user, &self.event.moment);
        (Instant::now() + patience).min(self.started + limit / 2)
    }
}

/// Those that git does not ignore.
fn heeded<'a>(checkout: &Path, mut files: Vec<&'a Path>, deadline: Instant) -> Vec<&'a Path> {
    if !files.is_empty() && checkout.join(".git").exists() {
        let names: Vec<u8> =
            files.iter().flat_map(|it| [it.as_os_str().as_encoded_bytes(), b"\0"].concat()).collect();
        // It exits with 1 when none is ignored.
        let ignored =
            git::output(checkout, &["check-ignore", "--no-index", "-z", "--stdin"], &names, deadline)
                .unwrap_or_default();
        let ignored: BTreeSet<&Path> = git::records(&ignored).map(Path::new).collect();
        files.retain(|it| !ignored.contains(it));
    }
    files
}
