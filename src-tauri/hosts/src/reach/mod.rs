//! Running a shell on a host: over the system's `ssh`, or through a command such as `docker exec -i`.

pub mod askpass;
mod failure;
pub mod program;
mod shell;
pub mod ssh_config;

use std::{ffi::OsString, path::PathBuf, process::Command, process::Stdio};

use tempfile::TempDir;
use watchbill_core::model::host::{Host, Reach};
use watchbill_core::{Code, Error, Result};

pub use self::shell::{Ender, Shell};

/// Only these override the owner's config: no port is opened, and nothing runs there but what is asked for here.
const SSH_OPTIONS: [&str; 5] = [
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "ControlPersist=no",
    "Compression=yes",
    "ServerAliveInterval=10",
];

/// The way to a host. Over ssh, its first shell logs in, and the others share that login while it lasts.
pub struct Route {
    pub host: Host,
    /// For sockets, whose paths must be short.
    folder: TempDir,
}

impl Route {
    pub fn to(host: &Host) -> Result<Self> {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("watchbill-").permissions(private).tempdir_in("/tmp");
        Ok(Self {
            host: host.clone(),
            folder: folder.map_err(|cause| Error::io("write in", "/tmp".as_ref(), cause))?,
        })
    }

    /// For when the program ends before the thread that holds this.
    pub fn clear(&self) {
        std::fs::remove_dir_all(self.folder.path()).ok();
    }

    pub fn socket(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// It stays open until it is dropped, or this process ends. Without `askpass`, ssh asks on the terminal.
    pub fn log_in(&self, askpass: &[(&str, OsString)]) -> Result<Shell> {
        let mut options = vec!["-T", "-oControlMaster=yes"];
        if matches!(&self.host.reach, Reach::Ssh { destination } if takes_any_key(destination)) {
            options.push("-oStrictHostKeyChecking=accept-new");
        }
        let mut command = command(self.words(&options, &["sh"])?);
        command.envs(askpass.iter().cloned());
        Shell::start(&self.host, command)
    }

    /// Another shell, on the login that is open.
    pub fn shell(&self) -> Result<Shell> {
        Shell::start(&self.host, command(self.words(&shared("-T"), &["sh"])?))
    }

    /// The command that runs `words` there, on a terminal.
    pub fn on_terminal(&self, words: &[&str]) -> Result<Vec<String>> {
        let mut all = self.words(&shared("-tt"), words)?;
        let leading = all.len().saturating_sub(words.len());
        if let Reach::Command { .. } = self.host.reach
            && let Some(at) =
                all[..leading].iter().position(|it| ["-i", "--interactive", "--stdin"].contains(&&**it))
        {
            all.insert(at + 1, "-t".to_owned());
        }
        Ok(all)
    }

    fn words(&self, options: &[&str], there: &[&str]) -> Result<Vec<String>> {
        match &self.host.reach {
            Reach::Ssh { destination } => {
                let mut words =
                    vec!["ssh".to_owned(), format!("-oControlPath={}", self.socket("ssh").display())];
                words.extend(options.iter().map(ToString::to_string));
                words.extend(SSH_OPTIONS.map(|option| format!("-o{option}")));
                Ok([words, vec!["--".to_owned(), destination.clone(), quoted(there)?]].concat())
            }
            Reach::Command { line } => {
                let words = shlex::split(line).filter(|it| !it.is_empty()).ok_or_else(|| {
                    Code::Invalid.because("The host's command has a quote that is not closed.", "Close it.")
                })?;
                Ok(words.into_iter().chain(there.iter().map(ToString::to_string)).collect())
            }
        }
    }
}

/// If the login has ended, ssh would make another by itself, and ask again. With no proxy to be had, it fails.
fn shared(terminal: &str) -> [&str; 5] {
    [terminal, "-oControlMaster=no", "-oProxyCommand=false", "-oEscapeChar=none", "-oLogLevel=ERROR"]
}

/// Whether the owner's config lets a changed key through, with only a warning.
fn takes_any_key(destination: &str) -> bool {
    let config = Command::new("ssh").args(["-G", "--", destination]).stdin(Stdio::null()).output();
    config.is_ok_and(|it| {
        String::from_utf8_lossy(&it.stdout).lines().any(|it| it == "stricthostkeychecking false")
    })
}

fn command(words: Vec<String>) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// For `sh`.
pub fn quoted(words: &[&str]) -> Result<String> {
    shlex::try_join(words.iter().copied())
        .map_err(|_| Code::Invalid.because("An argument holds a zero byte.", "Take it out."))
}
