//! Notices overlaps between live sessions as they arise, and lists those that stand.

use std::collections::BTreeMap;

use watchbill_core::base::id::SessionId;
use watchbill_core::model::overlap::{Overlap, OverlapKind};
use watchbill_core::model::session::{FenceKind, Session};
use watchbill_core::model::{event::Topic, peer::Published};
use watchbill_core::rules::overlap;
use watchbill_core::{Result, prompts};

use crate::db::store::{Db, Tx, word};
use crate::{Estate, sessions::registry, sessions::sight::sees};

/// Each pair once for each kind, across projects.
pub fn overlaps(estate: &Estate) -> Result<Vec<Overlap>> {
    let mut live = super::live(&estate.db)?;
    live.retain(|(session, _)| is_at_work(session));
    let mut overlaps = Vec::new();
    for (at, (one, ours)) in live.iter().enumerate() {
        let mut files = files_shared_with(&estate.db, one)?;
        for (other, theirs) in &live[at + 1..] {
            let works = ours.work().zip(theirs.work());
            let possible = works.map(|it| overlap::shared(it.0, it.1, one.project == other.project));
            for (kind, shared) in
                [(OverlapKind::Seen, files.remove(&other.id)), (OverlapKind::Possible, possible)]
            {
                let found = shared.filter(|shared| !shared.is_empty());
                overlaps.extend(found.map(|shared| Overlap {
                    kind,
                    sessions: (one.id.clone(), other.id.clone()),
                    shared,
                }));
            }
        }
    }
    Ok(overlaps)
}

/// A session that has handed its work off would always overlap with its successor.
fn is_at_work(session: &Session) -> bool {
    !session.is_fenced(FenceKind::Archived)
}

/// The caller saves `session`, here and in `note_touched`.
pub(super) fn note_published(tx: &Tx, session: &mut Session, published: &Published) -> Result<()> {
    let Some(ours) = published.work() else { return Ok(()) };
    for (peer, theirs) in super::live(tx)? {
        let Some(theirs) = theirs.work().filter(|_| peer.id != session.id) else { continue };
        // Each hears it in its own words.
        let is_same_project = peer.project == session.project;
        let shared =
            [overlap::shared(ours, theirs, is_same_project), overlap::shared(theirs, ours, is_same_project)];
        if !shared[0].is_empty() {
            tell_both(tx, session, &peer.id, OverlapKind::Possible, [&shared[0], &shared[1]])?;
        }
    }
    Ok(())
}

/// `path` is within the checkout, so the same file in another worktree has the same one.
pub(crate) fn note_touched(tx: &Tx, session: &mut Session, path: &str) -> Result<()> {
    let (project, id) = (session.project.clone(), session.id.clone());
    let row = [project.as_str(), path, id.as_str()];
    if !session.is_live() || tx.run("INSERT OR IGNORE INTO touches VALUES (?, ?, ?)", row)? == 0 {
        return Ok(());
    }
    let others = "SELECT session FROM touches WHERE project = ? AND path = ? AND session != ?";
    let shared = [path.to_owned()];
    for peer in tx.all(others, row, |row| word::<SessionId>(row, 0))? {
        tell_both(tx, session, &peer, OverlapKind::Seen, [&shared, &shared])?;
    }
    Ok(())
}

pub(crate) fn session_closed(tx: &Tx, session: &Session) -> Result<()> {
    tx.run(
        "DELETE FROM touches WHERE project = ? AND session = ?",
        [session.project.as_str(), session.id.as_str()],
    )?;
    tx.event(Topic::Peers, &session.project, None, "")
}

pub(super) fn files_shared_with(db: &Db, session: &Session) -> Result<BTreeMap<SessionId, Vec<String>>> {
    let mut by_peer = BTreeMap::<_, Vec<_>>::new();
    if session.touched.is_empty() {
        return Ok(by_peer);
    }
    let sql = "SELECT theirs.session, path FROM touches AS ours JOIN touches AS theirs USING (project, path)
               WHERE project = ?1 AND ours.session = ?2 AND theirs.session != ?2";
    for (peer, path) in
        db.all(sql, [session.project.as_str(), session.id.as_str()], |row| Ok((word(row, 0)?, row.get(1)?)))?
    {
        by_peer.entry(peer).or_default().push(path);
    }
    Ok(by_peer)
}

fn tell_both(
    tx: &Tx,
    session: &mut Session,
    peer: &SessionId,
    kind: OverlapKind,
    shared: [&[String]; 2],
) -> Result<()> {
    let mut peer = registry::load(tx, peer)?;
    if !is_at_work(&peer) {
        return Ok(());
    }
    if sees(tx, &session.project, &peer.project)? {
        prompts::overlap::tell_once(session, &peer, kind, shared[0]);
    }
    if sees(tx, &peer.project, &session.project)?
        && prompts::overlap::tell_once(&mut peer, session, kind, shared[1])
    {
        registry::save(tx, &peer)?;
    }
    tx.event(Topic::Peers, &session.project, None, "")
}
