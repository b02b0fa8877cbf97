//! Is the installation sound? It opens the database itself, since that may be what is wrong.

use std::{path::Path, time::Duration};

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Result,
    capability::{Capability, Support},
    checkup::{Checkup, Finding, Mark},
    completion::Exit,
    project::Project,
    session::Harness,
    text,
};
use watchbill_harness::{
    adapter,
    install::{Installation, quote},
};

use crate::{Estate, Site, faults, hook, project, run};

const INIT: &str = "Run `watchbill init` in a project, or press Repair in Settings.";
const TIME_LIMIT: Duration = Duration::from_secs(10);
const RECENT: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Serialize, Type)]
pub struct HarnessFacts {
    pub harness: Harness,
    pub name: String,
    /// `None` if its program is not on `PATH`, or does not say.
    pub version: Option<String>,
    pub is_installed: bool,
    pub capabilities: Vec<Capability>,
}

pub fn harnesses(site: &Site) -> Vec<HarnessFacts> {
    let facts = |harness: &Harness| {
        let adapter = adapter(*harness);
        let ran = run::within(site.shell(), &format!("{} --version", adapter.program), TIME_LIMIT);
        HarnessFacts {
            harness: *harness,
            name: adapter.name.to_owned(),
            version: ran
                .output
                .lines()
                .next()
                .filter(|_| ran.exit == Exit::Status(0))
                .map(|line| text::clip(line, 80)),
            is_installed: (adapter.installed)(&site.user).is_ok_and(|found| found.missing_events.is_empty()),
            capabilities: adapter.capabilities.list(),
        }
    };
    Harness::ALL.iter().map(facts).collect()
}

/// With a folder, it looks at that folder's project too.
pub fn doctor(site: &Site, folder: Option<&Path>) -> Checkup {
    let mut checks = Vec::new();
    for facts in harnesses(site) {
        let name = |part| format!("{} {part}", facts.harness);
        match (adapter(facts.harness).installed)(&site.user) {
            Ok(found) => checks.extend([
                hooks(name("hooks"), &found),
                answer(name("hook answers"), site, &found),
                server(name("MCP server"), &found),
            ]),
            Err(error) => checks.push(Finding::of_error(&name("hooks"), error)),
        }
        checks.push(version(name("version"), &facts));
    }
    if let Err(error) = stored(site, folder, &mut checks) {
        checks.push(Finding::of_error("database", error));
    }
    checks.push(recent_faults(site));
    checks.into()
}

fn hooks(name: String, found: &Installation) -> Finding {
    match (found.disabled_by, &found.missing_events[..]) {
        (Some(switch), _) => Mark::Fail
            .finding(name, format!("{switch} turns every hook off."))
            .fixed_by(format!("Remove {switch} from its settings.")),
        (_, []) => Mark::Pass.finding(name, "All are installed."),
        (_, missing) => {
            Mark::Fail.finding(name, format!("Not installed: {}.", missing.join(", "))).fixed_by(INIT)
        }
    }
}

/// Runs the very command that the harness would.
fn answer(name: String, site: &Site, found: &Installation) -> Finding {
    let Some(command) = &found.hook_command else {
        return Mark::Skip.finding(name, "There is no hook to ask.");
    };
    let script = format!("echo {} | sh -c {}", hook::PROBE, quote(command.as_ref()));
    let ran = run::within(site.shell(), &script, TIME_LIMIT);
    let detail = match ran.output.trim() {
        said if said == hook::probe_answer(site) => {
            return Mark::Pass.finding(name, "It answers, from this estate.");
        }
        "" => "It does not answer: its program is gone, or can't be run.".to_owned(),
        other => {
            format!("It is another version, or uses another estate. It said: {}", text::clip(other, 200))
        }
    };
    Mark::Fail.finding(name, detail).fixed_by(INIT)
}

fn server(name: String, found: &Installation) -> Finding {
    match &found.mcp_program {
        Some(program) if program.is_file() => Mark::Pass.finding(name, "It is installed."),
        Some(program) => {
            Mark::Fail.finding(name, format!("Its program, {}, is gone.", program.display())).fixed_by(INIT)
        }
        None => Mark::Warn
            .finding(name, "It is not installed, so sessions have only the command line.")
            .fixed_by(INIT),
    }
}

fn version(name: String, facts: &HarnessFacts) -> Finding {
    let those = |supported| {
        let names = facts
            .capabilities
            .iter()
            .filter(|it| matches!(it.support, Support::Unsupported(_)) != supported)
            .map(|it| it.name);
        names.collect::<Vec<_>>().join(", ")
    };
    let capabilities = format!("Supported: {}. UNSUPPORTED: {}.", those(true), those(false));
    match &facts.version {
        Some(version) => Mark::Pass.finding(name, format!("{version}. {capabilities}")),
        None => Mark::Skip
            .finding(name, format!("{} is not on PATH. {capabilities}", facts.name))
            .fixed_by("Install it, if you mean to use it."),
    }
}

fn stored(site: &Site, folder: Option<&Path>, checks: &mut Vec<Finding>) -> Result<()> {
    let Some(estate) = Estate::open_existing(site)? else {
        checks.push(
            Mark::Fail
                .finding("database", format!("There is none in {}.", site.short(&site.estate)))
                .fixed_by(INIT),
        );
        return Ok(());
    };
    estate.db.check_soundness()?;
    checks.push(Mark::Pass.finding("database", "It is intact, and can be written."));
    let gone = estate.projects()?.into_iter().filter(|project| !project.root.is_dir());
    checks.extend(gone.map(|project| {
        let detail = format!("{} is gone.", project.root.display());
        Mark::Warn.finding("project folder", detail).fixed_by("Put it back there. Its records are kept.")
    }));
    match folder.map(|folder| project::around(&estate.db, folder)).transpose()?.flatten() {
        Some((project, _)) => {
            checks.extend([copies(&estate, &project)?, policy(&estate, &project)?, goal(&estate, &project)?])
        }
        None => checks
            .push(Mark::Skip.finding("project", "This folder is in no connected project.").fixed_by(INIT)),
    }
    Ok(())
}

fn copies(estate: &Estate, project: &Project) -> Result<Finding> {
    Ok(match &estate.stale_copies(project)?[..] {
        [] => Mark::Pass.finding("copies", "The readable copies match the database."),
        stale => Mark::Warn
            .finding("copies", format!("Missing or out of date: {}.", text::some_of(stale, 5)))
            .fixed_by(INIT),
    })
}

fn policy(estate: &Estate, project: &Project) -> Result<Finding> {
    let file = estate.policy_file(project)?;
    Ok(match (file.is_in_force(), file.problem) {
        (_, Some(problem)) => Finding::of_error("policy", problem),
        (true, _) if file.text.is_empty() => {
            Mark::Pass.finding("policy", "There is none, so the defaults hold.")
        }
        (true, _) => Mark::Pass.finding("policy", "It is trusted."),
        (false, _) => Mark::Warn
            .finding("policy", "The file is not the content that was trusted, so it has no effect.")
            .fixed_by("Decide on it in the Inbox, or run `watchbill init --trust-policy` yourself."),
    })
}

fn goal(estate: &Estate, project: &Project) -> Result<Finding> {
    let goal = estate.goal(project)?;
    Ok(match goal.problem {
        Some(problem) => Finding::of_error("goal", problem),
        None if goal.text.trim().is_empty() => Mark::Skip
            .finding("goal", "There is none.")
            .fixed_by("Write .watchbill/GOAL.md, and each session opens with it."),
        None => Mark::Pass.finding("goal", "GOAL.md can be read."),
    })
}

fn recent_faults(site: &Site) -> Finding {
    match faults::recent(site).into_iter().find(|fault| crate::now().since(fault.at) < RECENT) {
        None => Mark::Pass.finding("hook faults", "None in the last day."),
        Some(fault) => Mark::Warn
            .finding(
                "hook faults",
                format!("At {}: {}", fault.at.day_and_time(&crate::zone()), fault.message),
            )
            .fixed_by(fault.hint),
    }
}
