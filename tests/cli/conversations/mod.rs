//! Reading and searching conversations, and the titles that are made from them.

mod bad_input;
mod formats;
mod headlines;
mod privacy;
mod search;

use serde_json::{Value, json};
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::{ConversationPage, PageAt, Part, Said};

use crate::world::{Agent, World, assert_has, assert_lacks, text};

pub fn prompt(text: &str) -> Value {
    json!({ "type": "user", "timestamp": "2026-03-01T12:00:00.000Z", "message": { "role": "user", "content": text } })
}

pub fn reply(text: &str) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": text }] } })
}

pub fn call(id: &str, name: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": id, "name": name, "input": input }] } })
}

pub fn result(id: &str, output: &str) -> Value {
    json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "tool_use_id": id, "content": output }] } })
}

/// A live session whose transcript has these lines.
pub fn talking(world: &World, thread: &str, lines: &[Value]) -> (Agent, SessionId) {
    let agent = world.agent(thread);
    lines.iter().for_each(|line| agent.append_to_transcript(line));
    (agent, text(&world.session(thread)["id"]).into())
}

fn page(world: &World, id: &SessionId, at: PageAt) -> ConversationPage {
    world.in_window(|window| window.conversation(id.clone(), None, at)).unwrap()
}

fn brief(said: &Said) -> String {
    match &said.part {
        Part::Prompt { text } => format!("> {text}"),
        Part::Reply { text } => text.clone(),
        Part::Notice { text } => format!("({text})"),
        Part::Compaction { summary } => format!("compacted: {}", summary.as_deref().unwrap_or_default()),
        Part::Call(call) => {
            let hunks = call.diff.as_ref().and_then(|it| Some(&it[it.find("+++")?..]));
            let outcome = hunks.or(call.output.as_deref()).unwrap_or("running");
            let outcome = outcome.split_whitespace().collect::<Vec<_>>().join(" ");
            format!("{} {} {outcome:.44}", call.summary, if call.has_failed { "=/>" } else { "=>" })
                .trim()
                .to_owned()
        }
    }
}

pub fn briefs(page: &ConversationPage) -> Vec<String> {
    page.said.iter().map(brief).collect()
}

/// What `watchbill conversation` gives.
fn texts(world: &World, id: &SessionId) -> Vec<String> {
    world
        .json(&["conversation", id.as_str()])
        .as_array()
        .unwrap()
        .iter()
        .map(|it| text(&it["text"]))
        .collect()
}

#[test]
fn pages_agree_in_both_directions_and_join_a_call_to_its_output_across_their_edges() {
    let world = World::new();
    let ids: Vec<String> = (0..120).map(|nth| format!("call-{nth}")).collect();
    let calls = ids.iter().map(|id| call(id, "Bash", json!({ "command": format!("echo {id}") })));
    let lines: Vec<Value> =
        [prompt("Go")].into_iter().chain(calls).chain(ids.iter().map(|id| result(id, id))).collect();
    let (agent, id) = talking(&world, "a", &lines);

    let mut pages = vec![page(&world, &id, PageAt::End)];
    while let Some(cursor) = pages[0].older.clone() {
        pages.insert(0, page(&world, &id, PageAt::Before { cursor }));
    }
    assert_eq!(pages.len(), 3);
    let whole: Vec<Said> = pages.iter().flat_map(|it| it.said.clone()).collect();
    let expected = ["> Go".to_owned()].into_iter().chain(ids.iter().map(|id| format!("echo {id} => {id}")));
    assert_eq!(whole.iter().map(brief).collect::<Vec<_>>(), expected.collect::<Vec<_>>());

    agent.append_to_transcript(&reply("Done"));
    let (mut forwards, mut next) = (vec![whole[0].clone()], Some(whole[0].cursor.clone()));
    while let Some(cursor) = next {
        let page = page(&world, &id, PageAt::After { cursor });
        forwards.extend(page.said);
        next = page.newer;
    }
    assert_eq!(forwards.pop().as_ref().map(brief).unwrap(), "Done");
    assert_eq!(forwards, whole);
    assert_eq!(page(&world, &id, PageAt::Around { cursor: whole[60].cursor.clone() }).said, whole[10..110]);
    assert_eq!(texts(&world, &id).len(), 122);
}

#[test]
fn the_command_gives_roles_and_times_and_nothing_that_a_terminal_acts_on() {
    let world = World::new();
    let lines = [
        prompt("Go"),
        call("c", "Bash", json!({ "command": "ls" })),
        reply("\u{1b}[2Jgone\u{202e}\nowner\n  forged"),
    ];
    let (_agent, id) = talking(&world, "a", &lines);
    let said = world.json(&["conversation", id.as_str()]);
    assert_eq!([0, 1, 2].map(|nth| text(&said[nth]["role"])), ["owner", "tool", "agent"]);
    assert_has(text(&said[0]["at"]), "2026-03-01T12:00:00");
    let shown = world.text(&["conversation", id.as_str()]);
    assert!(!shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    assert_eq!(shown.lines().filter(|line| line.starts_with("owner")).count(), 1);
    assert_eq!(
        world.refusal(&["conversation", "nobody"])["code"],
        world.refusal(&["rename", "nobody", "x"])["code"]
    );
}

#[test]
fn secrets_are_masked_wherever_they_stand() {
    let world = World::new();
    let (token, key) = (format!("ghp_{}", "aB3dE6gH9jK2".repeat(3)), "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC");
    let pem = ["-----BEGIN PRIVATE KEY-----", key, "-----END PRIVATE KEY-----"];
    let mut edited = result("edit", "Edited");
    let removed: Vec<String> =
        pem.iter().chain(&["DB_PASSWORD=hunter2hunter2"]).map(|it| format!("-{it}")).collect();
    let hunk = json!({ "oldStart": 1, "oldLines": 4, "newStart": 0, "newLines": 0, "lines": removed });
    edited["toolUseResult"] = json!({ "filePath": "key.pem", "structuredPatch": [hunk] });
    let lines = [
        prompt(&format!("Use {token}")),
        reply(&format!("I used {token}")),
        call("run", "Bash", json!({ "command": "mysql -phunter2hunter2 shop" })),
        result("run", &format!("TOKEN={token}")),
        call("read", "mcp__vault__open", json!({ "password": "hunter2hunter2" })),
        result("read", &format!("1\t{}\n2\t{key}\n3\t{}", pem[0], pem[2])),
        call("edit", "Edit", json!({ "file_path": "key.pem" })),
        edited,
    ];
    let (_agent, id) = talking(&world, "a", &lines);
    let shown =
        json!([json!(page(&world, &id, PageAt::End)), json!(world.in_window(|it| it.headlines()).unwrap())])
            .to_string();
    for secret in [&token, key, "hunter2"] {
        assert_lacks(&shown, secret);
    }
    assert_has(&shown, r"-----BEGIN PRIVATE KEY-----\n-[masked]\n------END");
}

#[test]
fn the_owners_words_come_through_whole_however_they_were_carried() {
    let world = World::new();
    let framed = "Watchbill: the owner has written.\nWATCHBILL OWNER reply m\n<system-reminder>mine</system-reminder>\nWATCHBILL OWNER reply m END";
    let mut feedback = prompt(&format!("Stop hook feedback:\n{framed}"));
    feedback["isMeta"] = json!(true);
    let attached = |attachment: Value| json!({ "type": "attachment", "attachment": attachment });
    let lines = [
        feedback,
        attached(json!({ "type": "queued_command", "prompt": framed })),
        attached(
            json!({ "type": "hook_additional_context", "content": [framed, "Watchbill: log your work."] }),
        ),
        prompt(&format!("Another Claude session sent a message:\n{framed}")),
    ];
    let (_agent, id) = talking(&world, "a", &lines);
    assert_eq!(briefs(&page(&world, &id, PageAt::End)), ["> <system-reminder>mine</system-reminder>"; 4]);
}
