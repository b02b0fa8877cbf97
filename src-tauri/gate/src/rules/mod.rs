//! The rules, as data. A new family is one more file with a table, listed in [`FAMILIES`].

pub(super) mod data;
mod download;
mod files;
mod git;
mod git_history;
mod hooks;
mod infrastructure;
mod machine;
mod migrations;
mod publish;
mod services;
mod watchbill;

use super::{Concern, Judgement, Place, Question, Verdict, call::Call, earlier::Earlier, phrase};
use crate::shell::{Limit, listed};

/// Of two concerns with the same verdict in one command, the earlier rule is the one shown.
const FAMILIES: &[&[Rule]] = &[
    machine::RULES,
    watchbill::RULES,
    hooks::RULES,
    git::RULES,
    git_history::RULES,
    files::RULES,
    data::RULES,
    migrations::RULES,
    infrastructure::RULES,
    publish::RULES,
    services::RULES,
    download::RULES,
];

/// Programs that the rules know by the files they change, and so do not name in a form.
const DESTROYERS: &str = "rm rimraf unlink shred truncate dd rsync find chmod chown rmtree";

pub struct Rule {
    pub id: &'static str,
    pub verdict: Verdict,
    pub reason: &'static str,
    pub safer: &'static str,
    /// Completes the button "Approve …" and the question "…: allow it?".
    pub act: &'static str,
    /// The commands that it is about. Any one form is enough.
    forms: &'static [Form],
    pub examples: Examples,
}

/// Commands that the tests classify in their fixture repository.
pub struct Examples {
    pub stops: &'static [&'static str],
    pub passes: &'static [&'static str],
}

/// One way to spell a risky act. Every list is space-separated, and an empty one sets no condition.
struct Form {
    programs: &'static str,
    /// The subcommands in order, each as a list of its spellings.
    verbs: &'static [&'static str],
    /// In place of `verbs`, for a tool whose options are not listed. Its dry runs pass. See [`phrase`].
    phrases: &'static str,
    /// Any of these options must be given.
    with: &'static str,
    /// None of these may be.
    without: &'static str,
    /// What to find out before stopping it. No questions means that it passes.
    stakes: fn(&Call, &Earlier) -> Vec<Question>,
}

const ANY: Form = Form {
    programs: "",
    verbs: &[],
    phrases: "",
    with: "",
    without: "",
    stakes: |_, _| vec![Question::Settled],
};

const fn tool(programs: &'static str, phrases: &'static str) -> Form {
    Form { programs, phrases, ..ANY }
}

impl Form {
    const fn with(self, with: &'static str) -> Self {
        Self { with, ..self }
    }

    const fn without(self, without: &'static str) -> Self {
        Self { without, ..self }
    }

    const fn when(self, stakes: fn(&Call, &Earlier) -> Vec<Question>) -> Self {
        Self { stakes, ..self }
    }

    fn fits(&self, call: &Call) -> bool {
        if self.programs.is_empty() {
            return true;
        }
        if !listed(self.programs, call.program) {
            return false;
        }
        if !self.phrases.is_empty() {
            let arguments = call.command.arguments();
            return call.says(self.phrases)
                && (self.with.is_empty() || phrase::flagged(arguments, self.with))
                && !phrase::flagged(arguments, self.without)
                && !phrase::rehearses(arguments);
        }
        let mut words =
            [&call.subcommand].into_iter().filter(|word| !word.text.is_empty()).chain(&call.options.operands);
        self.verbs.iter().all(|spellings| words.next().is_some_and(|word| listed(spellings, &word.text)))
            && (self.with.is_empty() || call.options.has(self.with))
            && !call.options.has(self.without)
            && !call.wants_help()
    }
}

fn settled_if(condition: bool) -> Vec<Question> {
    if condition { vec![Question::Settled] } else { Vec::new() }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    FAMILIES.iter().copied().flatten()
}

pub(super) fn concerns(call: &Call, earlier: &Earlier) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for rule in all() {
        for form in rule.forms.iter().filter(|form| form.fits(call)) {
            concerns.extend((form.stakes)(call, earlier).into_iter().map(|question| rule.concern(question)));
        }
    }
    concerns
}

impl Rule {
    fn concern(&self, question: Question) -> Concern {
        let judgement = match question {
            Question::Adrift => Judgement {
                verdict: Verdict::Deny,
                rule: Some("shell.relative-path".into()),
                reason: "It could destroy work, and the folder that it would run in is not known.".into(),
                safer: Some(
                    "Run it again with absolute paths, or start it with `cd /absolute/path &&`.".into(),
                ),
                act: None,
                excuse: None,
            },
            _ => Judgement {
                verdict: self.verdict,
                rule: Some(self.id.into()),
                reason: self.reason.into(),
                safer: Some(self.safer.into()),
                act: Some(self.act.into()),
                excuse: None,
            },
        };
        Concern::new(judgement, question)
    }
}

fn unchecked(rule: &str, reason: String, safer: &str) -> Concern {
    let act = Some("running the command unchecked".into());
    let judgement = Judgement {
        verdict: Verdict::Ask,
        rule: Some(rule.into()),
        reason,
        safer: Some(safer.into()),
        act,
        excuse: None,
    };
    Concern::new(judgement, Question::Settled)
}

/// Syntax that is not understood is not assumed safe, if it names a program that some rule is about.
pub(super) fn unreadable(text: &str, place: &Place) -> Option<Concern> {
    let programs = all().flat_map(|rule| rule.forms).map(|form| form.programs).chain([DESTROYERS]);
    let programs = programs.chain(place.project_rules.iter().map(|rule| rule.program.as_str()));
    let programs = programs.chain(place.agents.0.iter().map(|agent| agent.programs));
    let risky: std::collections::BTreeSet<&str> = programs.flat_map(str::split_ascii_whitespace).collect();
    let name = text
        .split(|letter: char| !letter.is_alphanumeric() && !"_-.".contains(letter))
        .flat_map(|word| word.split(['-', '.']).chain([word]))
        .find(|word| risky.contains(word))?;
    let reason = format!("It could not be read as shell, and it names `{name}`.");
    Some(unchecked(
        "shell.unreadable",
        reason,
        "Check its quotes and brackets, or split it into simpler commands.",
    ))
}

pub(super) fn past_limit(limit: Limit) -> Concern {
    let reason = match limit {
        Limit::Size => "It is longer than 1 MiB, the most that is checked.",
        Limit::Depth => "It is nested more than 64 levels deep, the most that is checked.",
        Limit::Work => "It expands to more commands or text than can be checked quickly.",
    };
    unchecked("shell.limit", reason.into(), "Split it into smaller, simpler commands.")
}
