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
pub mod commits;
mod earlier;
mod excuse;
pub mod extent;
mod find;
mod footprint;
mod mirror;
pub mod output;
pub mod patch;
pub mod paths;
mod phrase;
mod prompt;
mod question;
mod reading;
mod refspec;
pub mod rules;
mod scripted;
pub mod secret;
mod shell;
mod sql;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use agents::Agents;
use call::Call;
use earlier::Earlier;
use excuse::Grounds;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shell::{Command, Folder, Limit, Line, Options, Word};
use watchbill_base::{text, words};

pub use self::footprint::Footprint;
pub use excuse::{Copied, Excuse, ForcedPush};
pub use find::{Listing, Selection, matches as matches_wildcards};
pub use mirror::Mirror;
pub use question::{Answer, Arrival, Question, Sweep, Target};
pub use reading::only_reads;
pub use refspec::Refspec;
pub use shell::{
    FileReader, GitFiles, GitPlace, GitReader, MAX_FILE_BYTES, Readers, Script, listed, normalise,
};

/// More concerns than this in one command are not looked into one by one.
const MAX_CONCERNS: usize = 4096;
/// One long input can be fed to a database client many times over.
const MAX_STATEMENT_BYTES: usize = 4 * shell::MAX_BYTES;

const SHOWN_LINE_BYTES: usize = 240;
const SHOWN_WORDS: usize = 16;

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
    /// Those of both that keep what is in them: a folder that is only made, or one in which git only commits what is
    /// staged or works on `pathspecs`.
    pub untouched: Vec<PathBuf>,
    /// The files and folders to which a git command confines itself.
    pub pathspecs: Vec<PathBuf>,
    /// All that git does to a whole checkout is to stage every change in it.
    pub stages_all: bool,
}

/// The same, as the text of a command gives it.
#[derive(Debug, Default)]
pub struct Written {
    pub files: Vec<Target>,
    pub folders_made: Vec<Target>,
    /// Each folder in which git changes a checkout.
    pub trees: Vec<(PathBuf, Footprint)>,
}

/// A judgement that stands unless the answer to its question is that nothing is at stake.
#[derive(Debug, Clone)]
pub struct Concern {
    pub judgement: Judgement,
    pub question: Question,
    /// Any one of them that holds lets it pass.
    pub excuses: Vec<Excuse>,
    /// Where it stands, if that is in a file, and the words of its command.
    line: Option<(Line, Vec<Word>)>,
}

impl Concern {
    fn new(judgement: Judgement, question: Question) -> Self {
        Self { judgement, question, excuses: Vec::new(), line: None }
    }
}

/// `checkout` is the top of the checkout that the command starts in, where the caller has looked it up.
pub fn read(command: &str, place: &Place, checkout: Option<&Path>, readers: Option<Readers>) -> Script {
    let mut environment = vec![("HOME", place.home.as_path())];
    // Where the variable is set at all, it names the one protected path that is not a settings file.
    let estate =
        place.protected.iter().find(|path| path.extension().is_none_or(|end| end != "json" && end != "toml"));
    environment.extend(estate.map(|path| ("WATCHBILL_HOME", path.as_path())));
    shell::read_with(
        command,
        Folder::new(&place.cwd, place.cwd_is_certain),
        checkout,
        &environment,
        readers,
        place.agents,
    )
}

/// Everything in the script that a rule might stop, strictest first.
pub fn concerns(script: &Script, place: &Place) -> Vec<Concern> {
    let mut concerns = Vec::new();
    let mut limit = script.limit;
    let (mut earlier, mut grounds) = (Earlier::default(), Grounds::default());
    // A file's commands may not be reached, so they vouch for nothing that was typed.
    let (mut in_files, mut earlier_in_files) = (Vec::new(), Earlier::default());
    let (mut statements, mut statements_in_files) = (0, 0);
    for command in &script.commands {
        if concerns.len() > MAX_CONCERNS || statements > MAX_STATEMENT_BYTES {
            limit.get_or_insert(Limit::Work);
            break;
        }
        let call = Call::new(command, script);
        if command.line.is_none() {
            statements += rules::data::bytes_to_read(&call);
            concerns.extend(raised(&call, place, &earlier, &grounds));
            concerns.extend(if_cd_failed(command, script, &earlier));
            grounds.note(&call, &earlier);
            earlier.note(&call);
        } else if statements_in_files <= MAX_STATEMENT_BYTES {
            statements_in_files += rules::data::bytes_to_read(&call);
            let has_room = in_files.len() < MAX_CONCERNS;
            let raised = raised(&call, place, &earlier_in_files, &grounds).into_iter();
            let counted = raised.filter_map(|concern| scripted::narrowed(concern, &call));
            in_files
                .extend(counted.filter(|it| has_room || !matches!(it.question, Question::Scripted { .. })));
            grounds.note(&call, &earlier_in_files);
            earlier_in_files.note(&call);
        }
    }
    concerns.append(&mut in_files);
    concerns.extend(script.unreadable.iter().find_map(|text| rules::unreadable(text, place)));
    concerns.extend(place.hides_input.then(|| prompt::concern(script)).flatten());
    concerns.extend(limit.map(rules::past_limit));
    concerns
        .sort_by_key(|concern| (Reverse(concern.judgement.verdict), concern.question == Question::Adrift));
    concerns
}

fn raised(call: &Call, place: &Place, earlier: &Earlier, grounds: &Grounds) -> Vec<Concern> {
    let mut concerns = rules::concerns(call, earlier);
    concerns.extend(place.project_rules.iter().filter_map(|rule| rule.concern(call.command)));
    for concern in &mut concerns {
        let is_sql = concern.judgement.rule.as_deref() == Some("data.sql");
        let statement =
            is_sql.then(|| rules::data::losing_line(call)).flatten().map(|line| (line, Vec::new()));
        let words = || call.command.words.iter().take(SHOWN_WORDS).cloned().collect();
        concern.line = statement.or_else(|| Some((call.command.line.clone()?, words())));
        concern.excuses = grounds.excuses(concern, call, earlier);
    }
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
    let conditional = |Concern { judgement, question, .. }| {
        Concern::new(judgement, Question::IfMissing { folder: meant.to_path_buf(), then: Box::new(question) })
    };
    rules::concerns(&Call::new(&stranded, script), earlier).into_iter().map(conditional).collect()
}

/// The strictest concern that the answers bear out. Nothing is asked once the verdict is known.
///
/// A concern that can't be settled either way is put to the owner, and never refused outright.
/// `excuse` gives the sentence that says why, if an excuse holds. An excused concern hides no other.
pub fn judge(
    concerns: Vec<Concern>,
    mut answer: impl FnMut(&Question) -> Answer,
    mut excuse: impl FnMut(&Excuse) -> Option<String>,
) -> Judgement {
    let (mut doubted, mut excused) = (None, None);
    for Concern { mut judgement, question, excuses, line } in concerns {
        let answer = answer(&question);
        if answer == Answer::Nothing {
            continue;
        }
        let located = |reason: String| reason + &line.as_ref().map(shown).unwrap_or_default();
        if let Some(why) = excuses.iter().find_map(&mut excuse) {
            let (verdict, reason) = (Verdict::Allow, located(judgement.reason));
            excused.get_or_insert(Judgement { verdict, reason, safer: None, excuse: Some(why), ..judgement });
        } else if let Answer::AtStake(what) = answer {
            judgement.reason.extend(what.map(|what| format!(" At stake: {what}.")));
            return Judgement { reason: located(judgement.reason), ..judgement };
        } else {
            let worst = lower(&judgement.reason);
            let reason =
                located(format!("Watchbill could not tell what this would affect. At worst, {worst}"));
            doubted.get_or_insert(Judgement { verdict: Verdict::Ask, reason, ..judgement });
        }
    }
    let reason = "No rule stops it.".into();
    doubted.or(excused).unwrap_or(Judgement {
        verdict: Verdict::Allow,
        rule: None,
        reason,
        safer: None,
        act: None,
        excuse: None,
    })
}

/// A line that is too long to show might be cut before the command at fault, which then stands for it.
fn shown((line, words): &(Line, Vec<Word>)) -> String {
    let mut text = line.text();
    if text.len() > SHOWN_LINE_BYTES && !words.is_empty() {
        text = aim::quoted(words);
    }
    let command = secret::command_excerpt(&Word::new(text).to_string(), SHOWN_LINE_BYTES);
    format!(" In {}, line {}: {command}", text::one_line(&line.file.name), line.row + 1)
}

fn lower(sentence: &str) -> String {
    sentence.strip_prefix("It ").map_or_else(|| sentence.to_owned(), |rest| format!("it {rest}"))
}

/// The files that the typed commands change on this machine, and the folders in which git changes a checkout.
pub fn written(script: &Script) -> Written {
    let mut written = Written::default();
    for command in script.commands.iter().filter(|command| !command.remote && command.line.is_none()) {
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
        let list = if call.program == "mkdir" { &mut written.folders_made } else { &mut written.files };
        list.extend(
            targets.filter(|target| !target.path.starts_with("/dev") || target.path.starts_with("/dev/shm")),
        );
        let tree = call.folder.path.as_deref().filter(|_| call.changes_checkout());
        written.trees.extend(tree.map(|folder| (PathBuf::from(folder), footprint::of(&call))));
    }
    written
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
        self.args.iter().all(is_given).then(|| Concern::new(judgement, Question::Settled))
    }
}
