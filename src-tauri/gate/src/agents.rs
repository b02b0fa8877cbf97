//! What the gate is told of each agent CLI: the files, variables and arguments that can turn its hooks off, or point
//! them at another estate.
//!
//! A CLI reads its settings from the folder that it starts in, or from one above, so they count wherever they lie.

use std::path::{Path, PathBuf};

use watchbill_base::frame::Framed;

use crate::phrase;
use crate::shell::{Options, Word, listed, normalise};

/// Whichever CLI they are set for, these move its settings or the estate.
const COMMON_VARIABLES: &str = "HOME WATCHBILL_HOME XDG_DATA_HOME";

/// A list of words is one string, with spaces between them.
#[derive(Debug)]
pub struct AgentCli {
    /// Its program, and any package's name by which a runner starts it.
    pub programs: &'static str,
    pub folder: &'static str,
    /// Its settings in that folder.
    pub files: &'static [&'static str],
    /// Any file there with this ending is one too.
    pub file_ending: Option<&'static str>,
    /// More settings, each by its path from a project or the home folder. One that ends in `/` is a folder of hooks or
    /// extensions, in which every file counts.
    pub paths: &'static [&'static str],
    /// Those that skip its hooks, or have it read other settings.
    pub variables: &'static str,
    /// It takes them from a project's plain `.env` too.
    pub reads_dotenv: bool,
    /// The keys in its settings that turn hooks off.
    pub keys: &'static str,
    /// Gives it more settings, as JSON or a file of it.
    pub settings_option: &'static str,
    pub runs_unhooked: fn(&AgentCall) -> bool,
}

impl AgentCli {
    pub const NONE: Self = Self {
        programs: "",
        folder: "",
        files: &[],
        file_ending: None,
        paths: &[],
        variables: "",
        reads_dotenv: false,
        keys: "",
        settings_option: "",
        runs_unhooked: |_| false,
    };

    pub(crate) fn all_variables(&self) -> impl Iterator<Item = &'static str> + use<> {
        COMMON_VARIABLES.split(' ').chain(self.variables.split_ascii_whitespace())
    }
}

/// The arguments with which a command starts an agent CLI.
pub struct AgentCall<'a> {
    pub(crate) arguments: &'a [Word],
    pub(crate) agents: Agents,
}

impl AgentCall<'_> {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().map(|word| word.text.as_str())
    }

    pub fn has(&self, flags: &str) -> bool {
        self.words().any(|word| listed(flags, word))
    }

    /// As [`Self::has`], but `--flag=true` counts too.
    pub fn turns_on(&self, flags: &str) -> bool {
        phrase::flagged(self.arguments, flags)
    }

    pub fn says(&self, phrases: &str) -> bool {
        phrase::starts(self.arguments, phrases)
    }

    pub fn values(&self, options: &str) -> Vec<String> {
        Options::read(self.arguments, options).values(options).map(|word| word.text.clone()).collect()
    }

    pub fn names_a_switch(&self, text: &str) -> bool {
        self.agents.turns_hooks_off(text)
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Agents(pub &'static [&'static AgentCli]);

impl Agents {
    pub(crate) fn started_by(self, program: &str) -> Option<&'static AgentCli> {
        self.0.iter().copied().find(|agent| listed(agent.programs, program))
    }

    /// Each file of settings, by its path from the folder in which a CLI starts.
    pub fn relative_paths(self) -> impl Iterator<Item = String> {
        let files =
            self.0.iter().flat_map(|agent| agent.files.iter().map(|file| format!("{}/{file}", agent.folder)));
        files.chain(self.paths().map(|path| path.trim_end_matches('/').to_owned()))
    }

    fn paths(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|agent| agent.paths).copied()
    }

    pub fn is_file(self, path: &Path) -> bool {
        let (folder, name) = (last_name(path.parent()), last_name(Some(path)));
        self.0.iter().filter(|agent| agent.folder == folder).any(|agent| {
            agent.files.contains(&name.as_str()) || agent.file_ending.is_some_and(|end| name.ends_with(end))
        }) || self.is_in_paths(path)
    }

    fn is_in_paths(self, path: &Path) -> bool {
        let path = PathBuf::from(path.as_os_str().to_ascii_lowercase());
        self.paths().any(|own| match own.ends_with('/') {
            true => path.ancestors().any(|folder| folder.ends_with(own)),
            false => path.ends_with(own),
        })
    }

    pub fn is_folder(self, path: &Path) -> bool {
        let name = last_name(Some(path));
        self.0.iter().any(|agent| agent.folder == name)
    }

    /// Refuses a write to settings. `files` are both as typed and resolved, since either can hide the other's name.
    /// `linked` are the files and folders that links with such names lead to.
    pub fn guard<'a>(
        self,
        mut files: impl Iterator<Item = &'a PathBuf>,
        linked: &[PathBuf],
    ) -> Option<Framed> {
        let file = files
            .find(|file| self.is_file(&normalise(file)) || linked.iter().any(|it| file.starts_with(it)))?;
        Some(Framed::say(&format!(
            "refused. {} can turn Watchbill's hooks off. If it must change, ask the owner.",
            file.display()
        )))
    }

    /// Whether settings with this text, given to a CLI as it starts, can turn its hooks off or redirect them.
    pub fn turns_hooks_off(self, settings: &str) -> bool {
        let mut keys =
            self.0.iter().flat_map(|it| it.all_variables().chain(it.keys.split_ascii_whitespace()));
        keys.any(|key| settings.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == key))
    }
}

/// Case is ignored, as some file systems ignore it.
fn last_name(path: Option<&Path>) -> String {
    path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
