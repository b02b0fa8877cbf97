//! `task`, `status` and `recover`.

use serde_json::{Value, json};
use watchbill_core::{
    Result,
    audit::Audit,
    frame::Framed,
    task::{Correction, Task},
};
use watchbill_estate::{
    Estate,
    registry::{Actor, Caller},
    task::{Raise, Situation, TaskSummary},
};

use super::Here;
use crate::{
    args::TaskCommand,
    output::{self, Output},
};

pub fn run(Here { estate, caller }: &Here, command: TaskCommand) -> Result<Output> {
    let project = &caller.project.id;
    let task = match command {
        TaskCommand::List => {
            return Ok(list(&estate.tasks(Some(project))?)?.framed_for(&caller.actor, "TASKS"));
        }
        TaskCommand::Show { id } => return show(estate, caller, &id),
        TaskCommand::Audit { id } => return checklist(&caller.actor, estate.audit_task(caller, &id)?),
        TaskCommand::Fetch { id } => {
            let text = estate.fetch_task(caller, &id)?;
            return Output::new(&json!({ "task": text }), text.as_str());
        }
        TaskCommand::Add { file } => estate.add_task_file(caller, &file)?,
        TaskCommand::Delegate { id, to, receiver } => {
            estate.delegate_task(caller, &id, &to, receiver.as_deref())?
        }
        TaskCommand::Recall { id } => estate.recall_task(caller, &id)?,
        TaskCommand::Claim { id, digest } => estate.claim_task(caller, &id, &digest.into())?,
        TaskCommand::Report { id, result, summary } => estate.report_task(caller, &id, result, &summary)?,
        TaskCommand::Review { id, fail, note, commit } => {
            estate.review_task(caller, &id, !fail, note.as_deref(), commit.as_deref())?;
            estate.wait_for_audit(project, &id)?
        }
        TaskCommand::Correct { id, note } => estate.correct_task(
            caller,
            &id,
            &Correction { note: note.unwrap_or_default(), comments: Vec::new() },
        )?,
        TaskCommand::Retry { id, note } => estate.retry_task(None, caller, &id, note.as_deref())?,
        TaskCommand::Raise { id, model, effort, budget } => {
            estate.raise_task(caller, &id, &Raise { model, effort, budget })?
        }
        TaskCommand::Stop { id } => estate.stop_task(caller, &id)?,
    };
    brief(estate, &task)
}

fn brief(estate: &Estate, task: &Task) -> Result<Output> {
    let summary = estate.task_summary(task)?;
    let line = format!(
        "{} is {}, with the digest {}.\nNext: {}",
        task.id, task.state, task.digest, summary.next.text
    );
    Output::new(&summary, line)
}

/// The owner gets all of it. A session gets what others wrote in a frame.
fn show(estate: &Estate, caller: &Caller, id: &str) -> Result<Output> {
    let detail = estate.task(&caller.project.id, id)?;
    if caller.actor == Actor::Owner {
        return Output::new(&detail, detail.in_words());
    }
    let (mut value, text): (Value, Framed) = (json!(detail.summary), detail.framed());
    value["text"] = json!(text);
    Output::new(&value, text.as_str())
}

fn list(tasks: &[TaskSummary]) -> Result<Output> {
    let row =
        |it: &TaskSummary| [it.id.to_string(), it.state.to_string(), it.title.clone(), it.next.text.clone()];
    Output::table(
        tasks,
        ["ID", "STATE", "TITLE", "NEXT"],
        row,
        "There is no task yet. `watchbill task add FILE` adds one.",
    )
}

fn checklist(actor: &Actor, audit: Audit) -> Result<Output> {
    let rows = audit.checks.iter().map(|it| [it.name.to_string(), it.status.to_string(), it.found.clone()]);
    let text = format!(
        "{}\n\n{}: {}",
        output::table(["CHECK", "STATUS", "FOUND"], rows),
        audit.verdict,
        audit.in_quoted_words()
    );
    if *actor == Actor::Owner {
        return Output::new(&audit, text);
    }
    let checks = audit.checks.iter().map(|it| {
        json!({ "name": it.name, "status": it.status, "evidence": Framed::quote("EVIDENCE", &watchbill_core::text::ends(&it.evidence, 2000)) })
    });
    let value =
        json!({ "verdict": audit.verdict, "commit": audit.commit, "checks": checks.collect::<Vec<_>>() });
    Output::new(&value, Framed::quote("AUDIT", &text).as_str())
}

pub fn status(status: &Situation) -> Result<Output> {
    let title =
        |id| status.sessions.iter().find(|it| Some(&it.id) == id).map_or("nobody live", |it| &it.title);
    let sessions = status.sessions.iter().map(|it| {
        format!(
            "{}: {}, {}, in {} ({} {})",
            it.title,
            it.status,
            it.health.in_words(),
            it.checkout.display(),
            it.harness,
            it.id
        )
    });
    let tasks = status.tasks.iter().map(|it| {
        let receiver = if it.receiver.is_some() { title(it.receiver.as_ref()) } else { "the owner" };
        format!(
            "{} {}: {} ({} works, for {receiver}). {}",
            it.id,
            it.state,
            it.title,
            title(it.worker.as_ref()),
            it.next.text
        )
    });
    let leases = status
        .leases
        .iter()
        .map(|it| format!("{}: {}, at epoch {}", it.checkout.display(), it.state, it.epoch));
    let sections = [
        ("Recovered", status.recovered.clone()),
        ("Sessions", sessions.collect()),
        ("Tasks", tasks.collect()),
        ("Leases", leases.collect()),
        ("Read back", status.read_back.clone()),
        ("Uncertain", status.uncertain.clone()),
    ];
    let section = |(name, lines): &(&str, Vec<String>)| {
        let lines: Vec<String> = lines.iter().map(|line| watchbill_core::text::one_line(line)).collect();
        format!("{name}\n  {}\n", lines.join("\n  "))
    };
    let body: String = sections.iter().filter(|it| !it.1.is_empty()).map(section).collect();
    Output::new(
        status,
        format!(
            "{body}Standing: {}\nNext, for the {}: {}",
            status.standing,
            status.next.who,
            watchbill_core::text::one_line(&status.next.text)
        ),
    )
}
