//! All that waits for the owner, in every project, and the one count of it.

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::{Type, id::SessionId};
use watchbill_core::model::concern::{Concern, ConcernKind};
use watchbill_core::model::event::Topic;
use watchbill_core::model::session::{Ending, FenceKind, Session};
use watchbill_core::rules::concern;

use crate::db::store::{Db, Keep, Tx};
use crate::sessions::{launch, registry};
use crate::work::handoff;
use crate::work::task::{self, TaskSummary};
use crate::{Estate, db::goals, guard::approval, projects::project};

/// The topics whose events can change what waits.
pub const TOPICS: [Topic; 9] = [
    Topic::Approvals,
    Topic::Sessions,
    Topic::Tasks,
    Topic::Handoffs,
    Topic::Launches,
    Topic::Leases,
    Topic::Goal,
    Topic::Policy,
    Topic::Projects,
];

/// It is read again at each of a session's calls, so the requests themselves, with their history, are read apart.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Attention {
    /// The open requests, the tasks and the concerns together.
    pub count: u32,
    pub tasks: Vec<TaskSummary>,
    /// Most pressing first.
    pub concerns: Vec<Concern>,
}

/// A session that was killed in the middle of a turn, until it is resumed or dismissed.
#[derive(Serialize, Deserialize)]
struct Death {
    session: SessionId,
    last_action: Option<String>,
}

pub fn attention(estate: &Estate) -> Result<Attention> {
    let (db, open) = (&estate.db, approval::open_approvals(estate)?);
    let projects = project::projects(estate)?;
    let connected: Vec<_> = projects.iter().filter(|it| !it.disconnected).map(|it| it.id.clone()).collect();
    let mut tasks = task::waiting_for_owner(db)?;
    tasks.retain(|it| connected.contains(&it.project));

    let mut concerns = stalled_handoffs(db)?;
    for launch in launch::launches(estate)? {
        let has_stalled = |id: &str| concerns.iter().any(|it| it.subject.as_deref() == Some(id));
        let is_counted = launch.handoff.as_ref().is_some_and(|id| has_stalled(id.as_str()))
            || tasks.iter().any(|it| it.project == launch.project && launch.task.as_ref() == Some(&it.id));
        let resumed = db.if_readable(registry::by_thread(db, launch.harness, &launch.thread_id))?.flatten();
        concerns.extend(concern::of_launch(&launch, resumed.as_ref()).filter(|_| !is_counted));
    }
    concerns.extend(deaths(db)?);
    for project in &projects {
        let goal = db.if_readable(goals::load(db, &project.id))?;
        concerns.extend(goal.and_then(|goal| concern::of_goal(&project.id, &goal)));
    }
    for found in registry::live(db)?.iter().flat_map(|session| concern::of_live(session, &open)) {
        let dismissed = db.if_readable(db.get::<String>(&row_of(&found)))?.flatten();
        concerns.extend(Some(found).filter(|it| dismissed.as_ref() != Some(&it.key)));
    }
    concerns.retain(|it| connected.contains(&it.project));
    concerns.sort_by_key(|it| it.kind);
    Ok(Attention { count: (open.len() + tasks.len() + concerns.len()) as u32, tasks, concerns })
}

/// Puts a concern away until it arises anew. One that has left already is no fault.
pub(crate) fn dismiss(estate: &Estate, key: &str) -> Result<()> {
    let found = attention(estate)?.concerns.into_iter().find(|it| it.key == key && it.can_dismiss);
    let Some(found) = found else { return Ok(()) };
    estate.db.write(Keep::Fact, |tx| {
        match found.kind {
            ConcernKind::Died => tx.unset(&row_of(&found))?,
            _ => tx.set(&row_of(&found), &found.key)?,
        }
        tx.event(Topic::Sessions, &found.project, None, "")
    })
}

/// Call it before the session is marked closed, while it still shows its turn. A worker's death is its task's to tell.
pub(crate) fn session_closed(tx: &Tx, session: &Session, ending: Ending) -> Result<()> {
    let row = |kind| row_of(&concern::about(session, kind, "", tx.now));
    ConcernKind::ALL.iter().try_for_each(|kind| tx.unset(&row(*kind)))?;
    if ending == Ending::Killed && session.turn_started_at.is_some() && session.tracking.assignment.is_none()
    {
        tx.set(
            &row(ConcernKind::Died),
            &Death { session: session.id.clone(), last_action: session.action.clone() },
        )?;
    }
    Ok(())
}

/// It holds a death, or for any other kind the key that was dismissed. Forgetting a project finds it by that project's id.
fn row_of(concern: &Concern) -> String {
    format!(
        "inbox/{}/{}/{}",
        concern.kind,
        concern.project,
        concern.session.as_ref().map_or("", SessionId::as_str)
    )
}

fn deaths(db: &Db) -> Result<Vec<Concern>> {
    let mut concerns = Vec::new();
    for death in
        db.docs::<Death>("SELECT doc FROM named WHERE name GLOB 'inbox/died/*' ORDER BY rowid", ())?
    {
        let is_left = |it: &Session| {
            !it.is_live() && !it.is_fenced(FenceKind::HandingOver) && !it.is_fenced(FenceKind::Archived)
        };
        if let Some(session) = db.if_readable(registry::load(db, &death.session))?.filter(is_left) {
            let detail = death.last_action.map(|it| format!("Last seen: {it}")).unwrap_or_default();
            concerns.push(concern::about(&session, ConcernKind::Died, &detail, session.last_seen_at));
        }
    }
    Ok(concerns)
}

fn stalled_handoffs(db: &Db) -> Result<Vec<Concern>> {
    let mut concerns = Vec::new();
    for stalled in handoff::stalled(db)? {
        let Some(source) = db.if_readable(registry::load(db, &stalled.source))? else { continue };
        let since = stalled.steps.approved.unwrap_or(stalled.steps.drafted);
        let concern =
            concern::about(&source, ConcernKind::Handoff, &stalled.problem.unwrap_or_default(), since);
        concerns.push(Concern { subject: Some(stalled.id.to_string()), ..concern });
    }
    Ok(concerns)
}
