//! What a hook adds to a tool call that only reads, or edits one file: against the least that any hook could cost, and against a peer.

use std::process::Command;

use serde_json::{Value, json};

use crate::project::{Project, WATCHBILL};
use crate::{Outcome, timings::Timings};

const WARM_UP: usize = 50;
/// Enough for the write-ahead log to fill, so that its checkpoints are among the runs.
const ROUNDS: usize = 1000;
const PEER_ROUNDS: usize = 100;
/// A long turn edits about this many files, and its lease lists each.
const FILES_EDITED: usize = 50;
const TIMES_CAT: f64 = 4.0;
/// An edit has a restore point made of its file.
const EDIT_TIMES_CAT: f64 = 6.0;
const P99_TIMES_MEDIAN: f64 = 3.0;
const TIMES_FASTER: f64 = 25.0;
/// `make bench` installs it there.
const PEER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/peer/node_modules/.bin/cc-safety-net");

pub fn before() -> Outcome {
    let project = in_a_turn()?;
    let outcome = against_cat(&project, TIMES_CAT, |round| shell(&project, "PreToolUse", round));
    must_show(&project, "sessions", &format!("retry_{}", WARM_UP + ROUNDS - 1)).and(outcome)
}

pub fn after() -> Outcome {
    let project = in_a_turn()?;
    let events = || {
        project
            .database()?
            .query_row("SELECT count(*) FROM events", (), |row| row.get::<_, u32>(0))
            .map_err(Into::into)
    };
    let before: Outcome<u32> = events();
    let outcome = against_cat(&project, TIMES_CAT, |round| shell(&project, "PostToolUse", round));
    if ((events()? - before?) as usize) < WARM_UP + ROUNDS {
        return Err("not every call was recorded".into());
    }
    outcome
}

/// The first edit of the warm-up takes the lease, and the turn never ends.
pub fn edit() -> Outcome {
    let project = in_a_turn()?;
    std::fs::create_dir(project.repo.join("src"))?;
    let outcome = against_cat(&project, EDIT_TIMES_CAT, |round| {
        let path = project.repo.join(format!("src/retry_{}", round % FILES_EDITED));
        let input = json!({"file_path": path, "old_string": "tries = 1", "new_string": "tries = 3"});
        call(&project, "PreToolUse", round, "Edit", input)
    });
    must_show(&project, "leases", r#""state":"HELD""#).and(outcome)
}

pub fn beside_a_peer() -> Outcome {
    let project = in_a_turn()?;
    let node = String::from_utf8(Command::new("node").args(["-p", "process.execPath"]).output()?.stdout)?;
    let peer = |input: &str| project.run(node.trim(), &[PEER, "hook", "--coding-cli"], input);
    let risky = call(&project, "PreToolUse", 0, "Bash", json!({"command": "git push --force"}));
    if !peer(&risky)?.stdout.contains("deny") {
        return Err("the peer is not guarding, so its time would mean nothing".into());
    }
    let (mut ours, mut theirs) = (Timings::default(), Timings::default());
    for round in 0..PEER_ROUNDS {
        let input = shell(&project, "PreToolUse", round);
        theirs.record(peer(&input)?.time);
        ours.record(project.run(WATCHBILL, &["hook", "claude"], &input)?.time);
    }
    let ratio = theirs.percentile(50) / ours.percentile(50);
    println!("  cc-safety-net    {theirs}\n  hook             {ours}");
    println!(
        "  ratio  {ratio:.1} times faster at the median, over {PEER_ROUNDS} runs; target {TIMES_FASTER}"
    );
    if ratio < TIMES_FASTER {
        return Err(format!("the hook is less than {TIMES_FASTER} times faster").into());
    }
    must_show(&project, "sessions", &format!("retry_{}", PEER_ROUNDS - 1))
}

fn in_a_turn() -> Outcome<Project> {
    begin_turn(Project::new()?)
}

pub fn begin_turn(project: Project) -> Outcome<Project> {
    std::fs::write(project.home().join("transcript.jsonl"), "")?;
    project.hook("SessionStart", "bench", json!({"source": "startup"}))?;
    project.hook("UserPromptSubmit", "bench", json!({"prompt": "Run the tests"})).map(|_| project)
}

fn against_cat(project: &Project, target: f64, input: impl Fn(usize) -> String) -> Outcome {
    let (mut hook, mut cat) = (Timings::default(), Timings::default());
    for round in 0..WARM_UP + ROUNDS {
        let input = input(round);
        // In turns, so that whatever else the machine is doing weighs on both.
        let baseline = project.run("/bin/cat", &[], &input)?;
        let reply = project.run(WATCHBILL, &["hook", "claude"], &input)?;
        if !reply.stdout.trim().is_empty() {
            return Err(format!("the hook should say nothing, but said {}", reply.stdout).into());
        }
        if round >= WARM_UP {
            cat.record(baseline.time);
            hook.record(reply.time);
        }
    }
    let outcome = hook.must_be_within(target, "hook", ("cat", &cat));
    let tail = hook.percentile(99) / hook.percentile(50);
    println!("  ratio  {tail:.2} of p99 to the median; target {P99_TIMES_MEDIAN}");
    if tail > P99_TIMES_MEDIAN { Err("the slowest hooks are too slow".into()) } else { outcome }
}

/// A hook that gave up early would be fast too.
fn must_show(project: &Project, command: &str, part: &str) -> Outcome {
    let shown = project.run(WATCHBILL, &[command, "--json"], "")?.stdout;
    if shown.contains(part) { Ok(()) } else { Err(format!("{part} was not recorded: {shown}").into()) }
}

fn shell(project: &Project, event: &str, round: usize) -> String {
    call(
        project,
        event,
        round,
        "Bash",
        json!({"command": format!("rg -n retry_{round} src 2>&1 | tail -n 20")}),
    )
}

pub fn call(project: &Project, event: &str, round: usize, tool: &str, input: Value) -> String {
    let fields = json!({
        "hook_event_name": event,
        "session_id": "bench",
        "transcript_path": project.home().join("transcript.jsonl"),
        "cwd": project.repo,
        "permission_mode": "default",
        "model": "claude-sonnet-4-5",
        "context_window": {"context_window_size": 200_000},
        "tool_name": tool,
        "tool_input": input,
        "tool_use_id": format!("toolu_{round}"),
    });
    fields.to_string()
}
