//! What the hook adds to an ordinary tool call, against the least that any hook could cost.

use serde_json::{Value, json};

use crate::Outcome;
use crate::project::{Project, WATCHBILL};
use crate::timings::Timings;

const WARM_UP: usize = 50;
/// Enough for the write-ahead log to fill, so that its checkpoints are among the runs.
const ROUNDS: usize = 1000;
const LAST: usize = WARM_UP + ROUNDS - 1;
/// A long turn edits about this many files, and its lease lists each.
const FILES_EDITED: usize = 50;
const TARGET_RATIO: f64 = 4.0;
const HOOK: &[&str] = &["hook", "claude"];

pub fn shell() -> Outcome {
    against_cat(&Project::new()?, shell_call, &test_name(LAST))
}

/// The first edit of the warm-up takes the lease, and the turn never ends.
pub fn edit() -> Outcome {
    let project = Project::new()?;
    std::fs::create_dir(project.repo.join("src"))?;
    let edit_call = |round| {
        let path = project.repo.join("src").join(test_name(round % FILES_EDITED));
        call(round, "Edit", json!({"file_path": path, "old_string": "tries = 1", "new_string": "tries = 3"}))
    };
    against_cat(&project, edit_call, &test_name(LAST % FILES_EDITED))?;
    let leases: Value = serde_json::from_str(&project.run(WATCHBILL, &["leases", "--json"], "")?.stdout)?;
    if leases[0]["state"] != "HELD" || leases[0]["epoch"] != 1 {
        return Err(format!("the edits were not all under one lease: {leases}").into());
    }
    Ok(())
}

fn against_cat(project: &Project, call: impl Fn(usize) -> Value, last_action: &str) -> Outcome {
    let transcript = project.home().join("transcript.jsonl");
    std::fs::write(&transcript, "")?;
    let event = |name: &str, mut fields: Value| {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!("5d0c7a52-6f0e-4b57-9d57-0b6f3c1e2a94");
        fields["transcript_path"] = json!(transcript);
        fields["cwd"] = json!(project.repo);
        fields.to_string()
    };
    for opening in [
        event("SessionStart", json!({"source": "startup"})),
        event("UserPromptSubmit", json!({"prompt": "Run the tests"})),
    ] {
        project.run(WATCHBILL, HOOK, &opening)?;
    }

    let (mut hook, mut cat) = (Timings::default(), Timings::default());
    for round in 0..WARM_UP + ROUNDS {
        let input = event("PreToolUse", call(round));
        // In turns, so that whatever else the machine is doing weighs on both.
        let baseline = project.run("/bin/cat", &[], &input)?;
        let reply = project.run(WATCHBILL, HOOK, &input)?;
        if !reply.stdout.trim().is_empty() {
            return Err(format!("the hook should say nothing, but said {}", reply.stdout).into());
        }
        if round >= WARM_UP {
            cat.record(baseline.time);
            hook.record(reply.time);
        }
    }

    // A hook that gave up early would be fast too.
    let sessions = project.run(WATCHBILL, &["sessions", "--json"], "")?.stdout;
    if !sessions.contains(last_action) {
        return Err(format!("the last call was not recorded: {sessions}").into());
    }

    hook.must_be_within(TARGET_RATIO, "hook", ("cat", &cat))
}

fn test_name(round: usize) -> String {
    format!("retry_{round}")
}

fn shell_call(round: usize) -> Value {
    call(round, "Bash", json!({"command": format!("cargo test {} 2>&1 | tail -n 20", test_name(round))}))
}

fn call(round: usize, tool: &str, input: Value) -> Value {
    json!({
        "permission_mode": "default",
        "model": "claude-sonnet-4-5",
        "context_window": {"context_window_size": 200_000},
        "tool_name": tool,
        "tool_input": input,
        "tool_use_id": format!("toolu_{round}"),
    })
}
