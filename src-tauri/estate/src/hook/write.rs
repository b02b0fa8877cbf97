//! The write gate.

use std::path::PathBuf;

use watchbill_core::{
    Result,
    frame::Framed,
    gate::{Writes, paths},
    hook::Tool,
    session::{Call, Session},
    task::Assignment,
    write_gate,
};

use super::Hook;
use crate::{
    gate,
    lease::{self, Need},
    locate,
    store::Tx,
};

/// What a tool call can be seen to write, with its paths resolved.
pub(super) struct Written {
    pub writes: Writes,
    needs: Vec<Need>,
    /// Before they were resolved.
    typed: Vec<PathBuf>,
}

impl Hook<'_> {
    pub(super) fn writes_of(&self, tool: &Tool) -> Writes {
        self.resolved(self.typed_writes(tool))
    }

    pub(super) fn typed_writes(&self, tool: &Tool) -> Writes {
        match tool {
            Tool::Shell { command } => gate::writes(command, &self.place()),
            Tool::Edit { paths } => Writes { files: paths.clone(), trees: Vec::new() },
            _ => Writes::default(),
        }
    }

    fn resolved(&self, writes: Writes) -> Writes {
        let resolve = |paths: Vec<PathBuf>| {
            paths.iter().map(|path| locate::resolve(&self.event.cwd.join(path))).collect()
        };
        Writes { files: resolve(writes.files), trees: resolve(writes.trees) }
    }

    /// A holder may have been killed or interrupted with no hook to say so. That is looked into before refusing.
    pub(super) fn written(&self, typed: Writes) -> Result<Written> {
        let (typed, writes) = (typed.files.clone(), self.resolved(typed));
        let needs = lease::needs(&self.estate.db, &writes)?;
        if lease::is_contested(&self.estate.db, self.known.as_ref(), &needs)? {
            self.estate.settle()?;
        }
        Ok(Written { writes, needs, typed })
    }

    /// Takes the leases that the call needs, or says why it may not write. `is_gated`: it needs approval too.
    pub(super) fn write_gate(
        &self,
        tx: &Tx,
        session: &mut Session,
        written: &Written,
        is_gated: bool,
    ) -> Result<Option<Framed>> {
        session.tracking.writing.retain(|call| call.lane != self.event.lane);
        let Written { writes, needs, .. } = written;
        if !writes.files.is_empty() {
            let protected: Vec<PathBuf> =
                self.estate.site.protected().iter().map(|path| locate::resolve(path)).collect();
            if let Some(refusal) =
                write_gate::guard(&writes.files, &self.project, &protected, session.is_main())
            {
                return Ok(Some(refusal));
            }
        }
        let is_write = is_gated
            || !needs.is_empty()
            || writes.files.iter().any(|file| file.starts_with(&self.project.root));
        if let Some(why) = write_gate::fenced(session).filter(|_| is_write) {
            session.tracking.lost_epoch.take_if(|_| self.event.lane.is_none());
            return Ok(Some(Framed::say(&format!("refused: {why}."))));
        }
        if let Some(refusal) =
            session.tracking.assignment.as_ref().and_then(|work| self.out_of_scope(work, written))
        {
            return Ok(Some(refusal));
        }
        let refusal = lease::take(tx, session, needs, !self.is_watch_only(session))?;
        if refusal.is_none() && !needs.is_empty() {
            session
                .tracking
                .writing
                .push(Call { id: self.event.call.clone(), lane: self.event.lane.clone() });
        }
        Ok(refusal)
    }

    fn out_of_scope(&self, work: &Assignment, Written { writes, needs, typed }: &Written) -> Option<Framed> {
        let targets = typed.iter().zip(&writes.files).map(|(typed, resolved)| {
            let is_temporary = paths::is_temporary(resolved) || resolved.starts_with(std::env::temp_dir());
            let kept = [&self.estate.site.user.home, &self.project.root]
                .into_iter()
                .chain(needs.iter().map(|it| &it.checkout));
            let is_kept = kept.into_iter().any(|folder| resolved.starts_with(folder));
            let is_scratch =
                is_temporary && !is_kept && !self.event.cwd.join(typed).starts_with(&work.checkout);
            write_gate::Target { resolved, exists: resolved.exists(), is_scratch }
        });
        let in_projects = |tree: &&PathBuf| needs.iter().any(|need| tree.starts_with(&need.checkout));
        write_gate::out_of_scope(
            work,
            &targets.collect::<Vec<_>>(),
            &writes.trees.iter().filter(in_projects).cloned().collect::<Vec<_>>(),
        )
    }
}
