//! The successor's end of a rotation from another host. Only the owner's button begins one, and a stall ends it.

use std::io::Write;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use watchbill_core::base::{limits, text};
use watchbill_core::model::handoff::{Crossing, Handoff, HandoffState, Heir, PIECE, Steps, WorkPack};
use watchbill_core::model::project::Project;
use watchbill_core::{Error, Result, prompts};

use super::crossing::{discard, file, under_way};
use super::{HandoffSummary, rotation, successor};
use crate::db::store::{Keep, Tx};
use crate::projects::project;
use crate::sessions::handoff_rows::save;
use crate::sessions::{launch, registry};
use crate::sys::{content, files, window::Window};
use crate::{Estate, work::worktree::work_pack};

/// Keeps the owner's approval of this text, and starts nothing. Gives the project's recent commits.
pub(crate) fn expect_handoff(estate: &Estate, _: &Window, handoff: Handoff) -> Result<Vec<String>> {
    let project = project::get(estate, &handoff.project)?;
    let Some(Heir::Launch { harness, model }) = &handoff.heir else {
        return Err(Error::internal("a successor on another host is a new session"));
    };
    launch::plan_launch(estate, &project.id, *harness, &project.root, model.as_deref())?;
    let recent = work_pack::recent_commits(&project.root)?;
    estate.db.write(Keep::Fact, |tx| {
        // It is not marked as sealed, so it gets no copy in a checkout here.
        let steps = Steps { drafted: tx.now, approved: Some(tx.now), ..Steps::default() };
        save(tx, &Handoff { steps, ..handoff }, "")
    })?;
    Ok(recent)
}

pub(super) fn hear(estate: &Estate, own: &Crossing, other: Option<&HandoffSummary>) -> Result<()> {
    let wanted = other.filter(|it| it.state != HandoffState::Cancelled && it.problem.is_none());
    let Some((other, theirs)) = wanted.and_then(|it| Some((it, it.crossing.as_ref()?))) else {
        return rotation::cancel(estate, &own.ticket.clone().into(), true).map(drop);
    };
    estate.db.write(Keep::Fact, |tx| {
        let (mut handoff, mut crossing) = under_way(tx, &own.ticket, &own.host, true)?;
        if let Some(pack) = theirs.pack.as_ref().filter(|_| crossing.pack.is_none()) {
            crossing.pack = Some(bounded(pack));
        } else if (handoff.state, other.state) == (HandoffState::Acknowledged, HandoffState::Complete) {
            crossing.role = text::clip(&text::one_line(&theirs.role), limits::LABEL);
            take_over(tx, &mut handoff, &crossing)?;
        } else {
            return Ok(());
        }
        save(tx, &Handoff { crossing: Some(crossing), ..handoff }, "")
    })
}

fn bounded(pack: &WorkPack) -> WorkPack {
    let line = |said: &String| text::clip(&text::one_line(said), 600);
    WorkPack {
        bytes: pack.bytes,
        pin: line(&pack.pin),
        branch: pack.branch.as_ref().map(line),
        left: pack.left.iter().take(10).map(line).collect(),
        drift: pack.drift.iter().take(10).map(line).collect(),
    }
}

fn take_over(tx: &Tx, handoff: &mut Handoff, crossing: &Crossing) -> Result<()> {
    if let Some(mut session) = registry::load_if_named(tx, handoff.successor.as_ref())? {
        // No session here loses its role on another host's word.
        let is_held = registry::live_in(tx, &handoff.project)?.iter().any(|it| it.role == crossing.role);
        let is_plain = crossing.role.chars().all(|it| it.is_alphanumeric() || " -_".contains(it));
        let is_given = !is_held && is_plain && (1..=40).contains(&crossing.role.len());
        let role = if is_given { crossing.role.clone() } else { session.role.clone() };
        successor::inherit(tx, handoff, &mut session, &role)?;
        session.tell(prompts::handoff::yours());
        registry::record(tx, &session, "Took over from another host")?;
    }
    handoff.move_to(HandoffState::Complete, tx.now)
}

/// Adds a piece of the pack, in base64, if it is the next. Gives how much is here. Once that is all, the work is put
/// in a new worktree and the successor is started, and it gives `None`.
pub(crate) fn write_move(
    estate: &Estate,
    ticket: &str,
    host: &str,
    offset: u32,
    piece: &str,
) -> Result<Option<u32>> {
    let awaited = || {
        let (handoff, crossing) = under_way(&estate.db, ticket, host, true)?;
        let pack = crossing.pack.clone().filter(|_| crossing.folder.is_none());
        Ok::<_, Error>(pack.map(|pack| (handoff, crossing, pack)))
    };
    if awaited()?.is_none() {
        return Ok(None);
    }
    let path = file(estate, ticket);
    let (mut kept, failed) = (files::open_private(&path)?, |cause| Error::io("write", &path, cause));
    // A call from before the link dropped may still be at work.
    kept.lock().map_err(failed)?;
    let Some((handoff, crossing, pack)) = awaited()? else { return Ok(None) };
    let whole = work_pack::must_fit(pack.bytes.into())?;
    let mut held = work_pack::must_fit(kept.metadata().map_err(failed)?.len())?;
    if offset == held && !piece.is_empty() {
        let length = whole.saturating_sub(held).min(PIECE);
        let piece = BASE64_STANDARD.decode(piece).ok().filter(|it| it.len() == length as usize);
        kept.write_all(&piece.ok_or_else(|| work_pack::unsound("it is not of the size that was stated"))?)
            .map_err(failed)?;
        held += length;
    }
    if held < whole {
        return Ok(Some(held));
    }
    let project = project::get(estate, &handoff.project)?;
    let folder = work_pack::unpack(estate, &project, &name(&pack, ticket), &pack.pin, &path)?;
    start(estate, &project, &crossing, folder)?;
    discard(estate, &crossing);
    Ok(None)
}

/// After the source's branch. The ticket's end makes it one that no worktree or branch here has.
fn name(pack: &WorkPack, ticket: &str) -> String {
    let words = pack.branch.as_deref().unwrap_or_default().split(|it: char| !it.is_alphanumeric());
    let stem = words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-");
    let stem = if stem.is_empty() { "work" } else { &stem[..stem.floor_char_boundary(50)] };
    format!("{stem}-{}", text::end(ticket, 6))
}

fn start(estate: &Estate, project: &Project, own: &Crossing, folder: PathBuf) -> Result<()> {
    let pinned = content::of(project, &folder);
    let launch = estate.db.write(Keep::Fact, |tx| {
        let (handoff, crossing) = under_way(tx, &own.ticket, &own.host, true)?;
        let Some(heir) = handoff.heir.clone().filter(|_| crossing.folder.is_none()) else { return Ok(None) };
        let crossing = Some(Crossing { folder: Some(folder.clone()), ..crossing });
        let mut handoff = Handoff { checkout: folder, pinned, crossing, ..handoff };
        let launch = rotation::call_heir(estate, tx, &mut handoff, &heir)?;
        save(tx, &handoff, "").map(|()| launch)
    })?;
    launch.iter().try_for_each(|launch| launch::drive(estate, launch).map(drop))
}
