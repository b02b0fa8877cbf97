//! A harness's own prompts in the Inbox, and the policy's gate on MCP tools.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_core::model::approval::Decision;
use watchbill_estate::flows::{decide, settle};
use watchbill_estate::{guard::approval, sys::window::Window};

use crate::approvals::{card, press};
use crate::world::{
    World, assert_has, assert_lacks, bash, context, decision, program, reason, text, wait_for,
};

const TOOLS: &str = r#"
[approvals]
wait_seconds = 0

[[tools]]
name = "Issue-Tracker/*"
verdict = "ask"
reason = "Customers can read it."

[[tools]]
name = "*/{delete,drop}_*"
verdict = "deny"
reason = "Nothing is deleted from here."
"#;

fn answer(reply: &Value) -> &Value {
    &reply["hookSpecificOutput"]["decision"]
}

fn call(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

#[test]
fn a_prompt_is_answered_from_the_inbox_and_each_answer_is_kept() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.prompt("Build it");
    agent.send(
        "PermissionRequest",
        call("Bash", json!({ "command": "make", "dangerouslyDisableSandbox": true })),
    );
    assert_eq!((&*card(&world).detail, &*card(&world).reason), ("make", "dangerouslyDisableSandbox: true"));
    assert_eq!(world.session("a")["status"], "BLOCKED");
    press(&world, &window, true, None);
    assert_eq!(answer(&agent.reply()), &json!({ "behavior": "allow" }));
    assert_eq!(world.session("a")["status"], "ACTIVE");

    agent.send("PermissionRequest", bash("make"));
    press(&world, &window, false, Some("Use cargo"));
    let reply = agent.reply();
    assert_eq!(answer(&reply)["behavior"], "deny");
    assert_has(text(&answer(&reply)["message"]), "]\nUse cargo\n");
    assert_eq!(world.column("approvals", "state"), ["USED", "DENIED"]);
}

#[test]
fn a_prompt_answered_in_the_terminal_takes_no_button_and_vanishes() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (mut agent, mut same) = (world.agent("a"), world.process("a"));
    agent.send("PermissionRequest", bash("make"));
    let card = card(&world);
    same.hook("PostToolUse", bash("make"));

    let no = Decision { approve: false, words: None };
    assert_eq!(
        decide::decide(&world.estate(), &window, &card.id, &card.digest, &no).unwrap_err().code,
        Code::Stale
    );
    settle::settle(&world.estate()).unwrap();
    assert_eq!(agent.reply(), Value::Null);
    assert_eq!(world.list("approvals"), Vec::<Value>::new());
}

#[test]
fn prompts_side_by_side_each_keep_their_card() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (mut first, mut second) = (world.agent("a"), world.process("a"));
    let fetch = |page: &str| call("WebFetch", json!({ "url": format!("https://example.com/{page}") }));
    first.send("PermissionRequest", fetch("one"));
    card(&world);
    second.hook("PreToolUse", fetch("two"));
    second.send("PermissionRequest", fetch("two"));
    wait_for("both cards", || (world.list("approvals").len() == 2).then_some(()));

    press(&world, &window, true, None);
    assert_eq!(answer(&second.reply())["behavior"], "allow");
    second.hook("PostToolUse", fetch("two"));
    assert_eq!(world.session("a")["status"], "BLOCKED");
    assert_has(card(&world).detail, "example.com/one");
    press(&world, &window, false, None);
    assert_eq!(answer(&first.reply())["behavior"], "deny");
}

#[test]
fn silence_leaves_the_question_to_the_terminal() {
    let world = World::new();
    let settings = world.home.join(".claude/settings.json");
    world.write(&settings, &world.read(&settings).replace("3600", "5"));
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    assert_eq!(agent.hook("PermissionRequest", bash("make")), Value::Null);
    assert!(!approval::owner_is_away(&world.estate()).unwrap());

    let (card, yes) = (card(&world), Decision { approve: true, words: None });
    let refusal = decide::decide(&world.estate(), &window, &card.id, &card.digest, &yes).unwrap_err();
    assert_has(refusal.hint, "answer it there");
    assert_eq!(world.session("a")["status"], "BLOCKED");
}

#[test]
fn the_hook_waits_only_while_the_window_is_open_and_someone_is_at_the_terminal() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert_eq!(agent.hook("PermissionRequest", bash("make")), Value::Null);

    let window = Window::open(&world.layout()).unwrap();
    let mut headless = world.command(program());
    headless.args(["hook", "claude"]).env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    let event = agent.event("PermissionRequest", bash("make")).to_string();
    assert_eq!(world.feed(headless, event.as_bytes()).stdout, b"");
    assert_eq!(world.list("approvals").len(), 0);

    agent.send("PermissionRequest", bash("make"));
    card(&world);
    drop(window);
    assert_eq!(agent.reply(), Value::Null);
}

#[test]
fn what_cannot_be_answered_or_shown_whole_has_a_card_with_no_waiter() {
    let world = World::new();
    let _window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    let large = call("Write", json!({ "file_path": "a.txt", "content": "word ".repeat(20_000) }));
    let elicitation = json!({ "notification_type": "elicitation_dialog" });
    for (event, fields) in [("PermissionRequest", large), ("Notification", elicitation)] {
        assert_eq!(agent.hook(event, fields), Value::Null);
        assert_eq!(card(&world).waiter, None);
        agent.stop();
        assert_eq!(world.list("approvals").len(), 0);
    }
}

#[test]
fn watchbills_own_question_gets_no_second_card() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert_eq!(decision(&agent.shell("git push --force")), "ask");
    let _window = Window::open(&world.layout()).unwrap();
    assert_eq!(agent.hook("PermissionRequest", bash("git push --force")), Value::Null);
    assert_eq!(world.column("approvals", "state"), ["HANDED_OVER"]);
}

#[test]
fn the_strictest_rule_that_names_a_tool_holds() {
    let world = World::with_policy(TOOLS);
    let mut agent = world.agent("a");
    for (name, expected) in [
        ("mcp__issue-tracker__comment", "ask"),
        ("mcp__issue_tracker__comment", "ask"),
        ("mcp__issue-tracker__delete_issue", "deny"),
        ("mcp__db__drop_table", "deny"),
        ("mcp__db__query", ""),
        ("mcp__old-issue-tracker__comment", ""),
    ] {
        assert_eq!(decision(&agent.hook("PreToolUse", call(name, json!({})))), expected, "{name}");
    }
}

#[test]
fn a_yes_to_a_tool_passes_exactly_that_input_once() {
    let world = World::with_policy(TOOLS);
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    let comment = |key: &str| call("mcp__issue-tracker__comment", json!({ "body": "Fixed", "api_key": key }));
    let (key, other_key) = ("q8Zr41LmXv09TbWk", "h3Np77DsYc52GaEu");
    assert_has(reason(&agent.hook("PreToolUse", comment(key))), "Customers can read it.");
    let card = card(&world);
    assert_eq!(card.summary, "issue-tracker/comment");
    assert_has(&card.detail, "body: \"Fixed\"");
    assert_lacks(&card.detail, key);

    press(&world, &window, true, None);
    assert_has(context(&agent.look()), "exactly the same input");
    assert_eq!(decision(&agent.hook("PreToolUse", comment(other_key))), "deny");
    assert_eq!(decision(&agent.hook("PreToolUse", comment(key))), "allow");
    assert_eq!(decision(&agent.hook("PreToolUse", comment(key))), "deny");
}

#[test]
fn a_tool_rule_that_would_never_match_or_would_loosen_is_refused() {
    let world = World::new();
    for (name, verdict, why) in [
        ("mcp__github__merge", "ask", "github/merge_*"),
        ("github/{merge", "ask", "line 2"),
        ("github/*", "allow", "can only tighten"),
    ] {
        let policy = format!("[[tools]]\nname = \"{name}\"\nverdict = \"{verdict}\"\nreason = \"No.\"\n");
        world.write(".watchbill/policy.toml", &policy);
        assert_has(text(&world.refusal(&["init", "--trust-policy"])["message"]), why);
    }
}
