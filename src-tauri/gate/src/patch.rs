//! The patches that `apply_patch` takes, as a tool or as a program.

const MARKERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// Every file that a patch makes, changes, moves or deletes, as it is written there.
///
/// The program forgives space around a marker, so an unchanged line that quotes one is counted too.
pub fn paths(patch: &str) -> impl Iterator<Item = &str> {
    let named = patch.lines().filter_map(|line| MARKERS.iter().find_map(|it| line.trim().strip_prefix(it)));
    // OpenCode needs no space after a marker, and trims a path as JavaScript does.
    named
        .map(|path| path.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}'))
        .filter(|it| !it.is_empty())
}
