//! The owner steers a session: a reply, an answer, an interruption, or closing it.

use std::time::{Duration, Instant};

use watchbill_core::base::id::{ApprovalId, Digest, MessageId, SessionId};
use watchbill_core::base::limits;
use watchbill_core::model::approval::{Approval, Move};
use watchbill_core::model::capability::{Support, partly, unsupported};
use watchbill_core::model::notice::{Carrier, Delivery};
use watchbill_core::model::session::{Ending, OPEN_QUESTION, Session};
use watchbill_core::model::steering::{OwnerReply, Steering};
use watchbill_core::{Code, Result, prompts};
use watchbill_gate::secret;
use watchbill_harness::{Quirk, adapter, has_quirk};

use super::keys;
use crate::sessions::{launch, registry, replies, wake};
use crate::sys::process::{self, Presence};
use crate::{Estate, Layout, db::store::Keep, flows::life, guard::approval, sys::tmux};

const TIME_TO_END: Duration = Duration::from_secs(8);
const CLOSED: Support = unsupported("This session is closed.");

pub(crate) fn steering(estate: &Estate, id: &SessionId) -> Result<Steering> {
    let session = registry::load(&estate.db, id)?;
    let close = closing(&session);
    Ok(Steering {
        reply: replying(&estate.layout, &session),
        interrupt: interrupting(&session),
        can_be_dismissed: session.is_live() && close != Support::Supported,
        close,
        resume: launch::resuming(&session),
        is_stopping: session.tracking.is_stopping,
        replies: replies::undelivered(&estate.db, id)?
            .into_iter()
            .map(|it| as_it_stands(&estate.layout, &session, it))
            .collect(),
    })
}

fn replying(layout: &Layout, session: &Session) -> Support {
    match wake::way(layout, session) {
        _ if !session.is_live() => CLOSED,
        _ if is_held_up(session) => {
            partly("It is waiting for your answer, and gets a reply only after that.")
        }
        Ok(_) => Support::Supported,
        Err(why) => Support::Partly(
            format!("{why} A reply reaches it while it works, or with the next prompt in its terminal.")
                .into(),
        ),
    }
}

fn is_held_up(session: &Session) -> bool {
    session.tracking.waits.iter().any(|it| it.key != OPEN_QUESTION)
}

fn interrupting(session: &Session) -> Support {
    match &session.terminal {
        _ if !session.is_live() => CLOSED,
        _ if session.turn_started_at.is_none() => unsupported("It has no turn running."),
        Some(_) => Support::Supported,
        None if !session.tracking.waits.is_empty() => partly(
            "What it is asking you here is denied. A dialog that only its terminal shows has to be closed there.",
        ),
        None if has_quirk(session.harness, Quirk::CannotHalt) => partly(
            "It runs in your own terminal, so its next tool calls are refused, and it is told to stop.",
        ),
        None => partly("It runs in your own terminal, so it stops at its next tool call."),
    }
}

fn closing(session: &Session) -> Support {
    match session.process.map(process::presence) {
        _ if !session.is_live() => CLOSED,
        Some(Presence::Running(_)) => Support::Supported,
        _ => unsupported(
            "Watchbill sees no process that is this session's alone. Close it where it runs, or dismiss it.",
        ),
    }
}

fn as_it_stands(layout: &Layout, session: &Session, reply: OwnerReply) -> OwnerReply {
    let queued = session.tracking.notices.iter().find(|it| it.reply() == Some(&reply.id));
    let Some(notice) = queued.filter(|_| reply.state == Delivery::Queued) else { return reply };
    let failure = session.tracking.ring.as_ref().and_then(|ring| ring.failure.as_deref());
    let why = match (wake::way(layout, session), failure) {
        _ if notice.carrier == Some(Carrier::Harness) => {
            "Its harness has it, and has not yet given it to the model.".to_owned()
        }
        _ if !notice.wakes => {
            "The session was interrupted, so this goes with your next reply or prompt.".to_owned()
        }
        _ if is_held_up(session) && session.tracking.is_stopping => {
            "It goes once the session's dialog has closed.".to_owned()
        }
        _ if is_held_up(session) => "It waits until the session's question is answered.".to_owned(),
        _ if !session.is_at_rest() && wake::goes_as_prompt(layout, session, notice) => {
            "It is long, so it waits for the end of this turn.".to_owned()
        }
        _ if !session.is_at_rest() => {
            "It goes after the session's next tool call, or as this turn ends.".to_owned()
        }
        (Err(why), _) => format!("{why} It waits for the next prompt in its terminal."),
        (_, Some(why)) => format!("{why} Watchbill will try again."),
        (_, None) => "The session is being woken.".to_owned(),
    };
    OwnerReply { why: Some(why), can_be_withdrawn: notice.carrier.is_none(), ..reply }
}

fn require(support: Support) -> Result<()> {
    match support {
        Support::Unsupported(why) => Err(Code::Refused.because(why, "Nothing was sent.")),
        _ => Ok(()),
    }
}

pub(crate) fn reply(estate: &Estate, id: &SessionId, words: &str) -> Result<OwnerReply> {
    limits::filled("The reply", words, limits::PROMPT)?;
    limits::within("The reply", words.len(), limits::PROMPT)?;
    if words.contains('\0') {
        return Err(
            Code::Invalid.because("The reply holds a NUL character, which no harness takes.", "Take it out.")
        );
    }
    estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        if !session.is_live() {
            return Err(Code::Refused
                .because("This session is closed, so nothing was sent.", "Resume it, and reply then."));
        }
        let reply = replies::queue(tx, &mut session, words)?;
        registry::record(tx, &session, "The owner replied")?;
        Ok(as_it_stands(&estate.layout, &session, reply))
    })
}

pub(crate) fn withdraw(estate: &Estate, id: &MessageId) -> Result<()> {
    let too_late =
        || Code::Stale.because("The session already has this reply.", "Send another that corrects it.");
    estate.db.write(Keep::Fact, |tx| {
        let reply = replies::find(tx, id)?.ok_or_else(too_late)?;
        let mut session = registry::load(tx, &reply.session)?;
        if !as_it_stands(&estate.layout, &session, reply).can_be_withdrawn {
            return Err(too_late());
        }
        replies::remove(tx, &mut session, id)?;
        registry::record(tx, &session, "")
    })
}

/// The mark also stops a session whose Esc was swallowed, at its next tool call.
pub(crate) fn interrupt(estate: &Estate, id: &SessionId) -> Result<()> {
    let terminal = estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        require(interrupting(&session))?;
        // Esc would end a hook that waits for a button. With no way to press it, the button is pressed.
        if session.terminal.is_none() {
            approval::deny_waiting(tx, id)?;
        }
        session.let_replies_wake(false);
        // A second Esc means something else to every harness.
        let is_first = !std::mem::replace(&mut session.tracking.is_stopping, true);
        registry::record(tx, &session, "The owner interrupted it").map(|()| {
            session.terminal.filter(|_| is_first).map(|id| (id, adapter(session.harness).waking.stop_keys))
        })
    })?;
    terminal.map_or(Ok(()), |(id, keys)| tmux::press(&estate.layout, &id, keys)).map_err(|cause| {
        Code::Io.because(
            format!("tmux failed: {}.", cause.trim()),
            "The session will stop at its next tool call.",
        )
    })
}

pub(crate) fn close(estate: &Estate, id: &SessionId) -> Result<()> {
    let process = estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        require(closing(&session))?;
        session.tracking.is_closing = true;
        registry::record(tx, &session, "The owner closed it").map(|()| session.process)
    })?;
    process.into_iter().for_each(process::ask_to_end);
    let asked = Instant::now();
    while process.is_some_and(process::is_alive) {
        if asked.elapsed() > TIME_TO_END {
            return Err(Code::Refused
                .because("Its process was asked to end, and still runs.", "Close it in its terminal."));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    estate.db.write(Keep::Fact, |tx| life::close(tx, &mut registry::load(tx, id)?, Ending::Ended))
}

/// If it does still run, its next prompt or tool call opens it again.
pub(crate) fn dismiss(estate: &Estate, id: &SessionId) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        if closing(&session) == Support::Supported {
            return Err(Code::Refused.because("This session's process is running.", "Close it instead."));
        }
        life::close(tx, &mut session, Ending::Dismissed)
    })
}

/// `digest` is that of the card on screen.
pub(crate) fn answer(
    estate: &Estate,
    id: &ApprovalId,
    digest: &Digest,
    answers: Vec<String>,
) -> Result<Approval> {
    answers.iter().try_for_each(|it| limits::filled("An answer", it, limits::MESSAGE).map(drop))?;
    let mut dialog = None;
    let card = estate.db.write(Keep::Fact, |tx| {
        let mut card = approval::load(tx, id)?;
        if card.digest != *digest || card.questions.is_empty() {
            return Err(Code::Stale.because("This is not the question that was shown.", "Read it again."));
        }
        if answers.len() != card.questions.len() {
            return Err(Code::Invalid.because("Each question needs one answer.", "Answer all of them."));
        }
        approval::require_listener(tx, &card)?;
        if card.waiter.is_some() {
            (card.decided_at, card.answers) = (Some(tx.now), answers);
            approval::advance(tx, &mut card, Move::Approve)?;
        } else {
            card.answers = answers.iter().map(|it| secret::mask(it)).collect();
            approval::carry_out(tx, &mut card)?;
            dialog = keys::answer_by_reply(tx, &card, &prompts::steering::late_answers(&answers))?;
        }
        approval::set_owner_away(tx, false).map(|()| card)
    })?;
    keys::close_dialog(estate, dialog).map(|()| card)
}
