//! Puts the commits that a session's calls make in the ledger.

use std::path::Path;

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::commit::{Commit, Expected};
use watchbill_core::model::session::{Changing, Session};
use watchbill_core::{Result, prompts};
use watchbill_gate::{Place, secret};

use crate::db::store::{Keep, Tx};
use crate::guard::{gate, points};
use crate::projects::{ledger, project};
use crate::sys::{faults, git};
use crate::{Estate, sessions::registry};

const MOST_COMMITS: usize = 50;
/// A rebase in the same call writes a line for each commit that it moves.
const REFLOG_LINES: usize = 500;
const MOVES_IN_A_SECOND: usize = 50;
const SUBJECT_BYTES: usize = 120;

/// Before a call. Git is asked only if the command commits.
pub(crate) fn expect(estate: &Estate, project: &ProjectId, command: &str, place: &Place) -> Vec<Expected> {
    let mut all: Vec<Expected> = Vec::new();
    for intended in gate::commits(command, place).into_iter().take(MOST_COMMITS) {
        // A folder that is not there yet may be a worktree that the same command adds.
        let checkout = match intended.folder.is_dir() {
            true => checkout_around(estate, project, &intended.folder),
            false => Some(intended.folder),
        };
        let Some(checkout) = checkout else { continue };
        let at = all.iter().position(|it| it.checkout == checkout).unwrap_or_else(|| {
            let since = reflog(&checkout, 1).pop();
            all.push(Expected { checkout, since, ..Expected::default() });
            all.len() - 1
        });
        match intended.subject {
            Some(subject) => all[at].subjects.push(start_of(&subject)),
            None => all[at].unnamed += 1,
        }
    }
    all
}

/// After a call, or once it is clear that no hook will announce its end. A failure stops nobody.
pub(crate) fn record(estate: &Estate, session: &Session, call: &Changing, has_ended: bool) {
    record_all(estate, session, &call.commits, has_ended);
}

/// After a call that was not expected to run, as when it was refused. Only the newest commits can be its own, and
/// only those that it names.
pub(crate) fn record_unexpected(estate: &Estate, session: &Session, mut commits: Vec<Expected>) {
    for it in &mut commits {
        let most = it.subjects.len() + std::mem::take(&mut it.unnamed);
        it.since = reflog(&it.checkout, most + 1).into_iter().nth(most);
    }
    record_all(estate, session, &commits, true);
}

fn record_all(estate: &Estate, session: &Session, commits: &[Expected], has_ended: bool) {
    for expected in commits {
        let written = written_since(expected);
        if written.is_empty() || checkout_around(estate, &session.project, &expected.checkout).is_none() {
            continue;
        }
        match estate.db.write(Keep::Fact, |tx| credit(tx, session, expected, &written, has_ended)) {
            Ok(()) => estate.outdate_copies(&session.project),
            Err(fault) => faults::record(&estate.layout, &fault),
        }
    }
}

/// For a session that is about to be closed.
pub(crate) fn record_unended(estate: &Estate, session: &Session) {
    session.tracking.changing.iter().for_each(|call| record(estate, session, call, false));
}

fn credit(
    tx: &Tx,
    session: &Session,
    expected: &Expected,
    written: &[Commit],
    has_ended: bool,
) -> Result<()> {
    let mut new = Vec::new();
    for commit in written {
        if !ledger::has_commit(tx, &session.project, &commit.id)? {
            new.push(commit.clone());
        }
    }
    let is_here = |it: &Expected| it.checkout == expected.checkout;
    let mut peers = registry::live_in(tx, &session.project)?;
    peers.retain(|it| it.id != session.id);
    let calls = peers.iter().flat_map(|it| &it.tracking.changing).flat_map(|it| &it.commits);
    let own = expected.own(&new, &calls.filter(|it| is_here(it)).collect::<Vec<_>>(), has_ended);
    for commit in &own {
        ledger::observe_commit(tx, session, &commit.id, &prompts::ledger::commit(session, commit))?;
    }
    if expected.unnamed == 0 || own.len() == new.len() {
        return Ok(());
    }
    // One of those left over may be this call's, so the call that ends last must not take them all.
    for peer in &mut peers {
        let calls = peer.tracking.changing.iter_mut().flat_map(|it| &mut it.commits);
        if calls.filter(|it| is_here(it)).map(|it| std::mem::take(&mut it.unnamed)).sum::<usize>() > 0 {
            registry::save(tx, peer)?;
        }
    }
    Ok(())
}

fn checkout_around(estate: &Estate, project: &ProjectId, folder: &Path) -> Option<std::path::PathBuf> {
    project::around(&estate.db, folder)
        .ok()?
        .filter(|(it, _)| it.id == *project)
        .map(|(_, checkout)| checkout)
}

/// Oldest first. A commit that was pulled, merged in or checked out has another kind of line.
fn written_since(expected: &Expected) -> Vec<Commit> {
    let lines = reflog(&expected.checkout, REFLOG_LINES);
    let newer = lines.iter().take_while(|line| Some(*line) != expected.since.as_ref());
    let commit = |line: &String| {
        let [id, _, how, subject] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else { return None };
        let is_amended = how == "commit (amend)";
        points::is_written(how).then(|| Commit { id: id.to_owned(), subject: subject.to_owned(), is_amended })
    };
    let mut written: Vec<Commit> = newer.filter_map(commit).take(MOST_COMMITS).collect();
    written.reverse();
    written
}

/// Newest first: the commit, the time, how HEAD came to it, and its subject. A line is fit to be stored.
fn reflog(checkout: &Path, lines: usize) -> Vec<String> {
    let (most, format) = (format!("-{}", lines + MOVES_IN_A_SECOND), "--format=%H%x00%gd%x00%gs%x00%s");
    let log = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", &most, format, "HEAD", "--"];
    let printed = git::text(checkout, &log).unwrap_or_default();
    let moves: Vec<Vec<&str>> = printed.lines().map(|it| it.split('\0').collect()).collect();
    let line = |(index, fields): (usize, &Vec<&str>)| {
        let [id, at, how, subject] = fields[..] else { return None };
        let how = how.split(':').next().filter(|it| points::is_written(it)).unwrap_or("moved");
        // HEAD can leave a commit and come back within a second, and the two lines must differ.
        let earlier =
            moves[index + 1..].iter().take(MOVES_IN_A_SECOND).filter(|it| it.starts_with(&[id, at]));
        Some(format!("{id}\t{at}{}\t{how}\t{}", "+".repeat(earlier.count()), start_of(subject)))
    };
    moves.iter().enumerate().take(lines).filter_map(line).collect()
}

fn start_of(subject: &str) -> String {
    watchbill_core::base::text::clip(&secret::mask(subject), SUBJECT_BYTES)
}
