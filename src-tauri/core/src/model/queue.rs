//! A run of a project's queue, and the owner's limits on it.

use serde::{Deserialize, Serialize};

use crate::base::{Type, id::TaskId, time::Timestamp};
use crate::model::{harness::Harness, process::Process, task::Landing};
use crate::{Code, Result};

pub const USUAL_WORKERS: u32 = 3;
const MOST_WORKERS: u32 = 32;

/// What the owner asks of a run. What is left out stays as it is in a run that is under way.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct QueueOptions {
    /// For tasks that name none.
    pub harness: Option<Harness>,
    pub max_workers: Option<u32>,
    pub max_dollars: Option<f64>,
    /// Work that passes its audit lands this way, with no button.
    pub landing: Option<Landing>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct QueueRun {
    pub harness: Harness,
    pub max_workers: u32,
    pub max_dollars: Option<f64>,
    pub landing: Option<Landing>,
    pub started_at: Timestamp,
    /// Spend is summed by the quarter of an hour, and this much of the first came before the run.
    pub dollars_before: f64,
    /// The `queue run` that it ends with. A run that the window began has none, and outlasts a restart.
    pub terminal: Option<Process>,
}

impl QueueRun {
    pub fn new(harness: Harness, started_at: Timestamp) -> Self {
        Self {
            harness,
            max_workers: USUAL_WORKERS,
            max_dollars: None,
            landing: None,
            started_at,
            dollars_before: 0.0,
            terminal: None,
        }
    }

    pub fn with(self, options: &QueueOptions) -> Result<Self> {
        if let Some(count) = options.max_workers.filter(|it| !(1..=MOST_WORKERS).contains(it)) {
            return Err(Code::Invalid.because(
                format!("The queue can't run {count} workers at a time."),
                format!("Use 1 to {MOST_WORKERS}."),
            ));
        }
        if let Some(dollars) = options.max_dollars.filter(|it| !it.is_finite() || *it <= 0.0) {
            return Err(Code::Invalid.because(
                format!("A limit of {dollars} dollars lets no worker start."),
                "Give more than 0, or leave the limit out.",
            ));
        }
        Ok(Self {
            harness: options.harness.unwrap_or(self.harness),
            max_workers: options.max_workers.unwrap_or(self.max_workers),
            max_dollars: options.max_dollars.or(self.max_dollars),
            landing: options.landing.or(self.landing),
            ..self
        })
    }
}

/// A task that is yet to get a worker.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Place {
    pub id: TaskId,
    /// The tasks that it depends on, and whose code its target does not hold.
    pub waits_for: Vec<TaskId>,
    /// What else keeps it from starting, apart from the limit on workers.
    pub held: Option<String>,
}
