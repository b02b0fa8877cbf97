//! Where Codex compacts.

use std::{fs, path::Path};

use toml_edit::Document;
use watchbill_core::model::compaction::Compaction;

use super::settings;
use crate::install::UserFolders;

/// Of a model's whole window, it reports the first share as usable, and compacts at the second.
const REPORTED_PERCENT: i64 = 95;
const COMPACTED_PERCENT: i64 = 90;

pub fn read(folders: &UserFolders, checkout: &Path) -> Compaction {
    let limit = |folder: &Path| {
        let text = fs::read_to_string(Some(folder.join("config.toml")).filter(|it| it.is_file())?).ok()?;
        let config = Document::parse(text.trim_start_matches('\u{feff}')).ok()?;
        config.get("model_auto_compact_token_limit")?.as_integer().filter(|tokens| *tokens > 0)
    };
    let tokens = limit(&checkout.join(".codex")).or_else(|| limit(&settings::folder(folders)));
    Compaction { tokens, ..Compaction::default() }
}

pub fn point(set: &Compaction, _: &str, window: i64) -> i64 {
    (window.saturating_mul(COMPACTED_PERCENT) / REPORTED_PERCENT).min(set.tokens.unwrap_or(window))
}
