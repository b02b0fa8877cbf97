//! Gathers the facts for a packet. It changes no file in the project.

use watchbill_core::{
    Result,
    frame::Framed,
    ledger::{Entry, EntryKind},
    packet::{self, Facts, Size},
    project::{Observed, TreeState},
    session::Session,
};

use crate::{
    Estate, git, ledger,
    registry::{self, Caller},
};

/// How far back a predecessor's cushion is looked for.
const CUSHIONS_SEARCHED: usize = 50;

impl Estate {
    pub fn packet(&self, caller: &Caller, size: Size) -> Result<Framed> {
        self.packet_with(caller, git::state(&caller.project, &caller.checkout), size)
    }

    pub(crate) fn packet_with(
        &self,
        caller: &Caller,
        tree: Observed<TreeState>,
        size: Size,
    ) -> Result<Framed> {
        let project = &caller.project;
        let reader = caller.actor.session().map(|id| registry::load(&self.db, id)).transpose()?;
        let mut others = registry::live_in(&self.db, &project.id)?;
        others.retain(|other| Some(&other.id) != caller.actor.session());
        let mut tail = ledger::newest(&self.db, &project.id, None, i64::MAX, size.ledger_lines())?;
        tail.reverse();
        let mut latest = Vec::new();
        for kind in [EntryKind::Ship, EntryKind::Gate, EntryKind::Correction] {
            latest.extend(ledger::latest(&self.db, &project.id, kind)?);
        }
        let facts = Facts {
            reader: match &reader {
                Some(session) => format!("{} ({})", session.title, session.harness),
                None => format!("a new session in {}", project.name),
            },
            checkout: self.site.short(&caller.checkout),
            tree,
            cushion: self.cushion_for(caller, reader.as_ref())?,
            others: others.into_iter().map(|other| (other.title, self.site.short(&other.checkout))).collect(),
            latest,
            ledger: tail,
        };
        Ok(packet::build(&facts, size, crate::now(), &crate::zone()))
    }

    /// The reader's own cushion or its predecessor's; or else the newest, unless a closeout came after it.
    fn cushion_for(&self, caller: &Caller, reader: Option<&Session>) -> Result<Option<Entry>> {
        let project = &caller.project.id;
        let cushions =
            ledger::newest(&self.db, project, Some(EntryKind::Cushion), i64::MAX, CUSHIONS_SEARCHED)?;
        let closeout = ledger::latest(&self.db, project, EntryKind::Closeout)?.map_or(0, |entry| entry.seq);
        let is_inherited = |entry: &&Entry| {
            entry.session.as_ref().zip(reader).is_some_and(|(about, reader)| {
                *about == reader.id || Some(about) == reader.predecessor.as_ref()
            })
        };
        let newest = || cushions.first().filter(|entry| entry.seq > closeout);
        Ok(cushions.iter().find(is_inherited).or_else(newest).cloned())
    }
}
