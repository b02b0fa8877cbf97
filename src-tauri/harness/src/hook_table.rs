//! The `hooks` object, which every harness's settings spell alike.

use std::time::Duration;

use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::model::hook::Moment;

use crate::install::{Program, Receipt};
use crate::json_settings::Settings;

/// For the hooks that wait: on the owner, and on checks.
pub const LONG_SECONDS: u64 = 3600;

const WAITING: &str = "Watchbill is checking this. If that lasts, it waits for your answer in its window";

/// A hook's own fields that keep it from some calls, or from holding one.
const NARROWING: [&str; 3] = ["if", "async", "asyncRewake"];

/// Watchbill's hooks for one harness.
pub struct HookTable {
    /// The word after `watchbill hook`.
    pub harness: &'static str,
    /// What the harness is to call them, if it would otherwise show the whole command.
    pub name: Option<&'static str>,
    /// The event whose hook can wait for the owner's button, where the harness shows a hook's `statusMessage`.
    pub waits_in: Option<&'static str>,
    /// Each event, with the seconds that its hook may take.
    pub events: &'static [(&'static str, u64)],
    /// The seconds that earlier versions gave an event. Any other difference is the user's choice, and is kept.
    pub superseded: &'static [(&'static str, u64)],
    /// What the harness counts a timeout in.
    pub unit: Duration,
    /// What it allows a hook that names no timeout.
    pub default_limit: Duration,
}

/// One of Watchbill's hooks, and where it is in its event's list.
struct Installed {
    group: usize,
    index: usize,
    is_alone: bool,
    /// It runs only for some tools or causes, or is not waited for.
    is_narrowed: bool,
    entry: Value,
}

impl HookTable {
    pub fn command(&self, settings: &Settings, event: &str) -> Option<String> {
        self.ours(settings, event).first().and_then(|hook| hook.entry["command"].as_str().map(String::from))
    }

    /// The events with no hook, or with one that has been narrowed.
    pub fn missing(&self, settings: &Settings) -> Vec<&'static str> {
        self.events
            .iter()
            .map(|(event, _)| *event)
            .filter(|event| self.ours(settings, event).iter().all(|hook| hook.is_narrowed))
            .collect()
    }

    /// Each hook's event, its group's place in that event's list, and its own place in the group.
    pub fn places(&self, settings: &Settings) -> Vec<(&'static str, usize, usize)> {
        let of =
            |event| self.ours(settings, event).into_iter().map(move |hook| (event, hook.group, hook.index));
        self.events.iter().flat_map(|(event, _)| of(*event)).collect()
    }

    /// `command` is the one that every event should have.
    pub fn outdated(&self, settings: &Settings, command: Option<&str>) -> Vec<&'static str> {
        let is_outdated = |event: &&str| match &self.ours(settings, event)[..] {
            [] => false,
            [only] => {
                command.is_some_and(|it| only.entry["command"] != it) || self.is_superseded(event, only)
            }
            _ => true,
        };
        self.events.iter().map(|(event, _)| *event).filter(is_outdated).collect()
    }

    /// The user may have changed the timeout since it was installed, so it is read each time.
    pub fn limit(&self, settings: Option<&Settings>, event: &str) -> Duration {
        let limit = |hook: Installed| {
            let seconds = hook.entry["timeout"].as_f64().map(|timeout| timeout * self.unit.as_secs_f64());
            seconds.map_or(self.default_limit, |seconds| Duration::from_secs(seconds as u64))
        };
        settings.iter().flat_map(|it| self.ours(it, event)).map(limit).min().unwrap_or(self.default_limit)
    }

    pub fn install(&self, settings: &mut Settings, program: &Program, receipt: &mut Receipt) -> Result<()> {
        let command = program.hook_command(self.harness);
        for (event, seconds) in self.events {
            let timeout = self.in_units(*seconds);
            // It keeps its place, since Codex trusts the user's own hooks by theirs.
            if let [only] = &self.ours(settings, event)[..]
                && (only.is_alone || !only.is_narrowed)
            {
                let (group, index) = (&only.group.to_string(), &only.index.to_string());
                let field = |name| ["hooks", event, group, "hooks", index, name];
                settings.set(&field("command"), json!(command));
                if only.is_narrowed {
                    settings.remove(&["hooks", event, group, "matcher"]);
                    NARROWING.into_iter().for_each(|name| settings.remove(&field(name)));
                }
                if self.is_superseded(event, only) {
                    settings.set(&field("timeout"), json!(timeout));
                }
                continue;
            }
            self.remove(settings, event, receipt);
            let mut hook = json!({ "type": "command", "command": command, "timeout": timeout });
            if let Some(name) = self.name {
                hook["name"] = json!(name);
            }
            if self.waits_in == Some(event) {
                hook["statusMessage"] = json!(WAITING);
            }
            settings.add(&["hooks", event], None, json!({ "hooks": [hook] }), receipt)?;
        }
        Ok(())
    }

    pub fn uninstall(&self, settings: &mut Settings, receipt: &Receipt) {
        for (event, _) in self.events {
            self.remove(settings, event, receipt);
        }
        settings.prune(&["hooks"], receipt);
    }

    fn in_units(&self, seconds: u64) -> u64 {
        Duration::from_secs(seconds).div_duration_f64(self.unit).round() as u64
    }

    fn is_superseded(&self, event: &str, hook: &Installed) -> bool {
        self.superseded
            .iter()
            .any(|(name, old)| *name == event && hook.entry["timeout"] == self.in_units(*old))
    }

    fn ours(&self, settings: &Settings, event: &str) -> Vec<Installed> {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let mut found = Vec::new();
        for (group, value) in list(&settings.get(&["hooks", event]).unwrap_or_default()).iter().enumerate() {
            let hooks = list(&value["hooks"]);
            let is_alone = hooks.len() == 1;
            for (index, entry) in hooks.into_iter().enumerate() {
                if entry["command"].as_str().is_some_and(|it| Program::is_hook_command(it, self.harness)) {
                    let is_narrowed = !matches!(value["matcher"].as_str(), None | Some("" | "*" | ".*"))
                        || NARROWING
                            .iter()
                            .any(|name| !matches!(entry[name], Value::Null | Value::Bool(false)));
                    found.push(Installed { group, index, is_alone, is_narrowed, entry });
                }
            }
        }
        found
    }

    fn remove(&self, settings: &mut Settings, event: &str, receipt: &Receipt) {
        // Last first, so that the positions of the rest stay true.
        for hook in self.ours(settings, event).iter().rev() {
            let path = ["hooks", event, &hook.group.to_string(), "hooks", &hook.index.to_string()];
            settings.remove(if hook.is_alone { &path[..3] } else { &path });
            settings.prune(&path[..2], receipt);
        }
    }
}

/// The event whose hook waits at such a moment, as Claude Code and Codex both name it.
pub fn waiting_event(moment: &Moment) -> &'static str {
    match moment {
        Moment::Stop { .. } => "Stop",
        Moment::Dialog(_) => "PermissionRequest",
        _ => "PreToolUse",
    }
}
