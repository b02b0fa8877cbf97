//! Reads a TOML file that a person wrote, and names the file, line and key of a mistake.

use serde::de::DeserializeOwned;
use toml::de::{DeTable, Deserializer};

use crate::{Code, Error, Result, text};

pub struct Source<'a> {
    file: &'a str,
    text: String,
    code: Code,
    hint: &'a str,
}

impl<'a> Source<'a> {
    /// `file` names the source in an error, which gets `code` and `hint`.
    pub fn new(file: &'a str, saved: &str, code: Code, hint: &'a str) -> Self {
        Self { file, text: text::as_typed(saved), code, hint }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        let start = |error: &toml::de::Error| error.span().map_or(0, |span| span.start);
        let document = Deserializer::parse(&self.text)
            .map_err(|error| self.mistake(start(&error), None, error.message()))?;
        serde_path_to_error::deserialize(document).map_err(|error| {
            self.mistake(start(error.inner()), Some(error.path().to_string()), error.inner().message())
        })
    }

    /// A mistake in one key of a table, or of the table at `index` in a list.
    pub fn mistake_in(&self, name: &str, index: Option<usize>, key: &str, why: &str) -> Error {
        let find = |top: &DeTable| {
            let named = top.get(name)?;
            let table = index.map_or(Some(named), |index| named.get_ref().get(index))?;
            Some(table.get_ref().get(key)?.span().start)
        };
        let at = DeTable::parse(&self.text).ok().and_then(|table| find(table.get_ref())).unwrap_or(0);
        let place = index.map(|index| format!("[{index}]")).unwrap_or_default();
        self.mistake(at, Some(format!("{name}{place}.{key}")), why)
    }

    /// Where the syntax is wrong there is no key to report, so the line's own first word stands in.
    fn mistake(&self, at: usize, key: Option<String>, why: &str) -> Error {
        let index = self.text[..self.text.floor_char_boundary(at)].matches('\n').count();
        let line = self.text.lines().nth(index).unwrap_or("");
        let typed = || line.split('=').next().unwrap_or("").trim().to_owned();
        let unseen = if line.contains('\u{a0}') { " The line holds a no-break space." } else { "" };
        let key = text::clip(&key.unwrap_or_else(typed), 80);
        self.code.because(
            format!("{}, line {}, key `{key}`: {}.{unseen}", self.file, index + 1, why.trim_end()),
            self.hint,
        )
    }
}
