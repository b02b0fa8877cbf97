//! A workflow: a script that starts lanes, with no tool call for each.

use std::path::{Path, PathBuf};

use watchbill_core::model::lane::Spawn;

use crate::{fields::Fields, past::entries, tail::tail};

const KIND: &str = "workflow-subagent";

/// One for each `agent(…)` in the script, with the model that is written out before the next.
pub fn spawns(input: &Fields) -> Vec<Spawn> {
    let script =
        input.get::<PathBuf>("scriptPath").and_then(|path| tail(&path)).or_else(|| input.text("script"));
    let spawn = |call: &str| Spawn { kind: KIND.to_owned(), model: model(call), ..Spawn::default() };
    let found: Vec<Spawn> = script.unwrap_or_default().split("agent(").skip(1).map(spawn).collect();
    if found.is_empty() { vec![spawn("")] } else { found }
}

fn model(call: &str) -> Option<String> {
    const QUOTES: [char; 3] = ['\'', '"', '`'];
    call.split("model").skip(1).find_map(|rest| {
        let value = rest.trim_start_matches(QUOTES).trim_start().strip_prefix(':')?.trim_start();
        let name = value.strip_prefix(QUOTES)?.split(QUOTES).next()?;
        (!name.contains('$')).then(|| name.to_owned())
    })
}

/// Its files are in `subagents/workflows/RUN/`, and no event names the run.
pub fn lane(session: &Path, lane: &str) -> Option<(Spawn, PathBuf)> {
    entries(&session.with_extension("").join("subagents/workflows")).find_map(|run| {
        let transcript = run.join(format!("agent-{lane}.jsonl"));
        let about = tail(&transcript.with_extension("meta.json"))?;
        let about = Fields::read(&about).0;
        let spawn = Spawn {
            kind: about.text("agentType").unwrap_or_else(|| KIND.to_owned()),
            model: about.text("model").filter(|_| about.get("modelNotNamed") != Some(true)),
            description: about.text("description").unwrap_or_default(),
            ..Spawn::default()
        };
        Some((spawn, transcript))
    })
}
