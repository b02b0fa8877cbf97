//! The report that `doctor`, `eval` and `drill` each give.

use serde::{Deserialize, Serialize};

use crate::base::Type;

words! {
    Mark {
        Pass = "PASS",
        Warn = "WARN",
        Fail = "FAIL",
        Skip = "SKIP",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Finding {
    pub name: String,
    pub status: Mark,
    pub detail: String,
    pub fix: Option<String>,
}

impl Mark {
    pub fn finding(self, name: impl Into<String>, detail: impl Into<String>) -> Finding {
        Finding { name: name.into(), status: self, detail: detail.into(), fix: None }
    }
}

impl Finding {
    pub fn fixed_by(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn of_error(name: &str, error: crate::Error) -> Self {
        Mark::Fail.finding(name, error.message).fixed_by(error.hint)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Checkup {
    /// No check failed.
    pub ok: bool,
    pub checks: Vec<Finding>,
}

impl From<Vec<Finding>> for Checkup {
    fn from(checks: Vec<Finding>) -> Self {
        Self { ok: checks.iter().all(|check| check.status != Mark::Fail), checks }
    }
}
