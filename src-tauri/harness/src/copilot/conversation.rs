//! Copilot CLI's conversation. A call is shown where the model asks for it, with the output from a later line.

use serde_json::{Value, json};
use watchbill_core::model::conversation::{Part, ToolCall};

use crate::conversation::{self, Format, Place, Record, calls, carried, note, with_answer};
use crate::conversation::{is_interruption, is_listed};
use crate::{fields::Fields, past::first_lines};

pub const FORMAT: Format = Format { read, adds_to, title, lane_folders: |_| Vec::new() };

/// Of each kind of event, what comes before the dot. Most of them show nothing.
const FAMILIES: &str = "assistant external_tool hook human_response mcp model permission session skill subagent system tool tool_search";
const ENDED: &str = "tool.execution_complete";
/// What it sets between a tool's output and a hook's words.
const GUIDANCE: &str = "\" succeeded. Additional guidance from postToolUse hooks:\n";

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let (kind, data) = (line.text("type")?, line.object("data"));
    let text = |name| data.text(name).unwrap_or_default();
    Some(match kind.as_str() {
        _ if line.text("agentId").is_some() => Vec::new(),
        "user.message" => {
            let is_typed = data.text("source").is_none_or(|it| it == "user")
                && data.get("isAutopilotContinuation") != Some(true);
            let (typed, sent) = (text("content"), text("transformedContent"));
            let added = sent.split_once(&typed).and_then(|(_, rest)| carried(rest.to_owned()));
            is_typed.then_some(Part::Prompt { text: typed }).into_iter().chain(added).collect()
        }
        "assistant.message" => {
            let requests = data.get::<Vec<Value>>("toolRequests").unwrap_or_default();
            let asks = |it: &Value| matches!(it["name"].as_str(), Some("ask_user" | "exit_plan_mode"));
            let made = requests.iter().flat_map(|it| with_answer(call(it, place), asks(it)));
            std::iter::once(Part::Reply { text: text("content") }).chain(made).collect()
        }
        "tool.user_requested" => {
            let typed = data.object("arguments").text("command").unwrap_or_default();
            vec![Part::Call(ended(calls::owners_command(&typed, None), &text("toolCallId"), place))]
        }
        ENDED => {
            let output = data.object("result").text("content").unwrap_or_default();
            let added = output.rsplit_once(GUIDANCE).map(|it| it.1.to_owned());
            // No hook can end its turn, so an interruption from the window is a refused call, or words after one.
            match added.or_else(|| data.object("error").text("message")) {
                Some(words) if is_interruption(&words) => vec![note(conversation::INTERRUPTED)],
                words => words.filter(|_| !output.is_empty()).and_then(carried).into_iter().collect(),
            }
        }
        "session.compaction_complete" if data.get("success") == Some(true) => {
            vec![Part::Compaction { summary: data.text("summaryContent") }]
        }
        "abort" => vec![note(conversation::INTERRUPTED)],
        "session.error" => vec![note(text("message"))],
        other if is_listed(FAMILIES, other.split('.').next()?) => Vec::new(),
        _ => return None,
    })
}

fn call(request: &Value, place: &Place) -> ToolCall {
    let (name, input) = (request["name"].as_str().unwrap_or("A tool"), &request["arguments"]);
    let call = match (name, input["command"].as_str()) {
        ("bash" | "powershell", Some(command)) => calls::command(command),
        ("ask_user", _) => {
            calls::question(&json!({ "question": input["message"], "form": input["requestedSchema"] }))
        }
        ("exit_plan_mode", _) => calls::plan(&json!({ "plan": input["summary"] })),
        ("task", _) => calls::lane(input["description"].as_str().unwrap_or_default(), input),
        _ => calls::other(name, input, place.record),
    };
    ended(call, request["toolCallId"].as_str().unwrap_or_default(), place)
}

fn ended(call: ToolCall, id: &str, place: &Place) -> ToolCall {
    let is_its = |line: &String| {
        line.contains(ENDED) && line.contains(id) && adds_to(&Fields::read(line).0).iter().any(|it| it == id)
    };
    let Some(line) = place.after().find(is_its) else { return call };
    let data = Fields::read(&line).0.object("data");
    let result = data.object("result");
    let whole = result.text("content").or_else(|| data.object("error").text("message")).unwrap_or_default();
    let own =
        whole.rsplit_once(GUIDANCE).and_then(|it| it.0.rsplit_once("\n\nTool \"")).map_or(&*whole, |it| it.0);
    let printed = own.rsplit_once("\n<shellId: ").filter(|it| !it.1.contains('\n')).map_or(own, |it| it.0);
    let diff = result.text("detailedContent").and_then(|it| diff(&it, &data, place.record));
    ToolCall {
        input: call.input.filter(|_| diff.is_none()),
        has_failed: data.get("success") == Some(false)
            || data.object("shellExecution").get::<i64>("exitCode").is_some_and(|it| it != 0),
        output: Some(printed.to_owned()),
        diff,
        ..call
    }
}

/// Its own has whole paths, in the order of the files that it lists as edited.
fn diff(whole: &str, data: &Fields, record: &Record) -> Option<String> {
    let one = |(edit, text): (&Value, &str)| {
        let path = record.short(edit["path"].as_str()?);
        let side = |lacks| (edit["kind"] != lacks).then_some(path.as_str());
        Some(calls::diff(side("create"), side("delete"), &text[text.find("\n@@ ")? + 1..]))
    };
    let edits = data.get::<Vec<Value>>("fileEdits")?;
    let all: String = edits.iter().zip(whole.split("\ndiff --git ").skip(1)).filter_map(one).collect();
    Some(all).filter(|it| !it.is_empty())
}

fn adds_to(line: &Fields) -> Vec<String> {
    let has_ended = line.text("type").as_deref() == Some(ENDED);
    line.object("data").label("toolCallId").filter(|_| has_ended).into_iter().collect()
}

/// Until the user names a session, its name is only its first prompt.
fn title(record: &Record) -> Option<String> {
    let file = Some(record.path.with_file_name("workspace.yaml")).filter(|it| it.is_file())?;
    let lines: Vec<String> = first_lines(&file).collect();
    let name = lines.iter().find_map(|it| it.strip_prefix("name: "))?.trim_matches(['"', '\'']);
    lines.iter().any(|it| it == "user_named: true").then(|| name.to_owned())
}
