//! Brings ssh's questions to the window. ssh runs `watchbill` for each, which passes it on through a private socket.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::{env, ffi::OsString, path::Path, path::PathBuf, sync::Arc, thread};
use std::{net::Shutdown, os::fd::OwnedFd};

use watchbill_core::model::host::{LoginPrompt, LoginPromptKind};
use watchbill_core::{Error, Result};

use crate::protocol;

/// Set for ssh alone, and only to the socket's path.
pub(super) const SOCKET: &str = "WATCHBILL_ASKPASS";
const LONGEST: u64 = 8 * 1024;

/// If ssh started this process, asks the window and prints the answer. Says whether there was one.
pub fn ask_window() -> Option<bool> {
    let socket = env::var_os(SOCKET)?;
    let text = env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    let kind = match env::var("SSH_ASKPASS_PROMPT").as_deref() {
        Ok("none") => LoginPromptKind::Notice,
        Ok("confirm") => LoginPromptKind::Confirm,
        _ if text.contains("(yes/no") => LoginPromptKind::Confirm,
        _ => LoginPromptKind::Secret,
    };
    let ask = || {
        let mut window = UnixStream::connect(socket)?;
        protocol::write(
            &mut window,
            &LoginPrompt { id: watchbill_estate::new_id(), text, kind, is_repeat: false },
        )?;
        io::copy(&mut window, &mut io::stdout())
    };
    Some(ask().is_ok_and(|length| length > 0))
}

/// A question that ssh waits on. Dropping it refuses.
pub struct Asked {
    pub prompt: LoginPrompt,
    asker: UnixStream,
}

impl Asked {
    pub fn answer(mut self, answer: &str) {
        writeln!(self.asker, "{answer}").ok();
    }
}

impl Drop for Asked {
    fn drop(&mut self) {
        self.asker.shutdown(Shutdown::Both).ok();
    }
}

pub enum Asking {
    Began(Asked),
    /// By the prompt's id. It was answered, or ssh no longer waits.
    Ended(String),
}

/// Listens until it is dropped, which is once the login is done.
pub struct Listener {
    /// The listening socket. Shutting it down ends the wait for a caller.
    socket: UnixStream,
    pub environment: [(&'static str, OsString); 3],
}

impl Listener {
    pub fn at(
        socket: PathBuf,
        program: &Path,
        hear: impl Fn(Asking) + Send + Sync + 'static,
    ) -> Result<Self> {
        let listener = UnixListener::bind(&socket).map_err(|cause| Error::io("make", &socket, cause))?;
        let (hear, own) = (Arc::new(hear), listener.try_clone().map_err(Error::internal)?);
        thread::spawn(move || {
            for asked in listener.incoming().map_while(|asker| asker.ok()).filter_map(read) {
                let (Ok(mut asker), id, hear) =
                    (asked.asker.try_clone(), asked.prompt.id.clone(), hear.clone())
                else {
                    continue;
                };
                hear(Asking::Began(asked));
                thread::spawn(move || {
                    io::copy(&mut asker, &mut io::sink()).ok();
                    hear(Asking::Ended(id));
                });
            }
        });
        let environment = [
            ("SSH_ASKPASS", program.into()),
            ("SSH_ASKPASS_REQUIRE", "force".into()),
            (SOCKET, socket.into()),
        ];
        Ok(Self { socket: OwnedFd::from(own).into(), environment })
    }
}

fn read(asker: UnixStream) -> Option<Asked> {
    let line = BufReader::new((&asker).take(LONGEST)).lines().next()?.ok()?;
    Some(Asked { prompt: serde_json::from_str(&line).ok()?, asker })
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }
}
