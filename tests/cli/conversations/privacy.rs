//! A conversation, and a title made from it, are the owner's alone.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_estate::api::{Client, OPERATIONS};

use super::{prompt, reply, talking, texts};
use crate::mcp::Server;
use crate::world::{World, assert_has, assert_lacks, bash, in_turn, text, usage};

const WORD: &str = "zibeline";

#[test]
fn no_command_tool_hook_or_copy_gives_a_session_anothers_words() {
    let world = World::new();
    let (asked, answered) = (format!("{WORD} coats, please"), format!("Which {WORD}?"));
    let title = json!({ "type": "ai-title", "aiTitle": format!("On {WORD}") });
    let (mut speaker, id) =
        talking(&world, "a", &[prompt(&asked), reply(&answered), usage("one", 10, 10), title]);
    speaker.prompt(&asked);
    speaker.edit("coat.txt", "warm");
    speaker.json(&["log", "Made a coat"]);
    speaker.hook("Stop", in_turn(json!({ "background_tasks": [], "last_assistant_message": answered })));
    // The owner looks first, so that whatever is kept of it has been.
    assert_has(texts(&world, &id).concat(), WORD);
    assert_has(json!(world.in_window(|it| it.headlines()).unwrap()).to_string(), WORD);
    assert_has(world.text(&["spend"]), WORD);

    let mut other = world.agent("b");
    let (id, mut heard) = (id.as_str(), vec![json!(other.opening), json!(other.prompt("Go"))]);
    heard.extend([other.edit("coat.txt", "cold"), other.hook("PostToolUse", bash("ls")), other.stop()]);
    for refused in [&["conversation", id][..], &["export", "all.jsonl"], &["away"], &["search", WORD]] {
        assert_has(text(&other.json(refused)["error"]["message"]), "owner");
    }
    let lists = "sessions status setup recover peers messages leases worktrees lanes spend ledger packet approvals doctor eval";
    heard.extend(lists.split(' ').map(|command| other.json(&[command])));
    for args in [&["consult", id][..], &["packet", "--full"], &["handoff", "draft"]] {
        heard.push(other.json(args));
    }
    assert_eq!(world.json(&["search", WORD])["hits"], json!([]));
    assert_eq!(other.json(&["peers", "--text", WORD])["peers"], json!([]));

    // This process stands in for a third session's harness, so that it can call tools and operations as one.
    let mut hook = world.command(crate::world::program());
    hook.args(["hook", "codex"]);
    let start = json!({ "hook_event_name": "SessionStart", "session_id": "c", "cwd": world.repo, "source": "startup" });
    heard.push(json!(String::from_utf8(world.feed(hook, start.to_string().as_bytes()).stdout).unwrap()));
    let project = world.session("a")["project"].clone();
    let request = json!({ "exact": id, "project": project, "days": 30 });
    let session = Client::of_tool_call(world.layout(), Some("c"), None, || unreachable!()).unwrap();
    for name in ["conversation", "search_conversations", "headlines"] {
        assert_eq!(session.may(name).unwrap_err().code, Code::OwnerOnly);
    }
    for name in ["session", "project_sessions", "spend", "lanes", "status", "ledger", "approvals"] {
        let operation = OPERATIONS.iter().find(|it| it.name == name).unwrap();
        heard.push(json!((operation.call)(&session, request.clone()).unwrap()));
    }
    let mut server = Server::start(&world, "c");
    for tool in server.ask("tools/list", json!({}))["tools"].as_array().unwrap() {
        for arguments in
            [json!({}), json!({ "id": id }), json!({ "action": "draft" }), json!({ "action": "status" })]
        {
            let call = json!({ "name": tool["name"], "arguments": arguments, "_meta": { "threadId": "c" } });
            heard.push(server.exchange(
                &json!({ "jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": call }).to_string(),
            ));
        }
    }

    // Its successor's packet tells how it ended.
    speaker.hook("SessionEnd", json!({ "reason": "other" }));
    heard.push(json!(world.agent("d").opening));
    session.copy_spend(text(&project).into()).unwrap();
    heard.push(json!(world.sh("find .watchbill -type f -exec cat {} +")));
    heard.push(world.json(&["ledger"]));
    assert_has(Value::from(heard.clone()).to_string(), "shop | MAIN");
    heard.iter().for_each(|it| assert_lacks(it.to_string(), WORD));
}
