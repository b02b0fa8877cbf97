//! A hundred sessions that each fire a hook a second, against one that has the estate to itself.

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::{Outcome, project::Project, timings::Timings};

const SESSIONS: u32 = 100;
const SECONDS: u32 = 5;
const ROUNDS: u32 = 3;
const TARGET_RATIO: f64 = 5.0;

pub fn run() -> Outcome {
    let project = Project::new()?;
    for session in 0..SESSIONS {
        project.hook("SessionStart", &format!("session-{session}"), json!({}))?;
    }
    let (mut alone, mut crowded) = (Timings::default(), Timings::default());
    for _ in 0..ROUNDS {
        for _ in 0..SESSIONS * SECONDS {
            alone.record(fire(&project, 0)?);
        }
        let began = Instant::now();
        let times = thread::scope(|scope| {
            let project = &project;
            let sessions: Vec<_> =
                (0..SESSIONS).map(|it| scope.spawn(move || each_second(project, it, began))).collect();
            sessions.into_iter().flat_map(|it| it.join().unwrap_or_default()).collect::<Vec<_>>()
        });
        times.into_iter().for_each(|time| crowded.record(time));
    }

    let sql = "SELECT count(*) FROM events WHERE text = 'cargo test'";
    let recorded: u32 = project.database()?.query_row(sql, (), |row| row.get(0))?;
    let failed = 2 * ROUNDS * SESSIONS * SECONDS - recorded;
    let ratio = crowded.percentile(99) / alone.percentile(99);
    println!("  alone            {alone}\n  among 100        {crowded}");
    println!("  ratio  {ratio:.2} at p99, with {failed} hooks failed; target {TARGET_RATIO}, with none");
    if failed > 0 || ratio > TARGET_RATIO {
        return Err("hooks fail or stall in a crowd".into());
    }
    Ok(())
}

/// Sessions are not in step, so each hook falls at a scattered moment of its second, and some meet.
fn each_second(project: &Project, session: u32, began: Instant) -> Vec<Duration> {
    let at = |second: u32| {
        let scattered = (session * SECONDS + second + 1).pow(2).wrapping_mul(2_654_435_761) % 1000;
        began + Duration::from_millis((second * 1000 + scattered).into())
    };
    let times = (0..SECONDS).filter_map(|second| {
        thread::sleep(at(second).saturating_duration_since(Instant::now()));
        fire(project, session).ok()
    });
    times.collect()
}

fn fire(project: &Project, session: u32) -> Outcome<Duration> {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "cargo test"}});
    Ok(project.hook("PreToolUse", &format!("session-{session}"), call)?.time)
}
