//! Around a tool call. The common path is one transaction, with no git call and no sync.

use std::path::{Path, PathBuf};

use watchbill_core::{
    Result, approval,
    gate::{Judgement, Verdict, Writes},
    hook::{Reply, Tool},
    session::{Session, Sign, Wait},
    write_gate,
};
use watchbill_harness::adapter;

use super::Hook;
use crate::{approval::command::Request, gate, locate, registry, store::Keep};

impl Hook<'_> {
    pub(super) fn before_tool(&self, tool: &Tool) -> Result<Reply> {
        let (judgement, writes) = match tool {
            Tool::Shell { command } => {
                let (judgement, writes) = gate::inspect(command, &self.place());
                (Some(judgement), self.resolved(writes))
            }
            _ => (None, self.writes_of(tool)),
        };
        let protected: Vec<PathBuf> = match writes.files[..] {
            [] => Vec::new(),
            _ => self.estate.site.protected().iter().map(|path| locate::resolve(path)).collect(),
        };
        let refusal = judgement
            .as_ref()
            .filter(|judgement| judgement.verdict == Verdict::Deny)
            .map(write_gate::forbidden)
            .or_else(|| write_gate::guard(&writes.files, &self.project, &protected));

        let action = tool.describe(|path| self.name_of(path));
        let session = self.update(Keep::Activity, None, |tx, session| {
            session.observe(Sign::DoneWaiting(self.waiter()), tx.now);
            if self.event.lane.is_none() {
                session.observe(Sign::Working(Some(action.clone())), tx.now);
            }
            if *tool == Tool::Question {
                session.observe(Sign::Waiting(Wait { key: self.waiter(), what: action.clone() }), tx.now);
            }
            let outcome = match (&refusal, self.is_watch_only(session)) {
                (None, _) => "",
                (Some(_), false) => "Refused: ",
                (Some(_), true) => "Would be refused, but for Watch only: ",
            };
            registry::record(tx, session, &format!("{outcome}{action}"))?;
            Ok(session.clone())
        })?;

        match (refusal, tool, judgement) {
            (Some(refusal), ..) if !self.is_watch_only(&session) => Ok(Reply::Deny(refusal)),
            (_, Tool::Shell { command }, Some(judgement)) if judgement.verdict != Verdict::Allow => {
                self.put_to_owner(&session, command, &judgement)
            }
            _ => Ok(Reply::Nothing),
        }
    }

    fn put_to_owner(&self, session: &Session, command: &str, judgement: &Judgement) -> Result<Reply> {
        let request = Request { session, command, folder: &self.event.cwd, judgement };
        if self.is_watch_only(session) {
            return self.estate.note_unasked(&request).map(|()| Reply::Nothing);
        }
        let limit = (adapter(self.event.harness).hook_limit)(&self.estate.site.user);
        let patience = approval::patience(self.policy.approvals.wait(), limit);
        self.estate.ask(&request, self.event.can_ask, self.started + patience)
    }

    pub(super) fn after_tool(&self, tool: &Tool) -> Result<Reply> {
        let writes = self.writes_of(tool);
        let head = (!writes.trees.is_empty()).then(|| self.head());
        self.update(Keep::Activity, head, |tx, session| {
            session.observe(Sign::DoneWaiting(self.waiter()), tx.now);
            for file in writes.files.iter().filter(|file| file.starts_with(&self.checkout)) {
                session.touch(self.name_of(file));
            }
            let reply = Reply::context(self.take_notice(session));
            registry::record(tx, session, "").map(|()| reply)
        })
    }

    fn writes_of(&self, tool: &Tool) -> Writes {
        self.resolved(match tool {
            Tool::Shell { command } => gate::writes(command, &self.place()),
            Tool::Edit { paths } => Writes { files: paths.clone(), trees: Vec::new() },
            _ => Writes { files: Vec::new(), trees: Vec::new() },
        })
    }

    fn resolved(&self, writes: Writes) -> Writes {
        let resolve = |paths: Vec<PathBuf>| {
            paths.iter().map(|path| locate::resolve(&self.event.cwd.join(path))).collect()
        };
        Writes { files: resolve(writes.files), trees: resolve(writes.trees) }
    }

    fn place(&self) -> watchbill_core::gate::Place {
        self.estate.site.place(&self.event.cwd, &self.policy)
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.checkout)
            .map_or_else(|_| self.estate.site.short(path), |inner| inner.display().to_string())
    }
}
