//! The `task` tool, which is the `task` command with its arguments in JSON.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::base::frame;
use watchbill_core::model::task::{ReportResult, TaskDraft};
use watchbill_estate::views::status::Situation;

use super::needed;
use crate::args::TaskCommand;
use crate::commands::{Here, task};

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

pub fn call(here: &Here, call: TaskCall) -> Result<Value> {
    let client = &here.client;
    let (id, note) = (needed("id", call.id), call.note);
    client.settle()?;
    let command = match call.action {
        Action::Add => {
            return Ok(json!(
                client.task_summary(client.add_task(here.project(), needed("task", call.task)?)?)?
            ));
        }
        Action::Status => return Ok(defused(&client.status(here.project())?)),
        Action::Recover => return Ok(defused(&client.recover(here.project())?)),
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
    Ok(task::run(here, command)?.into_json())
}

/// It holds the titles that other sessions gave their tasks.
fn defused(situation: &Situation) -> Value {
    let mut value = json!(situation);
    frame::defuse_all(&mut value);
    value
}
