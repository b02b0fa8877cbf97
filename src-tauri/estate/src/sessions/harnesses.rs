//! Which harnesses are on this machine, which the owner uses, and how far each is connected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, text, time::Timestamp};
use watchbill_core::model::{capability::Capability, completion::Exit, harness::Harness, project::Project};
use watchbill_core::{Code, Error, Result};
use watchbill_harness::{adapter, install::Installation, name};

use crate::sys::{files, run};
use crate::{Estate, Layout, db::store::json, projects::project};

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "state", content = "problem", rename_all = "snake_case")]
pub enum Connection {
    Absent,
    /// Its settings can't be read, or don't let all the hooks run.
    Broken(Error),
    /// The hooks are in its settings, which does not show that it runs them.
    Installed,
    /// A hook has arrived since they were installed.
    Connected,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct HarnessFacts {
    pub harness: Harness,
    pub name: String,
    pub program: String,
    /// What the owner types in its terminal to end one session and begin the next.
    pub clears_with: String,
    pub connection: Connection,
    /// What the owner still has to do in the harness itself.
    pub trust_step: Option<String>,
    /// Why it is not offered for a new session.
    pub obstacle: Option<String>,
    pub capabilities: Vec<Capability>,
}

pub fn harnesses(estate: &Estate) -> Result<Vec<HarnessFacts>> {
    watchbill_harness::all().map(|harness| facts(estate, harness)).collect()
}

pub(crate) fn facts(estate: &Estate, harness: Harness) -> Result<HarnessFacts> {
    let (adapter, connection) = (adapter(harness), connection(estate, harness)?);
    let trust_step = adapter.trust_step.filter(|_| connection == Connection::Installed);
    let obstacle = match connection {
        Connection::Absent => Some("Not connected"),
        Connection::Broken(_) => Some("Its settings need mending"),
        _ if trust_step.is_some() => Some("Its hooks await your trust"),
        _ if !estate.layout.is_stage && which::which(adapter.program).is_err() => Some("Not on PATH"),
        _ => None,
    };
    Ok(HarnessFacts {
        harness,
        name: name(harness),
        program: adapter.program.to_owned(),
        clears_with: adapter.clears_with.to_owned(),
        connection,
        trust_step: trust_step.map(String::from),
        obstacle: obstacle.map(String::from),
        capabilities: adapter.capabilities.list(),
    })
}

/// Each reason why a session in a connected project would run unwatched. A hook that is off can't say so.
pub fn hooks_off(estate: &Estate) -> Result<Vec<Error>> {
    let (projects, mut problems) = (project::projects(estate)?, Vec::new());
    let mut folders = BTreeSet::new();
    for project in projects.iter().filter(|it| !it.disconnected) {
        folders.extend(checkouts_in_use(estate, project)?);
    }
    if folders.is_empty() {
        return Ok(problems);
    }
    let chosen = chosen(&estate.layout);
    if chosen.is_empty() {
        problems.push(Code::Settings.because(
            "No agent CLI has Watchbill's hooks, so no session is seen or stopped.",
            "Connect one in Settings, under Harnesses.",
        ));
    }
    for harness in chosen {
        match connection(estate, harness)? {
            Connection::Absent => problems.push(lacking(harness, &["all of them"])),
            Connection::Broken(problem) => problems.push(problem),
            _ => problems.extend(switched_off_in(&estate.layout, harness, &folders)),
        }
    }
    Ok(problems)
}

/// Those of them that are a project's own.
pub(crate) fn hooks_off_in(estate: &Estate, project: &Project, only: Option<Harness>) -> Result<Vec<Error>> {
    let folders = checkouts_in_use(estate, project)?;
    Ok(chosen(&estate.layout)
        .into_iter()
        .filter(|it| only.is_none_or(|only| only == *it))
        .flat_map(|it| switched_off_in(&estate.layout, it, &folders))
        .collect())
}

/// The main checkout, and each that a live session is in.
pub(crate) fn checkouts_in_use(estate: &Estate, project: &Project) -> Result<BTreeSet<PathBuf>> {
    let sql =
        "SELECT DISTINCT doc ->> 'checkout' FROM sessions WHERE live = 1 AND project = ? AND json_valid(doc)";
    let live = estate.db.all(sql, [project.id.as_str()], |row| row.get::<_, String>(0))?;
    Ok(live.into_iter().map(PathBuf::from).chain([project.root.clone()]).collect())
}

/// Without hooks a session would run its prompt unseen and ungated.
pub(crate) fn must_be_connected(estate: &Estate, harness: Harness) -> Result<()> {
    match connection(estate, harness)? {
        Connection::Absent => Err(Code::Refused.because(
            format!("{} was not started: it is not connected.", name(harness)),
            "Connect it in Settings, under Harnesses.",
        )),
        Connection::Broken(problem) => Err(problem),
        Connection::Installed | Connection::Connected => Ok(()),
    }
}

fn connection(estate: &Estate, harness: Harness) -> Result<Connection> {
    let found = match (adapter(harness).installed)(&estate.layout.user) {
        Ok(found) => found,
        Err(problem) => return Ok(Connection::Broken(problem)),
    };
    if let Some(problem) = lost_program(harness, &found) {
        return Ok(Connection::Broken(problem));
    }
    match (found.disabled_by, &found.missing_events[..]) {
        (_, [_, ..]) if found.hook_command.is_none() => Ok(Connection::Absent),
        (Some(switch), _) => Ok(Connection::Broken(turned_off(harness, switch))),
        (_, missing @ [_, ..]) => Ok(Connection::Broken(lacking(harness, missing))),
        _ => {
            let since = installed_at(&estate.layout).get(&harness).map(Timestamp::to_string);
            let sql = "SELECT 1 FROM sessions WHERE +live >= 0 AND harness = ? AND doc ->> 'last_seen_at' >= ? LIMIT 1";
            let has_arrived = estate.db.number(sql, (harness.as_str(), since.unwrap_or_default()))? == 1;
            Ok(if has_arrived { Connection::Connected } else { Connection::Installed })
        }
    }
}

pub(crate) fn switched_off_in(layout: &Layout, harness: Harness, folders: &BTreeSet<PathBuf>) -> Vec<Error> {
    let refusals =
        folders.iter().filter_map(|folder| (adapter(harness).heeds_hooks_in)(&layout.user, folder).err());
    let by_setting = refusals.filter(|it| it.code == Code::Settings).map(|it| (it.message.clone(), it));
    by_setting.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn lacking(harness: Harness, events: &[&str]) -> Error {
    Code::Settings.because(
        format!("{}'s hooks are missing or altered: {}.", name(harness), events.join(", ")),
        connect_again(harness),
    )
}

/// With no `--harness`, `init` would also connect those that the owner has left out.
fn connect_again(harness: Harness) -> String {
    format!("Connect it again in Settings, under Harnesses, or run `watchbill init --harness {harness}`.")
}

fn lost_program(harness: Harness, found: &Installation) -> Option<Error> {
    let gone = found.hook_program().filter(|program| !program.is_file())?;
    Some(Code::Settings.because(
        format!(
            "{}'s hooks run {}, which is gone, so nothing is seen or stopped.",
            name(harness),
            gone.display()
        ),
        connect_again(harness),
    ))
}

/// For a setting that keeps hooks from running, in the owner's own files.
pub(crate) fn turned_off(harness: Harness, switch: &str) -> Error {
    Code::Settings.because(
        format!("{switch} turns every hook off."),
        format!("Take it out of {}'s settings.", name(harness)),
    )
}

/// `None` if its program is not on `PATH`, or does not say.
pub(crate) fn version(layout: &Layout, harness: Harness) -> Option<String> {
    let ran = run::within(layout.shell(), &format!("{} --version", adapter(harness).program), TIME_LIMIT);
    // A warning can come first.
    let said = ran.output.lines().rfind(|line| version_number(line).is_some());
    said.filter(|_| ran.exit == Exit::Status(0)).map(|it| text::clip(it, 80))
}

/// The first in a line such as `codex-cli 0.177.3` or `GitHub Copilot CLI 1.0.102.`
pub(crate) fn version_number(line: &str) -> Option<Vec<u32>> {
    line.split_whitespace().take(4).find_map(|word| {
        let parts = word.trim_start_matches('v').split(['.', '-', '+']).map_while(|it| it.parse().ok());
        Some(parts.take(3).collect::<Vec<u32>>()).filter(|it| it.len() == 3)
    })
}

/// Its program is on `PATH`, or it has left settings.
pub(crate) fn is_found(layout: &Layout, harness: Harness) -> bool {
    let adapter = adapter(harness);
    (adapter.hook_settings)(&layout.user).parent().is_some_and(Path::exists)
        || which::which(adapter.program).is_ok()
}

/// What is connected when the owner names none.
pub(crate) fn suggested(layout: &Layout) -> Vec<Harness> {
    let found: Vec<_> = watchbill_harness::all().filter(|harness| is_found(layout, *harness)).collect();
    if found.is_empty() { watchbill_harness::all().take(1).collect() } else { found }
}

/// Those that the owner has connected, even if their settings have since lost the hooks.
pub(crate) fn chosen(layout: &Layout) -> Vec<Harness> {
    let recorded = installed_at(layout);
    let has_hooks =
        |harness| (adapter(harness).installed)(&layout.user).is_ok_and(|it| it.hook_command.is_some());
    watchbill_harness::all().filter(|it| recorded.contains_key(it) || has_hooks(*it)).collect()
}

/// Those that `doctor` answers for, and that Repair mends.
pub(crate) fn in_use(layout: &Layout) -> Vec<Harness> {
    Some(chosen(layout)).filter(|chosen| !chosen.is_empty()).unwrap_or_else(|| suggested(layout))
}

/// When each harness's hooks were last written. It is a file, since `doctor` and `uninstall` need no database.
pub(crate) fn installed_at(layout: &Layout) -> BTreeMap<Harness, Timestamp> {
    files::read_json(&installed_at_file(layout)).unwrap_or_default()
}

pub(crate) fn keep_installed_at(layout: &Layout, times: &BTreeMap<Harness, Timestamp>) -> Result<()> {
    if *times == installed_at(layout) {
        Ok(())
    } else {
        files::replace(&installed_at_file(layout), &json(times)?)
    }
}

pub(crate) fn installed_at_file(layout: &Layout) -> std::path::PathBuf {
    layout.estate.join("connected.json")
}
