//! What a task asks for, as it is frozen.

use serde::{Deserialize, Serialize};
use watchbill_gate::{ProjectRule, Verdict};

use crate::base::{Type, id::TaskId, text};
use crate::model::{harness::Harness, scope::Scope};

pub(super) const ROLLBACK: &str = "Do not integrate the work; or, once it is integrated, revert its commit";
const METHOD_TEXT: &str = "Text of the method";

words! {
    ModelChoice {
        /// The harness's default.
        Standard = "STANDARD",
        /// A named model.
        Extended = "EXTENDED",
        /// The project's choice for a role.
        Routed = "ROUTED",
    }
}

words! {
    /// Who may raise a task's model, effort or budget. The owner always may.
    Raiser {
        Owner = "owner",
        Receiver = "receiver",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Spec {
    pub title: String,
    pub outcome: String,
    pub acceptance: Vec<String>,
    pub exclusions: Vec<String>,
    pub scope: Scope,
    pub frozen_inputs: Vec<String>,
    pub depends_on: Vec<TaskId>,
    /// A file that says how to go about it.
    pub method: Option<String>,
    /// What that file held. A task from before this was kept has the file among its frozen ones.
    pub method_text: Option<String>,
    pub verifier: String,
    /// For the verifier, and for the preflight check.
    pub timeout_seconds: u32,
    pub preflight: Option<String>,
    /// A file that the worker has to leave.
    pub evidence_path: Option<String>,
    pub review: bool,
    pub owner_gates: Vec<String>,
    pub rollback: String,
    pub model: ModelPolicy,
    /// The agent CLI that the queue launches for it.
    pub harness: Option<Harness>,
    /// The target branch, if the task names one.
    pub target: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ModelPolicy {
    pub policy: ModelChoice,
    /// For a routed task, the project's choice as it was when the task was written.
    pub name: Option<String>,
    pub effort: Option<String>,
    /// Tokens, over all attempts.
    pub budget: Option<u32>,
    pub may_raise: Raiser,
}

impl ModelPolicy {
    pub fn in_words(&self) -> String {
        let effort = self.effort.as_ref().map(|effort| format!(", at effort {effort}"));
        let budget =
            self.budget.map_or(", with no budget".to_owned(), |tokens| format!(", within {tokens} tokens"));
        let name = self.name.as_deref().unwrap_or("the harness's default");
        format!("{name}{}{budget}; the {} may raise that", effort.unwrap_or_default(), self.may_raise)
    }
}

impl Spec {
    /// Every field, defaults too. A task's digest is of this very text.
    pub fn in_words(&self) -> String {
        every_field(self.fields(str::to_owned))
    }

    /// The same, less the fields that hold nothing, and the defaults that ask nothing of a worker.
    pub fn for_worker(&self) -> String {
        let says_something = |(name, value): &(&str, String)| match *name {
            "Rollback" => self.rollback != ROLLBACK,
            // The method's text is a file's, and not the owner's.
            METHOD_TEXT | "Harness" => false,
            "Model" => {
                self.model.name.is_some() || self.model.effort.is_some() || self.model.budget.is_some()
            }
            _ => !value.is_empty(),
        };
        every_field(self.fields(str::to_owned).into_iter().filter(says_something))
    }

    /// The same for whoever judges the task: no further line of one field can pass for another field.
    pub fn in_quoted_words(&self) -> String {
        every_field(self.fields(text::hanging))
    }

    /// That too, less the fields that hold nothing.
    pub fn for_bystander(&self) -> String {
        every_field(self.fields(text::hanging).into_iter().filter(|(_, value)| !value.is_empty()))
    }

    fn fields(&self, show: fn(&str) -> String) -> Vec<(&'static str, String)> {
        let list =
            |items: &[String]| items.iter().map(|item| format!("\n- {}", show(item))).collect::<String>();
        let value = |item: &str| format!(" {}", show(item));
        let one = |item: &Option<String>| item.as_deref().map(value).unwrap_or_default();
        let dependencies: Vec<String> = self.depends_on.iter().map(ToString::to_string).collect();
        let always = [
            ("Title", value(&self.title)),
            ("Outcome", value(&self.outcome)),
            ("Acceptance", list(&self.acceptance)),
            ("Exclusions", list(&self.exclusions)),
            ("Scope", list(self.scope.patterns())),
            ("Frozen inputs", list(&self.frozen_inputs)),
            ("Depends on", list(&dependencies)),
            ("Method", one(&self.method)),
            ("Verifier", value(&self.verifier)),
            ("Time limit", format!(" {} s", self.timeout_seconds)),
            ("Preflight", one(&self.preflight)),
            ("Evidence to leave in", one(&self.evidence_path)),
            ("Review", if self.review { " by the owner or another session" } else { "" }.to_owned()),
            ("Stays with the owner", list(&self.owner_gates)),
            ("Rollback", value(&self.rollback)),
            ("Model", value(&self.model.in_words())),
        ];
        // Tasks were stored before there were these, and their digests must still match.
        let if_set = [
            ("Harness", one(&self.harness.map(|harness| harness.to_string()))),
            ("Target", one(&self.target)),
            (METHOD_TEXT, one(&self.method_text)),
        ];
        always.into_iter().chain(if_set.into_iter().filter(|(_, value)| !value.is_empty())).collect()
    }

    /// An owner's gate that reads as a command, such as `git push`, is enforced as one. Prose matches no program.
    pub fn gate_rules(&self) -> Vec<ProjectRule> {
        let rule = |gate: &String| {
            let mut words = gate.split_whitespace().map(String::from);
            Some(ProjectRule {
                program: words.next()?,
                args: words.collect(),
                verdict: Verdict::Ask,
                reason: format!("The task keeps \"{gate}\" with the owner."),
                safer: None,
            })
        };
        self.owner_gates.iter().filter_map(rule).collect()
    }
}

fn every_field(fields: impl IntoIterator<Item = (&'static str, String)>) -> String {
    let line = |(name, value): (&str, String)| {
        format!("{name}:{}\n", if value.is_empty() { " none" } else { &value })
    };
    fields.into_iter().map(line).collect()
}
