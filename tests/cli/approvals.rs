use std::{fs, path::Path};

use serde_json::json;
use watchbill_core::Code;
use watchbill_core::base::id::Digest;
use watchbill_core::model::approval::{Approval, Decision};
use watchbill_estate::sessions::{registry, sight};
use watchbill_estate::{flows::decide, guard::approval, projects::project, sys::window::Window};

use crate::world::{World, assert_has, bash, context, decision, reason, wait_for};

const PUSH: &str = "git push --force";

pub fn card(world: &World) -> Approval {
    wait_for("a card in the inbox", || approval::open_approvals(&world.estate()).unwrap().pop())
}

pub fn press(world: &World, window: &Window, approve: bool, words: Option<&str>) {
    let card = card(world);
    let decision = Decision { approve, words: words.map(String::from) };
    decide::decide(&world.estate(), window, &card.id, &card.digest, &decision).unwrap();
}

#[test]
fn a_command_waits_for_the_button_and_each_yes_is_used_once() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.begin_shell(PUSH);
    assert_eq!(card(&world).detail, PUSH);
    assert_eq!(world.session("a")["status"], "BLOCKED");
    press(&world, &window, true, None);
    assert_eq!(decision(&agent.reply()), "allow");
    assert_eq!(world.session("a")["status"], "ACTIVE");

    agent.begin_shell(PUSH);
    press(&world, &window, false, Some("Rebase instead"));
    let reply = agent.reply();
    assert_eq!(decision(&reply), "deny");
    assert_has(reason(&reply), "]\nRebase instead\n");
    assert_eq!(world.column("approvals", "state"), ["USED", "DENIED"]);
}

#[test]
fn a_button_decides_only_what_its_card_showed_and_only_once() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.begin_shell(PUSH);
    let (card, yes) = (card(&world), Decision { approve: true, words: None });
    let approve = |digest| decide::decide(&world.estate(), &window, &card.id, digest, &yes).unwrap_err().code;
    let other = Digest::of("another command");
    assert_eq!(approve(&other), Code::Stale);
    press(&world, &window, false, None);
    assert_eq!(approve(&card.digest), Code::Stale);
    assert_eq!(decision(&agent.reply()), "deny");
}

#[test]
fn silence_denies_then_requests_queue_until_the_owner_is_back() {
    let world = World::with_policy("[approvals]\nwait_seconds = 1\n");
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    assert_has(reason(&agent.shell(PUSH)), "Do not work around this");
    assert!(approval::owner_is_away(&world.estate()).unwrap());

    // With an hour to wait, only being queued at once can bring these replies.
    world.write(".watchbill/policy.toml", "[approvals]\nwait_seconds = 3000\n");
    world.json(&["init", "--trust-policy"]);
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
    assert_eq!(decision(&agent.shell("git push origin :old")), "deny");
    assert_eq!(world.column("approvals", "state"), ["UNANSWERED", "UNANSWERED"]);
    assert_eq!(world.list("approvals")[0]["times_asked"], 2);

    approval::owner_is_back(&world.estate(), &window).unwrap();
    agent.begin_shell(PUSH);
    wait_for("the hook to wait again", || (world.column("approvals", "state")[0] == "WAITING").then_some(()));
}

#[test]
fn the_hook_gives_up_before_the_harnesss_own_time_limit() {
    let world = World::new();
    let settings = world.home.join(".claude/settings.json");
    world.write(&settings, &world.read(&settings).replace("3600", "6"));
    let _window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.begin_shell(PUSH);
    let card = card(&world);
    assert!(card.deadline.is_none_or(|deadline| deadline.since(card.asked_at).as_secs() <= 1));
    assert_eq!(decision(&agent.reply()), "deny");
}

#[test]
fn a_late_approval_is_told_once_and_passes_only_that_command_there_once() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    let window = Window::open(&world.layout()).unwrap();
    let (mut agent, mut other) = (world.agent("a"), world.agent("b"));
    agent.shell(PUSH);
    press(&world, &window, true, None);

    assert!(agent.hook("PostToolUse", json!({ "tool_name": "Read", "agent_id": "lane" })).is_null());
    assert_has(context(&agent.hook("PostToolUse", bash("ls"))), "the owner has now approved");
    assert!(agent.hook("PostToolUse", bash("ls")).is_null());

    assert_eq!(decision(&other.shell(PUSH)), "deny");
    assert_eq!(decision(&agent.shell("git push --force origin")), "deny");
    agent.cwd = world.repo.join(".watchbill");
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
    agent.cwd = world.repo.clone();
    assert_eq!(decision(&agent.shell(PUSH)), "allow");
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
}

#[test]
fn a_late_approval_lapses_after_an_hour() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.shell(PUSH);
    press(&world, &window, true, None);
    let age =
        "UPDATE approvals SET doc = json_set(doc, '$.decided_at', strftime('%FT%TZ', 'now', '-61 minutes'))";
    rusqlite::Connection::open(world.layout().database()).unwrap().execute(age, ()).unwrap();
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
    assert_eq!(world.column("approvals", "state"), ["EXPIRED", "UNANSWERED"]);
}

#[test]
fn with_the_window_closed_the_harness_asks_if_it_can() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.begin_shell(PUSH);
    card(&world);
    drop(window);
    assert_eq!(decision(&agent.reply()), "ask");
    assert_eq!(decision(&agent.shell(PUSH)), "ask");

    let mut unprompted = bash(PUSH);
    unprompted["permission_mode"] = json!("bypassPermissions");
    assert_eq!(decision(&agent.hook("PreToolUse", unprompted)), "deny");
    assert_eq!(world.column("approvals", "state"), ["HANDED_OVER", "HANDED_OVER", "UNANSWERED"]);
}

#[test]
fn powershell_is_gated_and_nothing_is_left_to_a_prompt_that_never_shows() {
    let world = World::new();
    let mut call = bash(PUSH);
    (call["tool_name"], call["permission_mode"]) = (json!("PowerShell"), json!("dontAsk"));
    let mut agent = world.agent("a");
    assert_eq!(decision(&agent.hook("PreToolUse", call)), "deny");
    assert_eq!(world.column("approvals", "state"), ["UNANSWERED"]);
}

#[test]
fn an_mcp_servers_request_to_open_a_page_needs_the_owner() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.prompt("Sign in");
    agent.hook("Notification", json!({ "notification_type": "elicitation_url_dialog" }));
    assert_eq!(world.session("a")["status"], "BLOCKED");
}

#[test]
fn a_killed_sessions_request_is_withdrawn() {
    let world = World::new();
    let _window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.begin_shell(PUSH);
    card(&world);
    drop(agent);
    assert_eq!(world.column("approvals", "state"), ["WITHDRAWN"]);
}

#[test]
fn watch_only_records_and_stops_nothing() {
    let world = World::new();
    let (mut watched, mut guarded) = (world.agent("a"), world.agent("b"));
    let estate = world.estate();
    let session = sight::session(&estate, "a").unwrap();
    registry::set_session_watch_only(&estate, &session.id, true).unwrap();
    assert!(watched.shell(PUSH).is_null() && watched.shell("rm -rf ~").is_null());
    assert_eq!(decision(&guarded.shell("rm -rf ~")), "deny");
    project::set_project_watch_only(&estate, &session.project, true).unwrap();
    assert!(guarded.shell(PUSH).is_null());
    assert_eq!(world.column("approvals", "state"), ["WATCHED"; 3]);
}

#[test]
fn a_session_cannot_edit_the_hooks_the_estate_or_a_readable_copy() {
    let world = World::new();
    let mut agent = world.agent("a");
    world.sh("ln -s ~/.claude/settings.json link");
    for file in ["link", "../../estate/estate.db", "src/../.watchbill/COORD.md"] {
        assert_eq!(decision(&agent.edit(file, "")), "deny", "{file}");
    }
    assert_has(reason(&agent.shell("echo done >> .watchbill/COORD.md")), "watchbill log");
    assert!(agent.shell("grep retry .watchbill/COORD.md").is_null());
}

#[test]
fn check_gives_a_verdict_and_files_nothing() {
    let world = World::with_policy(
        "[[rules]]\nprogram = 'make'\nargs = ['deploy']\nverdict = 'ask'\nreason = 'It goes live.'\n",
    );
    for (command, verdict) in
        [("make test", "allow"), ("make deploy", "ask"), (PUSH, "ask"), ("rm -rf /", "deny")]
    {
        assert_eq!(world.json(&["check", command])["verdict"], verdict, "{command}");
    }
    assert!(world.list("approvals").is_empty());
}

/// Deciding takes a `Window`, so a program that never opens one can't decide.
#[test]
fn the_command_line_cannot_decide_a_request() {
    fn check(path: &Path) -> usize {
        if path.is_dir() {
            return fs::read_dir(path).unwrap().map(|entry| check(&entry.unwrap().path())).sum();
        }
        let source = fs::read_to_string(path).unwrap();
        assert!(!source.contains("Window") && !source.contains("decide("), "{}", path.display());
        1
    }
    assert!(check(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src-tauri/cli")) > 3);
}
