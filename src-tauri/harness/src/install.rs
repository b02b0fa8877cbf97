//! Changing the user's harness settings, in a way that can be shown first and taken back exactly.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use watchbill_core::{Code, Error, Result};

use crate::json_text::{JsonText, comments};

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
pub struct Receipt(BTreeMap<String, String>);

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

/// A JSON settings file on its way to a `Change`.
pub(crate) struct Settings {
    path: PathBuf,
    before: Option<String>,
    json: JsonText,
    edited: bool,
}

impl Settings {
    pub fn load(path: PathBuf) -> Result<Self> {
        Self::read(path, false)
    }

    pub fn load_with_comments(path: PathBuf) -> Result<Self> {
        Self::read(path, true)
    }

    fn read(path: PathBuf, allows_comments: bool) -> Result<Self> {
        let before = read_if_there(&path)?;
        let source = before.as_deref().filter(|text| !is_blank(text)).unwrap_or("{}\n");
        let json = JsonText::parse(source, allows_comments).map_err(|mistake| malformed(&path, mistake))?;
        Ok(Self { path, before, json, edited: false })
    }

    pub fn get(&self, path: &[&str]) -> Option<Value> {
        self.json.get(path)
    }

    /// Adds to the object (with a key) or the array (without) at `path`, which is made if it is missing.
    pub fn add(
        &mut self,
        path: &[&str],
        key: Option<&str>,
        value: Value,
        receipt: &mut Receipt,
    ) -> Result<()> {
        let Some(container) = self.json.get(path) else {
            let (name, parent) =
                path.split_last().ok_or_else(|| Error::internal("no root in a JSON file"))?;
            let wrapped = key.map_or_else(|| json!([value]), |key| json!({ key: value }));
            return self.add(parent, Some(name), wrapped, receipt);
        };
        let (fits, shape) = if key.is_some() {
            (container.is_object(), "an object")
        } else {
            (container.is_array(), "a list")
        };
        if !fits {
            return Err(malformed(&self.path, format!("\"{}\" should be {shape}", path.join("."))));
        }
        if is_empty(&container) {
            let original = if path.is_empty() { self.before.as_deref() } else { self.json.source(path) };
            receipt.0.extend(original.map(|source| (self.receipt_key(path), source.to_owned())));
        }
        self.edited = true;
        self.json.append(path, key, &value).ok_or_else(|| Error::internal("a JSON path vanished"))
    }

    /// Changes a value that is there, where it stands.
    pub fn set(&mut self, path: &[&str], value: Value) {
        if self.json.get(path).is_some_and(|present| present != value) {
            self.edited |= self.json.replace(path, &value.to_string()).is_some();
        }
    }

    pub fn remove(&mut self, path: &[&str]) {
        self.edited |= self.json.remove(path).is_some();
    }

    /// Takes away the container at `path` if it is now empty, unless it was there, empty, before.
    pub fn prune(&mut self, path: &[&str], receipt: &Receipt) {
        let original = receipt.0.get(&self.receipt_key(path));
        if self.edited
            && self.json.get(path).is_some_and(|value| is_empty(&value))
            && self.json.source(path).is_some_and(|source| has_same_comments(source, original))
        {
            match original {
                Some(original) => self.json.replace(path, original),
                None => self.json.remove(path),
            };
        }
    }

    pub fn change(self, receipt: &Receipt) -> Option<Change> {
        let original = receipt.0.get(&self.receipt_key(&[])).cloned();
        let is_emptied = self.json.get(&[]).is_some_and(|root| is_empty(&root));
        let text = self.json.into_text();
        let after =
            if is_emptied && has_same_comments(&text, original.as_ref()) { original } else { Some(text) };
        self.edited.then_some(Change { path: self.path, before: self.before, after })
    }

    fn receipt_key(&self, path: &[&str]) -> String {
        format!("{}#{}", self.path.display(), path.join("/"))
    }
}

/// If not, the user has written one since installing, and it is theirs to keep.
fn has_same_comments(now: &str, original: Option<&String>) -> bool {
    comments(now) == comments(original.map_or("", String::as_str))
}

fn is_blank(text: &str) -> bool {
    watchbill_core::text::as_typed(text).trim().is_empty()
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

fn malformed(path: &Path, mistake: impl std::fmt::Display) -> Error {
    Code::Settings.because(
        format!("{} is not valid settings JSON: {mistake}.", path.display()),
        "It was left as it is. Mend it, then try again.",
    )
}
