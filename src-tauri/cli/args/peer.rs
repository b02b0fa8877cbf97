//! The grammar of `publish`, `peers`, `consult` and `message`.

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Args)]
pub struct Publish {
    /// What you are working on, in at most 120 characters
    #[arg(long)]
    pub subject: Option<String>,
    /// JSON with objective, progress, decisions, blockers and work; `null` withdraws it
    #[arg(long, value_parser = |text: &str| serde_json::from_str::<serde_json::Value>(text))]
    pub state: Option<serde_json::Value>,
}

#[derive(Args)]
pub struct Peers {
    #[arg(long)]
    pub area: Option<String>,
    #[arg(long)]
    pub topic: Option<String>,
    #[arg(long)]
    pub tag: Option<String>,
    /// Anywhere in a peer's name or in what it published
    #[arg(long)]
    pub text: Option<String>,
    /// The URL of an issue, pull request or task
    #[arg(long = "ref")]
    pub reference: Option<String>,
    #[arg(long)]
    pub repository_root: Option<String>,
    /// From the last page
    #[arg(long)]
    pub cursor: Option<String>,
    /// Also list those that closed lately, as the owner's list always does
    #[arg(long)]
    pub closed: bool,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum ConsultLane {
    Metadata,
    Reasoning,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct Consult {
    /// The peer's whole id
    pub id: String,
    #[arg(long)]
    pub lane: Option<ConsultLane>,
    #[arg(long)]
    pub question: Option<String>,
}

#[derive(Clone, Copy, ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum MessageAction {
    Send,
    Ack,
    Fetch,
    Status,
}

#[derive(Args, Deserialize, JsonSchema)]
pub struct MessageCall {
    /// A session's whole id, or owner; for other actions than send, a message's
    pub id: String,
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    #[arg(long)]
    pub reason: Option<String>,
    /// Answers for the owner to pick from
    #[arg(long = "choice")]
    #[serde(default)]
    pub choices: Vec<String>,
    #[arg(long)]
    pub reply_to: Option<String>,
    /// Makes a repeat send nothing new
    #[arg(long)]
    pub key: Option<String>,
    #[arg(long)]
    pub action: Option<MessageAction>,
}
