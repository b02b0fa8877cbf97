//! Runs the owner's `git` and `gh` against a remote: with their credentials and hooks, and with nobody there to ask.

use std::io::{self, Read, Seek};
use std::{fs, path::Path, time::Duration};

use watchbill_core::base::text;
use watchbill_core::model::completion::Exit;
use watchbill_core::{Error, Result};

use super::run;

/// What is read of a reply. Of a longer one, it is the end.
const REPLY_BYTES: u64 = 16 * 1024 * 1024;
const COMPLAINT_BYTES: usize = 1200;
/// An empty askpass turns git's off. Ssh would turn to the terminal instead, so it gets one that fails.
const UNATTENDED: [(&str, &str); 9] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
    ("GH_PROMPT_DISABLED", "1"),
    ("GH_NO_UPDATE_NOTIFIER", "1"),
    ("NO_COLOR", "1"),
    ("CLICOLOR_FORCE", "0"),
];
const MISLEADING: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG"];

pub(crate) struct Reply {
    pub exit: Exit,
    pub printed: String,
    /// Its standard error, masked and cut to size.
    pub complaint: String,
}

impl Reply {
    pub fn is_success(&self) -> bool {
        self.exit == Exit::Status(0)
    }

    /// As a sentence.
    pub fn why(&self) -> String {
        match self.exit {
            Exit::Status(_) if !self.complaint.is_empty() => {
                format!("{}.", self.complaint.trim_end_matches('.'))
            }
            _ => format!("It {}. {}", self.exit, self.complaint).trim_end().to_owned(),
        }
    }
}

/// It ends with this process, so that nothing goes on being published after Cancel or Stop.
pub(crate) fn call(folder: &Path, words: &[&str], input: &str, limit: Duration) -> Result<Reply> {
    let line = shlex::try_join(words.iter().copied()).map_err(Error::internal)?;
    let called = || {
        let files = tempfile::tempdir()?;
        let (given, printed) = (files.path().join("given"), files.path().join("printed"));
        fs::write(&given, input)?;
        fs::write(&printed, "")?;
        let mut shell = run::shell_in(folder);
        shell.envs(UNATTENDED).env("WATCHBILL_GIVEN", &given).env("WATCHBILL_PRINTED", &printed);
        for name in MISLEADING {
            shell.env_remove(name);
        }
        let ran =
            run::within(shell, &format!(r#"exec {line} <"$WATCHBILL_GIVEN" >"$WATCHBILL_PRINTED""#), limit);
        let (mut file, mut bytes) = (fs::File::open(printed)?, Vec::new());
        file.seek(io::SeekFrom::Start(file.metadata()?.len().saturating_sub(REPLY_BYTES)))?;
        file.take(REPLY_BYTES).read_to_end(&mut bytes)?;
        io::Result::Ok(Reply {
            exit: ran.exit,
            printed: String::from_utf8_lossy(&bytes).into_owned(),
            complaint: text::ends(ran.output.trim(), COMPLAINT_BYTES),
        })
    };
    called().map_err(|cause| Error::io(&format!("run {} in", words[0]), folder, cause))
}
