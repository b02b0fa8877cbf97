//! What a hook answers when Watchbill itself has failed.

use watchbill_core::{
    Error,
    frame::Framed,
    gate::Verdict,
    hook::{HookEvent, Moment, Reply, Tool, Unreadable},
    policy::Policy,
    write_gate,
};

use super::Answer;
use crate::{Estate, Site, faults, gate, policy, project, registry};

/// The gate needs no database. Nobody can be asked without one, so what would be a question is a refusal.
pub fn without_estate(site: &Site, event: &HookEvent, fault: Error) -> Answer {
    let Some(policy) = policy_in_force(site, event) else {
        return Answer { reply: Reply::Nothing, fault: None };
    };
    let mut reply = Reply::Nothing;
    if let Moment::BeforeTool(Tool::Shell { command }) = &event.moment {
        reply = match std::panic::catch_unwind(|| gate::check(command, &site.place_of(event, &policy))) {
            Ok(judgement) if judgement.verdict == Verdict::Allow => Reply::Nothing,
            Ok(judgement) if judgement.verdict == Verdict::Deny => {
                Reply::Deny(write_gate::forbidden(&judgement))
            }
            _ => stopped("this command needs the owner's approval, which can't be asked for now.", &fault),
        };
    }
    if let Moment::BeforeTool(Tool::Mcp { server, tool, .. }) = &event.moment {
        reply = match policy.judge_tool(server, tool) {
            None => Reply::Nothing,
            Some(judgement) if judgement.verdict == Verdict::Deny => {
                Reply::Deny(write_gate::forbidden(&judgement))
            }
            _ => stopped("this tool needs the owner's approval, which can't be asked for now.", &fault),
        };
    }
    Answer { reply, fault: Some(fault) }
}

/// `None` where Watchbill stops nothing. A database that is locked or full can still be read.
fn policy_in_force(site: &Site, event: &HookEvent) -> Option<Policy> {
    let read = || {
        let Some(estate) = Estate::open_existing(site)? else { return Ok(None) };
        let session = registry::by_thread(&estate.db, event.harness, &event.thread_id)?;
        let project = match &session {
            Some(session) => Some(estate.project(&session.project)?),
            None => project::around(&estate.db, &event.cwd)?.map(|(project, _)| project),
        };
        let guarded =
            project.filter(|project| !project.watch_only && !session.is_some_and(|it| it.watch_only));
        guarded.map(|project| policy::trusted(&estate.db, &project.id)).transpose()
    };
    let stored = std::panic::catch_unwind(read).ok().and_then(Result::ok);
    stored.unwrap_or_else(|| project::is_marked(&event.cwd).then(Policy::default))
}

/// For input that could not be read as an event.
pub fn unreadable(site: &Site, input: Unreadable) -> Answer {
    let folder = input.cwd.or_else(|| std::env::current_dir().ok());
    if !site.has_estate() || !folder.is_some_and(|folder| project::is_marked(&folder)) {
        return Answer { reply: Reply::Nothing, fault: None };
    }
    faults::record(site, &input.error);
    let reply = match input.may_run_command {
        true => stopped("this command could not be checked, so it was not run.", &input.error),
        false => Reply::Nothing,
    };
    Answer { reply, fault: Some(input.error) }
}

fn stopped(why: &str, fault: &Error) -> Reply {
    Reply::Deny(Framed::say(&format!("{why} {fault} Do not work around this; tell the owner.")))
}
