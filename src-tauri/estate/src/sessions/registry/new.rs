//! A session's first row, and where it is.

use std::path::Path;

use watchbill_core::Result;
use watchbill_core::model::project::{Head, Project, TreeState};
use watchbill_core::model::session::{Isolation, Session, Status};
use watchbill_core::model::{harness::Harness, health::Health};

use crate::db::store::Tx;

/// A session of which nothing is known yet.
pub(crate) fn blank(
    tx: &Tx,
    project: &Project,
    checkout: &Path,
    harness: Harness,
    thread: &str,
) -> Result<Session> {
    Ok(Session {
        id: crate::new_id(),
        host_id: super::host(tx)?,
        harness,
        thread_id: thread.to_owned(),
        project: project.id.clone(),
        title: String::new(),
        renamed: false,
        role: String::new(),
        task: None,
        scope: None,
        status: Status::Idle,
        is_history: false,
        health: Health::Unknown,
        vitals: Default::default(),
        quota: Default::default(),
        release: None,
        gate: None,
        checkpoint: None,
        action: None,
        checkout: checkout.to_owned(),
        isolation: Isolation::SharedReadOnly,
        branch: None,
        base: None,
        head: None,
        model: None,
        model_asked: None,
        terminal: None,
        pane: None,
        fence: None,
        process: None,
        predecessor: None,
        watch_only: false,
        started_at: tx.now,
        last_seen_at: tx.now,
        turn_started_at: None,
        closed_at: None,
        ending: None,
        touched: Vec::new(),
        tracking: Default::default(),
    })
}

/// Notes the checkout that a session is in, and where that checkout's HEAD is.
pub(crate) fn place(session: &mut Session, project: &Project, checkout: &Path, head: Head) {
    let is_first_look = session.last_seen_at == session.started_at && session.head.is_none();
    if session.checkout != checkout || is_first_look {
        session.checkout = checkout.to_owned();
        session.base = head.commit.clone();
        let is_shared = checkout == project.root;
        session.isolation = if is_shared { Isolation::SharedReadOnly } else { Isolation::IsolatedWorktree };
    }
    if (&session.branch, &session.head) != (&head.branch, &head.commit) {
        session.tracking.believe(&TreeState { head: head.clone(), ..TreeState::default() });
    }
    (session.branch, session.head) = (head.branch, head.commit);
}
