//! The reasoning lane. A session asks and waits; the window allows, calls the model and stores what came of it.

mod ask;
mod settings;

use serde_json::Value;
use watchbill_core::base::id::{ApprovalId, Digest, ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::advice::{self, Advice, AdviceRequest, AdviceStage, Adviser, CallFailure};
use watchbill_core::model::approval::{Approval, ApprovalState};
use watchbill_core::model::{event::Topic, peer::Consultation, session::Session};
use watchbill_core::prompts::{advice::FREE_ALTERNATIVE, handoff::SUMMARY_QUESTION};
use watchbill_core::{Code, Error, Result};

use crate::db::store::{Db, Keep, Tx, json, word};
use crate::sessions::{registry, spend};
use crate::{Estate, db::index, sys::process, sys::window::Window};

pub use self::settings::{advice_settings, set_adviser};
pub(crate) use self::{
    ask::ask_advice,
    settings::{end_grant, grant_advice, revoke_advice},
};

/// The owner's own question. Pressing the button is the consent, so it is to be sent at once.
pub fn begin_advice(estate: &Estate, _: &Window, peer: &SessionId, question: &str) -> Result<AdviceRequest> {
    estate.db.write(Keep::Fact, |tx| {
        let inquiry =
            AdviceRequest { stage: AdviceStage::Sent, is_uncounted: true, ..draft(tx, peer, question)? };
        save(tx, &inquiry).map(|()| inquiry)
    })
}

/// The same for a summary of a session's work. `work` is from its conversation, so it is sent and not stored.
pub(crate) fn begin_summary(
    estate: &Estate,
    _: &Window,
    of: &Session,
    work: String,
) -> Result<AdviceRequest> {
    estate.db.write(Keep::Fact, |tx| {
        let inquiry = AdviceRequest {
            id: crate::new_id(),
            stage: AdviceStage::Sent,
            project: of.project.clone(),
            asker: None,
            waiter: None,
            peer: of.id.clone(),
            snapshot_digest: Digest::of(&work),
            snapshot: String::new(),
            question: SUMMARY_QUESTION.to_owned(),
            adviser: adviser(tx)?,
            is_uncounted: true,
            is_summary: true,
        };
        save(tx, &inquiry).map(|()| AdviceRequest { snapshot: work, ..inquiry })
    })
}

/// Hands each allowed question over once, unless what was allowed has changed or its asker has gone.
pub fn take_advice_requests(estate: &Estate, _: &Window) -> Result<Vec<AdviceRequest>> {
    const ALLOWED: &str = "SELECT doc FROM inquiries WHERE stage = 'allowed'";
    if estate.db.doc::<AdviceRequest>(ALLOWED, ())?.is_none() {
        return Ok(Vec::new());
    }
    estate.db.write(Keep::Fact, |tx| {
        let mut taken: Vec<AdviceRequest> = tx.docs(ALLOWED, ())?;
        for inquiry in &mut taken {
            let is_orphan = inquiry.waiter.is_some_and(|waiter| !process::is_alive(waiter));
            match change_under(tx, inquiry)?.or_else(|| is_orphan.then(withdrawn)) {
                Some(error) => inquiry.stage = AdviceStage::Done(Err(error)),
                None => (inquiry.stage, inquiry.is_uncounted) = (AdviceStage::Sent, true),
            }
            save(tx, inquiry)?;
        }
        taken.retain(|inquiry| inquiry.stage == AdviceStage::Sent);
        Ok(taken)
    })
}

/// Counts the tokens whether or not the answer is kept.
pub fn finish_advice(
    estate: &Estate,
    _: &Window,
    id: &ApprovalId,
    reply: std::result::Result<Value, CallFailure>,
) -> Result<Advice> {
    estate.db.write(Keep::Fact, |tx| {
        let mut inquiry = load(tx, id)?;
        let tokens = reply.as_ref().ok().and_then(advice::tokens_in);
        inquiry.is_uncounted = reply.as_ref().map_or_else(CallFailure::may_have_cost, |_| tokens.is_none());
        if let Some(tokens) = tokens {
            spend::charge_advice(tx, &inquiry, tokens)?;
        }
        let outcome = match &reply {
            Err(mishap) => Err(mishap.clone().explained(&inquiry.adviser)),
            Ok(_) if !inquiry.is_summary && has_republished(tx, &inquiry)? => {
                Err(republished("The answer was dropped."))
            }
            Ok(reply) => inquiry.advice_in(reply),
        };
        inquiry.stage = AdviceStage::Done(outcome.clone());
        tx.event(Topic::Spend, &inquiry.project, None, "")?;
        save(tx, &inquiry).map(|()| outcome)
    })?
}

/// Carries the owner's button from a card to its question.
pub(crate) fn decided(tx: &Tx, card: &Approval) -> Result<()> {
    let stage = match card.state {
        ApprovalState::Denied => AdviceStage::Done(Err(
            Code::Refused.because("The owner declined to ask a model.", FREE_ALTERNATIVE)
        )),
        _ => AdviceStage::Allowed,
    };
    save(tx, &AdviceRequest { stage, ..load(tx, &card.id)? })
}

/// Whose questions may have cost tokens that nobody counted. `None` is the owner.
pub(crate) fn uncounted(db: &Db, project: &ProjectId, since: Timestamp) -> Result<Vec<Option<SessionId>>> {
    let sql = "SELECT DISTINCT doc ->> 'asker' FROM inquiries WHERE project = ? AND at >= ? AND doc ->> 'is_uncounted'";
    db.all(sql, (project.as_str(), since.unix_millis()), |row| word(row, 0))
}

fn draft(db: &Db, peer: &SessionId, question: &str) -> Result<AdviceRequest> {
    let peer = registry::load(db, peer)?;
    let about = Consultation::of(&peer, index::published(db, &peer.id)?);
    let question = advice::question(question, &about)?.to_owned();
    Ok(AdviceRequest {
        id: crate::new_id(),
        stage: AdviceStage::Asking,
        project: peer.project,
        asker: None,
        waiter: None,
        peer: peer.id,
        snapshot: about.in_words(),
        snapshot_digest: about.snapshot.digest,
        question,
        adviser: adviser(db)?,
        is_uncounted: false,
        is_summary: false,
    })
}

fn adviser(db: &Db) -> Result<Adviser> {
    settings::adviser(db)?.ok_or_else(|| {
        Code::Refused.because("No model is set.", "The owner can set one in Settings, under Model.")
    })
}

/// Why a question that has not been sent is no longer the one that was asked.
fn change_under(db: &Db, inquiry: &AdviceRequest) -> Result<Option<Error>> {
    if has_republished(db, inquiry)? {
        return Ok(Some(republished("Nothing was sent.")));
    }
    let is_other_model = settings::adviser(db)?.as_ref() != Some(&inquiry.adviser);
    Ok(is_other_model.then(|| {
        Code::Stale.because("The owner changed the model meanwhile. Nothing was sent.", "Ask again.")
    }))
}

fn has_republished(db: &Db, inquiry: &AdviceRequest) -> Result<bool> {
    Ok(index::published(db, &inquiry.peer)?.digest() != inquiry.snapshot_digest)
}

fn republished(effect: &str) -> Error {
    Code::Stale.because(
        format!("The peer published again meanwhile. {effect}"),
        "Read its new snapshot, and ask again if you still need to.",
    )
}

fn withdrawn() -> Error {
    Code::Stale.because("The question was withdrawn. Nothing was sent.", FREE_ALTERNATIVE)
}

fn load(db: &Db, id: &ApprovalId) -> Result<AdviceRequest> {
    db.doc("SELECT doc FROM inquiries WHERE id = ?", [id.as_str()])?.ok_or_else(|| {
        Code::NotFound.because(format!("{id} is no question to a model."), "Look in the Inbox again.")
    })
}

fn save(tx: &Tx, inquiry: &AdviceRequest) -> Result<()> {
    tx.run(
        "INSERT OR REPLACE INTO inquiries VALUES (?1, ?2, ?3, ?4 ->> '$.stage.name', ?4)",
        (inquiry.id.as_str(), inquiry.project.as_str(), tx.now.unix_millis(), json(inquiry)?),
    )?;
    tx.event(Topic::Advice, &inquiry.project, None, "")
}
