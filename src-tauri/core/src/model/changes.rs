//! A diff, as the window shows it.

use serde::{Deserialize, Serialize};

use crate::base::Type;

pub const DIFF_BYTES: usize = 1 << 20;

#[derive(Debug, Default, Serialize, Deserialize, Type)]
pub struct Changes {
    /// The commit that they are measured from.
    pub base: Option<String>,
    pub files: u32,
    pub added: u32,
    pub removed: u32,
    /// In git's unified format, with secrets masked.
    pub diff: String,
    /// The diff stops at the last whole file that fits in its limit.
    pub is_cut: bool,
}
