//! Where Pi keeps its settings and extensions, and what they say of compacting.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::model::compaction::Compaction;

use crate::{install::UserFolders, json_settings::Settings};

pub const PROJECT: &str = ".pi/settings.json";
const DEFAULT_RESERVE: i64 = 16_384;

pub fn folder(user: &UserFolders) -> PathBuf {
    user.moved_by(super::HOME).map_or_else(|| user.home.join(".pi/agent"), Path::to_owned)
}

pub fn file(user: &UserFolders) -> PathBuf {
    folder(user).join("settings.json")
}

pub fn extensions(user: &UserFolders) -> PathBuf {
    folder(user).join("extensions")
}

pub fn extension(user: &UserFolders) -> PathBuf {
    extensions(user).join("watchbill.ts")
}

/// Null if it is not set. Pi goes on without settings that it can't read.
pub fn value(file: &Path, key: &str) -> Value {
    let settings = file.is_file().then(|| Settings::load(file.to_owned()).ok());
    settings.flatten().and_then(|it| it.get(&[key])).unwrap_or_default()
}

/// Its `tokens` are those that Pi keeps free.
pub fn compaction(user: &UserFolders, checkout: &Path) -> Compaction {
    let mut set = Compaction::default();
    for said in [file(user), checkout.join(PROJECT)].map(|it| value(&it, "compaction")) {
        set.is_off = said["enabled"].as_bool().map_or(set.is_off, |is_on| !is_on);
        set.tokens = said["reserveTokens"].as_i64().or(set.tokens);
        for (model, own) in said["modelOverrides"].as_object().into_iter().flatten() {
            set.by_model.extend(own["reserveTokens"].as_i64().map(|it| (model.clone(), Some(it))));
        }
    }
    set
}

pub fn compacts_at(set: &Compaction, model: &str, window: i64) -> i64 {
    let reserve = set.tokens_for(model).unwrap_or(DEFAULT_RESERVE);
    if set.is_off || !(0..window).contains(&reserve) { window } else { window - reserve }
}
