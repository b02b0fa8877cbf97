//! `init`, `disconnect` and `uninstall`.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use serde_json::json;
use watchbill_core::{Code, Result, session::Harness, text::count};
use watchbill_estate::{Estate, Site, connect, harnesses};

use super::working_folder;
use crate::{
    args::Init,
    output::{Output, ask, plain},
};

pub fn init(init: &Init) -> Result<Output> {
    let estate = Estate::open(Site::from_environment()?)?;
    let (actor, folder) = (estate.actor()?, working_folder()?);
    if init.trust_policy {
        actor.must_be_owner("trust a policy")?;
    }
    let chosen = if init.harness.is_empty() { &harnesses::suggested(estate.site()) } else { &init.harness };
    if !init.yes && io::stdin().is_terminal() {
        confirm(&estate, &folder, chosen)?;
    }
    let connected = estate.connect(&folder, chosen)?;
    let mut lines = vec![
        format!("Connected {} at {}.", connected.project.name, estate.site().short(&connected.project.root)),
        changed(estate.site(), &connected.changed, "The hooks were already installed."),
    ];
    lines.extend(connected.earlier_copies.iter().map(|folder| {
        format!(
            "Its readable copies held records that this estate lacks. They are kept in {}.",
            estate.site().short(folder)
        )
    }));
    if init.trust_policy {
        let is_there = estate.trust_policy_file(&actor, &connected.project)?;
        lines.push(if is_there { "Trusted the policy." } else { "There is no policy to trust." }.to_owned());
    }
    if let Some(problem) = connected.problem {
        return Err(problem);
    }
    lines.extend(estate.harnesses()?.iter().filter_map(|facts| facts.trust_step.map(String::from)));
    match &estate.hooks_off_in(&connected.project)?[..] {
        [] => lines.push("Sessions that start in this project from now on appear in the window.".to_owned()),
        off => lines.extend(off.iter().map(|problem| format!("Not guarded: {problem}"))),
    }
    lines.push("`watchbill import` adds its past ones.".to_owned());
    Output::new(&connected, lines.join("\n"))
}

fn confirm(estate: &Estate, folder: &Path, chosen: &[Harness]) -> Result<()> {
    let plan = estate.plan_connect(folder)?;
    let plans = plan.harnesses.iter().filter(|plan| chosen.contains(&plan.harness));
    let changes: Vec<_> = plans.flat_map(|harness| &harness.changes).collect();
    if changes.is_empty() {
        return Ok(());
    }
    for change in changes {
        eprintln!("{}", plain(&format!("{}\n{}", change.path.display(), change.diff)));
    }
    match ask("Make these changes? [Y/n]").as_deref() {
        Some("" | "y" | "yes") => Ok(()),
        _ => {
            Err(Code::Refused
                .because("Nothing was changed.", "Run `watchbill init` again when you are ready."))
        }
    }
}

pub fn disconnect(folder: &Path) -> Result<Output> {
    let estate = Estate::open(Site::from_environment()?)?;
    let actor = estate.actor()?;
    actor.must_be_owner("disconnect a project")?;
    let done = estate.disconnect(&actor, &estate.project_named(folder)?.id)?;
    let (name, root) = (&done.project.name, estate.site().short(&done.project.root));
    let mut lines = vec![format!("Disconnected {name} at {root}. Nothing there is recorded or stopped.")];
    if done.sessions > 0 {
        lines.push(format!("{} will go on unwatched.", count(done.sessions as usize, "running session")));
    }
    lines.push("Its data is kept, and `watchbill init` there brings it back.".to_owned());
    Output::new(&done, lines.join("\n"))
}

pub fn uninstall() -> Result<Output> {
    let site = Site::from_environment()?;
    let files = connect::uninstall(&site, Harness::ALL)?;
    let text = changed(&site, &files, "No hooks were installed.");
    Output::new(
        &json!({ "changed": files }),
        format!("{text}\nYour records stay in {}.", site.short(&site.estate)),
    )
}

fn changed(site: &Site, files: &[PathBuf], if_none: &str) -> String {
    let names: Vec<String> = files.iter().map(|file| site.short(file)).collect();
    if names.is_empty() { if_none.to_owned() } else { format!("Changed {}.", names.join(", ")) }
}
