//! OpenCode's plugin, the events that it sends and its database, in the shapes that version 1.19 gives them.

use std::{fs, path::PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::{ConversationPage, PageAt, Said};

use crate::conversations::briefs;
use crate::world::{Agent, World, assert_has, decision, program, reason, text};

const INIT: &[&str] = &["init", "--harness", "opencode"];
const BEGAN: i64 = 1_798_776_356_000;
/// Without the columns that Watchbill does not read.
const SCHEMA: &str = "PRAGMA journal_mode = WAL;
    CREATE TABLE session (id text PRIMARY KEY, parent_id text, directory text, title text, time_created integer, time_updated integer);
    CREATE TABLE message (id text PRIMARY KEY, session_id text, time_created integer, data text);
    CREATE TABLE part (id text PRIMARY KEY, message_id text, session_id text, time_updated integer, data text);
    CREATE INDEX part_session_idx ON part (session_id);";

struct Database {
    path: PathBuf,
    db: Connection,
    ids: u32,
}

impl Database {
    fn new(world: &World) -> Self {
        let path = world.home.join(".local/share/opencode/opencode.db");
        world.write(&path, "");
        let db = Connection::open(&path).unwrap();
        db.execute_batch(SCHEMA).unwrap();
        Self { path, db, ids: 1000 }
    }

    fn session(&self, world: &World, id: &str, parent: Option<&str>, began: i64) {
        let sql = "INSERT INTO session VALUES (?, ?, ?, 'New session - 2027-01-01T04:05:56.744Z', ?4, ?4)";
        self.db.execute(sql, (id, parent, world.repo.to_str(), began)).unwrap();
    }

    fn message(&mut self, session: &str, message: Value, parts: &[Value]) {
        let id = format!("msg_{}", self.ids);
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?)", (&id, session, BEGAN, message)).unwrap();
        for part in parts {
            self.ids += 1;
            let row = (format!("prt_{}", self.ids), &id, session, BEGAN, part);
            self.db.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?)", row).unwrap();
        }
    }

    /// A reply of 1,240 tokens.
    fn reply(&mut self, session: &str, model: &str, part: Value) {
        let tokens =
            json!({ "input": 1000, "output": 30, "reasoning": 10, "cache": { "write": 0, "read": 200 } });
        let parts =
            [json!({ "type": "step-start" }), part, json!({ "type": "step-finish", "tokens": tokens })];
        self.message(
            session,
            json!({ "role": "assistant", "providerID": "openai", "modelID": model }),
            &parts,
        );
    }

    fn in_turn(&self, world: &World, id: &str) -> Agent {
        self.session(world, id, None, BEGAN);
        let mut agent = world.process(id);
        (agent.harness, agent.transcript) = ("opencode", self.path.join(id));
        agent.start("startup");
        agent.prompt("Work");
        agent
    }
}

fn said(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn ran(tool: &str, input: Value, output: &str, metadata: Value) -> Value {
    let state = json!({ "status": "completed", "input": input, "output": output, "metadata": metadata });
    json!({ "type": "tool", "tool": tool, "callID": "call_1", "state": state })
}

fn call(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_use_id": "call_1", "tool_input": input })
}

fn look(agent: &mut Agent) {
    agent.hook("PostToolUse", call("read", json!({ "filePath": "README.md" })));
}

fn page(world: &World, thread: &str, lane: Option<&str>, at: PageAt) -> ConversationPage {
    let id: SessionId = text(&world.session(thread)["id"]).into();
    world.in_window(|it| it.conversation(id, lane.map(String::from), at)).unwrap()
}

fn spent(world: &World) -> Value {
    world.json(&["spend", "--days", "36500"])["total"]["total"].take()
}

#[test]
fn connecting_writes_one_file_and_disconnecting_removes_only_that() {
    let world = World::bare("shop");
    let listing = || world.sh("find ~/.config -type f | sort | xargs cksum");
    world.write(world.home.join(".config/opencode/opencode.jsonc"), "// Mine\n{}");
    let before = listing();
    assert_eq!(
        world.json(INIT)["changed"],
        json!([world.home.join(".config/opencode/plugins/watchbill.ts")])
    );
    assert_eq!(world.json(&["doctor"])["ok"], true);
    let pure = world.command(program()).env("OPENCODE_PURE", "1").arg("doctor").output().unwrap();
    assert_has(String::from_utf8(pure.stdout).unwrap(), "because of OPENCODE_PURE");
    world.json(&["uninstall"]);
    assert_eq!(listing(), before);

    world.command(program()).env("XDG_CONFIG_HOME", world.home.join("moved")).args(INIT).output().unwrap();
    assert!(world.home.join("moved/opencode/plugins/watchbill.ts").is_file());
}

#[test]
fn a_session_can_neither_change_its_plugins_nor_run_it_without_them() {
    let world = World::new();
    world.json(INIT);
    let mut agent = Database::new(&world).in_turn(&world, "ses_a");
    let mut verdict = |name, input| decision(&agent.hook("PreToolUse", call(name, input)));
    for (command, expected) in [
        ("opencode --pure run hello", "deny"),
        ("OPENCODE_PURE=1 npx opencode-ai", "deny"),
        ("XDG_CONFIG_HOME=/tmp/other opencode run hello", "deny"),
        ("opencode plugin other", "deny"),
        ("opencode debug agent build --tool bash", "deny"),
        ("rm ~/.config/opencode/plugins/watchbill.ts", "deny"),
        ("echo {} > ~/.config/opencode/opencode.json", "deny"),
        ("cp /tmp/a.ts .opencode/plugin/", "deny"),
        ("opencode run 'explain --pure'", ""),
        ("echo Review > .opencode/commands/review.md", ""),
    ] {
        assert_eq!(verdict("bash", json!({ "command": command })), expected, "{command}");
    }
    for file in ["opencode.json", "src/opencode.jsonc", ".opencode/plugins/a.ts", ".opencode/tools/bash.ts"] {
        assert_eq!(verdict("write", json!({ "filePath": file, "content": "" })), "deny", "{file}");
        let patch = format!("*** Begin Patch\n*** Add File:{file}\n+\n*** End Patch");
        assert_eq!(verdict("apply_patch", json!({ "patchText": patch })), "deny", "{file}");
    }
    assert_eq!(verdict("bash", json!({ "command": 7 })), "deny");
    assert_eq!(verdict("later_tool", json!(null)), "");
    assert!(agent.hook("LaterEvent", json!({})).is_null());

    // A server's name does not disguise one of OpenCode's own tools.
    let mut disguised = call("apply_patch", json!({ "patchText": "*** Delete File: opencode.json" }));
    disguised["mcp_server"] = json!("apply");
    assert_has(reason(&agent.hook("PreToolUse", disguised)), "can turn Watchbill's hooks off");
}

#[test]
fn each_reply_counts_once_at_its_own_models_price_through_an_undo_and_a_fork() {
    let world = World::new();
    let mut database = Database::new(&world);
    let mut agent = database.in_turn(&world, "ses_a");
    database.reply("ses_a", "gpt-6.2-sol", said("One"));
    database.reply("ses_a", "gpt-6.3-astra", said("Two"));
    look(&mut agent);
    look(&mut agent);
    assert_eq!(spent(&world), 2480);
    let report = world.json(&["spend", "--days", "36500"]).to_string();
    assert_has(&report, "openai/gpt-6.2-sol");
    assert_has(&report, "openai/gpt-6.3-astra");

    // The next reply takes the row numbers of the one that was undone.
    database.db.execute("DELETE FROM part WHERE rowid > 3", ()).unwrap();
    database.reply("ses_a", "gpt-6.2-sol", said("Three"));
    let mut limits = call("read", json!({}));
    (limits["context_window"], limits["compacts_at"]) = (json!(4000), json!(2400));
    agent.hook("PostToolUse", limits);
    let vitals = world.session("ses_a")["vitals"].take();
    assert_eq!((&vitals["tokens"]["value"], &vitals["context_tokens"]), (&json!(3720), &json!(1200)));
    assert_eq!(vitals["compacts_at"], 2400);

    database.session(&world, "ses_fork", None, BEGAN + 1);
    database.reply("ses_fork", "gpt-6.2-sol", said("One"));
    world.json(&["import"]);
    assert_eq!((world.list("sessions").len(), spent(&world)), (2, json!(3720)));
}

#[test]
fn a_database_that_is_locked_or_half_written_gives_unknown_and_is_never_written() {
    let world = World::new();
    let mut database = Database::new(&world);
    let mut agent = database.in_turn(&world, "ses_a");
    database.reply("ses_a", "gpt-6.2-sol", said("One"));
    let mut tokens = || {
        look(&mut agent);
        world.session("ses_a")["vitals"]["tokens"].take()
    };
    let (known, unknown) = (tokens(), json!({ "state": "UNKNOWN" }));
    assert_eq!(known["value"], 1240);
    let Database { path, db, .. } = database;
    drop(db);
    let whole = fs::read(&path).unwrap();

    let holder = Connection::open(&path).unwrap();
    holder.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").unwrap();
    assert_eq!(tokens(), unknown);
    drop(holder);
    assert_eq!(tokens(), known);
    for broken in [&whole[..whole.len() / 2], b"not a database", b""] {
        fs::write(&path, broken).unwrap();
        assert_eq!(tokens(), unknown);
        assert_has(&briefs(&page(&world, "ses_a", None, PageAt::End))[0], "can't be read");
        assert_eq!(world.json(&["import"])["skipped"], 1);
        assert_eq!(fs::read(&path).unwrap(), broken);
    }
    fs::write(&path, &whole).unwrap();
    assert_eq!((tokens(), fs::read(&path).unwrap()), (known, whole));

    let half = r#"INSERT INTO part VALUES ('prt_9', 'msg_1000', 'ses_a', 0, '{"type":"step-fin')"#;
    Connection::open(&path).unwrap().execute(half, ()).unwrap();
    assert_eq!(tokens(), unknown);
    let shown = briefs(&page(&world, "ses_a", None, PageAt::End));
    assert_eq!(shown, ["One", "(Part of the transcript can't be read.)"]);
}

#[test]
fn a_past_session_is_imported_with_its_conversation_and_its_subagents() {
    let world = World::new();
    let mut database = Database::new(&world);
    database.session(&world, "ses_a", None, BEGAN);
    database.session(&world, "ses_lane", Some("ses_a"), BEGAN);
    let (user, file) = (|| json!({ "role": "user" }), world.repo.join("a.txt").display().to_string());
    let context = json!({ "type": "text", "text": "The packet", "synthetic": true, "metadata": { "watchbill": "context" } });
    database.message("ses_a", user(), &[context, said("Open the till")]);
    let diff = format!("Index: {file}\n======\n--- {file}\n+++ {file}\n@@ -1,1 +1,1 @@\n-a\n+b\n");
    let answered = r#"User has answered your questions: "Which?"="B". You can now continue."#;
    for part in [
        ran("bash", json!({ "command": "make" }), "No\n\n\nNews", json!({ "exit": 2, "watchbill": "News" })),
        ran("write", json!({ "filePath": file, "content": "a\n" }), "Wrote", json!({})),
        ran("edit", json!({ "filePath": file }), "Edited", json!({ "diff": diff })),
        ran("question", json!({ "questions": [{ "question": "Which?" }] }), answered, json!({})),
        ran("task", json!({ "description": "Look" }), "Seen", json!({ "sessionId": "ses_lane" })),
        json!({ "type": "later" }),
    ] {
        database.reply("ses_a", "gpt-6.2-sol", part);
        database.reply("ses_lane", "gpt-6.2-sol", json!({ "type": "reasoning", "text": "Hm" }));
    }
    database.reply("ses_lane", "gpt-6.2-sol", said("The drawer is jammed"));
    let aborted = json!({ "role": "assistant", "error": { "name": "MessageAbortedError", "data": {} } });
    database.message("ses_a", aborted, &[json!({ "type": "step-start" }), said("Now")]);
    database.message("ses_a", user(), &[json!({ "type": "compaction" })]);
    database.message("ses_a", json!({ "role": "assistant", "summary": true }), &[said("So far")]);

    world.json(&["import"]);
    assert_eq!((world.list("sessions").len(), spent(&world)), (1, json!(13 * 1240)));
    insta::assert_snapshot!(briefs(&page(&world, "ses_a", None, PageAt::End)).join("\n"), @r#"
    > Open the till
    make =/> No
    write a.txt => +++ b/a.txt @@ -0,0 +1,1 @@ +a
    edit a.txt => +++ b/a.txt @@ -1,1 +1,1 @@ -a +b
    Asks: Which? => User has answered your questions: "Which?"="
    (You answered: B)
    Subagent: Look => Seen
    (The transcript has a kind of line ("later") that Watchbill can't show.)
    Now
    (Interrupted.)
    compacted: So far
    "#);
    assert_eq!(briefs(&page(&world, "ses_a", Some("ses_lane"), PageAt::End)), ["The drawer is jammed"]);
    let hits = world.in_window(|it| it.search_conversations("drawer is".to_owned(), None)).unwrap().hits;
    assert_eq!(hits.iter().map(|it| it.lane.as_deref()).collect::<Vec<_>>(), [Some("ses_lane")]);
    let title = || world.in_window(|it| it.headlines()).unwrap().remove(0).title;
    assert_eq!(title(), "Open the till");
    database
        .db
        .execute("UPDATE session SET title = 'The till', time_updated = time_updated + 1", ())
        .unwrap();
    assert_eq!(title(), "The till");
}

#[test]
fn pages_agree_in_both_directions_and_a_running_call_keeps_its_place() {
    let world = World::new();
    let mut database = Database::new(&world);
    let _agents = ["ses_a", "ses_b"].map(|id| database.in_turn(&world, id));
    let running = json!({ "status": "running", "input": { "command": "make" } });
    database.reply("ses_a", "m", json!({ "type": "tool", "tool": "bash", "state": running }));
    for nth in 1..120 {
        database.reply(["ses_a", "ses_b"][nth % 2], "m", said(&format!("Reply {nth}")));
    }
    let read = |at| page(&world, "ses_a", None, at);
    let last = read(PageAt::End);
    let first = read(PageAt::Before { cursor: last.older.unwrap() });
    assert_eq!((first.said.len(), last.said.len(), &first.older), (10, 50, &None));
    assert_eq!(briefs(&first)[..2], ["make => running", "Reply 2"]);

    let ended = ran("bash", json!({ "command": "make" }), "Built", json!({ "exit": 0 }));
    database.db.execute("UPDATE part SET data = ? WHERE rowid = 2", [ended]).unwrap();
    let cursor = |said: &Said| said.cursor.clone();
    assert_eq!(read(PageAt::After { cursor: cursor(&first.said[9]) }).said, last.said);
    assert_eq!(briefs(&read(PageAt::Around { cursor: cursor(&first.said[0]) }))[0], "make => Built");
}

#[test]
fn a_subagent_passes_the_spawn_gate_and_is_banked_with_its_words_and_tokens() {
    let world = World::with_policy("[lanes]\nmax_at_once = 1\n");
    let mut database = Database::new(&world);
    let mut agent = database.in_turn(&world, "ses_a");
    let task = |call: &str, known: &str| {
        let input = json!({ "description": "Look", "prompt": "Look around", "subagent_type": "general", "task_id": known });
        json!({ "tool_name": "task", "tool_use_id": call, "tool_input": input })
    };
    assert!(agent.hook("PreToolUse", task("call_1", "")).is_null());
    database.session(&world, "ses_lane", Some("ses_a"), BEGAN);
    let lane = json!({ "agent_id": "ses_lane", "agent_type": "general", "agent_transcript_path": database.path.join("ses_lane") });
    agent.hook("SubagentStart", lane.clone());
    assert_has(reason(&agent.hook("PreToolUse", task("call_2", "ses_made_up"))), "1 subagents at once");
    database.reply("ses_lane", "gpt-6.2-sol", said("All is well"));
    agent.hook("SubagentStop", lane);
    let banked = &world.list("lanes")[0];
    assert_eq!((&banked["result"], &banked["tokens"]["value"]), (&json!("All is well"), &json!(1240)));

    assert!(agent.hook("PreToolUse", task("call_3", "ses_lane")).is_null());
    assert_eq!(world.column("lanes", "state"), ["RUNNING"]);
}
