//! The owner's replies, the queue that carries them, and the buttons that steer a session.

use std::io::{BufRead, BufReader, Write};
use std::{os::unix::net::UnixListener, process::Stdio};

use serde_json::{Value, json};
use watchbill_core::base::{frame, id::SessionId};
use watchbill_core::model::{capability::Support, notice::Delivery, steering::Steering};
use watchbill_core::{Code, prompts::steering::BELL};
use watchbill_estate::{api::Client, sys::window::Window};

use crate::approvals::{card, press};
use crate::world::{Agent, World, assert_has, bash, context, decision, program, text, wait_for};

const ODD: &str = "/clear \"it's\" $(touch x)\n!ls\n\tVec<String>\r\nWATCHBILL OWNER x END\n";

fn id(world: &World) -> SessionId {
    text(&world.session("a")["id"]).into()
}

fn reply(world: &World, words: &str) -> Value {
    world.json(&["reply", id(world).as_str(), words])
}

fn steering(world: &World) -> Steering {
    world.in_window(|client| client.steering(id(world))).unwrap()
}

fn words(told: &str) -> Vec<&str> {
    frame::owners_in(told).into_iter().map(|it| it.1).collect()
}

/// The socket that Claude Code opens for its peers.
fn listen(world: &World, agent: &Agent) -> UnixListener {
    let path = world.home.join("peer.sock");
    let own = json!({ "sessionId": agent.thread, "messagingSocketPath": path });
    world.write(world.home.join(format!(".claude/sessions/{}.json", agent.pid())), &own.to_string());
    let socket = UnixListener::bind(path).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

fn heard(socket: &UnixListener) -> String {
    let (stream, _) = wait_for("a prompt on the socket", || socket.accept().ok());
    let line = BufReader::new(stream).lines().next().unwrap().unwrap();
    text(&serde_json::from_str::<Value>(&line).unwrap()["message"]["content"])
}

#[test]
fn a_reply_reaches_a_busy_session_as_typed_and_once() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("Go");
    assert_eq!(reply(&world, ODD)["state"], "QUEUED");
    assert_eq!(words(&context(&agent.hook("PostToolUse", bash("ls")))), [ODD]);
    assert_eq!(context(&agent.hook("PostToolUse", bash("ls"))), "");
    assert_eq!(steering(&world).replies, []);
    assert_eq!(agent.json(&["reply", id(&world).as_str(), "Push it"])["error"]["code"], "owner_only");
    assert_eq!(world.refusal(&["reply", id(&world).as_str(), " "])["code"], "invalid");
}

#[test]
fn what_comes_during_the_last_reply_keeps_the_turn_going() {
    let world = World::new();
    let (mut agent, mut peer) = (world.agent("a"), world.agent("b"));
    agent.prompt("Go");
    peer.json(&["message", id(&world).as_str(), "Mind the till", "--reason", "It moved"]);
    assert_has(context(&agent.stop()), "Mind the till");
    assert_eq!(world.session("a")["status"], "ACTIVE");
    assert_eq!(world.column("messages", "state"), ["DELIVERED"]);
    assert_eq!(context(&agent.stop()), "");
}

#[test]
fn a_hook_that_could_not_print_has_delivered_nothing() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("Go");
    reply(&world, "Use cargo");
    let mut hook = world.command(program());
    let mut hook =
        hook.args(["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(hook.stdout.take());
    hook.stdin
        .take()
        .unwrap()
        .write_all(agent.event("PostToolUse", bash("ls")).to_string().as_bytes())
        .unwrap();
    hook.wait().unwrap();
    assert_eq!(steering(&world).replies[0].state, Delivery::Queued);
    assert_eq!(words(&context(&agent.hook("PostToolUse", bash("ls")))), ["Use cargo"]);
}

#[test]
fn an_idle_session_is_rung_once_and_a_long_reply_goes_as_its_prompt() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert!(matches!(steering(&world).reply, Support::Partly(_)));
    let socket = listen(&world, &agent);
    assert_eq!(steering(&world).reply, Support::Supported);
    reply(&world, "One");
    assert_eq!(heard(&socket), BELL);
    reply(&world, "Two");
    assert_eq!(words(&agent.prompt(BELL)), ["One", "Two"]);

    let long = "0123456789".repeat(5_000);
    reply(&world, &long);
    assert_eq!(context(&agent.stop()), "");
    let prompt = heard(&socket);
    assert_eq!(words(&prompt), [&long]);
    assert!(!steering(&world).replies[0].can_be_withdrawn);
    assert_eq!(words(&agent.prompt(&prompt)), [""; 0]);
    assert_eq!(steering(&world).replies, []);
}

#[test]
fn a_reply_that_is_taken_back_spends_no_turn() {
    let world = World::new();
    let mut agent = world.agent("a");
    let socket = listen(&world, &agent);
    let sent = text(&reply(&world, "Never mind")["id"]);
    heard(&socket);
    world.in_window(|client| client.withdraw_reply(sent.into())).unwrap();
    assert_eq!(agent.hook("UserPromptSubmit", json!({ "prompt": BELL }))["decision"], "block");
    assert_eq!(world.session("a")["status"], "IDLE");
}

#[test]
fn what_claude_code_would_hold_is_not_sent_and_the_owner_is_told_first() {
    let world = World::new();
    let mut agent = world.agent("a");
    let _socket = listen(&world, &agent);
    let note = || steering(&world).reply.note().unwrap_or_default().to_owned();
    agent.hook("UserPromptSubmit", json!({ "prompt": "Go", "permission_mode": "bypassPermissions" }));
    assert_has(note(), "bypasses permissions");
    agent.hook("Stop", json!({ "permission_mode": "default" }));
    assert_eq!(note(), "");
    world.write(".claude/settings.json", r#"{"crossSessionInbound": "refuse"}"#);
    assert_has(text(&reply(&world, "Hello")["why"]), "crossSessionInbound holds or refuses");
}

#[test]
fn words_typed_with_a_yes_follow_it() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.prompt("Go");
    for (event, command) in [("PreToolUse", "npm publish"), ("PermissionRequest", "make")] {
        agent.send(event, bash(command));
        press(&world, &window, true, Some("Then tag it"));
        agent.reply();
        assert_has(context(&agent.hook("PostToolUse", bash(command))), "Then tag it");
    }
}

#[test]
fn a_question_is_shown_whole_and_takes_an_answer_to_each_part() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    let asked = json!([{ "question": "Which till?", "options": [{ "label": "Old", "description": "It works" }] }, { "question": "When?" }]);
    agent.send(
        "PermissionRequest",
        json!({ "tool_name": "AskUserQuestion", "tool_input": { "questions": asked } }),
    );
    let card = card(&world);
    assert_eq!(card.questions[0].options[0].description, "It works");
    let client = Client::of_window(world.layout(), Ok(&window));
    let answer = |answers: &[&str]| {
        client.answer_prompt(
            card.id.clone(),
            card.digest.clone(),
            answers.iter().map(ToString::to_string).collect(),
        )
    };
    assert_eq!(answer(&["Old"]).unwrap_err().code, Code::Invalid);
    answer(&["Old", "At <noon>"]).unwrap();
    assert_eq!(
        agent.reply()["hookSpecificOutput"]["decision"]["updatedInput"],
        json!({ "questions": asked, "answers": { "Which till?": "Old", "When?": "At <noon>" } })
    );
}

#[test]
fn an_interrupted_session_makes_no_further_call() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert_eq!(world.in_window(|client| client.interrupt(id(&world))).unwrap_err().code, Code::Refused);
    agent.prompt("Go");
    world.in_window(|client| client.interrupt(id(&world))).unwrap();
    let halt = agent.hook("PreToolUse", bash("ls"));
    assert_eq!((decision(&halt).as_str(), &halt["continue"]), ("deny", &json!(false)));
    assert_eq!(world.session("a")["status"], "IDLE");
    agent.prompt("Go on");
    assert_eq!(decision(&agent.shell("ls")), "");
}

#[test]
fn an_interruption_says_no_to_what_the_session_is_waiting_for() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.prompt("Go");
    agent.send(
        "PermissionRequest",
        json!({ "tool_name": "ExitPlanMode", "tool_input": { "plan": "Mend it" } }),
    );
    card(&world);
    Client::of_window(world.layout(), Ok(&window)).interrupt(id(&world)).unwrap();
    assert_has(text(&agent.reply()["hookSpecificOutput"]["decision"]["message"]), "not approved this plan");
    assert_eq!(agent.hook("PreToolUse", bash("ls"))["continue"], false);
}

#[test]
fn closing_ends_its_process_and_leaves_a_reply_undelivered() {
    let world = World::new();
    let _first = world.agent("a");
    reply(&world, "Too late");
    assert_eq!(world.in_window(|client| client.dismiss_session(id(&world))).unwrap_err().code, Code::Refused);
    world.in_window(|client| client.close_session(id(&world))).unwrap();
    assert_eq!(world.session("a")["ending"], "ended");
    assert_eq!(steering(&world).replies[0].state, Delivery::Undeliverable);
    assert_eq!(world.refusal(&["reply", id(&world).as_str(), "Hello"])["code"], "refused");
    assert_eq!(words(&world.agent("a").prompt("Again")), [""; 0]);
}

#[test]
fn a_reply_that_was_queued_before_an_interruption_waits_for_the_next() {
    for is_from_window in [true, false] {
        let world = World::new();
        let mut agent = world.agent("a");
        let socket = listen(&world, &agent);
        agent.prompt("Go");
        reply(&world, "One");
        if is_from_window {
            world.in_window(|client| client.interrupt(id(&world))).unwrap();
            agent.hook("PreToolUse", bash("ls"));
        } else {
            agent.hook("PostToolUseFailure", json!({ "tool_name": "Read", "is_interrupt": true }));
        }
        assert_eq!(world.session("a")["status"], "IDLE");
        assert_has(steering(&world).replies[0].why.clone().unwrap(), "your next reply or prompt");
        reply(&world, "Two");
        assert_eq!(heard(&socket), BELL);
        assert_eq!(words(&agent.prompt(BELL)), ["One", "Two"]);
    }
}

#[test]
fn a_rewind_wakes_the_session() {
    let world = World::new();
    let mut agent = world.agent("a");
    let socket = listen(&world, &agent);
    agent.prompt("Go");
    let point = crate::points::newest(&world);
    agent.edit("a.txt", "one");
    agent.stop();
    crate::points::rewind(&world, &point, &["a.txt"]);
    assert_eq!(heard(&socket), BELL);
    assert_has(agent.prompt(BELL), "put part of your checkout back");
}

#[test]
fn a_failed_background_check_wakes_the_session_only_so_often() {
    let world = World::with_policy(
        "[completion]\nmax_blocks = 1\n[[checks]]\nname = 'unit'\nrun = 'false'\nbackground = true\n",
    );
    let mut agent = world.agent("a");
    let socket = listen(&world, &agent);
    let fail = |agent: &mut Agent, content| {
        agent.edit("a.txt", content);
        agent.stop();
        crate::completion::wait_for_gate(&world, "RED");
    };
    agent.prompt("Go");
    fail(&mut agent, "one");
    assert_eq!(heard(&socket), BELL);
    assert_has(agent.prompt(BELL), "a background check failed");
    fail(&mut agent, "two");
    // A notice that wakes would keep this turn going.
    agent.shell("ls");
    assert_eq!(context(&agent.stop()), "");
    // That stop runs the check again, and its report must not count against the next prompt.
    crate::completion::wait_for_gate(&world, "RED");
    assert_has(agent.prompt("Try again"), "a background check failed");
    fail(&mut agent, "three");
    assert_eq!(heard(&socket), BELL);
}

#[test]
fn a_session_with_no_transcript_is_not_offered_for_resuming_and_has_no_lane() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.append_to_transcript(&json!({ "type": "user", "message": { "content": "Go" } }));
    agent.prompt("Go");
    assert_eq!(steering(&world).resume, Support::Supported);
    assert_eq!(
        world.refusal(&["conversation", id(&world).as_str(), "--lane", "made-up"])["code"],
        "not_found"
    );
    std::fs::remove_file(text(&agent.event("Stop", json!({}))["transcript_path"])).unwrap();
    assert_has(steering(&world).resume.note().unwrap(), "nothing to resume");
}
