//! A harness's own prompt, as a card. Only an answer from the Inbox is kept: any other card is removed.

use std::{path::Path, time::Instant};

use watchbill_core::base::id::{ApprovalId, Digest};
use watchbill_core::base::text;
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::hook::{Reply, Tool};
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::steering::{AgentOption, AgentQuestion, Asking};
use watchbill_core::model::{event::Topic, hook::dialog::Dialog, session::dialogs::ShownDialog};
use watchbill_core::rules::tool_input;
use watchbill_core::{Code, Result, model, prompts};
use watchbill_gate::secret;
use watchbill_harness::adapter;

use super::{find, wait};
use crate::db::store::{Db, Keep, Tx};
use crate::{Estate, sessions::registry, sys::process};

/// More than this is not shown, and what is not shown can't be approved.
const SHOWN_BYTES: usize = 64 * 1024;

pub struct Prompt<'a> {
    pub dialog: &'a Dialog,
    pub folder: &'a Path,
    /// The key of the session's wait.
    pub waiter: String,
    /// The hook may wait for the Inbox.
    pub can_wait: bool,
    pub is_reached_by_keys: bool,
}

/// Returns the owner's answer, or nothing by `deadline`, which leaves the question to the terminal.
pub(crate) fn relay(estate: &Estate, session: &Session, prompt: Prompt, deadline: Instant) -> Result<Reply> {
    let card = card(session, &prompt);
    let call = prompt
        .dialog
        .tool
        .as_ref()
        .filter(|it| card.waiter.is_some() && it.runs_beside_others())
        .map(Tool::identity);
    estate.db.write(Keep::Activity, |tx| {
        let mut session = registry::load(tx, &session.id)?;
        // It can have been answered already.
        if session.tracking.waits.iter().any(|wait| wait.key == prompt.waiter) {
            let dialogs = &mut session.tracking.dialogs;
            dialogs.retain(|it| it.waiter != prompt.waiter || it.call.is_some());
            dialogs.push(ShownDialog {
                card: card.id.clone(),
                waiter: prompt.waiter.clone(),
                call,
                is_answered: false,
            });
            registry::save(tx, &session)?;
            super::save(tx, &card)?;
        }
        Ok(())
    })?;
    if card.waiter.is_none() {
        return Ok(Reply::Nothing);
    }
    wait::wait_while(estate, deadline, || {
        Ok(find(&estate.db, &card.id)?.is_some_and(|it| it.state.is_open() && it.waiter.is_some()))
    })?;
    estate.db.write(Keep::Fact, |tx| conclude(tx, session, &card.id, &prompt.waiter))
}

/// Removes the cards of dialogs that have gone.
pub(super) fn settle_prompts(estate: &Estate) -> Result<()> {
    let sql = "SELECT doc FROM approvals WHERE state = 'WAITING' AND doc ->> 'kind' = 'prompt'";
    for card in estate.db.docs::<Approval>(sql, ())? {
        if estate.db.if_readable(is_showing(&estate.db, &card))? == Some(false) {
            estate.db.write(Keep::Activity, |tx| remove(tx, &card))?;
        }
    }
    Ok(())
}

fn card(session: &Session, Prompt { dialog, folder, can_wait, is_reached_by_keys, .. }: &Prompt) -> Approval {
    let (act, detail, rest) = match &dialog.tool {
        Some(Tool::Shell { command }) => (
            "command",
            secret::mask_command(command),
            tool_input::readable(&dialog.input, &["command", "description"]),
        ),
        Some(Tool::Question(Asking::Plan(plan))) => ("plan", secret::mask(plan), String::new()),
        Some(Tool::Question(_)) => ("question", String::new(), String::new()),
        Some(Tool::Edit { .. }) => ("edit", tool_input::readable(&dialog.input, &[]), String::new()),
        Some(_) => ("tool call", tool_input::readable(&dialog.input, &[]), String::new()),
        None => ("question", String::new(), String::new()),
    };
    let name_of = |path: &std::path::PathBuf| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let (id, now): (ApprovalId, _) = (crate::new_id(), crate::now());
    let digest = Digest::of_parts(&[id.as_str(), &dialog.input]);
    let is_whole = detail.len().max(rest.len()) <= SHOWN_BYTES;
    Approval {
        session: Some(session.id.clone()),
        asker: session.title.clone(),
        summary: dialog.tool.as_ref().map_or_else(|| dialog.describe(), |tool| tool.describe(name_of)),
        detail: text::clip(&detail, SHOWN_BYTES),
        reason: text::clip(&rest, SHOWN_BYTES),
        folder: folder.to_path_buf(),
        act: act.to_owned(),
        questions: match &dialog.tool {
            Some(Tool::Question(Asking::Questions(asked))) => asked.iter().map(masked).collect(),
            _ => Vec::new(),
        },
        waiter: process::this().filter(|_| *can_wait && is_whole),
        is_reached_by_keys: *is_reached_by_keys && is_whole,
        yes_takes_a_key: act == "plan" && adapter(session.harness).waking.plan_yes.is_some(),
        ..Approval::new(id, ApprovalKind::Prompt, session.project.clone(), digest, now)
    }
}

fn masked(question: &AgentQuestion) -> AgentQuestion {
    let option = |it: &AgentOption| AgentOption {
        label: secret::mask(&it.label),
        description: secret::mask(&it.description),
    };
    AgentQuestion {
        text: secret::mask(&question.text),
        options: question.options.iter().map(option).collect(),
        ..*question
    }
}

/// What the wait came to. It is settled under the write lock, so a last-moment click is not lost.
fn conclude(tx: &Tx, session: &Session, id: &ApprovalId, waiter: &str) -> Result<Reply> {
    let Some(mut card) = find(tx, id)? else { return Ok(Reply::Nothing) };
    let reply = match card.state {
        ApprovalState::Approved if !card.answers.is_empty() => {
            let answers = card.answers.clone();
            card.answers = answers.iter().map(|it| secret::mask(it)).collect();
            super::advance(tx, &mut card, Move::Use)?;
            let told = prompts::steering::answers(&card.questions, &answers);
            Reply::Answers(answers, told)
        }
        ApprovalState::Approved => {
            super::advance(tx, &mut card, Move::Use)?;
            Reply::Allow(prompts::approval::dialog_approved())
        }
        ApprovalState::Denied => card.reply(None),
        _ => {
            card.waiter = None;
            super::save(tx, &card)?;
            Reply::Nothing
        }
    };
    let mut session = registry::load(tx, &session.id)?;
    let dialogs = &mut session.tracking.dialogs;
    let own = dialogs.iter_mut().filter(|it| it.card == *id);
    match reply {
        Reply::Nothing => own.for_each(|it| it.call = None),
        Reply::Allow(_) => own.for_each(|it| it.is_answered = true),
        _ => dialogs.retain(|it| it.card != *id),
    }
    if reply != Reply::Nothing && !model::session::dialogs::is_pending(dialogs, waiter) {
        session.observe(StatusEvent::DoneWaiting(waiter.to_owned()), tx.now);
    }
    registry::record(tx, &session, "").map(|()| reply)
}

fn is_showing(db: &Db, card: &Approval) -> Result<bool> {
    let Some(session) = &card.session else { return Ok(false) };
    let is_listed = registry::load(db, session)?.tracking.dialogs.iter().any(|it| it.card == card.id);
    Ok(is_listed && card.waiter.is_none_or(process::is_alive))
}

/// Leaves a card that has changed since it was seen.
fn remove(tx: &Tx, card: &Approval) -> Result<()> {
    if find(tx, &card.id)?.as_ref() != Some(card) {
        return Ok(());
    }
    tx.run("DELETE FROM approvals WHERE id = ?", [card.id.as_str()])?;
    if let Some(id) = &card.session {
        let mut session = registry::load(tx, id)?;
        session.tracking.dialogs.retain(|it| it.card != card.id);
        registry::save(tx, &session)?;
    }
    tx.event(Topic::Approvals, &card.project, card.session.as_ref(), "A prompt has left its terminal")
}

/// Refuses a button whose answer would reach no dialog.
pub(crate) fn require_listener(db: &Db, card: &Approval) -> Result<()> {
    let has_route = card.waiter.is_some() || card.is_reached_by_keys;
    if card.kind != ApprovalKind::Prompt || has_route && is_showing(db, card)? {
        return Ok(());
    }
    Err(Code::Stale.because(
        "This prompt can't be answered from here any more.",
        "Nothing was sent. If it still shows in the session's terminal, answer it there.",
    ))
}
