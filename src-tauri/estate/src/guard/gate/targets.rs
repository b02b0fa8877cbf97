//! Turns a command's target into real paths: globs expanded and links resolved.

use std::path::{Path, PathBuf};

use watchbill_gate::paths::{self, ProtectedPlace};
use watchbill_gate::{Question, Target, normalise};

use super::look::{CannotTell, Finding, Look};
use super::repository::checkout_of;

impl Look<'_> {
    pub(super) fn expand(&self, target: &Target) -> Result<Vec<PathBuf>, CannotTell> {
        let mut paths = match &target.pattern {
            Some(pattern) => self.matches(pattern)?,
            None => Vec::new(),
        };
        // The shell passes on a glob that matches nothing as it is.
        if target.pattern.is_none()
            || paths.is_empty() && target.path.to_string_lossy().contains(['*', '?', '['])
        {
            paths.push(target.path.clone());
        }
        if let Some(child) = &target.child {
            paths.iter_mut().filter(|path| path.is_dir()).for_each(|path| path.push(child));
        }
        Ok(paths)
    }

    /// Expands one part of the path at a time, to keep the deadline and to treat dot files as a shell does.
    fn matches(&self, pattern: &str) -> Result<Vec<PathBuf>, CannotTell> {
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let mut found = vec![PathBuf::from("/")];
        for part in pattern.split('/').skip(1) {
            let mut single = part.replace("[^", "[!");
            while single.contains("**") {
                single = single.replace("**", "*");
            }
            let Some(matcher) = glob::Pattern::new(&single).ok().filter(|_| part.contains(['*', '?', '[']))
            else {
                found.iter_mut().for_each(|path| path.push(part));
                continue;
            };
            let mut next = Vec::new();
            for entry in found.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
                self.in_time()?;
                if matcher.matches_with(&entry.file_name().to_string_lossy(), options) {
                    next.push(entry.path());
                }
            }
            found = next;
        }
        found.retain(|path| path.symlink_metadata().is_ok());
        found.sort();
        Ok(found)
    }

    /// Whether all that the question is about lies in the checkout, or the plain folder, where the command starts.
    pub(super) fn stays_in_checkout(&self, question: &Question) -> bool {
        let cwd = &self.resolved().cwd;
        let checkout = checkout_of(cwd).unwrap_or(cwd);
        match (question.target(), question.folder()) {
            (Some(target), _) => {
                self.expand(target).is_ok_and(|paths| paths.iter().all(|it| entry(it).starts_with(checkout)))
            }
            (_, folder) => folder.is_some_and(|folder| real(folder).starts_with(checkout)),
        }
    }

    pub(super) fn reaches(&self, target: &Target, ground: ProtectedPlace, tree: bool) -> Finding {
        let mut paths = self.expand(target)?;
        if ground == ProtectedPlace::Vital {
            paths.extend(target.pattern.as_deref().and_then(paths::emptied_by).map(|folder| folder.join("")));
        }
        for path in paths {
            self.in_time()?;
            // Deleting a link leaves what it points to alone, but writing goes through it.
            let resolved = if tree { entry(&path) } else { real(&path) };
            for (path, place) in [(&normalise(&path), self.place), (&resolved, self.resolved())] {
                let is_hit = match &target.selection {
                    Some(selection)
                        if ground == ProtectedPlace::Watchbill && !ground.covers(path, false, place) =>
                    {
                        let mut inside = place
                            .protected
                            .iter()
                            .filter_map(|own| own.strip_prefix(path).ok().map(|rest| (own, rest)));
                        inside.any(|(own, rest)| {
                            let mut files = own.read_dir().into_iter().flatten().flatten();
                            selection.takes(rest)
                                || files.any(|file| selection.takes(&rest.join(file.file_name())))
                        })
                    }
                    _ => ground.covers(path, tree, place),
                };
                if is_hit {
                    return Ok(Some(self.show(path)));
                }
            }
        }
        Ok(None)
    }
}

/// The path with links resolved, as far as it exists.
pub(super) fn real(path: &Path) -> PathBuf {
    // A longer path can't exist, and trying each of its ancestors would not be linear.
    let mut ancestors = path.ancestors().take(if path.as_os_str().len() > 4096 { 0 } else { usize::MAX });
    let resolve = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    normalise(&ancestors.find_map(resolve).unwrap_or_else(|| path.to_owned()))
}

/// What `rm` would act on: a link at the end is followed only with a trailing slash.
pub(super) fn entry(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !text.ends_with('/') && !text.ends_with("/.") => {
            real(parent).join(name)
        }
        _ => real(path),
    }
}
