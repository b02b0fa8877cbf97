//! Is the installation sound? It opens the database itself, since that may be what is wrong.

use std::path::{Path, PathBuf};
use std::time::Duration;

use watchbill_core::base::text;
use watchbill_core::model::checkup::{Checkup, Finding, Mark};
use watchbill_core::model::{harness::Harness, project::Project};
use watchbill_core::{Code, Result};
use watchbill_harness::install::{Installation, quote};
use watchbill_harness::{Quirk, adapter, has_quirk};

use super::rows;
use crate::flows::hook::{self, PROBE};
use crate::flows::{identify, moved};
use crate::projects::{goal, policy, project};
use crate::sessions::registry::{self, Actor};
use crate::sessions::{harnesses, history};
use crate::sys::{faults, run};
use crate::{Estate, Layout, db::store, views::copies};

const INIT: &str = "Run `watchbill init` in a project, or press Repair in Settings.";
const TIME_LIMIT: Duration = Duration::from_secs(10);
const RECENT: Duration = Duration::from_secs(24 * 3600);

/// With a folder, it looks at that folder's project too.
pub(crate) fn doctor(layout: &Layout, folder: Option<&Path>) -> Checkup {
    let (mut checks, in_use) = (Vec::new(), harnesses::in_use(layout));
    for harness in watchbill_harness::all() {
        let name = |part| format!("{harness} {part}");
        let init = format!("Run `watchbill init --harness {harness}` in a project");
        if !in_use.contains(&harness) {
            let unused =
                Mark::Skip.finding(name("hooks"), format!("{} is not connected.", adapter(harness).name));
            checks.push(unused.fixed_by(format!("{init}, if you mean to use it.")));
            continue;
        }
        let fix = format!("{init}, or press Repair in Settings.");
        match (adapter(harness).installed)(&layout.user) {
            Ok(found) => checks.extend([
                hooks(name("hooks"), harness, &found, &fix),
                answer(name("hook answers"), layout, harness, &found, &fix),
                server(name("MCP server"), layout, &found, &fix),
            ]),
            Err(error) => checks.push(Finding::of_error(&name("hooks"), error)),
        }
        checks.extend(trust(name("trust"), layout, harness));
        checks.push(version(name("version"), layout, harness));
    }
    if let Err(error) = stored(layout, folder, &mut checks) {
        checks.push(Finding::of_error("database", error));
    }
    checks.push(recent_faults(layout));
    checks.into()
}

fn hooks(name: String, harness: Harness, found: &Installation, fix: &str) -> Finding {
    match (found.disabled_by, &found.missing_events[..]) {
        (Some(switch), _) => Finding::of_error(&name, harnesses::turned_off(harness, switch)),
        (_, []) if !found.outdated_events.is_empty() => Mark::Warn
            .finding(name, format!("Out of date: {}.", found.outdated_events.join(", ")))
            .fixed_by(fix),
        (_, []) => Mark::Pass.finding(name, "All are installed."),
        (_, missing) => {
            Mark::Fail.finding(name, format!("Missing or altered: {}.", missing.join(", "))).fixed_by(fix)
        }
    }
}

/// Runs the very command that the harness would.
fn answer(name: String, layout: &Layout, harness: Harness, found: &Installation, fix: &str) -> Finding {
    let Some(command) = &found.hook_command else {
        return Mark::Skip.finding(name, "There is no hook to ask.");
    };
    let program = found.hook_program().unwrap_or_default();
    let shell = if has_quirk(harness, Quirk::HooksInLoginShell) { r#""${SHELL:-sh}" -lc"# } else { "sh -c" };
    let script = format!("echo {} | {shell} {} 2>/dev/null", PROBE, quote(command.as_ref()));
    let ran = run::within(layout.shell(), &script, TIME_LIMIT);
    match ran.output.trim() {
        said if said == hook::probe_answer(layout) => {
            passing(name, layout, &program, "It answers, from this estate.", fix)
        }
        said if said.ends_with(&hook::probe_answer(layout)) => Mark::Warn
            .finding(name, format!("Your shell prints \"{}\" ahead of it. Refusals hold, but messages to a session can be lost.", text::clip(said.lines().next().unwrap_or(said), 100)))
            .fixed_by("Have your shell's start-up files print only when it is interactive."),
"" => Mark::Fail
            .finding(name, format!("Its program, {}, is gone or can't be run.", program.display()))
            .fixed_by(fix),
        other => {
            let said = text::clip(other, 200);
            Mark::Fail
                .finding(name, format!("It is another version, or uses another estate. It said: {said}"))
                .fixed_by(format!("{fix} A window that was open through an upgrade needs only a restart."))
        }
    }
}

/// Another copy, such as a checkout's, works today and is left behind by the next upgrade.
fn passing(name: String, layout: &Layout, program: &Path, detail: &str, fix: &str) -> Finding {
    match layout.program() {
        Ok(own) if own.path.canonicalize().ok() != program.canonicalize().ok() => {
            let (other, own) = (program.display(), own.path.display());
            Mark::Warn.finding(name, format!("It runs another copy, {other}, and not {own}.")).fixed_by(fix)
        }
        _ => Mark::Pass.finding(name, detail),
    }
}

fn server(name: String, layout: &Layout, found: &Installation, fix: &str) -> Finding {
    match &found.mcp_program {
        Some(program) if program.is_file() => passing(name, layout, program, "It is installed.", fix),
        Some(program) => {
            Mark::Fail.finding(name, format!("Its program, {}, is gone.", program.display())).fixed_by(fix)
        }
        None => Mark::Warn
            .finding(name, "It is not installed, so sessions have only the command line.")
            .fixed_by(fix),
    }
}

/// A database that does not open is reported by its own check.
fn trust(name: String, layout: &Layout, harness: Harness) -> Option<Finding> {
    let step = harnesses::facts(&Estate::open_existing(layout).ok()??, harness).ok()?.trust_step?;
    Some(Mark::Warn.finding(name, "No hook has arrived since they were installed.").fixed_by(step))
}

fn version(name: String, layout: &Layout, harness: Harness) -> Finding {
    let (cli, oldest) = (adapter(harness).name, adapter(harness).oldest_version);
    match harnesses::version(layout, harness) {
        Some(version) if harnesses::version_number(&version) < harnesses::version_number(oldest) => Mark::Warn
            .finding(name, format!("It says \"{version}\", and Watchbill needs {oldest} or later. Some of its calls may go unseen."))
            .fixed_by(format!("Upgrade {cli}.")),
        Some(version) => Mark::Pass.finding(name, version),
        None => Mark::Skip
            .finding(name, format!("{} is not on PATH, or does not say.", adapter(harness).name))
            .fixed_by("Install it, if you mean to use it."),
    }
}

fn stored(layout: &Layout, folder: Option<&Path>, checks: &mut Vec<Finding>) -> Result<()> {
    let Some(estate) = Estate::open_existing(layout)? else {
        checks.push(
            Mark::Fail
                .finding("database", format!("There is none in {}.", layout.short(&layout.estate)))
                .fixed_by(INIT),
        );
        return Ok(());
    };
    estate.db.check_pages()?;
    checks.push(match estate.db.check_writing() {
        Ok(()) => Mark::Pass.finding("database", "It is intact, and can be written."),
        Err(_) if estate.db.is_read_only() && layout.is_in_session() => {
            Mark::Pass.finding("database", "It is intact. This shell's sandbox can only read it.")
        }
        Err(error) => Finding::of_error("database", error),
    });
    checks.push(rows::readable(&estate)?);
    let connected = project::projects(&estate)?.into_iter().filter(|project| !project.disconnected);
    let connected: Vec<Project> = connected.map(|it| moved::rehomed(&estate, it)).collect::<Result<_>>()?;
    let gone = connected.into_iter().filter(|project| !project.root.is_dir());
    checks.extend(gone.map(|project| {
        let detail = format!("{} is gone.", project.root.display());
        Mark::Warn
            .finding("project folder", detail)
            .fixed_by("If it was moved, run `watchbill init` in its new place. If not, disconnect it. Its records are kept.")
    }));
    // A session is told of its own project, wherever it stands.
    let around = |folder| match identify::actor(&estate)? {
        Actor::Owner => project::around(&estate.db, folder),
        session => identify::caller(&estate, session, folder).map(|it| Some((it.project, it.checkout))),
    };
    match folder.map(around).transpose()?.flatten() {
        Some((project, _)) if project.disconnected => checks.push(
            Mark::Skip
                .finding(
                    "project",
                    format!("{} is disconnected, so nothing there is seen or stopped.", project.name),
                )
                .fixed_by("Run `watchbill init` there, or connect it again in Settings."),
        ),
        Some((project, checkout)) => {
            checks.extend(switched_off(
                &estate,
                &project,
                [checkout].into_iter().chain(folder.map(Path::to_owned)),
            )?);
            checks.extend([copies(&estate, &project)?, policy(&estate, &project)?, goal(&estate, &project)?]);
            checks.extend(watchbill_harness::all().filter_map(|harness| distrust(layout, harness, &project)));
            checks.extend(unwatched(&estate, &project)?);
        }
        None => checks
            .push(Mark::Skip.finding("project", "This folder is in no connected project.").fixed_by(INIT)),
    }
    Ok(())
}

fn switched_off(
    estate: &Estate,
    project: &Project,
    here: impl Iterator<Item = PathBuf>,
) -> Result<Vec<Finding>> {
    let mut folders = harnesses::checkouts_in_use(estate, project)?;
    folders.extend(here);
    let found = |harness| {
        let problems = harnesses::switched_off_in(&estate.layout, harness, &folders);
        problems.into_iter().map(move |it| Finding::of_error(&format!("{harness} hooks here"), it))
    };
    Ok(harnesses::chosen(&estate.layout).into_iter().flat_map(found).collect())
}

/// A flag, such as Gemini CLI's `-s`, drops the hooks and shows in no setting. The session still leaves a transcript.
fn unwatched(estate: &Estate, project: &Project) -> Result<Option<Finding>> {
    let Ok(top) = project::top_of(&project.root) else { return Ok(None) };
    let installed = harnesses::installed_at(&estate.layout);
    let sql = "SELECT at FROM events WHERE project = ? AND topic = 'projects' ORDER BY seq DESC";
    let watched_from = estate.db.one(sql, [project.id.as_str()], |row| store::word(row, 0))?;
    let mut unseen = Vec::new();
    for past in history::past_of(estate, &top)?.sessions {
        let since = installed.get(&past.harness).map(|at| watched_from.unwrap_or(*at).max(*at));
        if since.is_some_and(|since| past.started_at > since)
            && crate::now().since(past.written_at) < RECENT
            && registry::by_thread(&estate.db, past.harness, &past.thread)?.is_none_or(|it| it.is_history)
        {
            unseen.push(format!(
                "{} at {}",
                watchbill_harness::name(past.harness),
                past.started_at.day_and_time(&crate::zone())
            ));
        }
    }
    Ok((!unseen.is_empty() && !project.disconnected).then(|| {
        Mark::Warn
            .finding("unwatched sessions", format!("No hook came from {}.", text::some_of(&unseen, 3)))
            .fixed_by("Start sessions without a flag that drops hooks, such as `gemini --sandbox` or `claude --bare`.")
    }))
}

fn distrust(layout: &Layout, harness: Harness, project: &Project) -> Option<Finding> {
    let adapter = adapter(harness);
    (adapter.installed)(&layout.user).ok()?.hook_command?;
    let refusal =
        (adapter.heeds_hooks_in)(&layout.user, &project.root).err().filter(|it| it.code != Code::Settings)?;
    Some(Mark::Warn.finding(format!("{harness} folder trust"), refusal.message).fixed_by(refusal.hint))
}

fn copies(estate: &Estate, project: &Project) -> Result<Finding> {
    Ok(match &copies::stale_copies(estate, project)?[..] {
        [] => Mark::Pass.finding("copies", "The readable copies match the database."),
        stale => Mark::Warn
            .finding("copies", format!("Missing or out of date: {}.", text::some_of(stale, 5)))
            .fixed_by(INIT),
    })
}

fn policy(estate: &Estate, project: &Project) -> Result<Finding> {
    let file = policy::policy_file(estate, project)?;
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
    let goal = goal::current(estate, project)?;
    Ok(match goal.problem {
        Some(problem) => Finding::of_error("goal", problem),
        None if !goal.is_confirmed => match goal::must_fit(&goal.text) {
            Err(excess) => Mark::Fail.finding("goal", excess.message).fixed_by("Shorten .watchbill/GOAL.md."),
            Ok(()) => Mark::Warn
                .finding("goal", "GOAL.md is not what you last confirmed, so sessions take it as data.")
                .fixed_by("Confirm it on the Ledger screen, or run `watchbill goal --confirm` yourself."),
        },
        None if goal.text.trim().is_empty() => Mark::Skip.finding("goal", "There is none.").fixed_by(
            "Write it on the Ledger screen or with `watchbill goal --set TEXT`, and each session opens with it.",
        ),
        None => Mark::Pass.finding("goal", "GOAL.md can be read."),
    })
}

fn recent_faults(layout: &Layout) -> Finding {
    match faults::recent(layout).into_iter().find(|fault| crate::now().since(fault.at) < RECENT) {
        None => Mark::Pass.finding("hook faults", "None in the last day."),
        Some(fault) => Mark::Warn
            .finding(
                "hook faults",
                format!("At {}: {}", fault.at.day_and_time(&crate::zone()), fault.message),
            )
            .fixed_by(fault.hint),
    }
}
