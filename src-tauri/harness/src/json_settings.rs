//! A JSON settings file, edited in memory so that the change can be shown first and taken back exactly.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use watchbill_core::{Code, Error, Result};

use crate::install::{Change, Receipt, read_if_there};
use crate::json_text::{JsonText, comments};

pub struct Settings {
    path: PathBuf,
    before: Option<String>,
    json: JsonText,
    edited: bool,
}

impl Settings {
    pub fn load(path: PathBuf) -> Result<Self> {
        Self::read(path, false)
    }

    pub fn load_with_comments(path: PathBuf) -> Result<Self> {
        Self::read(path, true)
    }

    fn read(path: PathBuf, allows_comments: bool) -> Result<Self> {
        let before = read_if_there(&path)?;
        let source = before.as_deref().filter(|text| !is_blank(text)).unwrap_or("{}\n");
        let json = JsonText::parse(source, allows_comments).map_err(|mistake| malformed(&path, mistake))?;
        Ok(Self { path, before, json, edited: false })
    }

    pub fn get(&self, path: &[&str]) -> Option<Value> {
        self.json.get(path)
    }

    /// Adds to the object (with a key) or the array (without) at `path`, which is made if it is missing.
    pub fn add(
        &mut self,
        path: &[&str],
        key: Option<&str>,
        value: Value,
        receipt: &mut Receipt,
    ) -> Result<()> {
        let Some(container) = self.json.get(path) else {
            let (name, parent) =
                path.split_last().ok_or_else(|| Error::internal("no root in a JSON file"))?;
            let wrapped = key.map_or_else(|| json!([value]), |key| json!({ key: value }));
            return self.add(parent, Some(name), wrapped, receipt);
        };
        let (fits, shape) = if key.is_some() {
            (container.is_object(), "an object")
        } else {
            (container.is_array(), "a list")
        };
        if !fits {
            return Err(malformed(&self.path, format!("\"{}\" should be {shape}", path.join("."))));
        }
        if is_empty(&container) {
            let original = if path.is_empty() { self.before.as_deref() } else { self.json.source(path) };
            receipt.0.extend(original.map(|source| (self.receipt_key(path), source.to_owned())));
        }
        self.edited = true;
        self.json.append(path, key, &value).ok_or_else(|| Error::internal("a JSON path vanished"))
    }

    /// Changes a value that is there, where it stands.
    pub fn set(&mut self, path: &[&str], value: Value) {
        if self.json.get(path).is_some_and(|present| present != value) {
            self.edited |= self.json.replace(path, &value.to_string()).is_some();
        }
    }

    pub fn remove(&mut self, path: &[&str]) {
        self.edited |= self.json.remove(path).is_some();
    }

    /// Takes away the container at `path` if it is now empty, unless it was there, empty, before.
    pub fn prune(&mut self, path: &[&str], receipt: &Receipt) {
        let original = receipt.0.get(&self.receipt_key(path));
        if self.edited
            && self.json.get(path).is_some_and(|value| is_empty(&value))
            && self.json.source(path).is_some_and(|source| has_same_comments(source, original))
        {
            match original {
                Some(original) => self.json.replace(path, original),
                None => self.json.remove(path),
            };
        }
    }

    pub fn change(self, receipt: &Receipt) -> Option<Change> {
        let original = receipt.0.get(&self.receipt_key(&[])).cloned();
        let is_emptied = self.json.get(&[]).is_some_and(|root| is_empty(&root));
        let text = self.json.into_text();
        let after =
            if is_emptied && has_same_comments(&text, original.as_ref()) { original } else { Some(text) };
        self.edited.then_some(Change { path: self.path, before: self.before, after })
    }

    fn receipt_key(&self, path: &[&str]) -> String {
        format!("{}#{}", self.path.display(), path.join("/"))
    }
}

/// If not, the user has written one since installing, and it is theirs to keep.
fn has_same_comments(now: &str, original: Option<&String>) -> bool {
    comments(now) == comments(original.map_or("", String::as_str))
}

fn is_blank(text: &str) -> bool {
    watchbill_core::base::text::as_typed(text).trim().is_empty()
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

fn malformed(path: &Path, mistake: impl std::fmt::Display) -> Error {
    Code::Settings.because(
        format!("{} is not valid settings JSON: {mistake}.", path.display()),
        "It was left as it is. Mend it, then try again.",
    )
}
