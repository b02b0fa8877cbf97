//! Advice: one question to a model about one peer's snapshot, at the owner's cost.

mod adviser;
mod failure;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use watchbill_gate::secret;

use crate::base::id::{ApprovalId, Digest, ProjectId, SessionId};
use crate::base::{Type, limits, text};
use crate::{Code, Result, model::peer::Consultation, model::process::Process, model::spend::Tokens};

pub use self::{
    adviser::{AdviceGrant, AdviceSettings, Adviser, KeySource, sendable_key},
    failure::CallFailure,
};

const QUESTION_BYTES: usize = 1024;
pub const MOST_TOKENS: u32 = 512;
pub const TIME_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Advice {
    pub text: String,
    pub model: String,
    pub peer: SessionId,
    /// Of the snapshot that it is about.
    pub digest: Digest,
    /// `None` if the endpoint gave no count.
    pub tokens: Option<Tokens>,
    /// The model was stopped before it had finished.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", content = "outcome", rename_all = "lowercase")]
pub enum AdviceStage {
    Asking,
    Allowed,
    /// The window has taken it. Nothing leads back from here, so it is sent at most once.
    Sent,
    Done(Result<Advice>),
}

/// One question, from the card to the answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AdviceRequest {
    /// Its card's too, if it needs one.
    pub id: ApprovalId,
    pub stage: AdviceStage,
    pub project: ProjectId,
    /// `None` for the owner.
    pub asker: Option<SessionId>,
    pub waiter: Option<Process>,
    pub peer: SessionId,
    pub snapshot_digest: Digest,
    pub snapshot: String,
    pub question: String,
    pub adviser: Adviser,
    /// It may have cost tokens that nobody counted.
    pub is_uncounted: bool,
    /// It asks for a summary of the peer's handoff, so what the peer publishes has no bearing on it.
    #[serde(default)]
    pub is_summary: bool,
}

/// The question as it will be sent, if there is something to ask it about.
pub fn question<'a>(typed: &'a str, about: &Consultation) -> Result<&'a str> {
    let question = limits::filled("The question", typed, QUESTION_BYTES)?;
    if secret::holds_one(question) || secret::mask(question) != question {
        return Err(
            Code::Refused.because("The question seems to hold a secret.", "Take it out. Nothing was sent.")
        );
    }
    if about.snapshot.published.parts().is_empty() {
        return Err(Code::Refused.because(
            "That session has published nothing, so a model has nothing to read.",
            "Send it a message instead.",
        ));
    }
    Ok(question)
}

impl AdviceRequest {
    /// Binds a yes to the asker, the peer, the snapshot, the question and the model.
    pub fn digest(&self) -> Digest {
        Digest::of_parts(&[
            self.asker.as_ref().map_or("", SessionId::as_str),
            self.peer.as_str(),
            self.snapshot_digest.as_str(),
            &self.question,
            &self.adviser.endpoint,
            &self.adviser.model,
        ])
    }

    pub fn advice_in(&self, reply: &Value) -> Result<Advice> {
        let choice = &reply["choices"][0];
        let said = choice["message"]["content"].as_str().map(str::trim).filter(|said| !said.is_empty());
        let said = secret::mask(said.ok_or_else(|| CallFailure::Nonsense.explained(&self.adviser))?);
        Ok(Advice {
            // An endpoint is free to ignore the limit on tokens.
            text: text::clip(&said, limits::MESSAGE),
            is_cut: choice["finish_reason"] == "length" || said.len() > limits::MESSAGE,
            model: self.adviser.model.clone(),
            peer: self.peer.clone(),
            digest: self.snapshot_digest.clone(),
            tokens: tokens_in(reply),
        })
    }
}

/// Some endpoints fill the counts with zeros, and no answer is free.
pub fn tokens_in(reply: &Value) -> Option<Tokens> {
    let count = |name: &str| u32::try_from(reply["usage"][name].as_u64()?).ok().map(i64::from);
    let tokens =
        Tokens { input: count("prompt_tokens")?, output: count("completion_tokens")?, ..Tokens::default() };
    (tokens.total() > 0).then_some(tokens)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn counts_that_cannot_be_true_are_unknown() {
        let total = |input: Value, output: Value| {
            tokens_in(&json!({ "usage": { "prompt_tokens": input, "completion_tokens": output } }))
                .map(Tokens::total)
        };
        assert_eq!(total(json!(7), json!(2)), Some(9));
        for input in [json!(0), json!(-1), json!("7"), json!(u64::MAX), Value::Null] {
            assert_eq!(total(input, json!(0)), None);
        }
    }
}
