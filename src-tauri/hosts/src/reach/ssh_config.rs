//! The names in the owner's ssh config, to choose from. What each means is left to ssh.

use std::{fs, path::Path};

use watchbill_core::base::text;
use watchbill_estate::Layout;

/// ssh's own limit on includes within includes.
const DEEPEST: u32 = 16;

/// In the order of the files. A pattern is not a name.
pub fn names(layout: &Layout) -> Vec<String> {
    let (mut names, mut seen) = (Vec::new(), Vec::new());
    read(layout, &layout.user.home.join(".ssh/config"), DEEPEST, &mut seen, &mut names);
    names
}

fn read(layout: &Layout, file: &Path, depth: u32, seen: &mut Vec<Box<Path>>, names: &mut Vec<String>) {
    if depth == 0 || !file.is_file() || seen.iter().any(|it| **it == *file) {
        return;
    }
    seen.push(file.into());
    for line in text::as_typed(&String::from_utf8_lossy(&fs::read(file).unwrap_or_default())).lines() {
        let Some((key, rest)) = line.trim().split_once([' ', '\t', '=']) else { continue };
        let values = shlex::split(rest.trim_start_matches([' ', '\t', '='])).unwrap_or_default();
        for value in values {
            if key.eq_ignore_ascii_case("include") {
                let pattern = layout.user.home.join(".ssh").join(layout.expand(value.as_ref()));
                for included in glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten() {
                    read(layout, &included, depth - 1, seen, names);
                }
            } else if key.eq_ignore_ascii_case("host")
                && !value.contains(['*', '?', '!'])
                && !names.contains(&value)
            {
                names.push(value);
            }
        }
    }
}
