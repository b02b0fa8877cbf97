//! A project's `policy.toml`.

use serde::Deserialize;

use crate::{Code, Result, gate::ProjectRule, limits, text};

pub const FILE: &str = "policy.toml";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub approvals: Approvals,
    pub rules: Vec<ProjectRule>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Approvals {
    pub wait_seconds: u32,
}

impl Default for Approvals {
    fn default() -> Self {
        Self { wait_seconds: 300 }
    }
}

impl Approvals {
    pub fn wait(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.wait_seconds.into())
    }
}

impl Policy {
    /// `file` names the source in an error.
    pub fn parse(file: &str, source: &str) -> Result<Self> {
        limits::within(file, source.len(), limits::EDITED_FILE)?;
        let source = text::as_typed(source);
        toml::from_str(&source).map_err(|error| {
            Code::Policy
                .because(format!("{file}: {error}"), "Mend it. Until then the last trusted policy holds.")
        })
    }
}
