//! The write gate.

use std::path::{Path, PathBuf};
use std::{cell::RefCell, collections::HashMap};

use watchbill_core::Result;
use watchbill_core::base::{frame::Framed, limits};
use watchbill_core::model::hook::{HookEvent, Tool};
use watchbill_core::model::session::{Bounds, Call, Gain, Session};
use watchbill_core::model::{assignment::Assignment, policy::Policy, project::GOAL_FILE};
use watchbill_core::prompts::{packet, write_gate};
use watchbill_gate::{Judgement, Place, Writes, paths};

use super::Hook;
use crate::guard::lease::{self, Need};
use crate::{Layout, db::store::Tx, flows::settle, guard::gate, sys::git, sys::locate};

const GAINS_KEPT: usize = 16;

/// What a tool call can be seen to write, with its paths resolved.
pub(crate) struct Written {
    pub writes: Writes,
    pub needs: Vec<Need>,
    /// Before they were resolved.
    typed: Vec<PathBuf>,
    cwd: PathBuf,
    /// What git has said of the files that a worker's scope does not hold.
    ignored: RefCell<HashMap<PathBuf, bool>>,
}

/// What the rules say of a call, if any is about such a tool, and what it would write.
pub(super) fn inspect(
    tool: &Tool,
    policy: &Policy,
    place: impl FnOnce() -> Place,
) -> (Option<Judgement>, Writes) {
    match (tool, tool.command()) {
        (_, Some(command)) => {
            let (judgement, writes) = gate::inspect(command, &place());
            (Some(judgement), writes)
        }
        (Tool::Mcp { server, tool, .. }, _) => (policy.judge_tool(server, tool), Writes::default()),
        _ => (None, edited(tool)),
    }
}

fn edited(tool: &Tool) -> Writes {
    match tool {
        Tool::Edit { paths, .. } => Writes { files: paths.clone(), ..Writes::default() },
        _ => Writes::default(),
    }
}

fn resolved(event: &HookEvent, writes: &Writes) -> Writes {
    let resolve =
        |paths: &[PathBuf]| paths.iter().map(|path| locate::resolve(&event.cwd.join(path))).collect();
    Writes {
        files: resolve(&writes.files),
        trees: resolve(&writes.trees),
        untouched: resolve(&writes.untouched),
        pathspecs: resolve(&writes.pathspecs),
        stages_all: writes.stages_all,
    }
}

impl Written {
    pub fn new(
        event: &HookEvent,
        typed: Writes,
        needs: impl FnOnce(&Writes) -> Result<Vec<Need>>,
    ) -> Result<Self> {
        let writes = resolved(event, &typed);
        let typed = typed.files.iter().map(|path| event.cwd.join(path)).collect();
        Ok(Self {
            needs: needs(&writes)?,
            writes,
            typed,
            cwd: event.cwd.clone(),
            ignored: RefCell::default(),
        })
    }

    /// Why a session may not write this, whoever holds the lease. `is_gated`: the call needs approval too.
    pub fn refusal(&self, layout: &Layout, root: &Path, bounds: &Bounds, is_gated: bool) -> Option<Framed> {
        if !self.writes.files.is_empty() {
            let protected: Vec<PathBuf> =
                layout.protected().iter().map(|path| locate::resolve(path)).collect();
            let files = self.writes.files.iter().chain(&self.typed);
            let refusal = write_gate::guard(&self.writes.files, root, &protected, bounds.is_main)
                .or_else(|| watchbill_harness::agents().guard(files, &gate::linked_settings(&self.cwd)));
            if refusal.is_some() {
                return refusal;
            }
        }
        if let Some(fence) = bounds.fence.as_ref().filter(|_| self.is_write(root, is_gated)) {
            return Some(write_gate::refused(&write_gate::by_rotation(fence)));
        }
        self.out_of_scope(layout, root, bounds.work.as_ref()?)
    }

    fn is_write(&self, root: &Path, is_gated: bool) -> bool {
        is_gated || !self.needs.is_empty() || self.writes.files.iter().any(|file| file.starts_with(root))
    }

    fn out_of_scope(&self, layout: &Layout, root: &Path, work: &Assignment) -> Option<Framed> {
        let Self { writes, needs, typed, .. } = self;
        let targets = typed.iter().zip(&writes.files).map(|(typed, resolved)| {
            let is_temporary = paths::is_temporary(resolved) || resolved.starts_with(std::env::temp_dir());
            let mut kept =
                [&layout.user.home, root].into_iter().chain(needs.iter().map(|it| it.checkout.as_path()));
            let is_kept = kept.any(|folder| resolved.starts_with(folder));
            let is_scratch = is_temporary && !is_kept && !typed.starts_with(&work.checkout);
            write_gate::Target { resolved, exists: resolved.exists(), is_scratch }
        });
        let in_projects = |tree: &&PathBuf| needs.iter().any(|need| tree.starts_with(&need.checkout));
        write_gate::out_of_scope(
            work,
            &targets.collect::<Vec<_>>(),
            &writes.trees.iter().filter(in_projects).cloned().collect::<Vec<_>>(),
            &|file| {
                // An ignored folder can hold another checkout, as a harness's own worktrees are.
                let is_anothers = |it: &Need| {
                    it.checkout != work.checkout
                        && it.checkout.starts_with(&work.checkout)
                        && file.starts_with(&it.checkout)
                };
                !needs.iter().any(is_anothers)
                    && *self.ignored.borrow_mut().entry(file.to_owned()).or_insert_with(|| git::ignores(file))
            },
        )
    }
}

impl Hook<'_> {
    pub(super) fn writes_of(&self, tool: &Tool) -> Writes {
        match tool {
            Tool::Shell { command } => resolved(self.event, &gate::writes(command, &self.place())),
            _ => resolved(self.event, &edited(tool)),
        }
    }

    /// A holder may have been killed or interrupted with no hook to say so. That is looked into before refusing.
    pub(super) fn written(&self, typed: Writes) -> Result<Written> {
        let written = Written::new(self.event, typed, |writes| lease::needs(&self.estate.db, writes))?;
        if lease::is_contested(&self.estate.db, self.known.as_ref(), &written.needs)? {
            settle::settle(self.estate)?;
        }
        // Git is asked now, so that it need not be under the write lock.
        if let Some(work) = self.known.as_ref().and_then(|it| it.bounds().work) {
            written.out_of_scope(&self.estate.layout, &self.project.root, &work);
        }
        Ok(written)
    }

    /// Takes the leases that the call needs, or says why it may not write. `is_gated`: it needs approval too.
    pub(super) fn write_gate(
        &self,
        tx: &Tx,
        session: &mut Session,
        tool: &Tool,
        written: &Written,
        is_gated: bool,
    ) -> Result<Option<Framed>> {
        session.tracking.writing.retain(|call| call.lane != self.event.lane);
        if session.tracking.lost_epoch.is_some() && written.is_write(&self.project.root, is_gated) {
            session.tracking.lost_epoch.take_if(|_| self.event.lane.is_none());
            return Ok(Some(write_gate::refused(write_gate::LOST_LEASE)));
        }
        if let Tool::Edit { goal_bytes: Some(bytes), .. } = *tool {
            let goal = locate::resolve(&self.project.file(GOAL_FILE));
            // One that is too long already can be shortened in steps.
            let most = goal.metadata().map_or(0, |it| it.len() as usize).max(limits::GOAL);
            if bytes > most && written.writes.files.contains(&goal) {
                return Ok(Some(packet::goal_too_long(bytes)));
            }
        }
        // In some harnesses a `cd` lasts for one call, and the next would split the work over two checkouts.
        if let Some(given) =
            session.tracking.worktrees.get(&self.project.id).filter(|it| it.join(".git").exists())
            && !written.writes.files.is_empty()
            && written.needs.iter().any(|need| need.checkout != *given && need.project.id == self.project.id)
        {
            return Ok(Some(write_gate::outside_given_worktree(given)));
        }
        let refusal = |bound: &Session| {
            written.refusal(&self.estate.layout, &self.project.root, &bound.bounds(), is_gated)
        };
        // An agent that a worker starts writes under the worker's lease, and so within its task's scope.
        let worker = lease::starting_worker(tx, &session.id, &written.needs)?;
        if let Some(refusal) = refusal(session).or_else(|| refusal(worker.as_ref()?)) {
            return Ok(Some(refusal));
        }
        let gains = match lease::take(tx, session, &written.needs, !self.is_watch_only(session))? {
            Ok(gains) => gains,
            Err(refusal) => return Ok(Some(refusal)),
        };
        let call = Call { id: self.event.call.clone(), lane: self.event.lane.clone() };
        let gain = |(checkout, claim)| Gain {
            call: call.clone(),
            tool: tool.identity(),
            checkout,
            claim,
            was_asked: false,
        };
        let tracking = &mut session.tracking;
        tracking.gains.extend(gains.into_iter().map(gain));
        tracking.gains.drain(..tracking.gains.len().saturating_sub(GAINS_KEPT));
        tracking.writing.extend((!written.needs.is_empty()).then_some(call));
        Ok(None)
    }

    /// A new call shows that the last one of its lane is over. If that was put to the owner and never ended, they said no.
    pub(super) fn leave_last_call(&self, tx: &Tx, session: &mut Session) -> Result<()> {
        lease::give_back(tx, session, |it| it.was_asked && it.call.lane == self.event.lane)?;
        match session.tracking.writing.extract_if(.., |call| call.lane == self.event.lane).count() {
            0 => Ok(()),
            _ => lease::narrow(tx, session),
        }
    }

    /// The harness's own prompt has the call now.
    pub(super) fn note_asked(&self, session: &mut Session, tool: &Tool) {
        session
            .tracking
            .gains
            .iter_mut()
            .filter(|it| self.is_for(it, tool))
            .for_each(|it| it.was_asked = true);
    }

    /// A call that is refused after all holds no lease.
    pub(super) fn give_back(&self, tx: &Tx, session: &mut Session, tool: &Tool) -> Result<()> {
        lease::give_back(tx, session, |it| self.is_for(it, tool))
    }

    fn is_for(&self, gain: &Gain, tool: &Tool) -> bool {
        gain.call.lane == self.event.lane && gain.tool == tool.identity()
    }
}
