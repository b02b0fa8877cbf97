//! A scripted agent's transcript, in Claude Code's format. Its conversation, spend and health are read from here.

use std::{fs::OpenOptions, io::Write, path::PathBuf};

use serde_json::{Value, json};
use watchbill_core::base::time::Timestamp;
use watchbill_core::{Error, Result};
use watchbill_estate::{now, sys::files};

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

    pub fn prompt(&self, text: &str) -> Result<()> {
        self.append(
            json!({ "type": "user", "timestamp": now(), "message": { "role": "user", "content": text } }),
        )
    }

    pub fn say(&mut self, text: &str) -> Result<()> {
        self.log(now(), json!([{ "type": "text", "text": text }]))
    }

    /// Returns the call's id.
    pub fn call(&mut self, name: &str, input: &Value) -> Result<String> {
        let id: String = watchbill_estate::new_id();
        self.log(now(), json!([{ "type": "tool_use", "id": id, "name": name, "input": input }])).map(|()| id)
    }

    /// `Err` holds why the call was refused.
    pub fn result(&self, call: &str, output: std::result::Result<&str, &str>, details: Value) -> Result<()> {
        let (Ok(text) | Err(text)) = output;
        let block = json!({ "type": "tool_result", "tool_use_id": call, "content": text, "is_error": output.is_err() });
        let message = json!({ "role": "user", "content": [block] });
        self.append(
            json!({ "type": "user", "timestamp": now(), "message": message, "toolUseResult": details }),
        )
    }

    /// Logs one reply of the model's that spends tokens and shows nothing.
    pub fn reply(&mut self, at: Timestamp) -> Result<()> {
        self.log(at, json!([]))
    }

    fn log(&mut self, at: Timestamp, content: Value) -> Result<()> {
        let growth = (self.ceiling - self.context) / 24;
        let usage = json!({
            "input_tokens": 40,
            "cache_creation_input_tokens": growth,
            "cache_read_input_tokens": self.context,
            "output_tokens": 300 + growth / 2,
        });
        self.context += growth;
        let id: String = watchbill_estate::new_id();
        let message = json!({ "id": id, "model": self.model, "content": content, "usage": usage });
        self.append(json!({ "type": "assistant", "timestamp": at, "message": message }))
    }

    /// In one write, so that no reader meets half a line.
    fn append(&self, line: Value) -> Result<()> {
        let file = OpenOptions::new().append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()))
            .map_err(|cause| Error::io("write", &self.path, cause))
    }
}
