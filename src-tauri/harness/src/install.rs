//! Changing the user's harness settings, in a way that can be shown first and taken back exactly.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use watchbill_core::{Error, Result};

/// Where the harnesses keep their settings.
#[derive(Debug, Clone)]
pub struct UserFolders {
    pub home: PathBuf,
    /// `CLAUDE_CONFIG_DIR`.
    pub claude: Option<PathBuf>,
    /// `CODEX_HOME`.
    pub codex: Option<PathBuf>,
    /// `GEMINI_CLI_HOME`.
    pub gemini: Option<PathBuf>,
}

/// How a harness is to reach Watchbill.
#[derive(Debug, Clone)]
pub struct Program {
    pub path: PathBuf,
    /// Set when `WATCHBILL_HOME` has moved the estate, which the harness's own environment may not know.
    pub estate: Option<PathBuf>,
}

impl Program {
    /// Does nothing, and succeeds, once the program has been removed.
    pub(crate) fn hook_command(&self, harness: &str) -> String {
        let program = quote(&self.path);
        let estate = self.estate.as_ref().map(|path| format!("export WATCHBILL_HOME={}; ", quote(path)));
        format!("{}[ -x {program} ] && exec {program} hook {harness}; exit 0", estate.unwrap_or_default())
    }

    /// Whether `hook_command` wrote this, for a program at any path.
    pub(crate) fn is_hook_command(command: &str, harness: &str) -> bool {
        command.contains(" ] && exec ") && command.ends_with(&format!(" hook {harness}; exit 0"))
    }
}

/// What a harness's settings hold of Watchbill's.
#[derive(Debug, Clone)]
pub struct Installation {
    /// The command of the hook before a tool call.
    pub hook_command: Option<String>,
    pub missing_events: Vec<&'static str>,
    /// Those whose hook is there twice, differs from the rest, or has an earlier version's timeout.
    pub outdated_events: Vec<&'static str>,
    /// The setting that turns all hooks off, if it is on.
    pub disabled_by: Option<&'static str>,
    pub mcp_program: Option<PathBuf>,
}

impl Installation {
    /// The program that `hook_command` runs.
    pub fn hook_program(&self) -> Option<PathBuf> {
        let words = shlex::split(self.hook_command.as_ref()?)?;
        words.into_iter().skip_while(|word| word != "exec").nth(1).map(PathBuf::from)
    }
}

/// A path as one word of a shell command.
pub fn quote(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), String::from)
}

/// The empty files, objects and arrays that installing filled, each as it was written. Uninstalling puts these
/// back, and removes any other that it leaves empty. It holds none of the user's settings.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipt(pub(crate) BTreeMap<String, String>);

impl Receipt {
    pub(crate) fn note_empty_file(&mut self, path: &Path) {
        self.0.insert(path.display().to_string(), String::new());
    }

    pub(crate) fn was_empty_file(&self, path: &Path) -> bool {
        self.0.contains_key(&path.display().to_string())
    }
}

/// One file's content before and after. `None` is no file.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    /// Replaces the file in one step, through any symlink, and keeps its mode.
    pub fn apply(&self) -> Result<()> {
        let target = follow_links(&self.path);
        let written = match &self.after {
            Some(text) => replace(&target, text),
            None => fs::remove_file(&target),
        };
        written.map_err(|cause| Error::io("write", &self.path, cause))
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default()
}

fn replace(target: &Path, text: &str) -> io::Result<()> {
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(metadata) = fs::metadata(target) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn read_if_there(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}
