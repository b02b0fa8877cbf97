//! `watchbill mcp`: the commands that a session needs, as MCP tools on stdio.
//!
//! Every description here is sent with each request to the model, so each is as short as it can be. A test
//! holds them all to a budget.

mod handoff;
mod task;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, RequestMetaObject,
    ServerCapabilities, ServerConfig,
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, handler::server::tool::ToolCallContext};
use rmcp::{handler::server::wrapper::Parameters, service::RequestContext, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use watchbill_core::model::record::{NewRecord, RecordKind, Ruling};
use watchbill_core::model::{ledger::EntryKind, peer::State};
use watchbill_core::rules::peer_listing::PeerFilter;
use watchbill_core::{Code, Error};
use watchbill_estate::{Layout, api::Client};

use crate::args::{Consult, MessageCall};
use crate::commands::{Here, peer, working_folder};
use crate::output::Output;

#[derive(Deserialize, JsonSchema)]
struct LogCall {
    text: String,
    kind: Option<EntryKind>,
    /// A file or commit
    evidence: Option<String>,
    /// Your own goal, given back after a compaction
    goal: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct RecordCall {
    kind: Option<RecordKind>,
    /// The record, or why you rule so
    text: Option<String>,
    /// A file or commit
    evidence: Option<String>,
    /// An id, such as L-6
    supersedes: Option<String>,
    ruling: Option<Ruling>,
    id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct PacketCall {
    full: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct PublishCall {
    subject: Option<String>,
    #[serde(default, deserialize_with = "even_if_null")]
    #[schemars(with = "Option<State>", skip_serializing_if = "Option::is_none")]
    state: Option<Value>,
}

/// `null` withdraws a state, while leaving it out keeps it.
fn even_if_null<'de, D: serde::Deserializer<'de>>(given: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(given).map(Some)
}

#[derive(Clone)]
struct Server;

#[tool_router]
impl Server {
    #[tool(description = "Add a line to the project's ledger, which the next session reads.")]
    async fn log(&self, meta: RequestMetaObject, Parameters(call): Parameters<LogCall>) -> CallToolResult {
        answer(meta, move |Here { client, caller }| {
            let kind = call.kind.unwrap_or(EntryKind::Note);
            Ok(json!(client.log(caller.project.id.clone(), kind, call.text, call.evidence, call.goal)?))
        })
        .await
    }

    #[tool(
        description = "Keep knowledge for later sessions: give kind and text. Or rule on a record: give ruling and id."
    )]
    async fn record(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<RecordCall>,
    ) -> CallToolResult {
        answer(meta, move |Here { client, caller }| match call {
            RecordCall { ruling: Some(ruling), id: Some(id), text, .. } => {
                // The text is another author's, which reaches a session only inside a frame.
                let record = client.rule_on_record(caller.project.id.clone(), id.into(), ruling, text)?;
                Ok(json!({ "id": record.id, "kind": record.kind, "state": record.state }))
            }
            RecordCall { kind: Some(kind), text: Some(text), ruling: None, evidence, supersedes, .. } => {
                Ok(json!(
                    client.add_record(
                        caller.project.id.clone(),
                        NewRecord { kind, text, evidence, supersedes }
                    )?
                ))
            }
            _ => {
                Err(Code::Invalid.because("The call is incomplete.", "Give kind and text, or ruling and id."))
            }
        })
        .await
    }

    #[tool(
        description = "Where the project's work stands: goal, checkout, records and ledger. With full, all records."
    )]
    async fn packet(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PacketCall>,
    ) -> CallToolResult {
        answer(meta, move |Here { client, caller }| {
            client.settle()?;
            Ok(json!({ "packet": client.packet(caller.project.id.clone(), call.full == Some(true))? }))
        })
        .await
    }

    #[tool(
        description = "Your own handoff: draft shows it, add takes section and text. As a successor: fetch takes id, ack takes id and digest."
    )]
    async fn handoff(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<handoff::HandoffCall>,
    ) -> CallToolResult {
        answer(meta, move |here| handoff::call(here, call)).await
    }

    #[tool(
        description = "Delegated work. As a worker: claim takes id and digest; report takes id, result and summary. To have work done: add takes task (needs title, outcome, scope globs, verifier command); once approved, delegate takes id and to, a session id from status."
    )]
    async fn task(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<task::TaskCall>,
    ) -> CallToolResult {
        answer(meta, move |here| task::call(here, call)).await
    }

    #[tool(
        description = "Tell other sessions what you work on. A state replaces the last one; null withdraws it."
    )]
    async fn publish(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PublishCall>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::publish(here, call.subject.as_deref(), call.state)).await
    }

    #[tool(description = "Find other sessions. No match does not prove that nobody does such work.")]
    async fn peers(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PeerFilter>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::peers(here, call)).await
    }

    #[tool(
        description = "Read what a peer published. Lane reasoning asks a model your question about it, if the owner allows the cost."
    )]
    async fn consult(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<Consult>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::consult(here, call)).await
    }

    #[tool(description = "Send text and a reason to a peer, or a question to the owner.")]
    async fn message(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<MessageCall>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::message(here, call)).await
    }
}

fn needed<T>(name: &str, given: Option<T>) -> watchbill_core::Result<T> {
    given.ok_or_else(|| {
        Code::Invalid.because(format!("This action needs {name}."), "Call it again with that.")
    })
}

#[tool_handler]
impl ServerHandler for Server {
    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // Gemini CLI adds this to every tool's schema, for its own scheduler, and passes it on.
        request.arguments.iter_mut().for_each(|given| drop(given.remove("wait_for_previous")));
        Self::tool_router().call(ToolCallContext::new(self, request, context)).await
    }

    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("watchbill", env!("CARGO_PKG_VERSION")))
    }
}

async fn answer(
    meta: RequestMetaObject,
    operation: impl FnOnce(&Here) -> watchbill_core::Result<Value> + Send + 'static,
) -> CallToolResult {
    on_own_thread(meta, |here| operation(here).map(CallToolResult::structured)).await
}

/// For a command whose text puts others' words in a frame: that text goes beside its JSON.
async fn in_words(
    meta: RequestMetaObject,
    command: impl FnOnce(&Here) -> watchbill_core::Result<Output> + Send + 'static,
) -> CallToolResult {
    on_own_thread(meta, |here| {
        here.client.settle()?;
        Ok(match command(here)? {
            Output::Shown { json, text, .. } => {
                let mut result = CallToolResult::structured(json);
                result.content = vec![ContentBlock::text(text)];
                result
            }
            Output::Verbatim(_) | Output::Done => CallToolResult::structured(json!({})),
        })
    })
    .await
}

/// Any call can wait: for checks, an audit, git, the database or the owner. Pings and the other calls of the session
/// and its lanes must be answered meanwhile.
async fn on_own_thread(
    meta: RequestMetaObject,
    call: impl FnOnce(&Here) -> watchbill_core::Result<CallToolResult> + Send + 'static,
) -> CallToolResult {
    let outcome = tokio::task::spawn_blocking(move || call(&here(&meta)?)).await;
    outcome.unwrap_or_else(|cause| Err(Error::internal(cause))).unwrap_or_else(refusal)
}

/// The estate is opened for each call, so an idle server holds nothing and a new session is found at once.
fn here(meta: &RequestMetaObject) -> watchbill_core::Result<Here> {
    let named = |key| meta.get(key).and_then(Value::as_str);
    Here::of(Client::of_tool_call(
        Layout::from_environment()?,
        named("threadId"),
        named("claudecode/toolUseId"),
        working_folder,
    )?)
}

fn refusal(error: Error) -> CallToolResult {
    CallToolResult::structured_error(json!({ "error": error }))
}

pub fn serve() -> watchbill_core::Result<()> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(Error::internal)?;
    runtime.block_on(async {
        let no_client = |cause| {
            Code::Invalid.because(
                format!("No MCP client spoke on stdin: {cause}."),
                "An agent CLI starts this command.",
            )
        };
        let service = Server.serve(rmcp::transport::stdio()).await.map_err(no_client)?;
        service.waiting().await.map(drop).map_err(Error::internal)
    })
}
