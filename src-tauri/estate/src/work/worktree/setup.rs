//! Making a new checkout ready for work.

use std::{fs, path::Path, process::Command};

use watchbill_core::model::{completion::Exit, project::Project};
use watchbill_core::{Code, Error, Result};

use super::{products, submodules};
use crate::sys::{git, locate, run};
use crate::{Estate, projects::policy};

pub(super) const INCLUDE_FILE: &str = ".worktreeinclude";

/// Gives a new checkout its submodules, the ignored files that `.worktreeinclude` lists, and the policy's set-up.
pub(crate) fn set_up(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    if super::is_scratch(checkout) {
        return furnish(estate, project, checkout).and_then(|()| run_setup(estate, project, checkout));
    }
    let _alone = super::adopt::lock(checkout)?;
    furnish(estate, project, checkout)?;
    run_setup(estate, project, checkout)?;
    products::note(&estate.layout, checkout, None)
}

/// The part of a set-up that runs nothing of the project's.
pub(crate) fn furnish(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    submodules::fill(estate, project, checkout)?;
    for file in included(&project.root)? {
        let (from, to) = (project.root.join(&file), checkout.join(&file));
        // A link in the new checkout could lead the copy out of it.
        if from.is_file() && to.symlink_metadata().is_err() && locate::resolve(&to).starts_with(checkout) {
            let copied =
                fs::create_dir_all(to.parent().unwrap_or(checkout)).and_then(|()| fs::copy(&from, &to));
            copied.map_err(|cause| Error::io("copy", &from, cause))?;
        }
    }
    Ok(())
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

/// If Watchbill was started in an active Python environment, Poetry, Pipenv and uv would install the checkout there.
pub(crate) fn setup_shell(checkout: &Path) -> Command {
    let mut shell = run::shell_in(checkout);
    shell.env_remove("VIRTUAL_ENV").env_remove("CONDA_PREFIX");
    shell
}

pub(super) fn run_setup(estate: &Estate, project: &Project, checkout: &Path) -> Result<()> {
    let settings = policy::trusted(&estate.db, &project.id)?.worktrees;
    let Some(command) = &settings.setup else { return Ok(()) };
    let ran = run::within(setup_shell(checkout), &command.0, settings.time_limit());
    if ran.exit == Exit::Status(0) {
        return Ok(());
    }
    let end = watchbill_core::base::text::end(&ran.output, 1000);
    Err(Code::Refused.because(
        format!(
            "Setting up the new checkout failed: `{}` {}.\n{}",
            watchbill_gate::secret::mask_command(&command.0),
            ran.exit,
            end.trim_end()
        ),
        "Mend that command under Set-up and tests in Settings, or as `[worktrees] setup` in the policy, and try again.",
    ))
}
