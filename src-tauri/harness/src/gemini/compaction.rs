//! Where Gemini CLI compresses a conversation.

use std::{env, path::Path};

use watchbill_core::model::compaction::Compaction;

use super::settings;
use crate::{install::UserFolders, json_settings::Settings};

const SYSTEM: &str = "/etc/gemini-cli/settings.json";
const DEFAULT_SHARE: f64 = 0.5;

pub fn read(folders: &UserFolders, checkout: &Path) -> Compaction {
    let system = env::var_os("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| SYSTEM.into());
    let files = [system.into(), checkout.join(".gemini/settings.json"), settings::file(folders)];
    let share = files.into_iter().filter(|file| file.is_file()).find_map(|file| {
        Settings::load_with_comments(file).ok()?.get(&["model", "compressionThreshold"])?.as_f64()
    });
    Compaction { share: share.filter(|share| *share > 0.0), ..Compaction::default() }
}

pub fn point(set: &Compaction, _: &str, window: i64) -> i64 {
    (window as f64 * set.share.unwrap_or(DEFAULT_SHARE).min(1.0)) as i64
}
