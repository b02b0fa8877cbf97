//! Where Claude Code starts to compact. No hook says, so its settings are read as it reads them.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::model::compaction::Compaction;

use super::settings;
use crate::{ArgumentsOf, install::UserFolders, json_settings::Settings};

const MANAGED: &str = "/etc/claude-code/managed-settings.json";
const WINDOW: &str = "autoCompactWindow";
/// What it holds a model to whose own window is larger.
const DEFAULT_WINDOW: i64 = 400_000;
const LEAST_WINDOW: i64 = 100_000;
/// It keeps room for the summary, and starts a little before that is all that is left.
const SUMMARY: i64 = 20_000;
const MARGIN: i64 = 13_000;
/// Ends the name of a model whose long window is an option.
const OPTED_IN: &str = "[1m]";

/// Each source overrides those before it.
pub fn read(folders: &UserFolders, checkout: &Path, arguments_of: ArgumentsOf) -> Compaction {
    let project = env::var_os("CLAUDE_PROJECT_DIR").map_or_else(|| checkout.to_owned(), PathBuf::from);
    let own = ["settings.json", "settings.local.json"].map(|name| project.join(".claude").join(name));
    let files = [settings::hook_file(folders)].into_iter().chain(own).chain([MANAGED.into()]);
    let mut found = Compaction::default();
    for file in files.filter(|file| file.is_file()).filter_map(|file| Settings::load(file).ok()) {
        found.is_off = file.get(&["autoCompactEnabled"]).map_or(found.is_off, |is_on| is_on == false);
        if let Some(tokens) = file.get(&[WINDOW]).as_ref().and_then(setting) {
            found.set_for_all(tokens);
        }
        for (model, own) in file.get(&["modelSettings"]).iter().filter_map(Value::as_object).flatten() {
            found.by_model.extend(setting(&own[WINDOW]).map(|tokens| (model.clone(), tokens)));
        }
    }
    let variable = |name| env::var(name).ok();
    if let Some(flag) = flag(arguments_of) {
        found.set_for_all(size(&flag));
    }
    if let Some(tokens) = variable("CLAUDE_CODE_AUTO_COMPACT_WINDOW").as_deref().and_then(size) {
        found.set_for_all(Some(tokens));
    }
    let percent = variable("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE").and_then(|it| it.parse::<f64>().ok());
    found.share = percent.filter(|it| *it > 0.0 && *it <= 100.0).map(|percent| percent / 100.0);
    let mut switches = ["DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"].into_iter().filter_map(variable);
    found.is_off |= switches.any(|it| ["1", "true", "yes", "on"].contains(&it.to_lowercase().as_str()));
    found
}

/// `Some(None)` is "auto". It ignores a size that is too small.
fn setting(value: &Value) -> Option<Option<i64>> {
    if value == "auto" { Some(None) } else { value.as_i64().filter(|it| *it >= LEAST_WINDOW).map(Some) }
}

fn size(text: &str) -> Option<i64> {
    let text = text.trim().to_lowercase();
    let scaled =
        [("k", 1e3), ("m", 1e6)].into_iter().find_map(|(end, unit)| Some((text.strip_suffix(end)?, unit)));
    let (number, unit) = scaled.unwrap_or((&text, 1.0));
    number.parse::<f64>().ok().filter(|it| *it > 0.0).map(|it| ((it * unit) as i64).max(LEAST_WINDOW))
}

/// What `--autocompact` was given.
fn flag(arguments_of: ArgumentsOf) -> Option<String> {
    let arguments = arguments_of(env::var("CLAUDE_PID").ok()?.parse().ok()?);
    let mut words = arguments.iter().map(String::as_str).take_while(|word| *word != "--");
    let found = words.find(|word| word.split('=').next() == Some("--autocompact"))?;
    found.strip_prefix("--autocompact=").or_else(|| words.next()).map(String::from)
}

pub fn point(set: &Compaction, model: &str, window: i64) -> i64 {
    let is_held = window > DEFAULT_WINDOW && !model.ends_with(OPTED_IN);
    let default = is_held.then_some(if set.share.is_some() { window } else { DEFAULT_WINDOW });
    // With neither, it goes on until the API refuses the prompt.
    let held_to = set.tokens_for(model.trim_end_matches(OPTED_IN)).or(default).filter(|_| !set.is_off);
    held_to.map_or(window, |tokens| {
        let usable = tokens.min(window) - SUMMARY;
        (usable - MARGIN).min((usable as f64 * set.share.unwrap_or(1.0)) as i64)
    })
}
