//! `watchbill mcp`: the commands that a session needs, as MCP tools on stdio.
//!
//! The tools' schemas and descriptions are sent with each request to the model. A test holds them to a budget.

mod handoff;
mod task;

use std::sync::Arc;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject,
    RequestMetaObject, ServerCapabilities, ServerConfig,
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, handler::server::tool::ToolCallContext};
use rmcp::{handler::server::wrapper::Parameters, service::RequestContext, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use watchbill_core::model::record::{NewRecord, RecordKind, Ruling};
use watchbill_core::model::{ledger::EntryKind, peer::State};
use watchbill_core::prompts::{replies, tools};
use watchbill_core::rules::peer_listing::PeerFilter;
use watchbill_core::{Code, Error};
use watchbill_estate::{Layout, api::Client};

use crate::args::{Consult, MessageCall};
use crate::commands::{Here, ledger, peer, record, working_folder};
use crate::output::Output;

#[derive(Deserialize, JsonSchema)]
struct LogCall {
    text: String,
    kind: Option<EntryKind>,
    /// A file or commit
    evidence: Option<String>,
    /// Your own goal, given back if your context is compacted
    goal: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct RecordCall {
    kind: Option<RecordKind>,
    /// What to keep, or the reason for a ruling
    text: Option<String>,
    /// A file or commit
    evidence: Option<String>,
    /// The record that this replaces, such as L-6
    supersedes: Option<String>,
    /// On the record with that id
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
    #[tool(
        description = tools::LOG,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = false)
    )]
    async fn log(&self, meta: RequestMetaObject, Parameters(call): Parameters<LogCall>) -> CallToolResult {
        let kind = call.kind.unwrap_or(EntryKind::Note);
        on_own_thread(meta, move |here| {
            ledger::log(here, kind, call.text, call.evidence, call.goal).map(reply)
        })
        .await
    }

    #[tool(
        description = tools::RECORD,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = false)
    )]
    async fn record(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<RecordCall>,
    ) -> CallToolResult {
        on_own_thread(meta, move |here| {
            let changed = match call {
                RecordCall { ruling: Some(ruling), id: Some(id), text, .. } => {
                    here.client.rule_on_record(here.project(), id.into(), ruling, text)
                }
                RecordCall {
                    kind: Some(kind), text: Some(text), ruling: None, evidence, supersedes, ..
                } => here.client.add_record(here.project(), NewRecord { kind, text, evidence, supersedes }),
                _ => {
                    Err(Code::Invalid
                        .because("The call is incomplete.", "Give kind and text, or ruling and id."))
                }
            };
            record::changed(here, &changed?).map(reply)
        })
        .await
    }

    #[tool(
        description = tools::PACKET,
        annotations(read_only_hint = true, destructive_hint = false, idempotent_hint = true, open_world_hint = false)
    )]
    async fn packet(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PacketCall>,
    ) -> CallToolResult {
        in_words(meta, move |here| ledger::packet(here, call.full == Some(true))).await
    }

    #[tool(
        description = tools::HANDOFF,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = false)
    )]
    async fn handoff(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<handoff::HandoffCall>,
    ) -> CallToolResult {
        on_own_thread(meta, move |here| handoff::call(here, call).map(reply)).await
    }

    // A report and an audit run commands that the owner approved, which can reach anything.
    #[tool(
        description = tools::TASK,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = true)
    )]
    async fn task(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<task::TaskCall>,
    ) -> CallToolResult {
        in_words(meta, move |here| task::call(here, call)).await
    }

    // It replaces what was published before.
    #[tool(
        description = tools::PUBLISH,
        annotations(read_only_hint = false, destructive_hint = true, idempotent_hint = true, open_world_hint = false)
    )]
    async fn publish(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PublishCall>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::publish(here, call.subject.as_deref(), call.state)).await
    }

    #[tool(
        description = tools::PEERS,
        annotations(read_only_hint = true, destructive_hint = false, idempotent_hint = true, open_world_hint = false)
    )]
    async fn peers(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<PeerFilter>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::peers(here, call)).await
    }

    // It can ask the owner's model, at a cost.
    #[tool(
        description = tools::CONSULT,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = true)
    )]
    async fn consult(
        &self,
        meta: RequestMetaObject,
        Parameters(call): Parameters<Consult>,
    ) -> CallToolResult {
        in_words(meta, move |here| peer::consult(here, call)).await
    }

    #[tool(
        description = tools::MESSAGE,
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = false)
    )]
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

/// The tools as they are listed, with nothing in their schemas that tells a model nothing.
fn listed() -> ToolRouter<Server> {
    fn trim(schema: &mut JsonObject) {
        schema.retain(|keyword, value| match keyword.as_str() {
            "$schema" | "default" | "format" => false,
            "minimum" => *value != 0,
            "additionalProperties" => *value != true,
            _ => true,
        });
        schema.get_mut("items").and_then(Value::as_object_mut).into_iter().for_each(trim);
        let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
        fields.into_iter().flat_map(|it| it.values_mut()).filter_map(Value::as_object_mut).for_each(trim);
    }
    let mut router = Server::tool_router();
    router.map.values_mut().for_each(|tool| trim(Arc::make_mut(&mut tool.attr.input_schema)));
    router
}

#[tool_handler(router = listed())]
impl ServerHandler for Server {
    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // Gemini CLI adds this to every tool's schema, for its own scheduler, and passes it on.
        request.arguments.iter_mut().for_each(|given| drop(given.remove("wait_for_previous")));
        let hides_text =
            context.client_info().is_some_and(|it| watchbill_harness::hides_text_behind_json(&it.name));
        let mut response = Self::tool_router().call(ToolCallContext::new(self, request, context)).await?;
        if let CallToolResponse::Complete(result) = &mut response {
            result.structured_content.take_if(|_| hides_text);
        }
        Ok(response)
    }

    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("watchbill", env!("CARGO_PKG_VERSION")))
            .with_instructions(tools::INSTRUCTIONS)
    }
}

/// For a command that reports on sessions, which may have died since anyone looked.
async fn in_words(
    meta: RequestMetaObject,
    command: impl FnOnce(&Here) -> watchbill_core::Result<Output> + Send + 'static,
) -> CallToolResult {
    on_own_thread(meta, |here| {
        here.client.settle()?;
        command(here).map(reply)
    })
    .await
}

/// A command's text is for the model, and its JSON for a script.
fn reply(output: Output) -> CallToolResult {
    let text = match &output {
        Output::Told { text, .. } | Output::Shown { text, .. } | Output::Verbatim(text) => text,
        Output::Done | Output::Failed => "",
    };
    let content = vec![ContentBlock::text(text)];
    let mut result = CallToolResult::structured(output.into_json());
    result.content = content;
    result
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
    let mut result = CallToolResult::structured_error(json!({ "error": error }));
    result.content = vec![ContentBlock::text(replies::refused(&error).as_str())];
    result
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
