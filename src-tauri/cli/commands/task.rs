//! `task`, `status` and `recover`.

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::task::{Correction, Task, TaskDraft};
use watchbill_core::prompts::replies::tasks::{self as replies, Deed, Open, Other};
use watchbill_estate::sessions::registry::{Actor, Caller};
use watchbill_estate::views::status::Situation;
use watchbill_estate::work::task::{Raise, TaskSummary};

use super::Here;
use crate::args::TaskCommand;
use crate::output::{self, Output};

pub fn run(here: &Here, command: TaskCommand) -> Result<Output> {
    let (Here { client, caller }, project) = (here, here.project());
    let (deed, task) = match command {
        TaskCommand::List => {
            return Ok(list(&client.tasks()?)?.framed_for(&caller.actor, "TASKS"));
        }
        TaskCommand::Show { id } => return show(here, id),
        TaskCommand::PullRequest { id } => return super::pull_request::look(here, id),
        TaskCommand::Audit { id } => return audit(here, id),
        TaskCommand::Fetch { id } => return here.tell(json!({}), "task", client.fetch_task(project, id)?),
        TaskCommand::Add { file } => {
            let file = client.add_task_file(project, file)?;
            return added(here, file.tasks, file.is_list);
        }
        TaskCommand::Edit { id, file } => (Deed::Edited, client.edit_task_file(project, id, file)?),
        TaskCommand::Adopt { session, outcome, verifier, target } => {
            let (verifier, target) = (verifier.unwrap_or_default(), target.unwrap_or_default());
            (
                Deed::Added,
                client.adopt_work(
                    session.into(),
                    TaskDraft { outcome, verifier, target, ..TaskDraft::default() },
                )?,
            )
        }
        TaskCommand::Delegate { id, to, receiver } => {
            (Deed::Delegated, client.delegate_task(project, id, to, receiver)?)
        }
        TaskCommand::Recall { id } => (Deed::Recalled, client.recall_task(project, id)?),
        TaskCommand::Claim { id, digest } => (Deed::Claimed, client.claim_task(project, id, digest.into())?),
        TaskCommand::Report { id, result, summary } => {
            (Deed::Reported, client.report_task(project, id, result, summary)?)
        }
        TaskCommand::Review { id, fail, note, commit } => {
            client.review_task(project.clone(), id.clone(), !fail, note, commit)?;
            (Deed::Reviewed, client.wait_for_audit(project, id)?)
        }
        TaskCommand::Correct { id, note } => {
            let correction = Correction { note: note.unwrap_or_default(), comments: Vec::new() };
            (Deed::Corrected, client.correct_task(project, id, correction)?)
        }
        TaskCommand::Retry { id, note } => (Deed::Retried, client.retry_task(project, id, note)?),
        TaskCommand::Raise { id, model, effort, budget } => {
            (Deed::Raised, client.raise_task(project, id, Raise { model, effort, budget })?)
        }
        TaskCommand::Stop { id } => (Deed::Stopped, client.stop_task(project, id)?),
    };
    brief(here, deed, task)
}

/// A list is answered with a list, even of one.
pub fn added(here: &Here, mut tasks: Vec<Task>, is_list: bool) -> Result<Output> {
    if let Some(task) = tasks.pop_if(|_| !is_list) {
        return brief(here, Deed::Added, task);
    }
    let tasks = tasks.into_iter().map(|task| here.client.task_summary(task)).collect::<Result<Vec<_>>>()?;
    let ids: Vec<&str> = tasks.iter().map(|it| it.id.as_str()).collect();
    Ok(Output::new(&json!({ "tasks": tasks }), table(&tasks))?
        .or_reply(&here.caller.actor, || replies::proposed(&ids)))
}

fn brief(Here { client, caller }: &Here, deed: Deed, task: Task) -> Result<Output> {
    let summary = client.task_summary(task)?.seen_by(caller);
    let TaskSummary { id, state, digest, next, .. } = &summary;
    let output =
        Output::new(&summary, format!("{id} is {state}, with the digest {digest}.\nNext: {}", next.text))?;
    Ok(output.or_reply(&caller.actor, || replies::done(deed, id, next, is_receiver(caller, &summary))))
}

fn is_receiver(caller: &Caller, task: &TaskSummary) -> bool {
    task.receiver.is_some() && task.receiver.as_ref() == caller.actor.session()
}

/// The owner gets all of it. A session gets what others wrote in a frame.
fn show(here: &Here, id: String) -> Result<Output> {
    let mut detail = here.client.task(here.project(), id)?;
    if here.caller.actor == Actor::Owner {
        return Output::new(&detail, detail.in_words());
    }
    detail.summary = detail.summary.seen_by(&here.caller);
    let text = replies::shown(
        &detail.for_session(),
        &detail.summary.next,
        is_receiver(&here.caller, &detail.summary),
    );
    here.tell(json!(detail.summary), "text", text)
}

pub(super) fn list(tasks: &[TaskSummary]) -> Result<Output> {
    let none = || "There is no task yet. `watchbill task add FILE` adds one.".to_owned();
    Output::new(&tasks, if tasks.is_empty() { none() } else { table(tasks) })
}

fn table(tasks: &[TaskSummary]) -> String {
    let row =
        |it: &TaskSummary| [it.id.to_string(), it.state.to_string(), it.title.clone(), it.next.text.clone()];
    output::table(["ID", "STATE", "TITLE", "NEXT"], tasks.iter().map(row))
}

fn audit(Here { client, caller }: &Here, id: String) -> Result<Output> {
    let audit = client.audit_and_wait(caller.project.id.clone(), id.clone())?;
    let rows = audit.checks.iter().map(|it| [it.name.to_string(), it.status.to_string(), it.in_a_line()]);
    let text = format!(
        "{}\n\n{}: {}",
        output::table(["CHECK", "STATUS", "FOUND"], rows),
        audit.verdict,
        audit.in_quoted_words()
    );
    if caller.actor == Actor::Owner {
        return Output::new(&audit, text);
    }
    let checks = audit.checks.iter().map(|it| {
        json!({ "name": it.name, "status": it.status, "evidence": Framed::quote("EVIDENCE", &watchbill_core::base::text::ends(&it.evidence, 2000)) })
    });
    let value =
        json!({ "verdict": audit.verdict, "commit": audit.commit, "checks": checks.collect::<Vec<_>>() });
    let task = client.task(caller.project.id.clone(), id)?.summary;
    Output::told(&value, replies::audited(&task.id, &audit, &task.next, is_receiver(caller, &task)))
}

pub fn status(here: &Here) -> Result<Output> {
    situation(&here.caller, &here.client.status(here.project())?)
}

pub fn recover(here: &Here) -> Result<Output> {
    situation(&here.caller, &here.client.recover(here.project())?)
}

fn situation(caller: &Caller, status: &Situation) -> Result<Output> {
    let reply = || {
        let others = status.sessions.iter().filter(|it| caller.actor.session() != Some(&it.id));
        let others: Vec<_> = others
            .map(|it| Other { id: &it.id, title: &it.title, status: it.status, checkout: &it.checkout })
            .collect();
        let tasks: Vec<_> =
            status.tasks.iter().map(|it| Open { id: &it.id, title: &it.title, next: &it.next }).collect();
        let pressing = status.tasks.iter().find(|it| status.next.task.as_ref() == Some(&it.id));
        let is_receiver = pressing.is_some_and(|it| is_receiver(caller, it));
        replies::status(&others, &tasks, &status.recovered, &status.next, is_receiver)
    };
    Ok(for_owner(status)?.or_reply(&caller.actor, reply).defused())
}

fn for_owner(status: &Situation) -> Result<Output> {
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
