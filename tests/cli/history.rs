//! Past sessions, found in transcripts and imported as history.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{ffi::OsStr, fs, io::Write, os::unix::ffi::OsStrExt, os::unix::fs::FileExt, process::Stdio};

use serde_json::{Value, json};
use watchbill_core::model::history::ImportState;
use watchbill_estate::sessions::{harnesses, history, registry};
use watchbill_estate::{db::events, projects::project};

use crate::world::{Agent, World, assert_has, assert_lacks, program, text, usage, wait_for};

const PROMPT: &str = "A prompt that is stored only as a title";

fn at(day: u32) -> String {
    format!("2024-03-{day:02}T10:00:00Z")
}

fn append(path: &Path, lines: &[Value]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    fs::File::options().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

fn reply(id: &str, day: u32, tokens: u32) -> Value {
    let mut line = usage(id, tokens - 1, 1);
    line["timestamp"] = json!(at(day));
    line
}

/// A Claude Code session that began on `day`, with one reply of 100 tokens.
fn claude(world: &World, thread: &str, folder: &Path, day: u32) -> PathBuf {
    let path = world.home.join(format!(".claude/projects/-a-folder/{thread}.jsonl"));
    let prompt =
        json!({ "type": "user", "cwd": folder, "timestamp": at(day), "message": { "content": PROMPT } });
    append(&path, &[json!({ "type": "file-history-snapshot" }), prompt, reply(thread, day, 100)]);
    path
}

fn codex(home: &Path, thread: &str, folder: &Path, parent: Option<&str>) {
    let line = |kind, payload| json!({ "timestamp": at(3), "type": kind, "payload": payload });
    let spawned = |id| json!({ "subagent": { "thread_spawn": { "parent_thread_id": id } } });
    let meta = json!({ "id": thread, "cwd": folder, "source": parent.map_or(json!("cli"), spawned) });
    let used = json!({ "thread_id": thread, "response_id": "r", "usage": { "input_tokens": 20 } });
    append(
        &home.join(format!("sessions/2024/03/03/rollout-{thread}.jsonl")),
        &[line("session_meta", meta), line("token_usage_record", used)],
    );
}

fn gemini(world: &World, file: &str, thread: &str) {
    let project = world.home.join(".gemini/tmp/shop");
    let said = json!({ "type": "gemini", "id": thread, "timestamp": at(4), "tokens": { "input": 3 } });
    append(&project.join("chats").join(file), &[json!({ "sessionId": thread, "startTime": at(4) }), said]);
    fs::write(project.join(".project_root"), world.repo.to_str().unwrap()).unwrap();
}

fn spend(world: &World) -> Value {
    world.json(&["spend", "--days", "36500"])
}

fn spent(world: &World, thread: &str) -> Value {
    world.session(thread)["vitals"]["tokens"]["value"].take()
}

fn resumed(world: &World, thread: &str, transcript: &Path) -> Agent {
    let mut agent = world.process(thread);
    agent.transcript = transcript.to_owned();
    agent.start("resume");
    agent
}

#[test]
fn each_harness_s_sessions_are_imported_with_their_lanes_on_the_days_that_they_spent() {
    let world = World::new();
    let own = claude(&world, "one", &world.repo.join("src"), 1);
    append(&own, &[reply("next day", 2, 50), usage("no time", 4, 1)]);
    append(&own.with_extension("").join("subagents/agent-a.jsonl"), &[reply("lane", 2, 7)]);
    append(&own.with_file_name("agent-b.jsonl"), &[json!({ "sessionId": "one" }), reply("old lane", 2, 8)]);
    for (thread, parent) in [("two", None), ("child", Some("two")), ("grandchild", Some("child"))] {
        codex(&world.home.join(".codex"), thread, &world.repo, parent);
    }
    gemini(&world, "session-three.jsonl", "three");
    gemini(&world, "three/helper.jsonl", "helper");
    claude(&world, "elsewhere", &world.home, 1);

    assert_eq!(world.json(&["import"]), json!({ "sessions": 3, "tokens": 236, "skipped": 0, "unplaced": 0 }));
    assert_eq!(world.column("sessions", "thread_id"), ["one", "two", "three"]);
    assert_eq!(["one", "two", "three"].map(|thread| spent(&world, thread)), [170, 60, 6]);
    let one = world.session("one");
    let expected = json!({
        "is_history": true, "status": "CLOSED", "health": "UNKNOWN", "ending": null, "branch": null,
        "title": "shop | 2024-03-01 10:00", "checkout": world.repo, "model": "claude-sonnet-4-5",
        "started_at": at(1), "last_seen_at": at(2),
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&one[field], value, "{field}");
    }
    let report = spend(&world);
    let days = report["days"].as_array().unwrap().iter();
    let days: Vec<String> = days.map(|day| format!("{} {}", text(&day["key"]), day["total"])).collect();
    assert_eq!(days, ["2024-03-01 100", "2024-03-02 70", "2024-03-03 60", "2024-03-04 6"]);
    assert_eq!(report["sessions"][0]["is_history"], true);
    assert_has(world.text(&["sessions"]), "HISTORY");
    let export = world.text(&["export"]);
    export
        .lines()
        .filter(|row| row.contains(PROMPT))
        .for_each(|row| assert_has(row, r#""table":"headlines""#));
}

#[test]
fn a_harness_s_folder_is_found_where_its_variable_moved_it() {
    let world = World::new();
    claude(&world, "one", &world.repo, 1);
    codex(&world.home.join("moved/codex"), "two", &world.repo, None);
    gemini(&world, "session-three.jsonl", "three");
    world.sh("mv ~/.claude ~/moved/claude && mv ~/.gemini ~/moved/ && cd ~/moved/codex && mv sessions archived_sessions");
    assert_eq!(world.json(&["import"])["sessions"], 0);
    let moved = "CLAUDE_CONFIG_DIR=~/moved/claude CODEX_HOME=~/moved/codex GEMINI_CLI_HOME=~/moved";
    assert_has(world.sh(&format!("{moved} '{}' import", program())), "Imported 3 past sessions");
}

#[test]
fn importing_again_adds_only_what_is_new_and_a_fork_adds_only_its_own() {
    let world = World::new();
    let parent = claude(&world, "parent", &world.repo, 1);
    let fork = parent.with_file_name("fork.jsonl");
    fs::copy(&parent, &fork).unwrap();
    append(&fork, &[reply("forked", 2, 6)]);
    // Where files have no time of birth, or the same one, the later to be written is the fork.
    fs::File::open(&fork).unwrap().set_modified(SystemTime::now() + Duration::from_secs(1)).unwrap();
    world.json(&["import"]);
    assert_eq!([spent(&world, "parent"), spent(&world, "fork")], [100, 6]);
    assert_has(world.text(&["import"]), "nothing new");

    append(&parent, &[reply("later", 3, 30)]);
    assert_eq!(world.json(&["import"]), json!({ "sessions": 1, "tokens": 30, "skipped": 0, "unplaced": 0 }));
    assert_eq!(spend(&world)["total"]["total"], 136);
    assert_eq!(world.list("sessions").len(), 2);
}

#[test]
fn a_session_that_is_being_watched_is_left_to_its_hooks() {
    let world = World::new();
    let mut agent = resumed(&world, "live", &claude(&world, "live", &world.repo, 1));
    assert_eq!(agent.json(&["import"])["error"]["code"], "owner_only");
    assert_eq!(world.json(&["import"])["sessions"], 0);
    assert_eq!(world.column("sessions", "status"), ["IDLE"]);
    assert_eq!(spend(&world)["total"]["total"], 100);
}

#[test]
fn resuming_keeps_the_row_makes_it_live_and_counts_on_from_the_import() {
    let world = World::new();
    let transcript = claude(&world, "one", &world.repo, 1);
    append(&transcript.with_extension("").join("subagents/agent-a.jsonl"), &[reply("lane", 1, 7)]);
    world.json(&["import"]);
    let id = world.session("one")["id"].take();

    let mut agent = resumed(&world, "one", &transcript);
    agent.append_to_transcript(&usage("new", 10, 1));
    agent.stop();
    let session = world.session("one");
    assert_eq!([&session["id"], &session["is_history"]], [&id, &json!(false)]);
    assert_eq!([&session["title"], &session["status"]], ["shop | MAIN", "IDLE"]);
    assert_eq!(session["base"], world.sh("git rev-parse HEAD"));
    world.json(&["import"]);
    assert_eq!(spent(&world, "one"), 118);
    assert_eq!(spend(&world)["total"]["total"], 118);
}

#[test]
fn one_that_was_still_running_when_it_was_imported_is_live_at_its_next_hook() {
    let world = World::new();
    let mut agent = world.process("one");
    agent.transcript = claude(&world, "one", &world.repo, 1);
    world.json(&["import"]);
    agent.prompt("Carry on");
    let session = world.session("one");
    assert_eq!([&session["status"], &session["branch"], &session["role"]], ["ACTIVE", "main", "MAIN"]);
}

#[test]
fn history_displaces_no_real_session_and_plays_no_part_in_the_work() {
    let world = World::with_policy("[health]\nmax_tokens = 1000\n");
    world.agent("real").hook("SessionEnd", json!({ "reason": "other" }));
    let (real, ledger) = (world.session("real")["id"].take(), world.list("ledger"));
    for number in 0..510 {
        append(
            &claude(&world, &format!("past-{number}"), &world.repo, 1),
            &[usage(&format!("{number}"), 900_000, 1)],
        );
    }
    let estate = world.estate();
    let mut cursor = events::cursor_at_end(&estate).unwrap();
    world.json(&["import"]);

    assert_eq!(events::follow(&estate, &mut cursor).unwrap().alerts, []);
    assert_eq!(world.list("ledger"), ledger);
    assert!(world.list("approvals").is_empty() && world.list("setup").is_empty());
    assert_eq!(world.session("past-7")["health"], "UNKNOWN");
    assert_eq!(registry::recent_sessions(&estate).unwrap().last().unwrap().thread_id, "real");
    for found in [
        world.json(&["peers"])["peers"].take(),
        world.json(&["search", "shop", "--kind", "session"])["hits"].take(),
    ] {
        assert_eq!(found.as_array().unwrap().iter().map(|it| &it["id"]).collect::<Vec<_>>(), [&real]);
    }
    let past = text(&world.session("past-7")["id"]);
    assert_has(text(&world.refusal(&["handoff", "draft", "--from", &past])["message"]), "is history");
    assert_eq!(world.refusal(&["role", &past, "MAIN"])["code"], "refused");
    let next = world.agent("next");
    assert_lacks(&next.opening, "2024");
    assert_eq!(world.session("next")["predecessor"], real);
}

#[test]
fn a_transcript_does_not_pass_for_a_hook_that_has_arrived() {
    let world = World::new();
    let connections = || serde_json::to_value(harnesses::harnesses(&world.estate()).ok()).unwrap();
    let mut now = usage("now", 1, 1);
    now["timestamp"] = json!(watchbill_estate::now());
    append(&claude(&world, "one", &world.repo, 1), &[now]);
    let before = connections();
    world.json(&["import"]);
    assert!(before.is_array());
    assert_eq!(connections(), before);
}

#[test]
fn damaged_transcripts_are_skipped_and_counted_and_a_half_written_line_waits() {
    let world = World::new();
    let good = claude(&world, "good", &world.repo, 1);
    let whole = format!("{}{}\n", fs::read_to_string(&good).unwrap(), reply("half", 2, 50));
    fs::write(&good, &whole[..whole.len() - 9]).unwrap();
    for (name, bytes) in
        [("empty", &b""[..]), ("binary", b"\xff\x00\xfe\n"), ("cut", &whole.as_bytes()[..60])]
    {
        fs::write(good.with_file_name(format!("{name}.jsonl")), bytes).unwrap();
    }
    claude(&world, "relative", Path::new("shop"), 1);
    codex(&world.home.join(".codex"), "orphan", &world.repo, Some("orphan"));
    world.sh("cd ~/.claude/projects/-a-folder && mkfifo pipe.jsonl && ln -s loop.jsonl loop.jsonl");

    let not_text = world.home.join(".claude/projects").join(OsStr::from_bytes(b"\xff"));
    fs::create_dir(&not_text).unwrap();
    fs::write(not_text.join("strange.jsonl"), &whole).unwrap();

    assert_eq!(world.json(&["import"]), json!({ "sessions": 1, "tokens": 100, "skipped": 6, "unplaced": 0 }));
    fs::write(&good, whole).unwrap();
    assert_has(world.text(&["import"]), "Skipped 6 transcripts");
    assert_eq!(spent(&world, "good"), 150);
}

#[test]
fn a_byte_order_mark_blank_lines_and_crlf_change_nothing() {
    let world = World::new();
    claude(&world, "one", &world.repo, 1);
    codex(&world.home.join(".codex"), "two", &world.repo, None);
    gemini(&world, "session-three.jsonl", "three");
    for path in world.sh("find ~ -name '*.jsonl' -o -name .project_root").lines() {
        let clean = fs::read_to_string(path).unwrap();
        fs::write(path, format!("\u{feff}\r\n{}", clean.replace('\n', "\r\n\r\n"))).unwrap();
    }
    assert_eq!(world.json(&["import"]), json!({ "sessions": 3, "tokens": 123, "skipped": 0, "unplaced": 0 }));
}

#[test]
fn a_huge_transcript_is_read_to_its_end_in_less_memory_than_its_size() {
    let world = World::new();
    // The holes take no room on disk.
    let pad = |path: &Path, lines: u64, mebibytes_each: u64| {
        let file = fs::File::options().write(true).open(path).unwrap();
        (1..=lines).for_each(|line| file.write_all_at(b"\n", (line * mebibytes_each) << 20).unwrap());
    };
    for (thread, lines, mebibytes_each) in [("huge", 150, 2), ("overlong", 1, 20)] {
        let path = claude(&world, thread, &world.repo, 1);
        pad(&path, lines, mebibytes_each);
        append(&path, &[reply(&format!("{thread} ends"), 2, 50)]);
    }
    assert_has(world.sh(&format!("ulimit -d 100000 && '{}' import", program())), "2 past sessions");
    assert_eq!(spend(&world)["total"]["total"], 300);
    assert_eq!(spent(&world, "huge"), 150);
    assert_eq!(world.session("overlong")["vitals"]["tokens"]["state"], "UNKNOWN");
}

#[test]
fn an_import_that_is_cancelled_or_killed_is_carried_on_by_the_next() {
    let world = World::new();
    for number in 0..200 {
        let replies: Vec<_> = (0..250).map(|each| reply(&format!("{number}-{each}"), 2, 2)).collect();
        append(&claude(&world, &format!("past-{number}"), &world.repo, 1), &replies);
    }
    let estate = world.estate();
    let project = project::projects(&estate).unwrap().remove(0).id;
    let under_way = || {
        let before = history::imports(&estate).unwrap().pop().map_or(0, |it| it.done);
        let child = world.command(program()).arg("import").stderr(Stdio::piped()).spawn().unwrap();
        wait_for("some progress", || history::imports(&estate).unwrap().pop().filter(|it| it.done > before));
        child
    };
    let cancelled = under_way();
    history::cancel_import(&estate, &project).unwrap();
    assert_has(String::from_utf8(cancelled.wait_with_output().unwrap().stderr).unwrap(), "was cancelled");

    let mut killed = under_way();
    world.agent("meanwhile").prompt("Work");
    killed.kill().unwrap();
    killed.wait().unwrap();
    let stopped = history::imports(&estate).unwrap().remove(0);
    assert_eq!((stopped.state, stopped.total), (ImportState::Stopped, Some(200)));
    assert!(spend(&world)["unknown"].as_array().unwrap().len() >= 200 - stopped.done as usize);

    assert_eq!(
        world.json(&["import"]),
        json!({ "sessions": 200, "tokens": 200 * 600, "skipped": 0, "unplaced": 0 })
    );
    let sessions = world.list("sessions");
    assert_eq!(sessions.iter().filter(|it| it["vitals"]["tokens"]["value"] == 600).count(), 200);
    assert_eq!(spend(&world)["total"]["total"], 200 * 600);
    assert_eq!(sessions.len(), 201);
}

#[test]
fn a_forgotten_project_s_history_can_be_imported_afresh() {
    let world = World::new();
    claude(&world, "one", &world.repo, 1);
    world.json(&["import"]);
    world.json(&["forget", "--yes"]);
    world.json(&["init"]);
    assert_eq!(world.json(&["import"])["tokens"], 100);
}

#[test]
fn projects_are_offered_newest_first_with_their_worktrees_and_subfolders() {
    let world = World::new();
    world.sh("cd .. && git clone -q shop till && git -C till worktree add -q ../till-fix && mkdir -p notes/a till/src");
    let folders = ["till/src", "notes", "till-fix", "till/removed", "notes/a", "shop", "vanished", ".."];
    for (day, folder) in (1..).zip(folders) {
        let path = claude(&world, &format!("s{day}"), &world.home.join("code").join(folder), day);
        let written = SystemTime::UNIX_EPOCH + Duration::from_secs(1_720_000_000 + u64::from(day));
        fs::File::open(path).unwrap().set_modified(written).unwrap();
    }
    let offered = || {
        let found = history::found_projects(&world.estate()).unwrap();
        found.into_iter().map(|it| (it.name, it.sessions, it.harnesses)).collect::<Vec<_>>()
    };
    let notes = ("notes".to_owned(), 2, vec![watchbill_harness::claude::ID]);
    assert_eq!(offered(), [notes.clone(), ("till".to_owned(), 3, vec![watchbill_harness::claude::ID])]);
    codex(&world.home.join(".codex"), "newest", &world.home.join("code/till"), None);
    assert_eq!(
        offered()[0],
        ("till".to_owned(), 4, vec![watchbill_harness::claude::ID, watchbill_harness::codex::ID])
    );

    let imported =
        world.sh(&format!("cd ../till && '{0}' init && '{0}' import && '{0}' sessions", program()));
    assert_has(&imported, "Imported 4 past sessions");
    assert_has(&imported, "~/code/till-fix");
    assert_eq!(offered(), [notes]);
}

#[test]
fn a_big_import_hides_no_watched_session_from_the_summary_of_an_absence() {
    let world = World::new();
    let mut agent = world.agent("watched");
    agent.prompt("Work");
    drop(agent);
    assert_eq!(world.json(&["away"])["spent"]["unknown_sessions"], 1);
    for number in 0..500 {
        claude(&world, &format!("past-{number}"), &world.repo, 1);
    }
    assert_eq!(world.json(&["import"])["sessions"], 500);
    assert_eq!(world.json(&["away"])["spent"]["unknown_sessions"], 1);
}

/// As Claude Code logs what it told its model of the checkout.
fn began_at(transcript: &Path, log: &str) {
    let status = format!("Current branch: work\n\nStatus:\n(clean)\n\nRecent commits:\n{log}");
    let attachment = json!({ "type": "session_context", "context": { "gitStatus": status } });
    append(transcript, &[json!({ "type": "attachment", "attachment": attachment })]);
}

#[test]
fn the_sessions_of_a_worktree_that_is_gone_are_imported_and_those_that_cannot_be_placed_are_named() {
    let world = World::new();
    let folder = |name: &str| world.home.join(name);
    world.sh("for name in deleted watched removed coded silent; do git worktree add -q ~/$name; done");
    let mut watched = world.process("watched");
    watched.cwd = folder("watched");
    watched.start("startup");
    for name in ["deleted", "silent"] {
        claude(&world, name, &folder(name).join("src"), 1);
    }
    claude(&world, "before watched", &folder("watched"), 1);
    let log = format!("0123abc Squashed since\n{}", world.sh("git log --oneline"));
    began_at(&claude(&world, "removed", &folder("removed"), 2), &log);
    claude(&world, "beside removed", &folder("removed"), 2);
    began_at(&claude(&world, "stranger", &folder("removed"), 3), "0123abc In another repository");
    let git = json!({ "commit_hash": world.sh("git rev-parse HEAD").trim() });
    let meta = json!({ "id": "coded", "cwd": folder("coded"), "timestamp": at(2), "git": git });
    append(
        &folder(".codex/sessions/rollout-coded.jsonl"),
        &[json!({ "type": "session_meta", "payload": meta })],
    );
    world.sh(
        "for name in watched removed coded silent; do git worktree remove ~/$name; done; rm -r ~/deleted",
    );

    let said = world.text(&["import"]);
    let mut imported = world.column("sessions", "thread_id");
    imported.sort();
    assert_eq!(imported, ["before watched", "beside removed", "coded", "deleted", "removed", "watched"]);
    assert_has(&said, "Left out 2 sessions");
    assert_has(&said, folder("silent/src").to_str().unwrap());

    assert!(!world.run(&["import", "--from", world.home.to_str().unwrap()]).status.success());
    let again = world.json(&["import", "--from", folder("silent").to_str().unwrap()]);
    assert_eq!(again["sessions"], 1);
    assert_eq!(again["unplaced"], 1);
    assert_eq!(spent(&world, "silent"), 100);
}

#[test]
fn a_workflows_lanes_and_a_last_line_with_no_newline_are_counted() {
    let world = World::new();
    let own = claude(&world, "one", &world.repo, 1);
    let run = own.with_extension("").join("subagents/workflows/wf_1");
    append(&run.join("agent-a.jsonl"), &[reply("lane", 1, 7)]);
    append(&run.join("journal.jsonl"), &[json!({ "type": "started" })]);
    for path in [own, run.join("agent-a.jsonl")] {
        fs::write(&path, world.read(&path).trim_end()).unwrap();
    }
    assert_eq!(world.json(&["import"]), json!({ "sessions": 1, "tokens": 107, "skipped": 0, "unplaced": 0 }));
}
