//! `init`, `disconnect` and `uninstall`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use serde_json::json;
use watchbill_core::base::text::count;
use watchbill_core::model::{harness::Harness, project_commands::ProposedCommands};
use watchbill_core::{Code, Result};
use watchbill_estate::{Layout, api::Client};

use super::{anywhere, goal, working_folder};
use crate::args::Init;
use crate::output::{Output, ask, plain};

pub fn init(init: &Init) -> Result<Output> {
    let (client, folder) = (anywhere()?, working_folder()?);
    if init.trust_policy {
        client.must_be_at_owners_hand("trust a policy")?;
    }
    let chosen = if init.harness.is_empty() { client.suggested_harnesses()? } else { init.harness.clone() };
    if !init.yes && io::stdin().is_terminal() {
        confirm(&client, &folder, &chosen)?;
    }
    let (connected, laws) = match init.trust_policy {
        true => client.init_trusting(folder, chosen)?,
        false => (client.init(folder, chosen)?, None),
    };
    let mut lines = vec![
        format!(
            "Connected {} at {}.",
            connected.project.name,
            client.layout().short(&connected.project.root)
        ),
        changed(client.layout(), &connected.changed, "The hooks were already installed."),
    ];
    lines.extend(connected.earlier_copies.iter().map(|folder| {
        format!(
            "Its readable copies held records that this estate lacks. They are kept in {}.",
            client.layout().short(folder)
        )
    }));
    if init.trust_policy {
        lines.push(match laws.as_deref() {
            None => "There is no policy to trust.".to_owned(),
            Some([]) => "Trusted the policy.".to_owned(),
            Some(laws) => format!(
                "Trusted the policy. Sessions are given these as your words:\n  {}",
                laws.join("\n  ")
            ),
        });
    }
    if let Some(problem) = connected.problem {
        return Err(problem);
    }
    let (goal, said) = goal::offer(&client, connected.project.id.clone(), !init.yes)?.unzip();
    lines.extend(said);
    lines.extend(client.harnesses()?.into_iter().filter_map(|facts| facts.trust_step));
    match &client.hooks_off_in(connected.project.clone())?[..] {
        [] => lines.push("Sessions that start in this project from now on appear in the window. Restart any that is running.".to_owned()),
        off => lines.extend(off.iter().map(|problem| format!("Not guarded: {problem}"))),
    }
    lines.push("`watchbill import` adds its past ones.".to_owned());
    let mut json = json!(connected);
    // A session may connect a project that is not its own, and can't look into that one.
    let proposal = client.propose_commands(connected.project.id.clone()).ok();
    if let Some(proposal) = proposal.filter(|it| !it.is_kept && !it.sources.is_empty()) {
        lines.push(proposed(&proposal));
        json["proposed"] = json!(proposal.commands);
    }
    if let Some(goal) = goal {
        json["goal"] = json!(goal);
    }
    if let Some(laws) = laws {
        json["laws"] = json!(laws);
    }
    Output::new(&json, lines.join("\n"))
}

fn proposed(ProposedCommands { commands, sources, .. }: &ProposedCommands) -> String {
    let mut lines = vec![
        format!("\nFrom {}, tasks could be set up and tested as below. Nothing was run.", sources.join(", ")),
        "To try and keep that, press Set-up and tests in the window's Settings. Or add it to".to_owned(),
        ".watchbill/policy.toml, and run `watchbill init --trust-policy`:".to_owned(),
    ];
    if !commands.setup.is_empty() {
        lines.push(format!("\n  [worktrees]\n  setup = {}", json!(commands.setup)));
    }
    if !commands.test.is_empty() {
        lines.push(format!("\n  [[checks]]\n  name = \"tests\"\n  run = {}", json!(commands.test)));
    }
    lines.join("\n")
}

fn confirm(client: &Client, folder: &Path, chosen: &[Harness]) -> Result<()> {
    let plan = client.plan_connect(folder.to_owned())?;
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
    let client = anywhere()?;
    let done = client.disconnect_project(client.project_named(folder.to_owned())?.id)?;
    let (name, root) = (&done.project.name, client.layout().short(&done.project.root));
    let mut lines = vec![format!("Disconnected {name} at {root}. Nothing there is recorded or stopped.")];
    if done.sessions > 0 {
        lines.push(format!("{} will go on unwatched.", count(done.sessions as usize, "running session")));
    }
    lines.push("Its data is kept, and `watchbill init` there brings it back.".to_owned());
    Output::new(&done, lines.join("\n"))
}

pub fn uninstall() -> Result<Output> {
    let layout = Layout::from_environment()?;
    let files = Client::anywhere(layout.clone()).uninstall(watchbill_harness::all().collect())?;
    let text = changed(&layout, &files, "No hooks were installed.");
    Output::new(
        &json!({ "changed": files }),
        format!("{text}\nYour records stay in {}.", layout.short(&layout.estate)),
    )
}

fn changed(layout: &Layout, files: &[PathBuf], if_none: &str) -> String {
    let names: Vec<String> = files.iter().map(|file| layout.short(file)).collect();
    if names.is_empty() { if_none.to_owned() } else { format!("Changed {}.", names.join(", ")) }
}
