//! Repositories that a session made in order to try something.

use std::path::{Path, PathBuf};

use watchbill_gate::{Target, paths};

use super::targets::real;
use super::{look::Look, repository::checkout_of};

impl Look<'_> {
    pub(super) fn throwaway(&self, target: &Target, made: &[PathBuf]) -> Option<String> {
        let paths: Vec<PathBuf> = self.expand(target).ok()?.iter().map(|path| real(path)).collect();
        let holds_all = |folder: &Path| paths.iter().all(|path| path.starts_with(folder));
        // `git init` in a folder that holds something makes nothing new of it.
        let is_new = |folder: &Path| folder.read_dir().map_or(!folder.exists(), |mut it| it.next().is_none());
        let first = paths.first()?;
        if made.iter().map(|folder| real(folder)).any(|folder| holds_all(&folder) && is_new(&folder)) {
            return Some("It works in a repository that the same command makes.".to_owned());
        }
        let checkout = checkout_of(first).filter(|it| holds_all(it) && self.is_sessions_own(it))?;
        Some(format!("It works in {}, a temporary repository made during this session.", self.show(checkout)))
    }

    fn is_sessions_own(&self, checkout: &Path) -> bool {
        let (place, temporary) = (self.resolved(), real(&std::env::temp_dir()));
        // The home folder can itself lie in the temporary one.
        let is_personal = checkout.starts_with(&place.home) && !temporary.starts_with(&place.home);
        let is_temporary = checkout.starts_with(&temporary) || paths::is_temporary(checkout);
        // A linked worktree has a file there, and shares its branches with a repository that may be the owner's.
        let is_new = |folder: &Path| {
            let born =
                folder.symlink_metadata().ok().filter(|it| it.is_dir()).and_then(|it| it.created().ok());
            born.zip(place.session_began).is_some_and(|(born, began)| born > began)
        };
        is_temporary
            && !is_personal
            && !place.cwd.starts_with(checkout)
            && is_new(checkout)
            && is_new(&checkout.join(".git"))
    }
}
