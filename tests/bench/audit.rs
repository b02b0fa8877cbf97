//! What an audit costs beside its checkout and its verifier, in a large repository.

use std::{fs, time::Duration};

use serde_json::{Value, json};

use crate::project::{Project, WATCHBILL};
use crate::{Outcome, timings::Timings};

const FILES: usize = 10_000;
const ROUNDS: usize = 15;
const TARGET_RATIO: f64 = 15.0;
const TASK: &str = r#"
title = "Retry login"
outcome = "A failed login is retried"
scope = ["src/0/**"]
verifier = "sh tests/run.sh"
"#;

pub fn run() -> Outcome {
    let project = Project::with_files(FILES)?;
    fs::create_dir(project.repo.join("tests"))?;
    fs::write(project.repo.join("tests/run.sh"), "grep -q retried src/0/0.txt\n")?;
    project.commit_all()?;
    report_a_task(&project)?;

    let (mut audit, mut status) = (Timings::default(), Timings::default());
    for _ in 0..ROUNDS {
        status.record(project.run("git", &["status", "--porcelain"], "")?.time);
        let ran = project.run(WATCHBILL, &["task", "audit", "T-1", "--json"], "")?;
        let result: Value = serde_json::from_str(&ran.stdout)?;
        // An audit that stopped early would be fast too.
        if result["verdict"] != "ELIGIBLE" {
            return Err(format!("honest work was not eligible: {result}").into());
        }
        let sql = "SELECT doc ->> '$.attempts[0].audit.run.millis' FROM tasks";
        let verifying: u32 = project.database()?.query_row(sql, (), |row| row.get(0))?;
        audit.record(ran.time.saturating_sub(Duration::from_millis(verifying.into())));
    }
    audit.must_be_within(TARGET_RATIO, "audit", ("git status", &status))
}

fn report_a_task(project: &Project) -> Outcome {
    let hook = |name: &str| project.hook(name, "worker", json!({}));
    let task = |args: &[&str]| project.run(WATCHBILL, &[&["task", "--json"], args].concat(), "");
    let file = project.home().join("task.toml");
    fs::write(&file, TASK)?;
    let added: Value = serde_json::from_str(&task(&["add", &file.to_string_lossy()])?.stdout)?;
    hook("SessionStart")?;
    task(&["delegate", "T-1", "--to", "worker"])?;
    hook("UserPromptSubmit")?;
    task(&["claim", "T-1", "--digest", added["digest"].as_str().unwrap_or_default()])?;
    fs::write(project.repo.join("src/0/0.txt"), "retried\n")?;
    task(&["report", "T-1", "--result", "FINISHED", "--summary", "Done"])?;
    hook("Stop").map(drop)
}
