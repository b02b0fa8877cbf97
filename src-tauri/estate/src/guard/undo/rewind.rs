//! Puts a checkout, or some of it, back as a restore point has it.

use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, time::Instant};

use watchbill_core::base::id::Digest;
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState};
use watchbill_core::model::point::{PointCause, PointId, Rewind};
use watchbill_core::model::{event::Topic, process::Process, project::Project, session::Changing};
use watchbill_core::{Code, Result, prompts};
use watchbill_gate::Writes;

use crate::db::store::{Keep, Tx};
use crate::guard::lease::{self, Need};
use crate::guard::points::{self, Label, Look, Plan, Scope, Series, Store, UNHURRIED};
use crate::sys::{locate, process};
use crate::{Estate, db::leases, guard::approval, projects::ledger, sessions::registry};

/// `paths` are whole, or from the top of the point's checkout. With none, it is all of it.
pub(crate) fn preview(
    estate: &Estate,
    project: &Project,
    point: PointId,
    paths: &[PathBuf],
) -> Result<Rewind> {
    let (store, series) = points::holding(estate, project, point)?;
    let paths = within(&series, paths)?;
    let plan =
        store.turn(&series, Instant::now() + UNHURRIED)?.plan(point, &scope(&paths), &Label::OUTSIDE)?;
    must_name_something(&series, &plan, &paths)?;
    estate.db.write(Keep::Activity, |tx| tx.event(Topic::Points, &project.id, None, ""))?;
    Ok(plan.summary(&series.root))
}

/// `shown` is the digest of a preview. It then does what that showed, or nothing.
pub(crate) fn rewind(
    estate: &Estate,
    project: &Project,
    point: PointId,
    paths: &[PathBuf],
    shown: Option<&Digest>,
) -> Result<Rewind> {
    let (store, series) = points::holding(estate, project, point)?;
    let paths = within(&series, paths)?;
    let line = format!("The owner rewound {} to point {point}", estate.layout.short(&series.root));
    put_back(estate, &store, &series, point, &scope(&paths), &line, |plan| {
        if shown.is_some_and(|shown| *shown != plan.summary(&series.root).digest) {
            return Err(Code::Stale.because(
                "The checkout has changed since that was shown.",
                "Nothing was changed. Look again.",
            ));
        }
        must_name_something(&series, plan, &paths)
    })
    .and_then(|done| withdraw_mended(estate, &store, &series).map(|()| done))
}

/// For a rewind that is typed in `here`. Points are numbered across a project, so a slip can name another checkout's.
/// A worktree that is gone, or that git no longer knows, can be brought back from anywhere.
pub(crate) fn must_stay_in(estate: &Estate, project: &Project, point: PointId, here: &Path) -> Result<()> {
    let (store, series) = points::holding(estate, project, point)?;
    let is_live = |checkout: &&PathBuf| {
        checkout.read_dir().is_ok_and(|mut it| it.next().is_some())
            && (**checkout == project.root || locate::common_directory(checkout).is_some())
    };
    let all: Vec<_> = store.checkouts()?.into_iter().map(|it| it.root).collect();
    let reached: BTreeSet<_> = match &series.reach {
        None => [&series.root].into(),
        Some(reach) => {
            let paths = reach.paths.iter().map(|it| series.outer(it));
            paths.filter_map(|path| all.iter().filter(|it| path.starts_with(it)).max()).collect()
        }
    };
    match reached.into_iter().filter(|it| *it != here).find(is_live).map(|it| estate.layout.short(it)) {
        None => Ok(()),
        Some(other) => Err(Code::Refused.because(
            format!("Point {point} is of another checkout, {other}."),
            format!("Nothing was changed. Run this in {other}, or choose one of this checkout's from `watchbill timeline`."),
        )),
    }
}

/// Takes back each card for a loss that is no longer one.
fn withdraw_mended(estate: &Estate, store: &Store, series: &Series) -> Result<()> {
    let is_mended = |card: &Approval| {
        let points = card.saved.as_ref().and_then(|it| it.points);
        points.and_then(|it| store.is_mended(series, it.before, it.after?).ok()).unwrap_or(false)
    };
    estate.db.write(Keep::Fact, |tx| approval::withdraw(tx, &store.project.id, ApprovalKind::Loss, is_mended))
}

/// Gives the repository the commits that a point holds, and changes no file or branch.
pub(crate) fn give_commits(estate: &Estate, project: &Project, point: PointId) -> Result<()> {
    let (store, series) = points::holding(estate, project, point)?;
    store.turn(&series, Instant::now() + UNHURRIED)?.unpack_all(point)
}

fn scope(paths: &[PathBuf]) -> Scope<'_> {
    if paths.is_empty() { Scope::All } else { Scope::Beneath(paths) }
}

/// A link at a path's end is meant as itself.
fn within(series: &Series, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let whole = |path: &PathBuf| {
        let typed = watchbill_gate::normalise(&series.root.join(path));
        let resolved = || Some(locate::resolve(typed.parent()?).join(typed.file_name()?));
        let mut forms =
            [Some(typed.clone()), resolved(), Some(locate::resolve(&typed))].into_iter().flatten();
        forms.find(|it| it.starts_with(&series.root)).ok_or_else(|| {
            Code::Invalid.because(
                format!("{} is outside {}, which that point is of.", typed.display(), series.root.display()),
                "Name a file or a folder in that checkout.",
            )
        })
    };
    paths.iter().map(whole).collect()
}

/// A path that is mistyped, or that no point holds, would otherwise pass for one that has not changed.
fn must_name_something(series: &Series, plan: &Plan, paths: &[PathBuf]) -> Result<()> {
    for (path, inner) in paths.iter().map(|it| (it, series.inner(it))).filter(|it| !plan.names(&it.1)) {
        if plan.is_output(&inner) {
            return Err(Code::NotFound.because(
                format!("{} is build output, which restore points do not save.", inner.display()),
                "Nothing was changed. Build or install it again.",
            ));
        } else if path.symlink_metadata().is_err() && !plan.lacks(&inner) {
            return Err(Code::NotFound.because(
                format!("There is no {} now, and point {} holds none.", path.display(), plan.wanted),
                "Check its spelling, or choose another point.",
            ));
        }
    }
    Ok(())
}

/// Saves the present, puts back what `scope` means of a point, and tells the sessions that work there.
/// `before_changing` can still refuse it.
pub(super) fn put_back(
    estate: &Estate,
    store: &Store,
    series: &Series,
    point: PointId,
    scope: &Scope,
    line: &str,
    before_changing: impl FnOnce(&Plan) -> Result<()>,
) -> Result<Rewind> {
    let outer = |paths: &[PathBuf]| paths.iter().map(|it| series.outer(it)).collect();
    let writes = match &series.reach {
        Some(reach) => {
            Writes { files: outer(&reach.paths), trees: outer(&reach.repositories), ..Writes::default() }
        }
        None => Writes { trees: vec![series.root.clone()], ..Writes::default() },
    };
    let needs = lease::needs(&estate.db, &writes)?;
    estate.db.write(Keep::Fact, |tx| {
        must_be_still(tx, &needs).and_then(|()| close(tx, &needs, process::this()))
    })?;
    let outcome = store.turn(series, Instant::now() + UNHURRIED).and_then(|turn| {
        let kept = Label { kept_until: Some(crate::now().plus(store.policy.keep())), ..Label::OUTSIDE };
        let mut plan = turn.plan(point, scope, &kept)?;
        before_changing(&plan)?;
        let done = turn.carry_out(&mut plan);
        let label = Label { cause: PointCause::Rewind, call: Some(line.to_owned()), ..Label::OUTSIDE };
        let is_touched = turn.take(&Look::default(), &label).map_or(true, |it| it.after.is_some());
        done.map_err(|mut error| {
            if is_touched {
                error.hint = format!(
                    "Some of it was put back. Mend that and try again, or rewind to point {}.",
                    plan.present
                );
            }
            error
        })?;
        Ok(Rewind { saved: Some(plan.present), ..plan.summary(&series.root) })
    });
    estate.db.write(Keep::Fact, |tx| {
        close(tx, &needs, None)?;
        tx.event(Topic::Points, &store.project.id, None, "")?;
        let Some(done) = outcome.as_ref().ok().filter(|it| !it.changed.is_empty() || !it.git.is_empty())
        else {
            return Ok(());
        };
        let is_there = |checkout: &Path| {
            needs.iter().any(|need| need.checkout == checkout)
                || series.reach.is_none() && checkout == series.root
        };
        for session in registry::live(tx)?
            .iter()
            .filter(|it| is_there(&it.checkout) || it.tracking.leased.iter().any(|it| is_there(it)))
        {
            registry::tell(tx, Some(&session.id), prompts::rewind::notice(done))?;
        }
        ledger::note(tx, &store.project.id, line).map(drop)
    })?;
    estate.outdate_copies(&store.project.id);
    outcome
}

/// A session that is between two calls is told afterwards. One in the middle of a call would write over the files.
/// A call that was handed to the terminal's question does not count: no hook says whether it was ever answered.
fn must_be_still(tx: &Tx, needs: &[Need]) -> Result<()> {
    let mut live = tx.whole(|| registry::live(tx))?;
    let is_handed_over = |call: &Changing| {
        let request = call.request.as_ref().and_then(|(id, _)| approval::find(tx, id).ok()?);
        request.is_some_and(|it| it.state == ApprovalState::HandedOver)
    };
    live.iter_mut().for_each(|it| it.tracking.changing.retain(|call| !is_handed_over(call)));
    for Need { project, checkout, .. } in needs {
        let is_closed = leases::load(tx, &project.id, checkout)?.integrator.is_some_and(process::is_alive);
        let session = live.iter().find(|it| it.tracking.is_changing(checkout)).map(|it| it.title.as_str());
        if let Some(writer) = session.or(is_closed.then_some("An integration or a rewind")) {
            return Err(Code::Refused.because(
                format!("{writer} is writing in {}.", checkout.display()),
                "Nothing was changed. Stop it, or wait until its call has ended, then try again.",
            ));
        }
    }
    Ok(())
}

/// No session can take these leases while `by` lives.
fn close(tx: &Tx, needs: &[Need], by: Option<Process>) -> Result<()> {
    needs.iter().try_for_each(|need| {
        let mut lease = leases::load(tx, &need.project.id, &need.checkout)?;
        lease.integrator = by;
        leases::save(tx, &lease)
    })
}
