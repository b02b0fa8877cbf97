//! Takes a session's uncommitted work from one checkout to another. Restore points are made on both sides of the move.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io, os::unix::fs::symlink};

use watchbill_core::base::id::SessionId;
use watchbill_core::model::{lease::Claim, point::PointCause, project::Project};
use watchbill_core::{Code, Error, Result};

use crate::guard::points::{Label, Look, Store, UNHURRIED};
use crate::sys::{git, locate};
use crate::{Estate, db::leases};

const STATUS_WITHIN: Duration = Duration::from_secs(60);

/// The files that the session has changed, from the checkout's top.
#[derive(Default)]
pub(crate) struct Carried {
    pub moved: Vec<String>,
    pub left: Vec<String>,
}

/// Moves only what the session alone has changed. A file is put back in `from` once `to` has the same bytes.
pub(crate) fn carry(
    estate: &Estate,
    project: &Project,
    session: &SessionId,
    from: &Path,
    to: &Path,
) -> Result<Carried> {
    let store = Store::open(estate, project)?;
    let (old, new, deadline) = (store.series(from)?, store.series(to)?, Instant::now() + UNHURRIED);
    // While these are held, no other session's hook takes the move for the work of its own call.
    let (source, target) = (store.turn(&old, deadline)?, store.turn(&new, deadline)?);
    let kept = Label { kept_until: Some(crate::now().plus(store.policy.keep())), ..Label::OUTSIDE };
    source.take(&Look::default(), &kept)?;
    target.take(&Look::default(), &Label::OUTSIDE)?;

    let changed: Vec<PathBuf> = uncommitted(from)?.iter().map(|file| from.join(file)).collect();
    let (own, touched) = (store.own_files(&old, session, changed.iter())?, store.changed_by(&old, session)?);
    let (entangled, lease) = (entangled(from, to)?, leases::load(&estate.db, &project.id, from)?);
    let mut carried = Carried::default();
    for whole in &changed {
        let file = old.inner(whole);
        let name = file.to_string_lossy().into_owned();
        let is_anothers = |claim: &Claim| {
            lease
                .rivals(session, claim)
                .any(|hold| hold.claim.files.iter().any(|held| file.starts_with(held)))
        };
        let is_free =
            file.to_str().is_some() && !entangled.contains(&file) && !is_anothers(&Claim::of_file(&name));
        let is_own = own.contains(whole) || store.is_own_removal(&old, session, whole)?;
        if is_own && is_free && move_file(from, to, &name).is_ok() {
            carried.moved.push(name);
        } else if is_own || touched.contains(&file) {
            carried.left.push(name);
        }
    }

    let label = |call: String, is_author: bool| Label {
        cause: PointCause::Call,
        session: is_author.then(|| session.clone()),
        call: Some(call),
        is_author,
        kept_until: None,
    };
    // The files have moved, and the session must hear of it even if these fail.
    source
        .take(
            &Look::default(),
            &label(format!("Moved a session's work to {}", estate.layout.short(to)), false),
        )
        .ok();
    target
        .take(&Look::default(), &label(format!("Brought its work from {}", estate.layout.short(from)), true))
        .ok();
    Ok(carried)
}

fn uncommitted(checkout: &Path) -> Result<BTreeSet<PathBuf>> {
    let (_, files) = git::status(checkout, STATUS_WITHIN).ok_or_else(|| {
        Code::Io.because(
            format!("Git did not say what has changed in {}.", checkout.display()),
            "No file was moved. Run `git status` there, mend what it names, and try again.",
        )
    })?;
    Ok(files.into_iter().collect())
}

/// The files whose move would write over something: the index holds a third state of them, or the new checkout has
/// changes of its own to them, committed or not.
fn entangled(from: &Path, to: &Path) -> Result<BTreeSet<PathBuf>> {
    let differing = |between: &[&str]| {
        let listing = git::act_raw(
            from,
            &[&["diff", "--name-only", "--no-renames", "-z"], between, &["--"]].concat(),
            None,
        )?;
        Result::Ok(git::records(&listing).map(PathBuf::from).collect::<BTreeSet<_>>())
    };
    let half_staged = &differing(&["--cached"])? & &differing(&[])?;
    let elsewhere = &differing(&["HEAD", &git::act(to, &["rev-parse", "HEAD"])?])? | &uncommitted(to)?;
    Ok(&half_staged | &elsewhere)
}

fn move_file(from: &Path, to: &Path, file: &str) -> Result<()> {
    let (old, new) = (from.join(file), to.join(file));
    let failed = |cause| Error::io("move", &old, cause);
    let is_committed = git::run(from, &["cat-file", "-e", &format!("HEAD:{file}")]).is_some();
    let folder = new.parent().unwrap_or(to);
    // A link could lead out of the new checkout, and its set-up may have made an ignored file of that name.
    if locate::resolve(folder) != folder || !is_committed && new.symlink_metadata().is_ok() {
        return Err(failed(io::ErrorKind::AlreadyExists.into()));
    }
    copy(&old, &new).map_err(failed)?;
    if content(&old).map_err(failed)? != content(&new).map_err(failed)? {
        return Err(failed(io::ErrorKind::Interrupted.into()));
    }
    if is_committed {
        return git::act(from, &["--literal-pathspecs", "checkout", "--quiet", "HEAD", "--", file]).map(drop);
    }
    git::act(from, &["--literal-pathspecs", "rm", "--quiet", "--cached", "--ignore-unmatch", "--", file])?;
    fs::remove_file(&old).map_err(failed)
}

/// A file that is gone is copied by removing it.
fn copy(old: &Path, new: &Path) -> io::Result<()> {
    if new.symlink_metadata().is_ok() {
        fs::remove_file(new)?;
    }
    let Ok(metadata) = old.symlink_metadata() else { return Ok(()) };
    new.parent().map_or(Ok(()), fs::create_dir_all)?;
    if metadata.is_symlink() { symlink(fs::read_link(old)?, new) } else { fs::copy(old, new).map(drop) }
}

fn content(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match path.symlink_metadata() {
        Err(_) => Ok(None),
        Ok(it) if it.is_symlink() => Ok(Some(fs::read_link(path)?.into_os_string().into_encoded_bytes())),
        Ok(_) => fs::read(path).map(Some),
    }
}
