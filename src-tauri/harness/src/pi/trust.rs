//! Pi asks whether to trust each folder that has settings or skills of its own, and keeps the answers by path.

use std::path::Path;

use watchbill_core::Result;

use super::settings;
use crate::{LentTrust, install::UserFolders};

/// The project's answer, for one process, where the worktree has none of its own.
pub fn lend(user: &UserFolders, main: &Path, worktree: &Path) -> Result<Option<LentTrust>> {
    let file = settings::folder(user).join("trust.json");
    let answer = |folder: &Path| {
        folder.canonicalize().ok()?.ancestors().find_map(|it| settings::value(&file, it.to_str()?).as_bool())
    };
    let lent = answer(main).filter(|_| answer(worktree).is_none());
    Ok(lent.map(|is_trusted| LentTrust::Flag(if is_trusted { "--approve" } else { "--no-approve" })))
}
