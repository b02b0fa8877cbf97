//! Gemini CLI's settings, hooks and transcript, in the shapes that version 0.72 gives them.

mod settings;

use serde_json::{Value, json};
use watchbill_core::model::launch::NewSession;
use watchbill_estate::{flows::launching, projects::project, sessions::launch, sys::window::Window};

use crate::approvals::card;
use crate::world::{Agent, World, assert_has, assert_lacks, context, in_sealed_home, text};

const PACKET: &str = "WATCHBILL PACKET";
const LATER: &str = "2999-01-01T00:00:00.000Z";

fn process(world: &World, thread: &str) -> Agent {
    let mut agent = world.process(thread);
    agent.harness = "gemini";
    agent
}

fn in_turn(world: &World, thread: &str) -> Agent {
    let mut agent = process(world, thread);
    agent.start("startup");
    prompt(&mut agent, "Work");
    agent
}

fn prompt(agent: &mut Agent, words: &str) -> String {
    context(&agent.hook("BeforeAgent", json!({ "prompt": words })))
}

fn tool(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

fn shell(command: &str) -> Value {
    tool("run_shell_command", json!({ "command": command }))
}

fn look(agent: &mut Agent) -> String {
    context(&agent.hook("AfterTool", shell("ls")))
}

fn reply(id: &str, model: &str, tokens: Value) -> Value {
    json!({ "id": id, "type": "gemini", "content": "", "tokens": tokens, "model": model })
}

fn send_message(world: &World, to: &str, words: &str) {
    let sent = world.agent("sender").json(&["message", to, words, "--reason", "We share a file"]);
    assert_eq!(sent["state"], "QUEUED");
}

#[test]
fn the_packet_comes_once_at_the_start_or_else_with_the_first_prompt() {
    let world = World::new();
    let mut agent = process(&world, "a");
    agent.start("startup");
    assert_has(&agent.opening, "shop | MAIN (gemini)");
    assert_eq!(prompt(&mut agent, "Work"), "");

    agent.hook("SessionEnd", json!({ "reason": "clear" }));
    agent.thread = "b".to_owned();
    agent.start("clear");
    assert_eq!(agent.opening, "");
    assert_has(prompt(&mut agent, "Go on"), "the previous MAIN was cleared");
    assert_eq!(look(&mut agent) + &prompt(&mut agent, "And on"), "");

    drop(agent);
    let mut resumed = process(&world, "b");
    resumed.start("resume");
    assert_eq!(resumed.opening, "");
    assert_has(prompt(&mut resumed, "Back"), PACKET);
}

#[test]
fn a_prompt_that_overtakes_the_start_hook_gets_the_packet_and_keeps_its_turn() {
    let world = World::new();
    let mut agent = process(&world, "a");
    assert_has(prompt(&mut agent, "Work"), PACKET);
    agent.start("startup");
    assert_eq!(look(&mut agent) + &agent.opening, "");
    assert_eq!(world.session("a")["status"], "ACTIVE");
}

#[test]
fn a_question_is_a_denial_while_the_window_is_closed_and_a_command_is_judged_in_its_dir_path() {
    let world = World::new();
    world.write("docs/drafts/new.md", "unsaved");
    let mut agent = in_turn(&world, "a");
    assert_eq!(agent.hook("BeforeTool", shell("rm -r drafts")), Value::Null);
    let in_docs = tool("run_shell_command", json!({ "command": "rm -r drafts", "dir_path": "src/../docs" }));
    assert_eq!(agent.hook("BeforeTool", in_docs)["decision"], "deny");
    assert_eq!(card(&world).folder, world.repo.join("docs"));
    assert_eq!(world.column("approvals", "state"), ["UNANSWERED"]);
    let unreadable = tool("run_shell_command", json!({ "command": ["rm"] }));
    assert_has(text(&agent.hook("BeforeTool", unreadable)["reason"]), "could not be checked");
}

#[test]
fn a_cancelled_turn_is_over_and_its_request_is_withdrawn() {
    let world = World::new();
    let _window = Window::open(&world.layout()).unwrap();
    let mut agent = in_turn(&world, "a");
    let cancelled =
        |at| json!({ "id": at, "timestamp": at, "type": "info", "content": "Request cancelled." });
    agent.append_to_transcript(&cancelled("2020-01-01T00:00:00.000Z"));
    agent.send("BeforeTool", shell("git push --force"));
    card(&world);
    assert_eq!(world.session("a")["status"], "BLOCKED");
    agent.append_to_transcript(&cancelled(LATER));
    assert_eq!(world.session("a")["status"], "IDLE");
    assert_eq!(agent.reply()["decision"], "deny");
    assert_eq!(world.column("approvals", "state"), ["WITHDRAWN"]);
}

#[test]
fn its_own_prompt_blocks_it_until_the_tool_ends() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let details = json!({ "type": "exec", "title": "Confirm Shell Command", "command": "ls" });
    agent.hook("Notification", json!({ "notification_type": "ToolPermission", "details": details }));
    assert_eq!(world.session("a")["action"], "Asks in its terminal: ls");
    assert_eq!(world.session("a")["status"], "BLOCKED");
    look(&mut agent);
    assert_eq!(world.session("a")["status"], "ACTIVE");
}

#[test]
fn the_echo_of_a_blocked_stop_starts_no_turn_and_resets_no_count() {
    let world = World::with_policy("[[checks]]\nname = 'unit'\nrun = '! grep todo a.txt'\n");
    let mut agent = in_turn(&world, "a");
    let edit = tool("write_file", json!({ "file_path": "a.txt" }));
    agent.hook("BeforeTool", edit.clone());
    world.write("a.txt", "todo");
    agent.hook("AfterTool", edit);
    let began = world.session("a")["turn_started_at"].take();
    for _ in 0..2 {
        let blocked = agent.hook("AfterAgent", json!({}));
        assert_eq!(blocked["decision"], "deny");
        assert_eq!(prompt(&mut agent, &text(&blocked["reason"])), "");
        assert_eq!(world.session("a")["turn_started_at"], began);
    }
    assert_has(text(&agent.hook("AfterAgent", json!({}))["systemMessage"]), "ended red");
    prompt(&mut agent, "Next");
    assert_eq!(world.session("a")["status"], "ACTIVE");
}

#[test]
fn a_relative_path_takes_the_lease_and_meets_the_write_gate() {
    let world = World::new();
    let (mut first, mut second) = (in_turn(&world, "a"), in_turn(&world, "b"));
    let edit = |path: &str| tool("replace", json!({ "file_path": path }));
    assert_eq!(first.hook("BeforeTool", edit("src/../README.md")), Value::Null);
    first.hook("AfterTool", edit("src/../README.md"));
    assert_eq!(world.session("a")["touched"], json!(["README.md"]));
    assert_has(text(&second.hook("BeforeTool", edit("README.md"))["reason"]), "shop | MAIN");
    assert_eq!(first.hook("BeforeTool", edit("../../.gemini/settings.json"))["decision"], "deny");
    first.hook("AfterAgent", json!({}));
    assert_eq!(second.hook("BeforeTool", edit("README.md")), Value::Null);
}

#[test]
fn nothing_is_delivered_while_a_subagent_may_be_the_one_to_hear_it() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let subagent = tool("invoke_agent", json!({ "agent_name": "generalist", "prompt": "Look" }));
    agent.hook("BeforeTool", subagent.clone());
    send_message(&world, "a", "Is pay.rs yours?");
    assert_eq!(look(&mut agent), "");
    assert_has(context(&agent.hook("AfterTool", subagent)), "| Is pay.rs yours?");
}

#[test]
fn a_reply_counts_once_with_its_thoughts_and_its_model_gives_the_context_window() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let tokens = json!({ "input": 324_288, "cached": 300_000, "output": 30, "thoughts": 12, "tool": 0 });
    for tokens in [Value::Null, tokens.clone(), tokens] {
        agent.append_to_transcript(&reply("one", "gemini-2.5-pro", tokens));
        look(&mut agent);
    }
    assert_eq!(
        world.json(&["spend"])["total"]["tokens"],
        json!({ "input": 24_288, "cache_write": 0, "cache_read": 300_000, "output": 42 })
    );
    let session = world.session("a");
    assert_eq!((&session["model"], &session["health"]), (&json!("gemini-2.5-pro"), &json!("HEALTHY")));
    assert_eq!(session["vitals"]["context_window"], 1_048_576);

    // It compresses at half of the window.
    for (model, input) in [("gemini-4-argon", 400_000), ("gemma-4-31b-it", 100_000)] {
        agent.append_to_transcript(&reply(model, model, json!({ "input": input })));
        assert_eq!(world.session("a")["health"], "WARNING", "{model}");
    }
}

#[test]
fn only_a_summary_in_the_transcript_is_a_compaction_and_the_packet_follows_it() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let todos = json!({ "todos": [{ "description": "Mend the till", "status": "in_progress" }] });
    agent.hook("AfterTool", tool("write_todos", todos));
    agent.hook("PreCompress", json!({ "trigger": "auto" }));
    let thanks = json!([{ "text": "Got it. Thanks for the additional context!" }]);
    agent.append_to_transcript(&json!({ "id": "typed", "type": "user", "content": thanks }));
    assert_eq!(look(&mut agent), "");
    assert_eq!(world.session("a")["vitals"]["compactions"], 0);

    agent.append_to_transcript(&json!({ "id": "made", "type": "gemini", "content": thanks }));
    assert_has(look(&mut agent), "Mend the till");
    assert_lacks(look(&mut agent), PACKET);
    assert_eq!(world.session("a")["vitals"]["compactions"], 1);
}

#[test]
fn a_hard_limit_on_lanes_is_unknown_and_not_met() {
    let world = World::with_policy("[health]\nmax_lanes = 3\n");
    let mut agent = in_turn(&world, "a");
    agent.append_to_transcript(&reply("one", "gemini-2.5-pro", json!({ "input": 10 })));
    look(&mut agent);
    assert_eq!(world.session("a")["vitals"]["reasons"], json!(["live lanes not known"]));
}

#[test]
fn it_is_not_launched_in_a_folder_that_it_does_not_trust() {
    in_sealed_home("it_is_not_launched_in_a_folder", |world| {
        world.sh(&format!("ln -s /bin/false '{}/gemini'", std::env::var("PATH").unwrap()));
        world.json(&["init", "--harness", "gemini"]);
        let new = NewSession {
            harness: watchbill_harness::gemini::ID,
            role: None,
            model: None,
            prompt: Some("Go".to_owned()),
            worktree: None,
        };
        let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
        let refusal =
            launching::launch(&estate, &window, &project::projects(&estate).unwrap()[0], &new).unwrap_err();
        assert_has(refusal.message, "Gemini CLI does not trust");
        assert!(launch::launches(&estate).unwrap().is_empty());
    });
}

#[test]
fn a_new_worktree_is_trusted_with_its_project_and_no_other_folder_is() {
    in_sealed_home("a_new_worktree_is_trusted_with", |world| {
        let (bin, repo) = (std::env::var("PATH").unwrap(), world.repo.to_str().unwrap());
        world.write(
            format!("{bin}/gemini"),
            "#!/bin/sh\n/bin/cp $GEMINI_CLI_TRUSTED_FOLDERS_PATH a; /bin/mv a rules\n",
        );
        world.sh(&format!("chmod +x '{bin}/gemini'"));
        world.json(&["init", "--harness", "gemini"]);
        let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
        let (file, all) = (world.home.join(".gemini/trustedFolders.json"), world.layout().worktrees());
        let launch = |name: &str, rules: &Value| {
            world.write(&file, &rules.to_string());
            let (harness, worktree) = (watchbill_harness::gemini::ID, Some(name.to_owned()));
            let new = NewSession { harness, role: None, model: None, prompt: None, worktree };
            launching::launch(&estate, &window, &project::projects(&estate).unwrap()[0], &new)
        };
        let rules = json!({ repo: "TRUST_FOLDER" });
        let checkout = launch("login", &rules).unwrap().checkout;
        let lent = crate::world::wait_for("the launch", || std::fs::read(checkout.join("rules")).ok());
        let expected = json!({ repo: "TRUST_FOLDER", checkout.to_str().unwrap(): "TRUST_FOLDER" });
        assert_eq!(serde_json::from_slice::<Value>(&lent).unwrap(), expected);
        assert_eq!(world.read(&file), rules.to_string());

        let refusal =
            launch("other", &json!({ repo: "TRUST_FOLDER", all.to_str().unwrap(): "DO_NOT_TRUST" }));
        assert_has(refusal.unwrap_err().message, "Gemini CLI does not trust");
    });
}

#[test]
fn a_session_that_ran_a_subagent_has_spend_that_is_not_known_in_full() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    agent.append_to_transcript(&reply("one", "gemini-2.5-pro", json!({ "input": 10 })));
    assert_eq!(world.json(&["spend"])["unknown"], json!([]));
    agent.hook("BeforeTool", tool("invoke_agent", json!({ "agent_name": "generalist", "prompt": "Look" })));
    assert_eq!(world.json(&["spend"])["unknown"][0]["title"], "shop | MAIN");
}
