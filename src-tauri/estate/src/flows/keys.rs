//! Answers that no hook can give. In a terminal of Watchbill's, a key in the harness's own dialog stands in for it.

use std::time::Duration;

use watchbill_core::base::id::{ApprovalId, LaunchId};
use watchbill_core::model::approval::{Approval, Move};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;
use watchbill_harness::adapter;

use crate::db::store::{Keep, Tx};
use crate::sessions::{registry, replies};
use crate::{Estate, guard::approval, sys::tmux};

const TIME_TO_DRAW: Duration = Duration::from_secs(15);
/// A dialog drops a key that comes as it opens.
const TIME_TO_LISTEN: Duration = Duration::from_millis(500);

/// For a dialog that has the question by now. Gives the terminal in which `close_dialog` is due after the commit.
pub(super) fn answer_by_reply(tx: &Tx, card: &Approval, words: &str) -> Result<Option<LaunchId>> {
    let Some(mut session) = registry::load_if_named(tx, card.session.as_ref())? else { return Ok(None) };
    replies::queue(tx, &mut session, words)?;
    // A second Esc means something else to every harness.
    let is_first = !std::mem::replace(&mut session.tracking.is_stopping, true);
    registry::record(tx, &session, "The owner answered").map(|()| session.terminal.filter(|_| is_first))
}

/// That ends the turn, and the reply then starts the next.
pub(super) fn close_dialog(estate: &Estate, terminal: Option<LaunchId>) -> Result<()> {
    terminal.map_or(Ok(()), |id| tmux::press(&estate.layout, &id, &["Escape"])).map_err(|cause| {
        Code::Io.because(
            format!("tmux failed: {}.", cause.trim()),
            "Your answer is queued. Press Esc in the session's terminal.",
        )
    })
}

/// Lets the hook go, so that the dialog shows. In the owner's own terminal the card stays open, and the yes is theirs to give.
pub(super) fn approve_plan(estate: &Estate, id: &ApprovalId, words: Option<&str>) -> Result<Approval> {
    let (card, session) = estate.db.write(Keep::Fact, |tx| {
        let mut card = approval::load(tx, id)?;
        card.state.after(Move::Approve)?;
        approval::require_listener(tx, &card)?;
        let mut session = registry::load_if_named(tx, card.session.as_ref())?.ok_or_else(not_taken)?;
        if let Some(words) = words.filter(|_| !card.is_reached_by_keys) {
            replies::queue(tx, &mut session, words)?;
            registry::save(tx, &session)?;
        }
        card.waiter = None;
        approval::set_owner_away(tx, false)?;
        approval::save(tx, &card).map(|()| (card, session))
    })?;
    let terminal = session.terminal.filter(|_| card.is_reached_by_keys);
    let Some((terminal, yes)) = terminal.zip(adapter(session.harness).waking.plan_yes) else {
        return Ok(card);
    };
    let shows = |is_shown| tmux::comes_to_show(&estate.layout, &terminal, yes, is_shown, TIME_TO_DRAW);
    if !shows(true) {
        return Err(not_taken());
    }
    std::thread::sleep(TIME_TO_LISTEN);
    // Any other dialog would have replaced this card, whatever its text shows.
    let card = estate.db.write(Keep::Fact, |tx| {
        let mut card = approval::load(tx, id)?;
        approval::require_listener(tx, &card)?;
        card.words = words.map(secret::mask);
        approval::carry_out(tx, &mut card)?;
        if words.is_some() {
            registry::tell(tx, card.session.as_ref(), card.words_with_yes())?;
        }
        Ok(card)
    })?;
    let is_taken = tmux::number_of(&estate.layout, &terminal, yes)
        .is_some_and(|key| tmux::press(&estate.layout, &terminal, &[&key.to_string()]).is_ok())
        && shows(false);
    is_taken.then_some(card).ok_or_else(not_taken)
}

fn not_taken() -> Error {
    Code::Refused.because("Its terminal did not take the yes.", "Approve the plan in the session's terminal.")
}
