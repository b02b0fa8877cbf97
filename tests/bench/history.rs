//! Every hook must cost the same after a year of history as after an hour.

use serde_json::{Value, json};

use crate::{Outcome, project::Project, timings::Timings};

/// Events and closed sessions.
const SIZES: [(u32, u32); 2] = [(1_000, 10), (1_000_000, 10_000)];
const ROUNDS: usize = 100;
const MOST_GROWTH: f64 = 1.5;

/// One session's life, in order.
fn life(project: &Project) -> [(&'static str, Value); 10] {
    let edit = json!({"tool_name": "Edit", "tool_input": {"file_path": project.repo.join("pay.rs")}});
    let lane = json!({"agent_id": "lane", "agent_type": "Explore", "last_assistant_message": "Found it"});
    [
        ("SessionStart", json!({"source": "startup"})),
        ("UserPromptSubmit", json!({"prompt": "Retry payments"})),
        ("PreToolUse", edit.clone()),
        ("PostToolUse", edit),
        ("SubagentStart", lane.clone()),
        ("SubagentStop", lane),
        ("PreCompact", json!({})),
        ("PostToolUseFailure", json!({})),
        ("Stop", json!({"background_tasks": []})),
        ("SessionEnd", json!({})),
    ]
}

pub fn run() -> Outcome {
    let projects = [aged(SIZES[0])?, aged(SIZES[1])?];
    let mut timings: [[Timings; 2]; 10] = Default::default();
    for round in 0..ROUNDS {
        for (step, timings) in timings.iter_mut().enumerate() {
            for (project, timings) in projects.iter().zip(timings) {
                let (name, fields) = &life(project)[step];
                timings.record(project.hook(name, &format!("new-{round}"), fields.clone())?.time);
            }
        }
    }
    // A hook that gave up early would be fast too.
    for project in &projects {
        let sql = "SELECT count(*) FROM ledger WHERE kind = 'cushion' AND text LIKE '%pay.rs%'";
        if project.database()?.query_row(sql, (), |row| row.get::<_, u32>(0))? as usize != ROUNDS {
            return Err("not every session was recorded to its end".into());
        }
    }
    let mut outcome = Ok(());
    for ((name, _), [small, large]) in life(&projects[0]).iter().zip(&timings) {
        println!(" {name}");
        outcome = outcome.and(large.must_be_within(MOST_GROWTH, "1,000,000 events", ("1,000 events", small)));
    }
    outcome
}

fn aged((events, sessions): (u32, u32)) -> Outcome<Project> {
    let project = Project::new()?;
    project.add_closed_sessions(sessions)?;
    project.database()?.execute(
        "WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM steps WHERE n < ?1)
         INSERT INTO events (at, topic, project, session, text)
         SELECT doc ->> 'started_at', 'sessions', project, 's' || (2 + n * (?2 - 2) / ?1), 'cargo test step_' || n
         FROM steps, sessions WHERE thread = 'first'",
        [events, sessions],
    )?;
    Ok(project)
}
