//! What the hook adds to an ordinary shell command, against the least that any hook could cost.

use serde_json::{Value, json};

use crate::Outcome;
use crate::project::{Project, WATCHBILL};
use crate::timings::Timings;

const WARM_UP: usize = 50;
/// Enough for the write-ahead log to fill, so that its checkpoints are among the runs.
const ROUNDS: usize = 1000;
const TARGET_RATIO: f64 = 4.0;
const HOOK: &[&str] = &["hook", "claude"];

pub fn run() -> Outcome {
    let project = Project::new()?;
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
        let input = event("PreToolUse", shell_call(round));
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
    if !sessions.contains(&test_name(WARM_UP + ROUNDS - 1)) {
        return Err(format!("the last command was not recorded: {sessions}").into());
    }

    let ratio = hook.percentile(50) / cat.percentile(50);
    println!("  cat    {cat}");
    println!("  hook   {hook}");
    println!("  ratio  {ratio:.2} at the median, over {ROUNDS} runs; target {TARGET_RATIO}");
    if ratio > TARGET_RATIO {
        return Err(format!("the hook takes more than {TARGET_RATIO} times as long as cat").into());
    }
    Ok(())
}

fn test_name(round: usize) -> String {
    format!("retry_{round}")
}

fn shell_call(round: usize) -> Value {
    json!({
        "permission_mode": "default",
        "model": "claude-sonnet-4-5",
        "context_window": {"context_window_size": 200_000},
        "tool_name": "Bash",
        "tool_input": {"command": format!("cargo test {} 2>&1 | tail -n 20", test_name(round))},
        "tool_use_id": format!("toolu_{round}"),
    })
}
