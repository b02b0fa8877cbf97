//! The `task` tool, which is the `task` command with its arguments in JSON.

use schemars::JsonSchema;
use serde::Deserialize;
use watchbill_core::model::task::{ReportResult, TaskDraft};
use watchbill_core::{Code, Result};

use super::needed;
use crate::args::TaskCommand;
use crate::commands::{Here, task};
use crate::output::Output;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Action {
    Add,
    Status,
    Show,
    Delegate,
    Recall,
    Fetch,
    Claim,
    Report,
    Audit,
    Review,
    Correct,
    Retry,
    Raise,
    Recover,
}

#[derive(Deserialize, JsonSchema)]
pub struct TaskCall {
    action: Action,
    id: Option<String>,
    task: Option<TaskDraft>,
    // Spelling out a task's fields again would cost as many tokens again, with each request.
    #[schemars(with = "Option<Vec<rmcp::model::JsonObject>>")]
    tasks: Option<Vec<TaskDraft>>,
    to: Option<String>,
    receiver: Option<String>,
    digest: Option<String>,
    result: Option<ReportResult>,
    summary: Option<String>,
    note: Option<String>,
    fail: Option<bool>,
    model: Option<String>,
    effort: Option<String>,
    budget: Option<u32>,
}

pub fn call(here: &Here, call: TaskCall) -> Result<Output> {
    let client = &here.client;
    let (id, note) = (needed("id", call.id), call.note);
    let command = match call.action {
        Action::Add => {
            let (drafts, is_list) = match (call.task, call.tasks.filter(|it| !it.is_empty())) {
                (one, None) => (vec![needed("task", one)?], false),
                (None, Some(several)) => (several, true),
                (Some(_), Some(_)) => {
                    return Err(
                        Code::Invalid.because("This has both task and tasks.", "Put them all in tasks.")
                    );
                }
            };
            return task::added(here, client.add_tasks(here.project(), drafts)?, is_list);
        }
        Action::Status => return task::status(here),
        Action::Recover => return task::recover(here),
        Action::Show => TaskCommand::Show { id: id? },
        Action::Delegate => {
            TaskCommand::Delegate { id: id?, to: needed("to", call.to)?, receiver: call.receiver }
        }
        Action::Recall => TaskCommand::Recall { id: id? },
        Action::Fetch => TaskCommand::Fetch { id: id? },
        Action::Claim => TaskCommand::Claim { id: id?, digest: needed("digest", call.digest)? },
        Action::Report => TaskCommand::Report {
            id: id?,
            result: needed("result", call.result)?,
            summary: needed("summary", call.summary)?,
        },
        Action::Audit => TaskCommand::Audit { id: id? },
        Action::Review => TaskCommand::Review { id: id?, fail: call.fail == Some(true), note, commit: None },
        Action::Correct => TaskCommand::Correct { id: id?, note },
        Action::Retry => TaskCommand::Retry { id: id?, note },
        Action::Raise => {
            TaskCommand::Raise { id: id?, model: call.model, effort: call.effort, budget: call.budget }
        }
    };
    task::run(here, command)
}
