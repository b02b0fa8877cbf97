//! The command gate: decides whether a shell command may run, needs the owner, or is refused.
//!
//! [`concerns`] matches a parsed command against the [`rules`]. Each concern carries a [`Question`] about
//! the world, such as whether a folder holds unsaved work. The caller answers those, and [`judge`] gives
//! the verdict.
//!
//! [`secret`] is here because masking a command needs the parser, and a grant's target needs masking.

pub mod agents;
pub mod aim;
mod call;
mod changes;
mod earlier;
pub mod extent;
mod find;
pub mod output;
pub mod patch;
pub mod paths;
mod phrase;
mod prompt;
mod question;
mod reading;
mod refspec;
pub mod rules;
pub mod secret;
mod shell;
mod sql;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use agents::Agents;
use call::Call;
use earlier::Earlier;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shell::{Command, Folder, Limit, Options, Word};
use watchbill_base::words;

pub use find::Selection;
pub use question::{Answer, Arrival, Question, Sweep, Target};
pub use reading::only_reads;
pub use refspec::Refspec;
pub use shell::{GitFiles, GitPlace, GitReader, Script, listed, normalise};

/// More concerns than this in one command are not looked into one by one.
const MAX_CONCERNS: usize = 4096;
/// One long input can be fed to a database client many times over.
const MAX_STATEMENT_BYTES: usize = 4 * shell::MAX_BYTES;

words! {
    Verdict {
        Allow = "allow",
        Ask = "ask",
        Deny = "deny",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// Such as `git.force-push`. `None` when allowed.
    pub rule: Option<String>,
    /// A plain sentence for the owner.
    pub reason: String,
    /// What the agent should do instead.
    pub safer: Option<String>,
    /// A lower-case noun phrase for the button "Approve <act>" and the question "<Act>: allow it?".
    pub act: Option<String>,
    /// Why a command that a rule is about passes all the same. What it replaces is saved, and it is recorded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excuse: Option<String>,
}

/// Where a command would run.
#[derive(Debug, Clone)]
pub struct Place {
    pub cwd: PathBuf,
    /// False when the harness may run it elsewhere. A risky relative target is then sent back.
    pub cwd_is_certain: bool,
    /// The model can type into the command as it runs, and no hook sees that.
    pub hides_input: bool,
    pub home: PathBuf,
    /// Watchbill's estate folder and the harness settings files.
    pub protected: Vec<PathBuf>,
    pub agents: Agents,
    /// No restore point holds a file of more bytes than this.
    pub largest_saved: u64,
    /// A repository in the temporary folder that is newer than this is taken for the session's own.
    pub session_began: Option<SystemTime>,
    /// Globs over the branches that others share, besides a remote's default one.
    pub protected_branches: Vec<String>,
    pub project_rules: Vec<ProjectRule>,
}

/// A rule from the project's policy. It can only tighten.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProjectRule {
    /// The program’s name.
    pub program: String,
    /// All must be among its arguments.
    #[serde(default)]
    pub args: Vec<String>,
    /// "ask" or "deny".
    #[schemars(extend("enum" = ["ask", "deny"]))]
    pub verdict: Verdict,
    /// Why it is stopped.
    pub reason: String,
    /// What to do instead.
    #[serde(default)]
    pub safer: Option<String>,
}

/// What a command can be seen to change on this machine.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Writes {
    /// Absolute paths that are written, removed or moved.
    pub files: Vec<PathBuf>,
    /// Folders in which git changes the work tree, the index or HEAD.
    pub trees: Vec<PathBuf>,
}

/// A judgement that stands unless the answer to its question is that nothing is at stake.
#[derive(Debug, Clone)]
pub struct Concern {
    pub judgement: Judgement,
    pub question: Question,
}

/// `checkout` is the top of the checkout that the command starts in, where the caller has looked it up.
pub fn read(command: &str, place: &Place, checkout: Option<&Path>, git: Option<GitReader>) -> Script {
    let mut environment = vec![("HOME", place.home.as_path())];
    // Where the variable is set at all, it names the one protected path that is not a settings file.
    let estate =
        place.protected.iter().find(|path| path.extension().is_none_or(|end| end != "json" && end != "toml"));
    environment.extend(estate.map(|path| ("WATCHBILL_HOME", path.as_path())));
    shell::read_with_git(
        command,
        Folder::new(&place.cwd, place.cwd_is_certain),
        checkout,
        &environment,
        git,
        place.agents,
    )
}

/// Everything in the script that a rule might stop, strictest first.
pub fn concerns(script: &Script, place: &Place) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let mut limit = script.limit;
    let mut earlier = Earlier::default();
    let mut statements = 0;
    for command in &script.commands {
        if concerns.len() > MAX_CONCERNS || statements > MAX_STATEMENT_BYTES {
            limit.get_or_insert(Limit::Work);
            break;
        }
        let call = Call::new(command, script);
        statements += rules::data::bytes_to_read(&call);
        concerns.extend(rules::concerns(&call, &earlier));
        concerns.extend(if_cd_failed(command, script, &earlier));
        concerns.extend(place.project_rules.iter().filter_map(|rule| rule.concern(command)));
        earlier.note(&call);
    }
    concerns.extend(script.unreadable.iter().find_map(|text| rules::unreadable(text, place)));
    concerns.extend(place.hides_input.then(|| prompt::concern(script)).flatten());
    concerns.extend(limit.map(rules::past_limit));
    concerns
        .sort_by_key(|concern| (Reverse(concern.judgement.verdict), concern.question == Question::Adrift));
    concerns
}

/// In `cd build; rm -rf *` the delete runs even if there is no `build`.
fn if_cd_failed(command: &Command, script: &Script, earlier: &Earlier) -> Vec<Concern> {
    let Folder { path: Some(meant), fallback: Some(actual), is_certain: true } = &command.folder else {
        return Vec::new();
    };
    if command.remote || earlier.may_create(meant) {
        return Vec::new();
    }
    let stranded = Command { folder: Folder::new(actual, true), ..command.clone() };
    let conditional = |Concern { judgement, question }| Concern {
        judgement,
        question: Question::IfMissing { folder: meant.to_path_buf(), then: Box::new(question) },
    };
    rules::concerns(&Call::new(&stranded, script), earlier).into_iter().map(conditional).collect()
}

/// The strictest concern that the answers bear out. Nothing is asked once the verdict is known.
///
/// A concern that can't be settled either way is put to the owner, and never refused outright.
pub fn judge(concerns: Vec<Concern>, mut answer: impl FnMut(&Question) -> Answer) -> Judgement {
    let mut doubted = None;
    for Concern { mut judgement, question } in concerns {
        match answer(&question) {
            Answer::Nothing => {}
            Answer::AtStake(what) => {
                judgement.reason.extend(what.map(|what| format!(" At stake: {what}.")));
                return judgement;
            }
            Answer::Unknown => {
                let worst = lower(&judgement.reason);
                let reason = format!("Watchbill could not tell what this would affect. At worst, {worst}");
                doubted.get_or_insert(Judgement { verdict: Verdict::Ask, reason, ..judgement });
            }
        }
    }
    let reason = "No rule stops it.".into();
    doubted.unwrap_or(Judgement {
        verdict: Verdict::Allow,
        rule: None,
        reason,
        safer: None,
        act: None,
        excuse: None,
    })
}

fn lower(sentence: &str) -> String {
    sentence.strip_prefix("It ").map_or_else(|| sentence.to_owned(), |rest| format!("it {rest}"))
}

/// The files that the script changes on this machine, and the folders in which git changes a checkout.
pub fn written(script: &Script) -> (Vec<Target>, Vec<PathBuf>) {
    let (mut files, mut trees) = (Vec::new(), Vec::new());
    for command in script.commands.iter().filter(|command| !command.remote) {
        let call = Call::new(command, script);
        let targets = call
            .changes
            .iter()
            .filter(|change| change.word.known().is_some())
            .filter_map(changes::Change::target);
        // A name that is not known stands for the folder that it goes into.
        let targets = targets.map(|target| Target {
            child: target.child.filter(|name| Word::new(name).known().is_some() && !name.contains('*')),
            ..target
        });
        files.extend(
            targets.filter(|target| !target.path.starts_with("/dev") || target.path.starts_with("/dev/shm")),
        );
        trees.extend(call.folder.path.as_deref().filter(|_| call.changes_checkout()).map(PathBuf::from));
    }
    (files, trees)
}

impl ProjectRule {
    fn concern(&self, command: &Command) -> Option<Concern> {
        // A rule only tightens, so one typed as "Make" had better stop `make` than stop nothing.
        let is_named = command.program().eq_ignore_ascii_case(Word::new(&self.program).file_name());
        if self.verdict == Verdict::Allow || !is_named {
            return None;
        }
        // `-f` is also found in `-rf`, and `--env` in `--env=prod`.
        let options = Options::read(command.arguments(), "");
        let is_given = |wanted: &String| {
            command.arguments().iter().any(|word| {
                word.text == *wanted || word.text.split_once('=').is_some_and(|(_, value)| value == wanted)
            }) || options.has(wanted)
        };
        let name = [std::slice::from_ref(&self.program), &self.args].concat().join(" ");
        let judgement = Judgement {
            verdict: self.verdict,
            rule: Some(format!("project.{}", name.replace(' ', "."))),
            reason: self.reason.clone(),
            safer: self.safer.clone(),
            act: Some(format!("running {name}")),
            excuse: None,
        };
        self.args.iter().all(is_given).then_some(Concern { judgement, question: Question::Settled })
    }
}
