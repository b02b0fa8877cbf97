//! Which harnesses are on this machine, which the owner uses, and how far each is connected.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Code, Error, Result,
    capability::{Capabilities, Capability},
    completion::Exit,
    project::Project,
    session::Harness,
    text,
    time::Timestamp,
};
use watchbill_harness::{adapter, install::Installation};

use crate::{Estate, Site, files, run, store::json};

const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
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

#[derive(Debug, Serialize, Type)]
pub struct HarnessFacts {
    pub harness: Harness,
    pub name: &'static str,
    pub program: &'static str,
    pub connection: Connection,
    /// What the owner still has to do in the harness itself.
    pub trust_step: Option<&'static str>,
    /// Why it is not offered for a new session.
    pub obstacle: Option<&'static str>,
    pub capabilities: Vec<Capability>,
}

impl Estate {
    pub fn harnesses(&self) -> Result<Vec<HarnessFacts>> {
        Harness::ALL.iter().map(|harness| self.harness(*harness)).collect()
    }

    pub(crate) fn harness(&self, harness: Harness) -> Result<HarnessFacts> {
        let (adapter, connection) = (adapter(harness), self.connection(harness)?);
        let trust_step = adapter.trust_step.filter(|_| connection == Connection::Installed);
        let obstacle = match connection {
            Connection::Absent => Some("Not connected"),
            Connection::Broken(_) => Some("Its settings need mending"),
            _ if trust_step.is_some() => Some("Its hooks await your trust"),
            _ if !self.site.is_stage && which::which(adapter.program).is_err() => Some("Not on PATH"),
            _ => None,
        };
        let (name, program, capabilities) = (adapter.name, adapter.program, adapter.capabilities.list());
        Ok(HarnessFacts { harness, name, program, connection, trust_step, obstacle, capabilities })
    }

    /// Each reason why a harness that the owner has connected would run unwatched. A hook that is off can't say so.
    pub fn hooks_off(&self) -> Result<Vec<Error>> {
        let (projects, mut problems) = (self.projects()?, Vec::new());
        let mut folders = BTreeSet::new();
        for project in projects.iter().filter(|it| !it.disconnected) {
            folders.extend(self.checkouts_in_use(project)?);
        }
        for harness in chosen(&self.site).into_iter().filter(|_| !folders.is_empty()) {
            match self.connection(harness)? {
                Connection::Absent => problems.push(lacking(harness, &["all of them"])),
                Connection::Broken(problem) => problems.push(problem),
                _ => problems.extend(switched_off_in(&self.site, harness, &folders)),
            }
        }
        Ok(problems)
    }

    /// Those of them that are a project's own.
    pub fn hooks_off_in(&self, project: &Project) -> Result<Vec<Error>> {
        let folders = self.checkouts_in_use(project)?;
        Ok(chosen(&self.site).into_iter().flat_map(|it| switched_off_in(&self.site, it, &folders)).collect())
    }

    /// The main checkout, and each that a live session is in.
    pub(crate) fn checkouts_in_use(&self, project: &Project) -> Result<BTreeSet<PathBuf>> {
        let sql = "SELECT DISTINCT doc ->> 'checkout' FROM sessions WHERE live = 1 AND project = ? AND json_valid(doc)";
        let live = self.db.all(sql, [project.id.as_str()], |row| row.get::<_, String>(0))?;
        Ok(live.into_iter().map(PathBuf::from).chain([project.root.clone()]).collect())
    }

    /// Without hooks a session would run its prompt unseen and ungated.
    pub(crate) fn must_be_connected(&self, harness: Harness) -> Result<()> {
        match self.connection(harness)? {
            Connection::Absent => Err(Code::Refused.because(
                format!("{} was not started: it is not connected.", name(harness)),
                "Connect it in Settings, under Harnesses.",
            )),
            Connection::Broken(problem) => Err(problem),
            Connection::Installed | Connection::Connected => Ok(()),
        }
    }

    fn connection(&self, harness: Harness) -> Result<Connection> {
        let found = match (adapter(harness).installed)(&self.site.user) {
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
                let since = installed_at(&self.site).get(&harness).map(Timestamp::to_string);
                let sql = "SELECT 1 FROM sessions WHERE +live >= 0 AND harness = ? AND doc ->> 'last_seen_at' >= ? LIMIT 1";
                let has_arrived = self.db.number(sql, (harness.as_str(), since.unwrap_or_default()))? == 1;
                Ok(if has_arrived { Connection::Connected } else { Connection::Installed })
            }
        }
    }
}

pub(crate) fn switched_off_in(site: &Site, harness: Harness, folders: &BTreeSet<PathBuf>) -> Vec<Error> {
    let refusals =
        folders.iter().filter_map(|folder| (adapter(harness).heeds_hooks_in)(&site.user, folder).err());
    let by_setting = refusals.filter(|it| it.code == Code::Settings).map(|it| (it.message.clone(), it));
    by_setting.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn lacking(harness: Harness, events: &[&str]) -> Error {
    Code::Settings.because(
        format!(
            "Some hooks are missing from {}'s settings, or narrowed: {}.",
            name(harness),
            events.join(", ")
        ),
        "Connect it again in Settings, under Harnesses, or run `watchbill init`.",
    )
}

fn lost_program(harness: Harness, found: &Installation) -> Option<Error> {
    let gone = found.hook_program().filter(|program| !program.is_file())?;
    Some(Code::Settings.because(
        format!(
            "{}'s hooks run {}, which is gone, so nothing is seen or stopped.",
            name(harness),
            gone.display()
        ),
        "Connect it again in Settings, under Harnesses, or run `watchbill init`.",
    ))
}

/// For a setting that keeps hooks from running, in the owner's own files.
pub(crate) fn turned_off(harness: Harness, switch: &str) -> Error {
    Code::Settings.because(
        format!("{switch} turns every hook off."),
        format!("Take it out of {}'s settings.", name(harness)),
    )
}

pub fn capabilities(harness: Harness) -> Capabilities {
    adapter(harness).capabilities
}

pub fn name(harness: Harness) -> &'static str {
    adapter(harness).name
}

/// `None` if its program is not on `PATH`, or does not say.
pub fn version(site: &Site, harness: Harness) -> Option<String> {
    let ran = run::within(site.shell(), &format!("{} --version", adapter(harness).program), TIME_LIMIT);
    // A warning can come first.
    let is_version =
        |line: &&str| line.split_whitespace().take(2).any(|word| word.starts_with(char::is_numeric));
    ran.output.lines().find(is_version).filter(|_| ran.exit == Exit::Status(0)).map(|it| text::clip(it, 80))
}

/// Its program is on `PATH`, or it has left settings.
pub(crate) fn is_found(site: &Site, harness: Harness) -> bool {
    let adapter = adapter(harness);
    (adapter.hook_settings)(&site.user).parent().is_some_and(Path::exists)
        || which::which(adapter.program).is_ok()
}

/// What is connected when the owner names none.
pub fn suggested(site: &Site) -> Vec<Harness> {
    let found: Vec<_> = Harness::ALL.iter().copied().filter(|harness| is_found(site, *harness)).collect();
    if found.is_empty() { vec![Harness::Claude] } else { found }
}

/// Those that the owner has connected, even if their settings have since lost the hooks.
pub(crate) fn chosen(site: &Site) -> Vec<Harness> {
    let recorded = installed_at(site);
    let has_hooks =
        |harness| (adapter(harness).installed)(&site.user).is_ok_and(|it| it.hook_command.is_some());
    Harness::ALL.iter().copied().filter(|it| recorded.contains_key(it) || has_hooks(*it)).collect()
}

/// Those that `doctor` answers for, and that Repair mends.
pub fn in_use(site: &Site) -> Vec<Harness> {
    Some(chosen(site)).filter(|chosen| !chosen.is_empty()).unwrap_or_else(|| suggested(site))
}

/// When each harness's hooks were last written. It is a file, since `doctor` and `uninstall` need no database.
pub(crate) fn installed_at(site: &Site) -> BTreeMap<Harness, Timestamp> {
    files::read_json(&installed_at_file(site)).unwrap_or_default()
}

pub(crate) fn keep_installed_at(site: &Site, times: &BTreeMap<Harness, Timestamp>) -> Result<()> {
    if *times == installed_at(site) {
        Ok(())
    } else {
        files::replace(&installed_at_file(site), &json(times)?)
    }
}

pub(crate) fn installed_at_file(site: &Site) -> std::path::PathBuf {
    site.estate.join("connected.json")
}
