//! The id of an agent CLI.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use tinystr::TinyAsciiStr;

/// An agent CLI, such as `claude`. It may be one that this version has no adapter for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Harness(
    #[serde(serialize_with = "write", deserialize_with = "read")]
    #[specta(type = String)]
    TinyAsciiStr<32>,
);

impl Harness {
    pub const fn new(id: &'static str) -> Self {
        let Ok(id) = TinyAsciiStr::try_from_str(id) else { panic!("an id is up to 32 ASCII characters") };
        Self(id)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

fn write<S: serde::Serializer>(id: &TinyAsciiStr<32>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(id)
}

fn read<'de, D: serde::Deserializer<'de>>(from: D) -> Result<TinyAsciiStr<32>, D::Error> {
    String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
}

impl fmt::Display for Harness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Harness {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}
