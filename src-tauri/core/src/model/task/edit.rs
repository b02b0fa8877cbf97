//! Editing a task: its terms as they would be typed again, and what new terms do to its state.

use serde_json::Value;

use super::spec::ROLLBACK;
use super::{Attempt, Hashed, ModelChoice, ModelDraft, Raiser, Spec, Task, TaskDraft, TaskState, defaults};
use crate::base::{limits, time::Timestamp, toml_file};
use crate::model::audit::CheckStatus;
use crate::model::{policy::Policy, scope};
use crate::{Code, Error, Result};

/// A draft with its defaults filled in, and its files read.
#[derive(Debug)]
pub struct Terms {
    pub spec: Spec,
    pub frozen: Vec<Hashed>,
    pub target: Option<String>,
}

#[derive(Debug)]
pub struct Edit {
    /// The whole task, as it is to be.
    pub draft: TaskDraft,
    /// A field that is named has its files read afresh. One that is not keeps them as they were frozen.
    pub names_inputs: bool,
    pub names_method: bool,
}

impl Edit {
    pub fn whole(draft: TaskDraft) -> Self {
        Self { draft, names_inputs: true, names_method: true }
    }

    /// `earlier`, with the fields that a task file names in place of its own.
    pub fn of_file(mut earlier: TaskDraft, file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::TASK)?;
        let source =
            toml_file::Source::new(file, source, Code::Invalid, "Mend that line. Nothing was changed.");
        // Only reading it as a task names the line of a mistake.
        let (typed, named): (TaskDraft, Value) = (source.read()?, source.read()?);
        if named.as_object().is_none_or(|fields| fields.is_empty()) {
            return Err(
                Code::Invalid.because(format!("{file} names no field."), "Write those that are to change.")
            );
        }
        // These three are one choice, so what was chosen before must not contradict the file.
        let model = &mut earlier.model;
        if ["policy", "name"].iter().any(|key| named["model"].get(key).is_some()) {
            let kept = typed.model.policy.parse::<ModelChoice>().is_ok_and(|it| it == ModelChoice::Extended);
            model.policy.clear();
            model.name.retain(|_| kept);
        }
        let mut fields = serde_json::to_value(earlier).map_err(Error::internal)?;
        overlay(&mut fields, &named);
        let mut draft: TaskDraft = serde_json::from_value(fields).map_err(Error::internal)?;
        // TOML has no way to write that there is none.
        draft.model.budget.take_if(|_| typed.model.budget == Some(0));
        let names = |field| named.get(field).is_some();
        Ok(Self { draft, names_inputs: names("frozen_inputs"), names_method: names("method") })
    }
}

fn overlay(fields: &mut Value, named: &Value) {
    match named {
        Value::Object(named) => named.iter().for_each(|(key, value)| overlay(&mut fields[key], value)),
        value => *fields = value.clone(),
    }
}

impl Task {
    /// What would be typed to write it again. A title that came from the outcome is left out, and so follows it.
    pub fn draft(&self, policy: &Policy) -> TaskDraft {
        let Self { spec, model, .. } = self;
        let unless =
            |text: &str, default: &str| if text == default { String::new() } else { text.to_owned() };
        let paths = |paths: &[String]| paths.iter().map(|path| scope::as_one(path)).collect::<Vec<_>>();
        let path = |path: &Option<String>| path.as_deref().map(scope::as_one).unwrap_or_default();
        let is_everything = spec.scope.patterns() == [defaults::EVERYTHING];
        // If the policy no longer routes a role to its model, that model stays by its name.
        let routes = policy.models.iter().filter(|_| model.policy == ModelChoice::Routed);
        let role =
            routes.filter(|(_, name)| model.name == Some(name.to_string())).map(|(role, _)| role).next();
        TaskDraft {
            title: unless(&spec.title, &defaults::title(&spec.outcome)),
            outcome: spec.outcome.clone(),
            acceptance: spec.acceptance.clone(),
            exclusions: spec.exclusions.clone(),
            scope: if is_everything { Vec::new() } else { paths(spec.scope.patterns()) },
            frozen_inputs: paths(&spec.frozen_inputs),
            depends_on: spec.depends_on.iter().map(ToString::to_string).collect(),
            method: path(&spec.method),
            verifier: spec.verifier.clone(),
            timeout_seconds: Some(spec.timeout_seconds),
            preflight: spec.preflight.clone().unwrap_or_default(),
            evidence_path: path(&spec.evidence_path),
            review: spec.review,
            owner_gates: spec.owner_gates.clone(),
            rollback: unless(&spec.rollback, ROLLBACK),
            model: ModelDraft {
                policy: role.map(|_| ModelChoice::Routed.to_string()).unwrap_or_default(),
                name: model.name.clone().filter(|_| role.is_none()).unwrap_or_default(),
                role: role.cloned().unwrap_or_default(),
                effort: model.effort.clone().unwrap_or_default(),
                budget: model.budget,
                may_raise: unless(model.may_raise.as_str(), Raiser::Owner.as_str()),
            },
            harness: spec.harness.map(|harness| harness.to_string()).unwrap_or_default(),
            target: self.target.clone().unwrap_or_default(),
        }
    }

    pub fn must_be_editable(&self) -> Result<()> {
        if !self.is_closed() {
            return Ok(());
        }
        Err(Code::Refused.because(
            format!("{} is closed, so it can't be edited.", self.id),
            "Nothing was changed. Copy, on its page in the window, writes a new task from it.",
        ))
    }

    pub fn has(&self, terms: &Terms) -> bool {
        (&self.spec, &self.frozen, &self.target) == (&terms.spec, &terms.frozen, &terms.target)
    }

    /// The work stays. What was found or decided about it under the old terms does not.
    pub fn take_terms(&mut self, Terms { spec, frozen, target }: Terms, now: Timestamp) {
        if target != self.target && self.attempts.is_empty() {
            // One that was made for a start that failed is of the old target.
            self.worktree = None;
        }
        // What was sent back for failing a verifier that has since been mended may need no correction at all.
        let is_unmended = |it: &Attempt| it.catch_up.is_none() && it.owners_note.is_empty();
        let was_misjudged = spec.verifier != self.spec.verifier
            && matches!(self.state, TaskState::CorrectionRequired | TaskState::Ready)
            && self.attempts.last().is_some_and(|it| {
                is_unmended(it)
                    && it.audit.as_ref().is_some_and(|audit| audit.run.status != CheckStatus::Pass)
            });
        if was_misjudged {
            self.state = TaskState::Reported;
            self.attempts.last_mut().into_iter().for_each(|it| (it.correction, it.blocker) = (None, None));
        }
        self.digest = Self::digest_of(&self.id, &spec, &frozen);
        (self.model, self.spec, self.frozen, self.target) = (spec.model.clone(), spec, frozen, target);
        self.edited_at = Some(now);
        match self.state {
            // Its dependencies may be others now.
            TaskState::Ready if self.open_attempt().is_none() => self.state = TaskState::Pending,
            TaskState::Reported | TaskState::Audited | TaskState::Accepted => {
                (self.state, self.waiver, self.integration) = (TaskState::Reported, None, None);
                self.attempts.last_mut().into_iter().for_each(|it| (it.audit, it.review) = (None, None));
            }
            _ => {}
        }
        // With other terms, another attempt is no mere repetition.
        self.attempts.last_mut().into_iter().flat_map(|it| &mut it.blocker).for_each(|it| it.repeats = None);
    }
}
