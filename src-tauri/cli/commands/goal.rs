//! `goal`, and the part of `init` that puts a changed goal before the owner.

use std::io::{self, IsTerminal};

use watchbill_core::base::{id::ProjectId, limits};
use watchbill_core::{Error, Result};
use watchbill_estate::api::Client;
use watchbill_estate::projects::goal::{self, Goal};

use super::Here;
use crate::output::{Output, ask, plain};

const UNCONFIRMED: &str = "Sessions do not take .watchbill/GOAL.md as your words until you confirm it";

pub fn run(here: &Here, text: Option<String>, confirms: bool) -> Result<Output> {
    let (client, project) = (&here.client, here.project());
    let goal = client.goal(project.clone())?;
    if let Some(text) = text {
        let text = if text == "-" { from_stdin()? } else { text };
        limits::filled("The goal", &text, limits::EDITED_FILE)?;
        let saved = client.save_goal(project, text, goal.digest)?;
        let replaced = match goal.text.trim() {
            earlier if earlier.is_empty() || earlier == saved.text.trim() => String::new(),
            earlier => format!(" It replaces this:\n\n{earlier}"),
        };
        return Output::new(&saved, format!("Saved. Each session is given it as your words.{replaced}"));
    }
    if let Some(problem) = goal.problem {
        return Err(problem);
    }
    let (goal, shown) = match goal.is_confirmed {
        false if confirms => confirm(client, project, goal, true)?,
        false => {
            let shown = format!("{}\n\n{UNCONFIRMED}: `watchbill goal --confirm`.", goal.text.trim_end());
            (goal, shown)
        }
        true if goal.text.trim().is_empty() => {
            (goal, "There is no goal. Set one with `watchbill goal --set TEXT`.".to_owned())
        }
        true => (goal.clone(), goal.text),
    };
    Output::new(&goal, shown)
}

/// For `init`: the goal and what to say of it, if the file holds something that the owner has yet to see.
pub fn offer(client: &Client, project: ProjectId, may_ask: bool) -> Result<Option<(Goal, String)>> {
    if !client.is_at_owners_hand()? {
        return Ok(None);
    }
    let goal = client.goal(project.clone())?;
    if goal.is_confirmed || goal.problem.is_some() {
        return Ok(None);
    }
    match goal::must_fit(&goal.text) {
        Ok(()) => confirm(client, project, goal, may_ask).map(Some),
        Err(excess) => {
            Ok(Some((goal, format!("{} Shorten .watchbill/GOAL.md, and run this again.", excess.message))))
        }
    }
}

/// The very text that is confirmed is shown: before the question at a terminal, and otherwise in what is printed.
fn confirm(client: &Client, project: ProjectId, goal: Goal, may_ask: bool) -> Result<(Goal, String)> {
    goal::must_fit(&goal.text)?;
    let mut shown = match goal.text.trim_end() {
        "" => ".watchbill/GOAL.md is empty.\n".to_owned(),
        text => format!(".watchbill/GOAL.md says:\n\n{text}\n\n"),
    };
    if may_ask && io::stdin().is_terminal() {
        eprintln!("{}", plain(&std::mem::take(&mut shown)));
        if !matches!(ask("Is this your goal for the project? [Y/n]").as_deref(), Some("" | "y" | "yes")) {
            return Ok((goal, format!("{UNCONFIRMED}.")));
        }
    }
    let goal = client.save_goal(project, goal.text, goal.digest)?;
    Ok((goal, format!("{shown}Each session is given that as your goal.")))
}

fn from_stdin() -> Result<String> {
    let most = io::Read::take(io::stdin(), limits::EDITED_FILE as u64);
    io::read_to_string(most).map_err(|cause| Error::io("read", "standard input".as_ref(), cause))
}
