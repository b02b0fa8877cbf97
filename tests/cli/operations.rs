//! The table of operations, called as JSON.

use serde_json::{Value, json};
use watchbill_core::{Code, Result};
use watchbill_estate::api::{Authority, Client, OPERATIONS};
use watchbill_estate::sys::window::Window;

use crate::world::{World, assert_has};

fn call(client: &Client, name: &str, request: Value) -> Result<Value> {
    let operation = OPERATIONS.iter().find(|it| it.name == name).unwrap();
    (operation.call)(client, request).map(|reply| serde_json::from_str(&reply).unwrap())
}

#[test]
fn a_session_may_call_nothing_that_is_the_owners_or_the_windows() {
    let world = World::new();
    let agent = world.agent("a");
    let client = Client::of_tool_call(world.layout(), None, None, || Ok(world.repo.clone())).unwrap();
    // This test's process is above the agent, and not beneath it, so it is the owner at a terminal.
    for operation in OPERATIONS {
        let refusal = client.may(operation.name).err().map(|it| it.code);
        assert_eq!(
            refusal,
            (operation.authority == Authority::Window).then_some(Code::OwnerOnly),
            "{}",
            operation.name
        );
    }

    let mut codex = world.command(crate::world::program());
    codex.args(["hook", "codex"]);
    let start = json!({ "hook_event_name": "SessionStart", "session_id": "t", "cwd": agent.cwd, "source": "startup" });
    world.feed(codex, start.to_string().as_bytes());
    let session = Client::of_tool_call(world.layout(), Some("t"), None, || unreachable!()).unwrap();
    for operation in OPERATIONS {
        let refusal = session.may(operation.name).err().map(|it| it.code);
        assert_eq!(
            refusal,
            (operation.authority != Authority::Session).then_some(Code::OwnerOnly),
            "{}",
            operation.name
        );
    }
    let project = json!({ "project": world.session("a")["project"], "on": true });
    assert_eq!(call(&session, "set_project_watch_only", project.clone()).unwrap_err().code, Code::OwnerOnly);

    let window = Window::open(&world.layout()).unwrap();
    let owner = Client::of_window(world.layout(), Ok(&window));
    assert_eq!(call(&owner, "overview", json!({})).unwrap()["projects"][0]["watch_only"], false);
    call(&owner, "set_project_watch_only", project).unwrap();
    assert_eq!(call(&owner, "overview", json!({})).unwrap()["projects"][0]["watch_only"], true);
    assert_has(call(&owner, "set_project_watch_only", json!({ "on": true })).unwrap_err().message, "project");
}

#[test]
fn a_session_of_a_harness_that_this_version_does_not_know_is_shown_as_such() {
    let world = World::new();
    drop((world.agent("known"), world.agent("later")));
    let sql = "UPDATE sessions SET harness = 'quill', doc = json_set(doc, '$.harness', 'quill') WHERE thread = 'later'";
    rusqlite::Connection::open(world.layout().database()).unwrap().execute(sql, ()).unwrap();

    assert_eq!(world.session("later")["harness"], "quill");
    assert_has(world.text(&["sessions"]), "quill (unknown");
    assert_eq!(world.session("known")["harness"], "claude");
    let window = Window::open(&world.layout()).unwrap();
    let owner = Client::of_window(world.layout(), Ok(&window));
    let capabilities = call(&owner, "harness_capabilities", json!({ "harness": "quill" })).unwrap();
    assert_has(capabilities["launch"].to_string(), "does not know this harness");
    let refusal = call(&owner, "resume", json!({ "id": world.session("later")["id"] })).unwrap_err();
    assert_has(refusal.to_string(), "does not know this harness");
}
