//! `backup`, `backups`, `restore`, `export`, `retention` and `forget`. None needs a project around it.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use serde_json::json;
use watchbill_core::{Code, Error, Result, storage::Backup, text::count};
use watchbill_estate::{
    Estate, Site,
    registry::Actor,
    storage::{self, Holdings},
};

use crate::{
    args::StorageCommand,
    output::{self, Output},
};

pub fn run(command: StorageCommand) -> Result<Output> {
    let site = Site::from_environment()?;
    let open = || Estate::open(site.clone()).and_then(|estate| Ok((estate.actor()?, estate)));
    match command {
        StorageCommand::Backup { file } => {
            let (actor, estate) = open()?;
            let made = estate.back_up(&actor, absolute(file)?.as_deref())?;
            Output::new(&made, format!("Backed up to {}.", site.short(&made.path)))
        }
        StorageCommand::Backups => {
            let row = |it: &Backup| {
                let size = format!("{} kB", it.bytes / 1000);
                [output::time(it.at), it.kind.to_string(), size, site.short(&it.path)]
            };
            Output::table(
                &storage::backups(&site),
                ["MADE", "WHY", "SIZE", "FILE"],
                row,
                "There is none yet.",
            )
        }
        StorageCommand::Restore { file, .. } => {
            let restored = storage::restore(&site, absolute(file)?.as_deref())?;
            let kept = restored.kept.as_ref().map(|it| format!(" What was there is in {}.", site.short(it)));
            let projects = count(restored.projects, "project");
            Output::new(&restored, format!("The estate now holds {projects}.{}", kept.unwrap_or_default()))
        }
        StorageCommand::Export { file } => {
            let ((actor, estate), file) = (open()?, absolute(file)?);
            let rows = estate.export(&actor, file.as_deref())?;
            let Some(path) = file else { return Ok(Output::Done) };
            let text = format!("Wrote {} to {}.", count(rows as usize, "row"), site.short(&path));
            Output::new(&json!({ "path": path.to_string_lossy(), "rows": rows }), text)
        }
        StorageCommand::Retention { days } => {
            let (actor, estate) = open()?;
            days.map_or(Ok(()), |days| estate.set_activity_days(&actor, days))?;
            let days = estate.activity_days()?;
            let text =
                format!("Activity is kept for {}. Facts are kept for good.", count(days as usize, "day"));
            Output::new(&json!({ "activity_days": days }), text)
        }
        StorageCommand::Forget { project, yes } => {
            open().and_then(|(actor, estate)| forget(&estate, &actor, &project, yes))
        }
    }
}

fn absolute(file: Option<PathBuf>) -> Result<Option<PathBuf>> {
    file.map(|it| std::path::absolute(&it).map_err(|cause| Error::io("find", &it, cause))).transpose()
}

fn forget(estate: &Estate, actor: &Actor, name: &Path, is_sure: bool) -> Result<Output> {
    actor.must_be_owner("remove a project's data")?;
    let project = estate.project_named(name)?;
    if !is_sure {
        let warning = format!("This removes {}.", in_words(estate, &estate.holdings(&project.id)?));
        if !io::stdin().is_terminal() {
            return Err(Code::Refused.because(warning, "Nothing was removed. Add --yes if you mean it."));
        }
        let answer = output::ask(&format!("{warning}\nThe project's own files stay. Remove it? [y/N]"));
        if !matches!(answer.as_deref(), Some("y" | "yes")) {
            return Err(Code::Refused.because("Nothing was removed.", "Answer y if you mean it."));
        }
    }
    let removed = estate.forget(actor, &project.id)?;
    let mut told = format!("Removed {}.", in_words(estate, &removed));
    let backups = estate.storage()?.backups;
    if !backups.is_empty() {
        told +=
            "\nThese earlier backups can still bring its records back. Delete them if nothing is to stay:";
        told.extend(backups.iter().map(|it| format!("\n  {}", estate.site().short(&it.path))));
    }
    Output::new(&removed, told)
}

fn in_words(estate: &Estate, held: &Holdings) -> String {
    let counts = [
        (held.sessions as usize, "session"),
        (held.entries as usize, "ledger line"),
        (held.records as usize, "record"),
        (held.tasks as usize, "task"),
        (held.handoffs as usize, "handoff"),
        (held.saved.len(), "saved folder"),
    ];
    let (name, root) = (&held.project.name, estate.site().short(&held.project.root));
    format!("all data of {name} at {root}: {}", counts.map(|(number, noun)| count(number, noun)).join(", "))
}
