//! Git commands that change something, or whose failure the user must hear the cause of.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use watchbill_core::base::text;
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

/// A repository's own hooks are not run: the owner trusted the policy's commands, and not those.
pub(crate) fn act_raw(dir: &Path, args: &[&str], index: Option<&Path>) -> Result<Vec<u8>> {
    let mut git = super::command(dir);
    git.args(["-c", "core.hooksPath=/dev/null"])
        .args(args)
        .envs(index.map(|index| ("GIT_INDEX_FILE", index)));
    let output = git.output().map_err(|cause| Error::io("run git in", dir, cause))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = [output.stderr, output.stdout].concat();
    Err(Code::Io.because(
        format!(
            "`git {}` failed in {}: {}",
            secret::mask(&args.join(" ")),
            dir.display(),
            text::clip(&secret::mask(String::from_utf8_lossy(&said).trim()), 1000)
        ),
        "Mend what git names, then try again.",
    ))
}

pub(crate) fn act(dir: &Path, args: &[&str]) -> Result<String> {
    act_raw(dir, args, None).map(|output| super::as_text(&output))
}

/// For a command that makes a commit: in the user's name, or in Watchbill's if git knows of none.
pub(crate) fn commit(dir: &Path, args: &[&str]) -> Result<String> {
    act(dir, &[stand_in(dir), args].concat())
}

/// The settings that name Watchbill as a commit's author, if git knows of nobody.
pub(crate) fn stand_in(dir: &Path) -> &'static [&'static str] {
    let is_named = super::run(dir, &["var", "GIT_COMMITTER_IDENT"]).is_some();
    if is_named { &[] } else { &["-c", "user.name=Watchbill", "-c", "user.email=watchbill@localhost"] }
}

/// A copy of a checkout's index, so that staging in it leaves the real one alone.
pub struct ScratchIndex {
    checkout: PathBuf,
    folder: TempDir,
}

impl ScratchIndex {
    pub fn of(checkout: &Path) -> Result<Self> {
        let real = checkout.join(act(checkout, &["rev-parse", "--git-path", "index"])?);
        let copy = || {
            let folder = TempDir::new()?;
            if real.exists() {
                // Git trusts an entry only if it is older than the index, so the copy keeps the index's time.
                let modified = real.metadata()?.modified()?;
                fs::copy(&real, folder.path().join("index"))?;
                fs::File::options().write(true).open(folder.path().join("index"))?.set_modified(modified)?;
            }
            std::io::Result::Ok(folder)
        };
        Ok(Self {
            checkout: checkout.to_owned(),
            folder: copy().map_err(|cause| Error::io("copy", &real, cause))?,
        })
    }

    pub fn act(&self, args: &[&str]) -> Result<String> {
        act_raw(&self.checkout, args, Some(&self.folder.path().join("index")))
            .map(|output| super::as_text(&output))
    }
}
