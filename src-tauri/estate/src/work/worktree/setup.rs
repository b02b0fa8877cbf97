//! Making a new checkout ready for work.

use std::{fs, path::Path, time::Duration};

use watchbill_core::model::{completion::Exit, project::Project};
use watchbill_core::{Code, Error, Result};

use crate::sys::{git, locate, run};
use crate::{Estate, projects::policy};

const INCLUDE_FILE: &str = ".worktreeinclude";

/// Gives a new checkout its submodules, the ignored files that `.worktreeinclude` lists, and the policy's set-up.
pub(crate) fn set_up(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    let settings = policy::trusted(&estate.db, &project.id)?.worktrees;
    let limit = Duration::from_secs(settings.setup_timeout_seconds.0.into());
    if checkout.join(".gitmodules").exists() {
        step(checkout, "GIT_TERMINAL_PROMPT=0 git submodule --quiet update --init --recursive", limit)?;
    }
    for file in included(&project.root)? {
        let (from, to) = (project.root.join(&file), checkout.join(&file));
        // A link in the new checkout could lead the copy out of it.
        if from.is_file() && to.symlink_metadata().is_err() && locate::resolve(&to).starts_with(checkout) {
            let copied =
                fs::create_dir_all(to.parent().unwrap_or(checkout)).and_then(|()| fs::copy(&from, &to));
            copied.map_err(|cause| Error::io("copy", &from, cause))?;
        }
    }
    settings.setup.map_or(Ok(()), |setup| step(checkout, &setup.0, limit))
}

/// The files that `.worktreeinclude` matches and git ignores. Git reads that file, as it does a `.gitignore`.
fn included(root: &Path) -> Result<Vec<String>> {
    if !root.join(INCLUDE_FILE).is_file() {
        return Ok(Vec::new());
    }
    let list =
        |rules: &[&str]| git::act(root, &[&["ls-files", "-z", "--others", "--ignored"], rules].concat());
    let (wanted, ignored) =
        (list(&["--exclude-from", INCLUDE_FILE])?, list(&["--exclude-standard", "--directory"])?);
    let ignored: std::collections::HashSet<&Path> =
        ignored.split('\0').filter(|path| !path.is_empty()).map(Path::new).collect();
    let is_ignored = |file: &&str| Path::new(file).ancestors().any(|above| ignored.contains(above));
    Ok(wanted
        .split('\0')
        .filter(is_ignored)
        .filter(|file| !file.starts_with(".watchbill/"))
        .map(String::from)
        .collect())
}

fn step(checkout: &Path, command: &str, limit: Duration) -> Result<()> {
    let ran = run::within(run::shell_in(checkout), command, limit);
    if ran.exit == Exit::Status(0) {
        return Ok(());
    }
    let end = watchbill_core::base::text::end(&ran.output, 1000);
    Err(Code::Refused.because(
        format!(
            "Setting up the new checkout failed: `{}` {}.\n{}",
            watchbill_gate::secret::mask_command(command),
            ran.exit,
            end.trim_end()
        ),
        "Mend that command, or `[worktrees] setup` in the policy, and try again.",
    ))
}
