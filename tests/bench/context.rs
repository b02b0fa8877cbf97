//! How much Watchbill adds to a model's context over a session of ordinary work.

use serde_json::{Value, json};

use crate::Outcome;
use crate::project::{Project, WATCHBILL};

const TURNS: usize = 10;
const GOAL: &str = "Make checkout survive a payment outage. Never touch the production database.";
const OPENING_TARGET: usize = 1_000;
const SESSION_TARGET: usize = 1_500;

pub fn run() -> Outcome {
    let project = Project::new()?;
    project.run(WATCHBILL, &["goal", "--set", GOAL], "")?;
    std::fs::write(project.repo.join(".watchbill/policy.toml"), "[[checks]]\nname = 'unit'\nrun = 'true'\n")?;
    project.commit_all()?;
    project.run(WATCHBILL, &["init", "--trust-policy", "--harness", "claude"], "")?;
    let hook = |name, fields| project.hook(name, "work", fields).and_then(|run| told(&run.stdout));

    let opening = hook("SessionStart", json!({"source": "startup"}))?;
    let opening =
        opening.contains(GOAL).then(|| opening.len() - GOAL.len()).ok_or("the opening lacks the goal")?;
    let mut later = 0;
    for turn in 0..TURNS {
        let file = project.repo.join(format!("step-{turn}.txt"));
        let call = |tool, input, work: &dyn Fn() -> Outcome| -> Outcome<usize> {
            let call = json!({"tool_name": tool, "tool_input": input});
            let before = hook("PreToolUse", call.clone())?;
            work()?;
            Ok(before.len() + hook("PostToolUse", call)?.len())
        };
        later += hook("UserPromptSubmit", json!({"prompt": format!("Do step {turn}")}))?.len();
        later += call("Bash", json!({"command": "ls"}), &|| Ok(()))?;
        later += call("Write", json!({"file_path": file}), &|| Ok(std::fs::write(&file, "Done\n")?))?;
        later += call("Bash", json!({"command": "git add --all && git commit -m 'Add files'"}), &|| {
            project.commit_all()
        })?;
        later += hook("Stop", json!({"background_tasks": []}))?.len();
    }
    if !project.run(WATCHBILL, &["packet"], "")?.stdout.contains("last check: green") {
        return Err("the session's work was not checked".into());
    }
    println!("  {opening} bytes in the opening, beside the goal; target {OPENING_TARGET}");
    println!("  {} bytes in all over {TURNS} turns; target {SESSION_TARGET}", opening + later);
    if opening >= OPENING_TARGET || opening + later > SESSION_TARGET {
        return Err("too much is added to the context".into());
    }
    Ok(())
}

/// The parts of a hook's reply that Claude Code can pass to its model.
fn told(reply: &str) -> Outcome<String> {
    let reply: Value = if reply.trim().is_empty() { Value::Null } else { serde_json::from_str(reply)? };
    let own = &reply["hookSpecificOutput"];
    let parts = [&own["additionalContext"], &own["permissionDecisionReason"], &reply["reason"]];
    Ok(parts.into_iter().filter_map(Value::as_str).collect())
}
