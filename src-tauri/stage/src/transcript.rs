//! A scripted agent's transcript, in Claude Code's format. Its spend and health are read from here.

use std::{fs::OpenOptions, io::Write, path::PathBuf};

use serde_json::json;
use watchbill_core::base::time::Timestamp;
use watchbill_core::{Error, Result};
use watchbill_estate::sys::files;

pub const CONTEXT_WINDOW: i64 = 200_000;
const OPENING_TOKENS: i64 = 14_000;

pub struct Transcript {
    pub path: PathBuf,
    pub model: &'static str,
    context: i64,
    /// The context grows toward this and never past it, however long a script runs.
    ceiling: i64,
}

impl Transcript {
    /// A resumed conversation adds to the transcript that it has.
    pub fn open(path: PathBuf, model: &'static str) -> Result<Self> {
        if !path.exists() {
            files::replace(&path, "")?;
        }
        Ok(Self { path, model, context: OPENING_TOKENS, ceiling: CONTEXT_WINDOW * 45 / 100 })
    }

    pub fn fill_to(&mut self, percent: i64) {
        self.ceiling = CONTEXT_WINDOW * percent / 100;
        self.context = self.ceiling;
    }

    /// Logs one reply of the model's.
    pub fn reply(&mut self, at: Timestamp) -> Result<()> {
        let growth = (self.ceiling - self.context) / 24;
        let usage = json!({
            "input_tokens": 40,
            "cache_creation_input_tokens": growth,
            "cache_read_input_tokens": self.context,
            "output_tokens": 300 + growth / 2,
        });
        self.context += growth;
        let id: String = watchbill_estate::new_id();
        let message = json!({ "id": id, "model": self.model, "usage": usage });
        let line = json!({ "type": "assistant", "timestamp": at, "message": message });
        let file = OpenOptions::new().append(true).open(&self.path);
        file.and_then(|mut file| writeln!(file, "{line}"))
            .map_err(|cause| Error::io("write", &self.path, cause))
    }
}
