//! `task`, `status` and `recover`.

use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::audit::Audit;
use watchbill_core::model::task::{Correction, Task};
use watchbill_estate::sessions::registry::{Actor, Caller};
use watchbill_estate::work::task::{Raise, TaskSummary};
use watchbill_estate::{api::Client, views::status::Situation};

use super::Here;
use crate::args::TaskCommand;
use crate::output::{self, Output};

pub fn run(Here { client, caller }: &Here, command: TaskCommand) -> Result<Output> {
    let project = caller.project.id.clone();
    let task = match command {
        TaskCommand::List => {
            return Ok(list(&client.tasks()?)?.framed_for(&caller.actor, "TASKS"));
        }
        TaskCommand::Show { id } => return show(client, caller, id),
        TaskCommand::Audit { id } => return checklist(&caller.actor, client.audit_and_wait(project, id)?),
        TaskCommand::Fetch { id } => {
            let text = client.fetch_task(project, id)?;
            return Output::new(&json!({ "task": text }), text.as_str());
        }
        TaskCommand::Add { file } => client.add_task_file(project, file)?,
        TaskCommand::Delegate { id, to, receiver } => client.delegate_task(project, id, to, receiver)?,
        TaskCommand::Recall { id } => client.recall_task(project, id)?,
        TaskCommand::Claim { id, digest } => client.claim_task(project, id, digest.into())?,
        TaskCommand::Report { id, result, summary } => client.report_task(project, id, result, summary)?,
        TaskCommand::Review { id, fail, note, commit } => {
            client.review_task(project.clone(), id.clone(), !fail, note, commit)?;
            client.wait_for_audit(project, id)?
        }
        TaskCommand::Correct { id, note } => client.correct_task(
            project,
            id,
            Correction { note: note.unwrap_or_default(), comments: Vec::new() },
        )?,
        TaskCommand::Retry { id, note } => client.retry_task(project, id, note)?,
        TaskCommand::Raise { id, model, effort, budget } => {
            client.raise_task(project, id, Raise { model, effort, budget })?
        }
        TaskCommand::Stop { id } => client.stop_task(project, id)?,
    };
    brief(client, &task)
}

fn brief(client: &Client, task: &Task) -> Result<Output> {
    let summary = client.task_summary(task.clone())?;
    let line = format!(
        "{} is {}, with the digest {}.\nNext: {}",
        task.id, task.state, task.digest, summary.next.text
    );
    Output::new(&summary, line)
}

/// The owner gets all of it. A session gets what others wrote in a frame.
fn show(client: &Client, caller: &Caller, id: String) -> Result<Output> {
    let detail = client.task(caller.project.id.clone(), id)?;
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
        json!({ "name": it.name, "status": it.status, "evidence": Framed::quote("EVIDENCE", &watchbill_core::base::text::ends(&it.evidence, 2000)) })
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
        let lines: Vec<String> =
            lines.iter().map(|line| watchbill_core::base::text::one_line(line)).collect();
        format!("{name}\n  {}\n", lines.join("\n  "))
    };
    let body: String = sections.iter().filter(|it| !it.1.is_empty()).map(section).collect();
    Output::new(
        status,
        format!(
            "{body}Standing: {}\nNext, for the {}: {}",
            status.standing,
            status.next.who,
            watchbill_core::base::text::one_line(&status.next.text)
        ),
    )
}
