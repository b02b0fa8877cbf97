//! What a task asks for: as it is typed, and as it is frozen.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use specta::Type;
use watchbill_gate::{ProjectRule, Verdict, secret};

use crate::base::{limits, text, toml_file};
use crate::model::scope::{self, Scope, invalid};
use crate::{Code, Result, base::id::TaskId, model::policy::Policy};

const VERIFIER_SECONDS: u32 = 600;
const MOST_SECONDS: u32 = 6 * 3600;
const MOST_PATTERNS: usize = 200;
const ROLLBACK: &str = "Do not integrate the work; or, once it is integrated, revert its commit";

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

/// A task as it is typed: in a file, in the form, or in a tool call.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline, description = "")]
pub struct TaskDraft {
    pub title: String,
    pub outcome: String,
    pub acceptance: Vec<String>,
    pub exclusions: Vec<String>,
    pub scope: Vec<String>,
    pub frozen_inputs: Vec<String>,
    pub depends_on: Vec<String>,
    pub method: String,
    pub verifier: String,
    pub timeout_seconds: Option<u32>,
    pub preflight: String,
    pub evidence_path: String,
    pub review: bool,
    pub owner_gates: Vec<String>,
    pub rollback: String,
    pub model: ModelDraft,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema, Type)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct ModelDraft {
    pub policy: String,
    pub name: String,
    pub role: String,
    pub effort: String,
    pub budget: Option<u32>,
    pub may_raise: String,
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
    pub verifier: String,
    /// For the verifier, and for the preflight check.
    pub timeout_seconds: u32,
    pub preflight: Option<String>,
    /// A file that the worker has to leave.
    pub evidence_path: Option<String>,
    pub review: bool,
    pub owner_gates: Vec<String>,
    pub rollback: String,
    /// The one that the queue launches for it.
    #[serde(default)]
    pub harness: Option<crate::model::harness::Harness>,
    pub model: ModelPolicy,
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

impl TaskDraft {
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::TASK)?;
        toml_file::Source::new(file, source, Code::Invalid, "Mend that line. No task was added.").read()
    }

    /// Fills in the defaults, and names all that is missing or wrong at once.
    pub fn complete(&self, policy: &Policy) -> Result<Spec> {
        let required = [
            ("title", self.title.trim().is_empty()),
            ("outcome", self.outcome.trim().is_empty()),
            ("scope", self.scope.iter().all(|pattern| pattern.trim().is_empty())),
            ("verifier", self.verifier.trim().is_empty()),
        ];
        let missing: Vec<&str> = required.iter().filter(|it| it.1).map(|it| it.0).collect();
        if !missing.is_empty() {
            return Err(Code::Invalid.because(
                format!("The task is missing: {}.", missing.join(", ")),
                "Every task needs a title, an outcome, a scope and a verifier.",
            ));
        }
        limits::within("The task", format!("{self:?}").len(), limits::TASK)?;
        if self.scope.len().max(self.frozen_inputs.len()) > MOST_PATTERNS {
            return Err(invalid(
                format!("scope and frozen_inputs can each hold {MOST_PATTERNS} entries"),
                "Name folders.",
            ));
        }
        let timeout_seconds = self.timeout_seconds.unwrap_or(VERIFIER_SECONDS);
        if !(1..=MOST_SECONDS).contains(&timeout_seconds) {
            return Err(invalid(
                format!("timeout_seconds is {timeout_seconds}"),
                &format!("Use 1 to {MOST_SECONDS}."),
            ));
        }
        let prose = |lines: &[String]| filled(lines).map(secret::mask).collect();
        let path = |field, typed: &str| given(typed).map(|path| scope::inside(field, &path)).transpose();
        Ok(Spec {
            title: text::one_line(&secret::mask(limits::filled("The title", &self.title, limits::LABEL)?)),
            outcome: secret::mask(self.outcome.trim()),
            acceptance: prose(&self.acceptance),
            exclusions: prose(&self.exclusions),
            scope: Scope::new(filled(&self.scope))?,
            frozen_inputs: filled(&self.frozen_inputs)
                .map(|path| scope::inside("frozen_inputs", path))
                .collect::<Result<_>>()?,
            depends_on: filled(&self.depends_on).map(|id| id.to_uppercase().into()).collect(),
            method: path("method", &self.method)?,
            verifier: command("verifier", &self.verifier)?,
            timeout_seconds,
            preflight: given(&self.preflight).map(|it| command("preflight", &it)).transpose()?,
            evidence_path: path("evidence_path", &self.evidence_path)?,
            review: self.review,
            owner_gates: prose(&self.owner_gates),
            rollback: given(&self.rollback).map_or_else(|| ROLLBACK.to_owned(), |it| secret::mask(&it)),
            harness: None,
            model: self.model.complete(policy)?,
        })
    }
}

impl ModelDraft {
    pub fn complete(&self, project: &Policy) -> Result<ModelPolicy> {
        let named = given(&self.name);
        let policy = match given(&self.policy) {
            Some(word) => word.parse()?,
            None if named.is_some() => ModelChoice::Extended,
            None => ModelChoice::Standard,
        };
        let role = given(&self.role).unwrap_or_else(|| "worker".to_owned());
        let name = match (policy, named) {
            (ModelChoice::Standard, None) => None,
            (ModelChoice::Extended, Some(name)) => Some(name),
            (ModelChoice::Extended, None) => {
                return Err(invalid("model is EXTENDED, and has no name", "Give model.name."));
            }
            (ModelChoice::Routed, None) => {
                let routed = project.models.iter().find(|(each, _)| each.eq_ignore_ascii_case(&role));
                let unrouted = || {
                    invalid(
                        format!("model is routed by the role \"{role}\", which the policy lacks"),
                        "Add that role under [models] in the policy, or name a model.",
                    )
                };
                Some(routed.ok_or_else(unrouted)?.1.to_string())
            }
            (_, Some(_)) => {
                return Err(invalid(
                    format!("model is {policy}, and yet has a name"),
                    "Use EXTENDED, or leave the name out.",
                ));
            }
        };
        Ok(ModelPolicy {
            policy,
            name,
            effort: given(&self.effort).map(|effort| effort.to_lowercase()),
            budget: self.budget,
            may_raise: given(&self.may_raise).map_or(Ok(Raiser::Owner), |word| word.parse())?,
        })
    }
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

    fn fields(&self, show: fn(&str) -> String) -> [(&'static str, String); 16] {
        let list =
            |items: &[String]| items.iter().map(|item| format!("\n- {}", show(item))).collect::<String>();
        let value = |item: &str| format!(" {}", show(item));
        let one = |item: &Option<String>| item.as_deref().map(value).unwrap_or_default();
        let dependencies: Vec<String> = self.depends_on.iter().map(ToString::to_string).collect();
        [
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
        ]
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

fn given(typed: &str) -> Option<String> {
    Some(typed.trim().to_owned()).filter(|text| !text.is_empty())
}

fn filled(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty())
}

/// A command can't be masked and still run, so one that holds a secret is refused.
fn command(field: &str, typed: &str) -> Result<String> {
    if secret::holds_one(typed) {
        return Err(invalid(
            format!("{field} holds a secret"),
            "Have it read the secret from a file or a variable.",
        ));
    }
    Ok(typed.trim().to_owned())
}
