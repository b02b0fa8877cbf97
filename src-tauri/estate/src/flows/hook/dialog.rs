//! A harness's own prompt. Waiting never answers one: with no button pressed, the terminal keeps it.

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{Reply, Tool};
use watchbill_core::model::session::{Session, StatusEvent, Wait};
use watchbill_core::model::steering::Asking;
use watchbill_core::{Result, rules};
use watchbill_harness::adapter;

use super::Hook;
use crate::guard::approval::{Prompt, owner_is_away, relay};
use crate::{db::store::Keep, sessions::registry, sys::window};

impl Hook<'_> {
    /// Refusing the call is the only answer that such a harness takes from a hook.
    pub(super) fn ask_ahead(&self, tool: &Tool, asking: &Asking) -> Result<Reply> {
        let answering = match asking {
            // It could not be read, so the card has nothing to decide on.
            Asking::Plan(plan) if plan.is_empty() => Answering::TerminalOnly,
            _ if self.known.as_ref().is_some_and(|it| it.terminal.is_some()) => Answering::InPlaceOfDialog,
            _ => Answering::Beforehand,
        };
        self.dialog(&Dialog { tool: Some(tool.clone()), input: String::new(), answering })
    }

    pub(super) fn dialog(&self, dialog: &Dialog) -> Result<Reply> {
        let what = dialog.describe();
        let (session, is_our_own) = self.update(Keep::Activity, None, |tx, session| {
            session.observe(StatusEvent::Waiting(Wait { key: self.waiter(), what: what.clone() }), tx.now);
            dialog.tool.iter().for_each(|tool| self.note_asked(session, tool));
            // Watchbill's own question already has its card.
            let handed_over = &mut session.tracking.handed_over;
            let is_our_own = dialog.tool.as_ref().is_some_and(|tool| handed_over.remove(&tool.identity()));
            registry::record(tx, session, &what).map(|()| (session.clone(), is_our_own))
        })?;
        let has_window = window::is_open(&self.estate.layout);
        let is_reached_by_keys = self.is_reached_by_keys(&session, dialog);
        if is_our_own || dialog.answering == Answering::Unattended || !(has_window || is_reached_by_keys) {
            return Ok(Reply::Nothing);
        }
        let limit = (adapter(self.event.harness).hook_limit)(&self.estate.layout.user, &self.event.moment);
        let patience =
            dialog.answering.patience(rules::reach::patience(limit, limit), owner_is_away(self.estate)?);
        let can_wait = has_window && patience.is_some();
        let prompt =
            Prompt { dialog, folder: &self.event.cwd, waiter: self.waiter(), can_wait, is_reached_by_keys };
        let reply = relay(self.estate, &session, prompt, self.started + patience.unwrap_or_default())?;
        if let (Reply::Deny(_), Some(tool)) = (&reply, &dialog.tool) {
            self.update_again(&session, |tx, session| self.give_back(tx, session, tool))?;
        }
        Ok(reply)
    }

    /// A reply never goes to a lane, so it could not stand in for a lane's answer.
    fn is_reached_by_keys(&self, session: &Session, dialog: &Dialog) -> bool {
        let has_keys = match &dialog.tool {
            Some(Tool::Question(Asking::Questions(asked))) => !asked.is_empty(),
            Some(Tool::Question(Asking::Plan(plan))) => {
                !plan.is_empty() && adapter(session.harness).waking.plan_yes.is_some()
            }
            _ => false,
        };
        has_keys
            && session.terminal.is_some()
            && self.event.lane.is_none()
            && session.tracking.unseen_lanes == 0
    }
}
