//! The members of a JSON object, read only when asked for.
//!
//! Harnesses add and change fields between versions, and a tool's output can be megabytes long. A field that
//! Watchbill does not ask for is never decoded, so it can't make an event unreadable.

use std::collections::HashMap;

use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde_json::value::RawValue;
use watchbill_core::base::limits;

#[derive(Default)]
pub struct Fields<'a>(HashMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    /// The members that came before any mistake, and the mistake.
    pub fn read(text: &'a str) -> (Self, Option<serde_json::Error>) {
        let mut fields = Self::default();
        let mistake = serde_json::Deserializer::from_str(text).deserialize_map(&mut fields).err();
        (fields, mistake)
    }

    /// `None` if it is missing, null or of another type.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.0.get(name)?.get()).ok()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get::<String>(name).filter(|text| !text.is_empty())
    }

    /// `None` too if it is longer than any id or name.
    pub fn label(&self, name: &str) -> Option<String> {
        self.text(name).filter(|text| text.len() <= limits::LABEL)
    }

    /// The member's JSON exactly as it was sent, or nothing if it is missing.
    pub fn raw(&self, name: &str) -> String {
        self.0.get(name).map(|raw| raw.get().to_owned()).unwrap_or_default()
    }

    pub fn object(&self, name: &str) -> Self {
        self.0.get(name).map(|raw| Self::read(raw.get()).0).unwrap_or_default()
    }
}

impl<'a> Visitor<'a> for &mut Fields<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some((name, value)) = members.next_entry()? {
            self.0.insert(name, value);
        }
        Ok(())
    }
}
