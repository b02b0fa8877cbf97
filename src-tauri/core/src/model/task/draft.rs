//! A task as it is typed, and the terms that it comes to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use super::defaults::{self, EVERYTHING, MOST_SECONDS};
use super::spec::{ModelChoice, ModelPolicy, ROLLBACK, Raiser, Spec};
use crate::base::{Type, id::TaskId, limits, text, toml_file};
use crate::model::scope::{self, Scope, invalid};
use crate::{Code, Result, model::policy::Policy};

const MOST_PATTERNS: usize = 200;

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
    pub harness: String,
    pub target: String,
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

impl TaskDraft {
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::TASK)?;
        toml_file::Source::new(file, source, Code::Invalid, "Mend that line. No task was added.").read()
    }

    /// Fills in the defaults. The harness and the method's text are left for whoever can look them up.
    pub fn complete(&self, policy: &Policy) -> Result<Spec> {
        let verifier = given(&self.verifier).or_else(|| defaults::verifier(policy));
        let (outcome, verifier) = match (given(&self.outcome), verifier) {
            (Some(outcome), Some(verifier)) => (outcome, verifier),
            (outcome, verifier) => return Err(missing(outcome.is_none(), verifier.is_none())),
        };
        limits::within("The task", format!("{self:?}").len(), limits::TASK)?;
        let (mut patterns, frozen_inputs) = (paths(&self.scope), paths(&self.frozen_inputs));
        if patterns.is_empty() {
            patterns.push(EVERYTHING);
        }
        if patterns.len().max(frozen_inputs.len()) > MOST_PATTERNS {
            return Err(invalid(
                format!("scope and frozen_inputs can each hold {MOST_PATTERNS} entries"),
                "Name folders.",
            ));
        }
        let timeout_seconds = self.timeout_seconds.unwrap_or_else(|| defaults::time_limit(policy, &verifier));
        if !(1..=MOST_SECONDS).contains(&timeout_seconds) {
            return Err(invalid(
                format!("timeout_seconds is {timeout_seconds}"),
                &format!("Use 1 to {MOST_SECONDS}."),
            ));
        }
        let prose = |lines: &[String]| filled(lines).map(secret::mask).collect();
        let outcome = secret::mask(&outcome);
        let title = match given(&self.title) {
            Some(title) => text::one_line(&secret::mask(limits::filled("The title", &title, limits::LABEL)?)),
            None => defaults::title(&outcome),
        };
        Ok(Spec {
            title,
            outcome,
            acceptance: prose(&self.acceptance),
            exclusions: prose(&self.exclusions),
            scope: Scope::new(patterns.into_iter())?,
            frozen_inputs: frozen_inputs
                .into_iter()
                .map(|path| scope::inside("frozen_inputs", path))
                .collect::<Result<_>>()?,
            depends_on: ids(&self.depends_on),
            method: one_path("method", &self.method)?,
            method_text: None,
            verifier: command("verifier", &verifier)?,
            timeout_seconds,
            preflight: given(&self.preflight).map(|it| command("preflight", &it)).transpose()?,
            evidence_path: one_path("evidence_path", &self.evidence_path)?,
            review: self.review,
            owner_gates: prose(&self.owner_gates),
            rollback: given(&self.rollback).map_or_else(|| ROLLBACK.to_owned(), |it| secret::mask(&it)),
            model: self.model.complete(policy)?,
            harness: None,
            target: given(&self.target),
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

fn given(typed: &str) -> Option<String> {
    Some(typed.trim().to_owned()).filter(|text| !text.is_empty())
}

fn filled(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty())
}

fn missing(outcome: bool, verifier: bool) -> crate::Error {
    const SAY: &str = "Say in a sentence what is true when it is done.";
    const CHECK: &str = "The project has no trusted check to verify it with. Give a verifier, which is a command that \
        exits with 0 when the work is done, such as `npm test`. Or add one under [[checks]] in the policy and trust that, \
        and no task will need its own.";
    match (outcome, verifier) {
        (true, true) => {
            Code::Invalid.because("The task is missing: outcome, verifier.", format!("{SAY} {CHECK}"))
        }
        (true, false) => Code::Invalid.because("The task is missing: outcome.", SAY),
        (false, _) => Code::Invalid.because("The task is missing: verifier.", CHECK),
    }
}

fn paths(lines: &[String]) -> Vec<&str> {
    lines.iter().flat_map(|line| scope::listed(line)).collect()
}

fn one_path(field: &str, typed: &str) -> Result<Option<String>> {
    match scope::listed(typed)[..] {
        [] => Ok(None),
        [path] => scope::inside(field, path).map(Some),
        _ => Err(invalid(
            format!("{field} names more than one file"),
            "Name one. Put a name that holds a comma in double quotes.",
        )),
    }
}

fn ids(lines: &[String]) -> Vec<TaskId> {
    let mut ids = Vec::new();
    let words = lines.iter().flat_map(|line| line.split(|it: char| it == ',' || it.is_whitespace()));
    for id in words.filter(|word| !word.is_empty()).map(|word| TaskId::from(word.to_uppercase())) {
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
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
