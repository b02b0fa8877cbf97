//! A question from outside the window: its card, and the wait for what comes of it.

use std::thread;
use std::time::{Duration, Instant};

use watchbill_core::base::text;
use watchbill_core::model::advice::{Advice, AdviceRequest, AdviceStage, MOST_TOKENS, TIME_LIMIT};
use watchbill_core::model::approval::{Approval, ApprovalKind, Move};
use watchbill_core::prompts::advice::FREE_ALTERNATIVE;
use watchbill_core::{Code, Error, Result};

use super::settings;
use crate::db::store::{Keep, Tx};
use crate::sessions::registry::{self, Caller};
use crate::sys::{process, window};
use crate::{Estate, guard::approval, peers::peer::far, projects::policy, sessions::sight};

const LOOK_EVERY: Duration = Duration::from_millis(25);
/// Beyond the model's own time: the keychain can ask the owner to unlock it.
const WINDOW_MARGIN: Duration = Duration::from_secs(40);

/// The reasoning lane. Returns once the window has stored an outcome, or can't any more.
pub(crate) fn ask_advice(estate: &Estate, caller: &Caller, peer: &str, question: &str) -> Result<Advice> {
    if far::find(estate, &caller.actor, Some(&caller.project.id), peer)?.is_some() {
        return Err(
            Code::Refused.because("A model can be asked only about a peer on this host.", FREE_ALTERNATIVE)
        );
    }
    let peer = sight::session_for(estate, &caller.actor, peer)?;
    let patience = policy::trusted(&estate.db, &caller.project.id)?.approvals.wait();
    let waiter = process::this();
    let inquiry = estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut inquiry = AdviceRequest {
            project: caller.project.id.clone(),
            asker: caller.actor.session().cloned(),
            waiter,
            ..super::draft(tx, &peer.id, question)?
        };
        if !window::is_open(&estate.layout) {
            return Err(window_closed());
        }
        if settings::grants(tx)?.iter().any(|it| Some(&it.session) == inquiry.asker.as_ref()) {
            inquiry.stage = AdviceStage::Allowed;
        } else if approval::owner_is_away(estate)? {
            return Err(unanswered());
        } else {
            approval::save(tx, &card(tx, caller, &inquiry, &peer.title, patience)?)?;
        }
        super::save(tx, &inquiry).map(|()| inquiry)
    })?;
    await_advice(estate, inquiry, Instant::now() + patience)
}

fn await_advice(estate: &Estate, mut inquiry: AdviceRequest, card_until: Instant) -> Result<Advice> {
    let (mut seen, mut allowed_at) = (None, None);
    loop {
        let version = Some(estate.db.data_version()?);
        let has_news = std::mem::replace(&mut seen, version) != version;
        if has_news {
            inquiry = super::load(&estate.db, &inquiry.id)?;
        }
        let obstacle = match inquiry.stage {
            AdviceStage::Done(outcome) => return outcome,
            _ if !window::is_open(&estate.layout) => Some(window_closed()),
            AdviceStage::Asking if Instant::now() >= card_until => Some(unanswered()),
            AdviceStage::Asking if has_news => end_of_card(estate, &inquiry)?,
            AdviceStage::Asking => None,
            AdviceStage::Allowed | AdviceStage::Sent => {
                let waited = allowed_at.get_or_insert_with(Instant::now).elapsed();
                (waited > TIME_LIMIT + WINDOW_MARGIN).then(|| {
                    Code::Model.because("The window brought no answer in time.", "It was not retried.")
                })
            }
        };
        match obstacle {
            Some(error) => inquiry = estate.db.write(Keep::Fact, |tx| give_up(tx, &inquiry, error))?,
            None => thread::sleep(LOOK_EVERY),
        }
    }
}

fn end_of_card(estate: &Estate, inquiry: &AdviceRequest) -> Result<Option<Error>> {
    let is_open = approval::load(&estate.db, &inquiry.id)?.state.is_open();
    Ok(super::change_under(&estate.db, inquiry)?.or_else(|| (!is_open).then(super::withdrawn)))
}

/// Does nothing if the question has moved on since it was seen, so a last-moment click is not lost.
fn give_up(tx: &Tx, seen: &AdviceRequest, error: Error) -> Result<AdviceRequest> {
    let mut inquiry = super::load(tx, &seen.id)?;
    if inquiry.stage != seen.stage {
        return Ok(inquiry);
    }
    if inquiry.stage == AdviceStage::Asking {
        let mut card = approval::load(tx, &inquiry.id)?;
        if card.state.is_open() {
            approval::advance(tx, &mut card, Move::Withdraw)?;
        }
    }
    inquiry.stage = AdviceStage::Done(Err(error));
    super::save(tx, &inquiry).map(|()| inquiry)
}

fn card(
    tx: &Tx,
    caller: &Caller,
    inquiry: &AdviceRequest,
    peer: &str,
    patience: Duration,
) -> Result<Approval> {
    let asker = registry::load_if_named(tx, inquiry.asker.as_ref())?;
    let AdviceRequest { id, project, adviser, question, .. } = inquiry;
    Ok(Approval {
        session: inquiry.asker.clone(),
        subject: Some(inquiry.peer.to_string()),
        asker: asker.map_or_else(|| "the command line".to_owned(), |session| session.title),
        summary: text::clip(&text::one_line(&format!("Ask a model about {peer}: {question}")), 200),
        detail: question.clone(),
        folder: caller.checkout.clone(),
        reason: format!(
            "This question and what {peer} published go to {} at {}, for an answer of up to {MOST_TOKENS} tokens.",
            adviser.model, adviser.endpoint
        ),
        act: "question to a model".to_owned(),
        deadline: Some(tx.now.plus(patience)),
        waiter: inquiry.waiter,
        ..Approval::new(id.clone(), ApprovalKind::Advice, project.clone(), inquiry.digest(), tx.now)
    })
}

fn window_closed() -> Error {
    Code::Refused.because("Watchbill's window is closed, and only it can ask a model.", FREE_ALTERNATIVE)
}

fn unanswered() -> Error {
    Code::Refused.because("The owner is not there to allow the cost. Nothing was sent.", FREE_ALTERNATIVE)
}
