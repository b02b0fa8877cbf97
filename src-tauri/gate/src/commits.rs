//! The commits that a command sets out to make, itself or through the scripts that it runs.

use std::path::PathBuf;

use crate::{call::Call, shell::Script};

pub struct Intended {
    pub folder: PathBuf,
    /// The first line of its message, where the command spells that out.
    pub subject: Option<String>,
}

pub fn of(script: &Script) -> Vec<Intended> {
    let mut intended = Vec::new();
    for command in
        script.commands.iter().filter(|command| !command.remote && command.program().starts_with("git"))
    {
        let call = Call::new(command, script);
        let (count, message) = match () {
            () if call.is_git("commit") => (1, call.options.value("-m --message")),
            () if call.is_git("cherry-pick revert") => (call.options.operands.len().max(1), None),
            () => continue,
        };
        let Some(folder) = call.folder.path.as_deref() else { continue };
        let subject = message.and_then(|it| it.known()?.trim().lines().next()).map(str::trim);
        intended.extend(
            (0..count)
                .map(|_| Intended { folder: PathBuf::from(folder), subject: subject.map(String::from) }),
        );
    }
    intended
}
