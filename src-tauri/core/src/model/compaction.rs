//! What a harness has been told about when to compact. Its adapter knows what it does by default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::spend::undated;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compaction {
    pub is_off: bool,
    /// The size that it holds a conversation to or, in some harnesses, the room that it keeps free.
    pub tokens: Option<i64>,
    /// In place of `tokens`. `None` asks for the default.
    pub by_model: BTreeMap<String, Option<i64>>,
    /// The share of the window at which it compacts.
    pub share: Option<f64>,
}

impl Compaction {
    pub fn set_for_all(&mut self, tokens: Option<i64>) {
        (self.tokens, self.by_model) = (tokens, BTreeMap::new());
    }

    pub fn tokens_for(&self, model: &str) -> Option<i64> {
        *self.by_model.get(model).or_else(|| self.by_model.get(undated(model))).unwrap_or(&self.tokens)
    }
}
