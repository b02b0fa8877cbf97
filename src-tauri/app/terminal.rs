//! Terminals in the window. Each is a tmux client on a pseudo-terminal, so closing one ends no session.

use std::io::{Read, Write};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::{collections::HashMap, thread};

use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde::Deserialize;
use tauri::ipc::Channel;
use watchbill_core::base::Type;
use watchbill_core::{Code, Error, Result};

#[derive(Debug, Clone, Copy, Deserialize, Type)]
pub struct TerminalSize {
    pub cols: u16,
    pub rows: u16,
}

impl From<TerminalSize> for PtySize {
    fn from(TerminalSize { cols, rows }: TerminalSize) -> Self {
        Self { cols, rows, ..Self::default() }
    }
}

#[derive(Default)]
pub struct Terminals {
    attached: Mutex<HashMap<u32, Attached>>,
    next_id: AtomicU32,
}

struct Attached {
    pty: Box<dyn MasterPty + Send>,
    client: Box<dyn ChildKiller + Send + Sync>,
    keys: mpsc::Sender<String>,
}

impl Terminals {
    /// `client` is the command that attaches.
    pub fn open(&self, client: Vec<String>, size: TerminalSize, output: Channel<Vec<u8>>) -> Result<u32> {
        let mut tmux = CommandBuilder::from_argv(client.into_iter().map(Into::into).collect());
        tmux.env("TERM", "xterm-256color");
        tmux.env_remove("TMUX");
        let pair = native_pty_system().openpty(size.into()).map_err(Error::internal)?;
        let mut screen = pair.master.try_clone_reader().map_err(Error::internal)?;
        let mut keyboard = pair.master.take_writer().map_err(Error::internal)?;
        let mut client = pair.slave.spawn_command(tmux).map_err(Error::internal)?;
        let (keys, typed) = mpsc::channel::<String>();
        let attached = Attached { pty: pair.master, client: client.clone_killer(), keys };

        // Dropping the writer sends a line break and an end-of-file, which must not reach the agent as keys. So
        // it is kept until the client has gone.
        let (gone, has_gone) = mpsc::channel::<()>();
        thread::spawn(move || {
            typed.iter().try_for_each(|keys| keyboard.write_all(keys.as_bytes())).ok();
            has_gone.recv().ok();
        });
        thread::spawn(move || {
            let mut chunk = [0; 16 * 1024];
            while let Ok(length @ 1..) = screen.read(&mut chunk) {
                output.send(chunk[..length].to_vec()).ok();
            }
            output.send(Vec::new()).ok();
            client.wait().ok();
            drop(gone);
        });
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.attached().insert(id, attached);
        Ok(id)
    }

    pub fn type_in(&self, id: u32, keys: String) -> Result<()> {
        self.attached().get(&id).and_then(|terminal| terminal.keys.send(keys).ok()).ok_or_else(closed)
    }

    pub fn resize(&self, id: u32, size: TerminalSize) -> Result<()> {
        self.attached().get(&id).and_then(|terminal| terminal.pty.resize(size.into()).ok()).ok_or_else(closed)
    }

    pub fn close(&self, id: u32) {
        if let Some(mut terminal) = self.attached().remove(&id) {
            terminal.client.kill().ok();
        }
    }

    fn attached(&self) -> MutexGuard<'_, HashMap<u32, Attached>> {
        self.attached.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn closed() -> Error {
    Code::NotFound.because("This terminal has closed.", "Open it again.")
}
