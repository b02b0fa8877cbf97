//! `backup`, `backups`, `restore`, `export`, `retention` and `forget`. None needs a project around it.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde_json::json;
use watchbill_core::base::text::count;
use watchbill_core::model::storage::Backup;
use watchbill_core::{Code, Error, Result};
use watchbill_estate::{admin::storage::Holdings, api::Client};

use super::anywhere;
use crate::args::StorageCommand;
use crate::output::{self, Output};

pub fn run(command: StorageCommand) -> Result<Output> {
    let client = anywhere()?;
    let layout = client.layout();
    match command {
        StorageCommand::Backup { file } => {
            let made = client.back_up(absolute(file)?)?;
            Output::new(&made, format!("Backed up to {}.", layout.short(&made.path)))
        }
        StorageCommand::Backups => {
            let row = |it: &Backup| {
                let size = format!("{} kB", it.bytes / 1000);
                [output::time(it.at), it.kind.to_string(), size, layout.short(&it.path)]
            };
            Output::table(&client.backups()?, ["MADE", "WHY", "SIZE", "FILE"], row, "There is none yet.")
        }
        StorageCommand::Restore { file, .. } => {
            let restored = client.restore(absolute(file)?)?;
            let kept =
                restored.kept.as_ref().map(|it| format!(" What was there is in {}.", layout.short(it)));
            let projects = count(restored.projects, "project");
            Output::new(&restored, format!("The estate now holds {projects}.{}", kept.unwrap_or_default()))
        }
        StorageCommand::Export { file } => {
            let file = absolute(file)?;
            let rows = client.export(file.clone())?;
            let Some(path) = file else { return Ok(Output::Done) };
            let text = format!("Wrote {} to {}.", count(rows as usize, "row"), layout.short(&path));
            Output::new(&json!({ "path": path.to_string_lossy(), "rows": rows }), text)
        }
        StorageCommand::Retention { days } => {
            days.map_or(Ok(()), |days| client.set_activity_days(days))?;
            let days = client.storage()?.activity_days;
            let text =
                format!("Activity is kept for {}. Facts are kept for good.", count(days as usize, "day"));
            Output::new(&json!({ "activity_days": days }), text)
        }
        StorageCommand::Forget { project, yes } => forget(&client, &project, yes),
    }
}

fn absolute(file: Option<PathBuf>) -> Result<Option<PathBuf>> {
    file.map(|it| std::path::absolute(&it).map_err(|cause| Error::io("find", &it, cause))).transpose()
}

fn forget(client: &Client, name: &Path, is_sure: bool) -> Result<Output> {
    let project = client.project_named(name.to_owned())?;
    if !is_sure {
        let warning = format!("This removes {}.", in_words(client, &client.holdings(project.id.clone())?));
        if !io::stdin().is_terminal() {
            return Err(Code::Refused.because(warning, "Nothing was removed. Add --yes if you mean it."));
        }
        let answer = output::ask(&format!("{warning}\nThe project's own files stay. Remove it? [y/N]"));
        if !matches!(answer.as_deref(), Some("y" | "yes")) {
            return Err(Code::Refused.because("Nothing was removed.", "Answer y if you mean it."));
        }
    }
    let removed = client.forget_project(project.id)?;
    let mut told = format!("Removed {}.", in_words(client, &removed));
    let backups = client.backups()?;
    if !backups.is_empty() {
        told +=
            "\nThese earlier backups can still bring its records back. Delete them if nothing is to stay:";
        told.extend(backups.iter().map(|it| format!("\n  {}", client.layout().short(&it.path))));
    }
    Output::new(&removed, told)
}

fn in_words(client: &Client, held: &Holdings) -> String {
    let counts = [
        (held.sessions as usize, "session"),
        (held.entries as usize, "ledger line"),
        (held.records as usize, "record"),
        (held.tasks as usize, "task"),
        (held.handoffs as usize, "handoff"),
        (held.saved.len(), "saved folder"),
    ];
    let (name, root) = (&held.project.name, client.layout().short(&held.project.root));
    format!("all data of {name} at {root}: {}", counts.map(|(number, noun)| count(number, noun)).join(", "))
}
