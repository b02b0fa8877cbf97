//! Does work survive a kill? A scripted session works in a scratch project, is killed, and is followed by another.

use watchbill_core::Result;
use watchbill_core::model::checkup::{Checkup, Finding, Mark};
use watchbill_core::model::session::Ending;
use watchbill_estate::sessions::{registry::Actor, sight};
use watchbill_estate::{Estate, flows::identify, projects::goal};

use crate::{Agent, Stage};

const GOAL: &str = "Show that work survives a kill";
const SHIPPED: &str = "The first half is written";
const LEARNING: &str = "The second half depends on the first";
const FILE: &str = "second-half.txt";

pub fn drill() -> Checkup {
    run().unwrap_or_else(|error| vec![Finding::of_error("drill", error)]).into()
}

fn run() -> Result<Vec<Finding>> {
    let stage = Stage::new()?;
    let root = stage.project("drill", &[("README.md", "# Drill\n")])?;
    let estate = Estate::open(stage.layout().clone())?;
    let project = identify::caller(&estate, Actor::Owner, &root)?.project;
    goal::save_goal(&estate, &project, GOAL, &goal::current(&estate, &project)?.digest)?;

    let mut first = Agent::start(stage.layout(), &root)?;
    first.prompt("Make a start.")?;
    first.log("ship", SHIPPED)?;
    first.watchbill(&["record", "learning", LEARNING], "")?;
    first.write(FILE, "half done\n")?;
    let working = sight::session(&estate, &first.thread_id)?;
    drop(first);

    let mut second = Agent::start(stage.layout(), &root)?;
    let (killed, successor) =
        (sight::session(&estate, working.id.as_str())?, sight::session(&estate, &second.thread_id)?);
    let was_told =
        |parts: &[&str]| second.opening.lines().any(|line| parts.iter().all(|part| line.contains(part)));
    let mut checks = vec![
        check("work", working.touched == [FILE], "The first session was registered, and its edit was seen."),
        check(
            "kill",
            killed.ending == Some(Ending::Killed),
            "Its SIGKILL was noticed, with no hook to say so.",
        ),
        check(
            "cushion",
            was_told(&["last session", "killed", FILE]),
            "The next session was told of the kill and the file.",
        ),
        check("goal", was_told(&[GOAL]), "It was told the goal."),
        check("ledger", was_told(&["last shipped", SHIPPED]), "It was told what was last shipped."),
        check("card", was_told(&["L-1", LEARNING]), "It was told what the first had learned."),
    ];
    second.prompt("Carry on.")?;
    let has_written = second.write(FILE, "done\n")?;
    checks.push(check(
        "continue",
        successor.is_main() && has_written,
        "It took over as MAIN, and finished the file.",
    ));
    Ok(checks)
}

fn check(name: &str, holds: bool, claim: &str) -> Finding {
    match holds {
        true => Mark::Pass.finding(name, claim),
        false => Mark::Fail
            .finding(name, format!("This did not hold: {claim}"))
            .fixed_by("Run `watchbill doctor`, and report this."),
    }
}
