//! A session's start, with its packet, in a large repository.

use serde_json::json;

use crate::{Outcome, project::Project, timings::Timings};

const FILES: usize = 10_000;
const ROUNDS: usize = 50;
const TARGET_RATIO: f64 = 3.0;

pub fn run() -> Outcome {
    let project = Project::with_files(FILES)?;
    std::fs::write(project.repo.join("src/0/0.txt"), "Changed\n")?;
    let (mut start, mut status) = (Timings::default(), Timings::default());
    for round in 0..ROUNDS {
        let thread = format!("session-{round}");
        status.record(project.run("git", &["status", "--porcelain"], "")?.time);
        let opening = project.hook("SessionStart", &thread, json!({"source": "startup"}))?;
        if !opening.stdout.contains("1 file uncommitted") {
            return Err(format!("the packet lacks the checkout's state: {}", opening.stdout).into());
        }
        start.record(opening.time);
        project.hook("SessionEnd", &thread, json!({}))?;
    }
    start.must_be_within(TARGET_RATIO, "session start", ("git status", &status))
}
