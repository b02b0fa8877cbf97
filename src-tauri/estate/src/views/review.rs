//! What a session has changed.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use watchbill_core::Result;
use watchbill_core::base::{id::SessionId, text, time::Timestamp};
use watchbill_core::model::review::{LinesChanged, SessionChanges, Span};
use watchbill_core::model::{point::PointId, session::Session};

use crate::guard::points::{LineCounts, Store, Trail};
use crate::{Estate, db::open, projects::project, sessions::registry, work::worktree};

const FILES_NAMED: usize = 5;
const THINNED: &str = "Restore points of that time have been thinned. Files that someone else changed in the same hour \
    may be missing, or hold that writer's lines.";

/// The window asks after every change of any session, so each one's count is carried on from its last point.
static COUNTED: Mutex<BTreeMap<SessionId, Counted>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Counted {
    /// The session's newest point, or 0, when it was counted.
    newest: Option<PointId>,
    trail: Trail,
    by_file: LineCounts,
    /// `None` where points don't reach back to its first change.
    sum: Option<[u32; 3]>,
}

pub(crate) fn changes(estate: &Estate, id: &SessionId, span: Span) -> Result<SessionChanges> {
    let session = registry::load(&estate.db, id)?;
    session.must_have_been_seen()?;
    let Some(first) = first_change_at(&session) else {
        return Ok(SessionChanges { is_own: true, ..SessionChanges::default() });
    };
    let project = project::get(estate, &session.project)?;
    let (store, mut trail) = (Store::existing(estate, &project)?, Trail::default());
    if let Some(store) = &store {
        store.follow(&session, [first, end_of(&session)], &mut trail)?;
    }
    let (mut start, mut caveats) = (first, Vec::new());
    if let Some(last) = trail.last_change_at().filter(|_| span == Span::Turn) {
        let began = session.tracking.turn_around(last);
        caveats.extend(
            began
                .is_none()
                .then(|| "It is not known when that turn began, so this is the whole session.".to_owned()),
        );
        start = began.unwrap_or(first);
        trail.keep_from(start);
    }
    let is_covered = store.as_ref().map_or(Ok(false), |it| it.reaches_back_to(start))?;
    if !is_covered && project.is_git {
        let caveats = vec![
            "No restore point is as old as these changes, so this is all that has changed in its \
            checkout since it came there, whoever changed it."
                .to_owned(),
        ];
        return Ok(SessionChanges {
            changes: worktree::changes(&session)?,
            is_own: false,
            caveats,
            overtaken: Vec::new(),
        });
    }
    caveats.extend(
        (!is_covered)
            .then(|| "No restore point is as old as its first changes, so those are missing.".to_owned()),
    );
    caveats.extend(trail.thinned_until.map(|_| THINNED.to_owned()));
    let diff = store.map(|it| it.diff_of(&trail, &session.checkout)).transpose()?.unwrap_or_default();
    for (files, caveat) in [
        (&diff.contested, "Another session's command ran at the same time, and may have made the changes to"),
        (&diff.mixed, "Someone else's edits lie within its own lines, and are shown too, in"),
        (&diff.overtaken, "Its lines have been changed since, and are shown as it left them, in"),
    ] {
        caveats
            .extend((!files.is_empty()).then(|| format!("{caveat} {}.", text::some_of(files, FILES_NAMED))));
    }
    Ok(SessionChanges { changes: diff.changes, is_own: true, caveats, overtaken: diff.overtaken })
}

/// Of the sessions that `registry::recent_sessions` lists, those that are known to have changed anything.
pub(crate) fn lines_changed(estate: &Estate) -> Result<Vec<LinesChanged>> {
    let mut sessions = registry::recent_sessions(estate)?;
    sessions.retain(|it| first_change_at(it).is_some());
    let mut counted = COUNTED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut earlier = std::mem::take(&mut *counted);
    for project in project::projects(estate)? {
        let theirs: Vec<_> = sessions.iter().filter(|it| it.project == project.id).collect();
        let mut count_all = || {
            let Some(store) = Store::existing(estate, &project)? else { return Ok(()) };
            let newest = store.newest_by_session()?;
            theirs.iter().try_for_each(|session| {
                let known = earlier.remove(&session.id).unwrap_or_default();
                let known = count(&store, session, newest.get(&session.id).copied().unwrap_or(0), known)?;
                counted.insert(session.id.clone(), known);
                Ok(())
            })
        };
        if !theirs.is_empty() {
            open::apart(estate, count_all())?;
        }
    }
    let line = |(session, known): (&SessionId, &Counted)| {
        let [files, added, removed] = known.sum.filter(|sum| sum[0] > 0)?;
        Some(LinesChanged { session: session.clone(), files, added, removed })
    };
    Ok(counted.iter().filter_map(line).collect())
}

fn count(store: &Store, session: &Session, newest: PointId, mut known: Counted) -> Result<Counted> {
    if known.newest == Some(newest) {
        return Ok(known);
    }
    // Points have gone, or what git ignores may be different.
    if known.newest > Some(newest) || session.touched.first().is_some_and(|it| it.ends_with(".gitignore")) {
        known = Counted::default();
    }
    let first = first_change_at(session).unwrap_or(session.started_at);
    if known.sum.is_some() || store.reaches_back_to(first)? {
        store.follow(session, [first, end_of(session)], &mut known.trail)?;
        known.sum = Some(store.count(&known.trail, &mut known.by_file)?);
    }
    Ok(Counted { newest: Some(newest), ..known })
}

/// No later than its first change. `None` if it has made no call that could change a file.
pub(super) fn first_change_at(session: &Session) -> Option<Timestamp> {
    let has_written = session.tracking.last_write_at.is_some() || !session.touched.is_empty();
    session.tracking.changing_turns.first().copied().or(has_written.then_some(session.started_at))
}

fn end_of(session: &Session) -> Timestamp {
    session.closed_at.map_or_else(crate::now, |at| at.max(session.last_seen_at))
}
