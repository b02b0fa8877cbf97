//! How a hook carries a session's queue: it takes notices, prints them, and only then counts them as told.

use watchbill_core::Result;
use watchbill_core::base::frame::{self, Framed};
use watchbill_core::base::{id::SessionId, limits::REPLY_BYTES};
use watchbill_core::model::notice::{Carrier, Deliverable, Notice};
use watchbill_core::model::{hook::Reply, process::Process, session::Session};
use watchbill_core::prompts::{steering, write_gate};
use watchbill_harness::adapter;

use super::Hook;
use crate::db::store::{Keep, Tx};
use crate::sessions::{registry, replies, wake};
use crate::work::{handoff, task};
use crate::{Estate, peers::message, sys::process};

impl Hook<'_> {
    /// Adds as many waiting notices as the harness will pass on whole. None is ever handed to a lane.
    pub(super) fn with_notices(&self, mut said: Framed, session: &mut Session) -> Framed {
        if self.event.lane.is_some() || session.tracking.unseen_lanes > 0 {
            return said;
        }
        if session.tracking.lost_epoch.take().is_some() {
            session.tracking.notices.insert(0, Notice::quiet(write_gate::lost_lease()));
        }
        if session.tracking.notices.is_empty() {
            return said;
        }
        let Some(this) = process::this() else { return said };
        let mut waiting = std::mem::take(&mut session.tracking.notices);
        for notice in waiting.iter_mut().filter(|it| is_free(it)) {
            let fits = said.is_empty() || said.as_str().len() + notice.text.as_str().len() < REPLY_BYTES;
            if !fits || self.would_alter(notice) || wake::goes_as_prompt(&self.estate.layout, session, notice)
            {
                break;
            }
            notice.carrier = Some(Carrier::Hook(this));
            said = said.then(notice.text.clone());
            self.carrying.set(Some((session.id.clone(), this)));
        }
        session.tracking.notices = waiting;
        said
    }

    /// The owner's words wait for a hook that carries them as typed, if they can call for one.
    fn would_alter(&self, notice: &Notice) -> bool {
        (notice.wakes || notice.reply().is_some()) && self.alters(&notice.text)
    }

    fn alters(&self, said: &Framed) -> bool {
        let alters = adapter(self.event.harness).waking.alters;
        frame::owners_in(said.as_str()).iter().any(|(_, words)| alters(&self.event.moment, words))
    }

    /// What `said` has left waiting comes as this turn ends, and the turn is for nothing else.
    pub(super) fn awaits_the_turns_end(&self, said: &Framed, session: &Session, is_bell: bool) -> bool {
        session.tracking.notices.iter().find(|it| is_free(it)).is_some_and(|next| match next.about {
            Some(Deliverable::Task(_) | Deliverable::Handoff(_)) => self.would_alter(next),
            _ => {
                is_bell
                    && (next.reply().is_some() || self.would_alter(next))
                    && frame::owners_in(said.as_str()).is_empty()
            }
        })
    }

    /// Puts the session's mark on the owner's words.
    pub(super) fn signed(&self, mut reply: Reply) -> Result<Reply> {
        if let Reply::Context(said) = &mut reply
            && self.alters(said)
        {
            *said = said.clone().then(steering::brackets_escaped());
        }
        if let Some(said) = reply.text_mut().filter(|it| !frame::owners_in(it.as_str()).is_empty())
            && let Some(session) =
                registry::by_thread(&self.estate.db, self.event.harness, &self.event.thread_id)?
        {
            *said = said.signed(&session.owner_mark());
        }
        Ok(reply)
    }
}

pub(super) fn is_free(notice: &Notice) -> bool {
    notice.carrier.is_none_or(|carrier| matches!(carrier, Carrier::Hook(hook) if !process::is_alive(hook)))
}

/// A reply that went as a prompt has arrived when the prompt hook shows it.
pub(super) fn note_receipts(tx: &Tx, session: &mut Session, prompt: &str) -> Result<()> {
    let sent = session.tracking.notices.iter().filter(|it| it.carrier == Some(Carrier::Harness));
    let mut arrived: Vec<_> = sent.filter_map(Notice::reply).cloned().collect();
    arrived.retain(|id| steering::replies_in(prompt).iter().any(|it| it.0 == id.as_str()));
    arrived.iter().try_for_each(|id| replies::delivered(tx, session, id))
}

/// `hook` has printed what it took.
pub(super) fn told(estate: &Estate, id: &SessionId, hook: Process) -> Result<()> {
    estate.db.write(Keep::Activity, |tx| {
        let mut session = registry::load(tx, id)?;
        let is_told = |it: &mut Notice| it.carrier == Some(Carrier::Hook(hook));
        for notice in session.tracking.notices.extract_if(.., is_told).collect::<Vec<_>>() {
            match notice.about.filter(|_| notice.is_whole) {
                Some(Deliverable::Handoff(id)) => handoff::delivered(tx, &id)?,
                Some(Deliverable::Task(id)) => task::delivered(tx, &session, &id)?,
                Some(Deliverable::Message(id)) => message::delivered(tx, &id)?,
                Some(Deliverable::Reply(id)) => replies::delivered(tx, &mut session, &id)?,
                Some(Deliverable::Goal | Deliverable::Verdict(_) | Deliverable::Freed(..)) | None => {}
            }
        }
        registry::record(tx, &session, "")
    })
}
