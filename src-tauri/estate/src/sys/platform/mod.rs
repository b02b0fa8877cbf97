//! All that the estate does differently on one system than on another.

mod disk;
mod namespaces;

pub(crate) use self::{
    disk::must_be_local,
    namespaces::{OUTERMOST_NAMESPACE, boot, id_from_outside, own_namespace},
};

/// What opens a folder in the file manager, the likeliest first.
pub const FILE_OPENERS: &[&str] =
    if cfg!(target_os = "macos") { &["open"] } else { &["xdg-open", "gio open"] };
