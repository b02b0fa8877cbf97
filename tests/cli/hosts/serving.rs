//! `watchbill serve`, as a script would use it.

use serde_json::{Value, json};

use crate::world::{World, assert_has, program, text};

fn serve(world: &World, lines: &[Value]) -> Vec<Value> {
    let mut command = world.command(program());
    command.arg("serve");
    let input: String = lines.iter().map(|line| format!("{line}\r\n\n")).collect();
    let printed = String::from_utf8(world.feed(command, input.as_bytes()).stdout).unwrap();
    let mut said: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(said.remove(0)["hello"]["version"].is_string());
    said.retain(|it| it.get("beat").is_none());
    said
}

#[test]
fn a_request_is_done_once_and_one_that_was_recalled_never() {
    let world = World::new();
    let overview = serve(&world, &[json!({ "call": { "id": "1", "operation": "overview" } })]);
    let project = &overview[0]["answer"]["response"]["projects"][0]["id"];
    let log = |id: &str| {
        let request = json!({ "project": project, "kind": "note", "text": format!("Entry {id}") });
        json!({ "call": { "id": id, "operation": "log", "request": request } })
    };
    let receipt =
        |said: &[Value]| said.iter().find_map(|it| it.get("receipt")).unwrap()["receipt"]["was"].clone();
    assert_eq!(receipt(&serve(&world, &[log("a"), log("a")])), "done");
    assert_eq!(receipt(&serve(&world, &[log("a")])), "done");
    assert_eq!(receipt(&serve(&world, &[json!({ "recall": { "id": "../b" } })])), "not_done");
    assert_eq!(receipt(&serve(&world, &[log("../b")])), "not_done");
    let entries = world.column("ledger", "text");
    assert_eq!(entries.iter().filter(|it| it.starts_with("Entry")).collect::<Vec<_>>(), ["Entry a"]);
}

#[test]
fn a_bad_line_is_refused_and_the_next_is_served() {
    let world = World::new();
    let call = |operation: &str| json!({ "call": { "id": operation, "operation": operation } });
    let said = serve(&world, &[json!("nonsense"), call("fly"), call("decide"), call("sessions")]);
    assert_has(text(&said[0]["error"]["message"]), "A line can't be read");
    let refusal =
        |id| text(&said.iter().find(|it| it["refusal"]["id"] == id).unwrap()["refusal"]["error"]["message"]);
    assert_has(refusal("fly"), "There is no operation");
    assert_has(refusal("decide"), "The request's `id` can't be read");
    assert!(said.iter().any(|it| it["answer"]["response"] == json!([])));
    world.in_window(|_| assert_has(text(&world.refusal(&["serve"])["message"]), "already open"));
}
