//! The patches that `apply_patch` takes, as a tool or as a program.

const MARKERS: [&str; 4] = ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

/// Every file that a patch makes, changes, moves or deletes, as it is written there.
///
/// The program forgives space around a marker, so an unchanged line that quotes one is counted too.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| MARKERS.iter().find_map(|marker| line.trim().strip_prefix(marker)))
}
