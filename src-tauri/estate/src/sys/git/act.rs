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
    let mut run = || git.output().map_err(|cause| Error::io("run git in", dir, cause));
    let mut output = run()?;
    // Git gives up, before it has done anything, on meeting a worktree that another git is just making.
    if !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("/commondir") {
        std::thread::sleep(std::time::Duration::from_millis(200));
        output = run()?;
    }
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

/// What Python writes whenever it runs, which `ScratchIndex::add_all` leaves out even if git does not ignore it.
pub(crate) fn is_bytecode(path: &str) -> bool {
    path.ends_with(".pyc") && Path::new(path).parent().is_some_and(|folder| folder.ends_with("__pycache__"))
}

/// The repositories inside a checkout that are neither submodules nor ignored.
pub(crate) fn nested_repositories(checkout: &Path) -> Result<Vec<String>> {
    let untracked = act(checkout, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    Ok(untracked.split('\0').filter_map(|path| path.strip_suffix('/')).map(String::from).collect())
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

    /// Stages every change, outside a sparse checkout's patterns too, less the pathspecs in `but`. Git would take a
    /// repository inside this one for a new submodule, or fail on it if it has no commit.
    pub fn add_all(&self, options: &[&str], but: &[&str]) -> Result<()> {
        let nested = nested_repositories(&self.checkout)?;
        let nested: Vec<String> = nested.iter().map(|path| format!(":(exclude,literal){path}")).collect();
        let nested: Vec<&str> = nested.iter().map(String::as_str).collect();
        let paths = ["--", ".", ":(exclude,glob)**/__pycache__/*.pyc"];
        self.act(&[&["add", "--all", "--sparse"], options, &paths, but, &nested].concat()).map(drop)
    }

    pub fn act(&self, args: &[&str]) -> Result<String> {
        act_raw(&self.checkout, args, Some(&self.folder.path().join("index")))
            .map(|output| super::as_text(&output))
    }
}
