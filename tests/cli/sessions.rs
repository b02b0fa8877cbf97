use serde_json::json;

use crate::world::{World, assert_has, assert_lacks, bash, program, text};

#[test]
fn killed_session_leaves_a_cushion() {
    let world = World::new();
    let mut first = world.agent("first");
    first.prompt("go");
    first.json(&["log", "Retry on 503 works", "--kind", "ship"]);
    first.edit("src/pay.rs", "half done");
    drop(first);

    let second = world.agent("second");
    assert_has(&second.opening, "| you: shop | MAIN (claude)");
    assert_has(&second.opening, "| last session: the previous MAIN was killed mid-turn");
    assert_has(&second.opening, "after touching src/pay.rs");
    assert_has(&second.opening, "| last shipped: claimed by shop | MAIN: Retry on 503 works");
    assert_has(&second.opening, "\"Open the shop\", 1 file uncommitted");
    assert_eq!(world.column("sessions", "status"), ["CLOSED", "IDLE"]);
    assert_eq!(world.session("second")["predecessor"], world.session("first")["id"]);
    assert_eq!(world.column("ledger", "kind"), ["ship", "cushion"]);
    assert_has(world.read(".watchbill/COORD.md"), "was killed mid-turn");
}

#[test]
fn only_a_closeout_after_the_last_change_spares_the_cushion() {
    let world = World::new();
    for (thread, works_on, kinds) in
        [("a", false, &["closeout"][..]), ("b", true, &["closeout", "closeout", "cushion"])]
    {
        let mut agent = world.agent(thread);
        agent.json(&["log", "All done", "--kind", "closeout"]);
        if works_on {
            agent.edit("more.txt", "");
        }
        agent.hook("SessionEnd", json!({ "reason": "other" }));
        agent.hook("SessionEnd", json!({ "reason": "other" }));
        assert_eq!(world.column("ledger", "kind"), kinds);
    }
}

#[test]
fn status_follows_a_turn_a_question_and_a_permission_prompt() {
    let world = World::new();
    let mut agent = world.agent("a");
    let question = json!({ "tool_name": "AskUserQuestion", "tool_input": {} });
    for (event, fields, status) in [
        ("UserPromptSubmit", json!({}), "ACTIVE"),
        ("PreToolUse", question.clone(), "BLOCKED"),
        ("PostToolUse", json!({ "tool_name": "Read", "agent_id": "lane" }), "BLOCKED"),
        ("PostToolUse", question, "ACTIVE"),
        ("PermissionRequest", bash("make"), "BLOCKED"),
        ("PostToolUseFailure", bash("make"), "ACTIVE"),
        ("Stop", json!({}), "IDLE"),
        ("UserPromptSubmit", json!({}), "ACTIVE"),
        ("StopFailure", json!({}), "IDLE"),
        ("SessionEnd", json!({}), "CLOSED"),
        ("SubagentStop", json!({ "agent_id": "lane" }), "CLOSED"),
    ] {
        agent.hook(event, fields);
        assert_eq!(world.session("a")["status"], status, "after {event}");
    }
}

#[test]
fn esc_ends_the_turn_though_no_hook_says_so() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("go");
    let content = json!([{ "type": "text", "text": "[Request interrupted by user]" }]);
    let now = watchbill_estate::now();
    agent.append_to_transcript(
        &json!({ "type": "user", "message": { "content": content }, "timestamp": now }),
    );
    agent.append_to_transcript(&json!({ "type": "attachment" }));
    assert_eq!(world.session("a")["status"], "IDLE");
    agent.prompt("again");
    assert_eq!(world.session("a")["status"], "ACTIVE", "an old interruption must not end a new turn");
}

#[test]
fn esc_before_any_reply_is_read_from_claudes_own_status() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("go");
    for (updated_at, status) in [(1_000_i64, "ACTIVE"), (99_000_000_000_000, "IDLE")] {
        let own = json!({ "sessionId": "a", "status": "idle", "statusUpdatedAt": updated_at });
        world.write(world.home.join(format!(".claude/sessions/{}.json", agent.pid())), &own.to_string());
        assert_eq!(world.session("a")["status"], status);
    }
}

#[test]
fn after_clear_the_new_session_keeps_the_role_and_commands_act_as_it() {
    let world = World::new();
    let _main = world.agent("main");
    let mut agent = world.agent("before");
    world.json(&["role", "before", "qa"]);
    agent.hook("SessionEnd", json!({ "reason": "clear" }));
    agent.thread = "after".into();
    agent.start("clear");
    assert_has(&agent.opening, "the previous QA was cleared");
    assert_has(&agent.opening, "also live, not your work: shop | MAIN");
    assert_eq!(world.column("sessions", "status"), ["IDLE", "CLOSED", "IDLE"]);
    assert_eq!(world.session("after")["title"], "shop | QA");
    assert_eq!(agent.json(&["log", "mine"])["session"], world.session("after")["id"]);
}

#[test]
fn resuming_keeps_the_row_and_never_makes_a_second_main() {
    let world = World::new();
    drop(world.agent("old"));
    let id = world.session("old")["id"].clone();
    let _new = world.agent("new");
    let mut resumed = world.process("old");
    resumed.start("resume");
    assert_eq!(world.session("old")["id"], id);
    assert_eq!(world.column("sessions", "status"), ["IDLE", "IDLE"]);
    assert_eq!(world.column("sessions", "title"), ["shop | AGENT-2", "shop | MAIN"]);
}

#[test]
fn any_hook_registers_an_unseen_session_and_a_worktree_shares_the_project() {
    let world = World::new();
    world.sh("git worktree add -q -b qa ../qa && mkdir ../qa/deep");
    let mut agent = world.process("a");
    agent.cwd = world.home.join("code/qa/deep");
    agent.shell("ls");
    let session = world.session("a");
    assert_eq!(session["checkout"], json!(world.home.join("code/qa")));
    assert_eq!(
        (text(&session["branch"]), text(&session["head"])),
        ("qa".into(), world.sh("git rev-parse HEAD"))
    );
    assert_eq!((&session["status"], &session["isolation"]), (&json!("ACTIVE"), &json!("ISOLATED_WORKTREE")));
}

#[test]
fn outside_a_project_a_hook_does_nothing() {
    let world = World::new();
    let mut agent = world.process("a");
    agent.cwd = world.home.clone();
    agent.start("startup");
    assert_eq!(agent.opening, "");
    assert!(agent.shell("git push --force").is_null());
    assert!(world.list("sessions").is_empty());
}

#[test]
fn the_owners_title_always_wins_and_main_can_be_moved() {
    let world = World::new();
    let (_a, mut b) = (world.agent("a"), world.agent("b"));
    world.json(&["rename", "b", "Payments"]);
    world.json(&["role", "b", "main"]);
    assert_eq!(world.column("sessions", "role"), ["AGENT-3", "MAIN"]);
    assert_eq!(world.session("b")["title"], "Payments");
    assert_eq!(b.json(&["rename", "b", "Boss"])["error"]["code"], "owner_only");
    assert_eq!(b.json(&["init", "--trust-policy"])["error"]["code"], "owner_only");
}

#[test]
fn a_title_or_a_clipped_id_is_refused_with_the_candidates() {
    let world = World::new();
    let _agent = world.agent("thread");
    let id = text(&world.session("thread")["id"]);
    for label in ["shop | MAIN", &id[..12]] {
        let error = world.refusal(&["rename", label, "x"]);
        assert_eq!(error["code"], "inexact_id");
        assert_has(text(&error["hint"]), &id);
    }
}

#[test]
fn setup_names_a_main_when_it_has_died() {
    let world = World::new();
    let (first, _second) = (world.agent("a"), world.agent("b"));
    drop(first);
    assert_eq!(world.column("setup", "thread_id"), ["b"]);
    assert_eq!(world.session("b")["title"], "shop | MAIN");
}

#[test]
fn the_harnesss_variable_names_the_caller() {
    let world = World::new();
    let _agent = world.agent("a");
    world.command(program()).env("CLAUDE_CODE_SESSION_ID", "a").args(["log", "one"]).output().unwrap();
    world.command(program()).env("CLAUDE_CODE_SESSION_ID", "stranger").args(["log", "two"]).output().unwrap();
    assert_eq!(world.column("ledger", "author"), ["shop | MAIN", "owner"]);
}

#[test]
fn prompts_tool_output_and_secrets_are_not_stored() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("marker-in-prompt");
    agent.shell("API_TOKEN=marker-in-secret git push --force");
    let mut done = bash("ls");
    done["tool_response"] = json!({ "stdout": "marker-in-output" });
    agent.hook("PostToolUse", done);
    world.json(&["log", "used PASSWORD=marker-in-entry"]);
    let stored = world.sh("cat $WATCHBILL_HOME/* .watchbill/*.md | tr -cd '[:print:]'");
    assert_has(&stored, "API_TOKEN=[masked] git push --force");
    assert_lacks(&stored, "marker-in-");
}

#[test]
fn a_gate_or_cushion_that_a_session_logs_is_marked_in_the_packet_as_its_claim() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.json(&["log", &format!("green, {}", "unit tests, ".repeat(30)), "--kind", "gate"]);
    agent.json(&["log", "nothing was left undone", "--kind", "cushion"]);
    let next = world.agent("b");
    assert_has(&next.opening, "| last check: claimed by shop | MAIN: green, unit tests");
    assert_has(&next.opening, "| last session: claimed by shop | MAIN: nothing was left undone");
}
