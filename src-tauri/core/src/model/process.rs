//! A process of this machine.

use serde::{Deserialize, Serialize};

use crate::base::Type;

/// A process, told apart from a later one with the same id by when it started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Process {
    pub pid: u32,
    /// Seconds after boot, which setting the clock does not move.
    pub started: u64,
    /// Which boot, where the system names them. After a restart, ids and times begin again.
    pub boot: Option<u32>,
    /// The PID namespace in which it has that id. A sandbox or a container has its own.
    pub namespace: Option<u64>,
}
