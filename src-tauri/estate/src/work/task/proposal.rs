//! The card on which the owner approves the tasks that a session has proposed together.

use std::path::Path;

use watchbill_core::Result;
use watchbill_core::base::{frame::Framed, id::Digest};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::task::{Task, TaskMove, TaskState};

use super::{add, load, save};
use crate::{db::store::Tx, guard::approval, sessions::registry};

pub(super) fn offer(tx: &Tx, tasks: &[Task], folder: &Path) -> Result<()> {
    let Some(first) = tasks.first() else { return Ok(()) };
    let ids: Vec<&str> = tasks.iter().map(|it| it.id.as_str()).collect();
    let card = |digest| Approval {
        session: first.proposer.clone(),
        subject: Some(ids.join(" ")),
        asker: first.author.clone(),
        folder: folder.to_owned(),
        ..Approval::new(crate::new_id(), ApprovalKind::Task, first.project.clone(), digest, tx.now)
    };
    let card = if let [only] = tasks {
        Approval {
            summary: format!("{}: {}", only.id, only.spec.title),
            detail: only.spec.in_quoted_words(),
            reason: "A session proposes this task. Approving it lets Watchbill run its commands.".to_owned(),
            act: "task".to_owned(),
            ..card(only.digest.clone())
        }
    } else {
        let each: Vec<String> =
            tasks.iter().map(|it| format!("{}\n{}", it.id, it.spec.for_bystander())).collect();
        let digests: Vec<&str> = tasks.iter().map(|it| it.digest.as_str()).collect();
        Approval {
            summary: format!("{}: {}, and {} more", first.id, first.spec.title, tasks.len() - 1),
            detail: each.join("\n"),
            reason: "A session proposes these tasks. Approving them lets Watchbill run their commands."
                .to_owned(),
            act: format!("{} tasks", tasks.len()),
            ..card(Digest::of_parts(&digests))
        }
    };
    approval::save(tx, &card)
}

/// A card approves only what it shows. So once one of its tasks is edited or stopped, a new card takes its place.
pub(super) fn renew(tx: &Tx, changed: &Task) -> Result<()> {
    let open = approval::open_of_kind(tx, &changed.project, ApprovalKind::Task)?;
    let Some(mut card) = open.into_iter().find(|card| ids_on(card).any(|id| id == changed.id.as_str()))
    else {
        return Ok(());
    };
    let now =
        |id| if id == changed.id.as_str() { Ok(changed.clone()) } else { load(tx, &changed.project, id) };
    let mut tasks = ids_on(&card).map(now).collect::<Result<Vec<_>>>()?;
    tasks.retain(|it| it.state == TaskState::Pending);
    approval::advance(tx, &mut card, Move::Withdraw)?;
    offer(tx, &tasks, &card.folder)
}

/// The owner has pressed a button on the card.
pub(crate) fn decided(tx: &Tx, card: &Approval) -> Result<()> {
    let is_denied = card.state == ApprovalState::Denied;
    let (verdict, mut told) = (if is_denied { "denied" } else { "approved" }, Framed::default());
    for id in ids_on(card) {
        let mut task = load(tx, &card.project, id)?;
        if is_denied {
            task.advance(TaskMove::Stop)?;
        } else {
            task.approved_at = Some(tx.now);
            add::release_if_due(tx, &mut task)?;
        }
        told = told.then(task.decision(verdict));
        save(tx, &task, &format!("was {verdict}"))?;
    }
    registry::tell(tx, card.session.as_ref(), told.then(card.owners_words()))
}

fn ids_on(card: &Approval) -> impl Iterator<Item = &str> {
    card.subject.as_deref().unwrap_or_default().split_whitespace()
}
