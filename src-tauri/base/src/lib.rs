//! What every part of Watchbill is written in: errors, ids, times, limits and safe text. Core has it as `base`.

#[macro_use]
mod words;

pub mod error;
pub mod frame;
pub mod id;
pub mod limits;
pub mod origin;
pub mod text;
pub mod time;
pub mod toml_file;

pub use error::{Code, Error, Result};
/// Derived for each type that the window sees.
#[cfg(debug_assertions)]
pub use specta::Type;
#[cfg(not(debug_assertions))]
pub use watchbill_untyped::Type;
