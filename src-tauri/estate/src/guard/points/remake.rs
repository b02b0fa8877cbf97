//! Makes a repository again after its `.git` has been deleted, and joins a linked worktree to it.

use std::path::Path;
use std::{fs, io};

use watchbill_core::{Code, Error, Result};

use super::git_state::{GitState, SETTINGS};
use crate::sys::{files, git, locate};

/// With its settings as they were saved, so that it has its remotes and ignores what it did.
pub(super) fn repository(checkout: &Path, state: &GitState) -> Result<()> {
    let own = checkout.join(".git");
    // A submodule's `.git` can name a folder that has gone.
    fs::remove_file(&own).ok();
    // They come first, since a rewind that is run again leaves a whole repository as it finds it.
    for (name, content) in SETTINGS.iter().filter_map(|name| Some((name, state.settings.get(*name)?))) {
        let file = own.join(name);
        write_if_missing(&file, content).map_err(|cause| Error::io("restore", &file, cause))?;
    }
    // A submodule's is relative to the git directory that it used to have. This fails if there is none.
    git::act(checkout, &["config", "--file", ".git/config", "--unset-all", "core.worktree"]).ok();
    git::act(checkout, &["init", "-q"].into_iter().chain(object_format(state)).collect::<Vec<_>>()).map(drop)
}

/// As an option of `git init`. With no commit, there is nothing to tell it by.
pub(super) fn object_format(state: &GitState) -> Option<&'static str> {
    state
        .tips()
        .first()
        .map(|it| if it.len() > 40 { "--object-format=sha256" } else { "--object-format=sha1" })
}

fn write_if_missing(file: &Path, content: &[u8]) -> io::Result<()> {
    let Some(folder) = file.parent().filter(|_| file.symlink_metadata().is_err()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    if files::is_direct(folder) {
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        io::Write::write_all(&mut draft, content)?;
        draft.persist(file)?;
    }
    Ok(())
}

/// A worktree's commits and branch live in the main repository, and git adds one only where that has a commit.
pub(super) fn must_have_main(checkout: &Path, main: &Path) -> Result<()> {
    let (why, fix) = match locate::common_directory(main) {
        Some(_) if git::head(main).commit.is_some() => return Ok(()),
        Some(_) => ("has no commit yet", "Run `git fetch` there and rewind it again"),
        None => ("is gone", "Rewind there first"),
    };
    Err(Code::Refused.because(
        format!("{} is a worktree of the repository in {}, which {why}.", checkout.display(), main.display()),
        format!("Nothing was changed. {fix}, then rewind this worktree."),
    ))
}

/// Has the main repository know the checkout as a worktree again. No file of it is changed but `.git`.
pub(super) fn worktree(checkout: &Path, main: &Path) -> Result<()> {
    let add = |path: &Path| {
        git::act(main, &["worktree", "add", "--force", "--detach", "--no-checkout", &path.to_string_lossy()])
    };
    if checkout.read_dir().map_or(true, |mut it| it.next().is_none()) {
        return add(checkout).and_then(|_| git::lend_keys(main, checkout));
    }
    let (link, failed) =
        (checkout.join(".git"), |cause| Error::io("join to its repository", checkout, cause));
    let is_its = |record: &std::path::PathBuf| {
        fs::read_to_string(record.join("gitdir"))
            .is_ok_and(|it| locate::resolve(&record.join(it.trim_end())) == link)
    };
    let records = locate::common_directory(main).and_then(|it| it.join("worktrees").read_dir().ok());
    let record = match records.into_iter().flatten().flatten().map(|it| it.path()).find(is_its) {
        Some(record) => record,
        None => {
            // Git adds a worktree only where there are no files, so one is added elsewhere and its record taken over.
            let scratch = tempfile::tempdir().map_err(failed)?;
            // Under another orphan's old name, the record would be taken for that one's too.
            let name = checkout.file_name().unwrap_or_default().to_string_lossy();
            let stand_in = scratch.path().join(format!("{name}-{}", crate::now().unix_millis()));
            add(&stand_in)?;
            let record =
                locate::git_directory(&stand_in).ok_or_else(|| Error::internal("git added no worktree"))?;
            let record = locate::resolve(&record);
            fs::write(record.join("gitdir"), format!("{}\n", link.display())).map_err(failed)?;
            record
        }
    };
    fs::remove_file(&link).ok();
    fs::write(&link, format!("gitdir: {}\n", record.display())).map_err(failed)?;
    git::lend_keys(main, checkout)
}
