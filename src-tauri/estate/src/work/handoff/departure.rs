//! The source's end of a rotation to another host.

use std::io::{self, Read, Seek, SeekFrom};
use std::{fs::File, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use watchbill_core::base::id::{Digest, HandoffId};
use watchbill_core::base::{limits, text};
use watchbill_core::model::handoff::{Crossing, Handoff, HandoffState, Heir, PIECE};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Error, Result};

use super::crossing::{discard, file, under_way};
use super::{HandoffSummary, rotation, successor};
use crate::db::store::{Keep, Tx};
use crate::sessions::handoff_rows::{load, save, stall};
use crate::sessions::registry;
use crate::sys::{files, window::Window};
use crate::work::{task, worktree::work_pack};
use crate::{Estate, db::outcomes, guard::lease, projects::ledger};

const PROBLEM_BYTES: usize = 4000;

/// Approves the rotation, or gives a stalled one another successor. `to.shared` is the other host's recent commits.
pub(crate) fn send_handoff(
    estate: &Estate,
    _: &Window,
    id: &HandoffId,
    previewed: &Digest,
    heir: &Heir,
    to: Crossing,
) -> Result<()> {
    let seen = load(&estate.db, id)?;
    seen.must_be(previewed)?;
    let source = registry::load(&estate.db, &seen.source)?;
    if let Some(task) = task::worked_by(&estate.db, &source)?.first() {
        return Err(Code::Refused.because(
            format!("{} is the worker of {}, and a task stays on its host.", source.title, task.id),
            "Nothing was changed. Choose a successor on the same host, or stop the task first.",
        ));
    }
    let shared = work_pack::weigh(&seen.checkout, &to.shared)?;
    let to = Some(Crossing { role: source.role, shared, ..to });
    match seen.state {
        HandoffState::Draft | HandoffState::Sealed => rotation::approve(estate, &seen, heir, to),
        _ => rotation::choose_again(estate, &seen, heir, to),
    }
    .map(drop)
}

pub(super) fn hear(estate: &Estate, own: &Crossing, other: Option<&HandoffSummary>) -> Result<()> {
    let Crossing { ticket, host, .. } = own;
    let theirs = other.and_then(|it| it.crossing.as_ref());
    let mut problem = match other {
        Some(HandoffSummary { problem: Some(problem), .. }) => Some(text::clip(problem, PROBLEM_BYTES)),
        Some(it) if it.state == HandoffState::Cancelled => {
            Some("It was cancelled on the other host.".to_owned())
        }
        Some(_) if theirs.is_some() => None,
        _ => Some("The other host has no record of your approval.".to_owned()),
    };
    if problem.is_none() && own.pack.is_none() {
        problem = pack(estate, own).err().map(|it| format!("The work could not be packed. {it}"));
    }
    let is_needed = estate.db.write(Keep::Fact, |tx| {
        let Ok((before, crossing)) = under_way(tx, ticket, host, false) else { return Ok(false) };
        let (None, Some(other), Some(theirs)) = (&problem, other, theirs) else {
            return stall(tx, &before.id, problem.clone().unwrap_or_default()).map(|()| false);
        };
        if theirs.echo.as_ref().is_some_and(|it| *it != before.snapshot.digest) {
            let why = "The other host acknowledged another text than the one that you approved.";
            return stall(tx, &before.id, why.to_owned()).map(|()| false);
        }
        let mut handoff = before.clone();
        follow(tx, &mut handoff, crossing, other, theirs)?;
        if handoff != before {
            save(tx, &handoff, if handoff.state.is_over() { "Its successor took over" } else { "" })?;
        }
        Ok(theirs.folder.is_none() && !handoff.state.is_over())
    })?;
    if !is_needed {
        discard(estate, own);
    }
    Ok(())
}

/// The source can't write by now, so nothing that it does is missed.
fn pack(estate: &Estate, own: &Crossing) -> Result<()> {
    let (seen, _) = under_way(&estate.db, &own.ticket, &own.host, false)?;
    let drift = rotation::drift(estate, &seen)?;
    let (pack, mut packed) = work_pack::pack(&seen.checkout, &own.shared, drift.clone())?;
    let path = file(estate, &own.ticket);
    let (folder, failed) = (path.parent().unwrap_or(&path), |cause| Error::io("write", &path, cause));
    files::make_private_folder(folder)?;
    let mut kept = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
    io::copy(&mut packed, kept.as_file_mut()).and_then(|_| kept.as_file().sync_data()).map_err(failed)?;
    estate.db.write(Keep::Fact, |tx| {
        let (handoff, crossing) = under_way(tx, &own.ticket, &own.host, false)?;
        if crossing.pack.is_some() {
            return Ok(());
        }
        kept.persist(&path).map_err(|it| failed(it.error))?;
        let crossing = Some(Crossing { pack: Some(pack), ..crossing });
        save(tx, &Handoff { crossing, drift, ..handoff }, "")
    })
}

/// Ticks the steps that the other end has taken.
fn follow(
    tx: &Tx,
    handoff: &mut Handoff,
    mut own: Crossing,
    other: &HandoffSummary,
    theirs: &Crossing,
) -> Result<()> {
    let line = |said: &str, bytes| text::clip(&text::one_line(said), bytes);
    own.folder = theirs.folder.as_ref().map(|it| line(&it.to_string_lossy(), PROBLEM_BYTES).into());
    own.successor_title = theirs.successor_title.as_ref().map(|it| line(it, limits::LABEL));
    if own.folder.is_some() && own.successor_title.is_some() {
        handoff.steps.successor_seen.get_or_insert(tx.now);
        if other.steps.delivered.is_some() && handoff.state == HandoffState::Approved {
            handoff.move_to(HandoffState::Delivered, tx.now)?;
        }
    }
    if theirs.echo.is_some() && handoff.state == HandoffState::Delivered {
        handoff.move_to(HandoffState::Acknowledged, tx.now)?;
        let mut source = registry::load(tx, &handoff.source)?;
        own.role = source.role.clone();
        lease::session_closed(tx, &mut source)?;
        successor::archive(tx, handoff, &mut source)?;
        let note = format!("The work of {} has moved to {}, by handoff", handoff.source_title, own.host);
        ledger::note(tx, &handoff.project, &format!("{note} {}", &handoff.snapshot.digest.as_str()[..12]))?;
        outcomes::note(tx, AwayOutcome::Finished, &*handoff, "Its successor took over")?;
        handoff.move_to(HandoffState::Complete, tx.now)?;
    }
    handoff.crossing = Some(own);
    Ok(())
}

/// One piece of its pack, in base64.
pub(crate) fn read_move(estate: &Estate, ticket: &str, host: &str, offset: u32) -> Result<String> {
    under_way(&estate.db, ticket, host, false)?;
    let path = file(estate, ticket);
    piece(&path, offset).map(|it| BASE64_STANDARD.encode(it)).map_err(|cause| Error::io("read", &path, cause))
}

fn piece(path: &Path, offset: u32) -> io::Result<Vec<u8>> {
    let (mut file, mut piece) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(offset.into()))?;
    file.take(PIECE.into()).read_to_end(&mut piece).map(|_| piece)
}
