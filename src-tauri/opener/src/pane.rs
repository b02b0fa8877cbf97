//! Jumps to the pane of the owner's own tmux that a session runs in.

use std::time::{Duration, Instant};
use std::{ffi::OsString, path::Path, thread};

use watchbill_core::base::{id::SessionId, words};
use watchbill_core::model::pane::Pane;
use watchbill_core::{Code, Error, Result};
use watchbill_estate::{api::Client, sys::process};

const PATIENCE: Duration = Duration::from_secs(10);
const BY_HAND: &str = "Find the session in its terminal yourself.";

words! {
    /// How a pane came into view.
    Jump {
        /// In a terminal that was attached already.
        Switched = "switched",
        Opened = "opened",
    }
}

pub fn jump_to_pane(door: &Client, id: &SessionId) -> Result<Jump> {
    let session = door.session(id.to_string())?;
    let (Some(pane), Some(harness)) = (&session.pane, session.process) else {
        return Err(Code::Unsupported.because("This session was not started in your own tmux.", BY_HAND));
    };
    if !session.is_live() || !process::is_alive(harness) {
        return Err(Code::Stale.because("This session has closed.", "Resume it, or hand it off."));
    }
    let server = Server::of(pane)?;
    // A window can be linked into several of tmux's sessions, and its panes are listed once for each.
    let places: Vec<[String; 4]> = server
        .rows(&["list-panes", "-a"], ["pane_id", "pane_pid", "session_id", "window_id"])?
        .into_iter()
        .filter(|[id, pid, ..]| {
            *id == pane.id && pid.parse().is_ok_and(|pid| process::is_under(harness, pid))
        })
        .collect();
    let Some(first) = places.first() else {
        return Err(Code::Stale.because(format!("Pane {} no longer holds this session.", pane.id), BY_HAND));
    };
    let place_in = |session: &str| places.iter().find(|place| place[2] == session);

    let clients = server.clients()?;
    let client = clients.iter().max_by_key(|it| (place_in(&it.session).is_some(), it.activity));
    let [_, _, in_session, window] = client.and_then(|it| place_in(&it.session)).unwrap_or(first);
    let target = format!("{in_session}:{window}.{}", pane.id);
    server.run(&["select-window", "-t", &target, ";", "select-pane", "-t", &target])?;
    if let Some(client) = client {
        server.run(&["switch-client", "-c", &client.name, "-t", &target])?;
    } else {
        let attach = server.command(&["attach-session", "-t", &pane.id]);
        super::launch(&super::programs(door)?.in_terminal(attach)?, &door.layout().user.home)?;
    }
    server.wait_until_shown(&pane.id)?;
    Ok(if client.is_some() { Jump::Switched } else { Jump::Opened })
}

struct Server {
    /// tmux, and the options that reach this server and start none.
    words: Vec<String>,
}

struct Terminal {
    name: String,
    session: String,
    pane: String,
    activity: u64,
}

impl Server {
    fn of(pane: &Pane) -> Result<Self> {
        let missing = |_| Code::NotFound.because("There is no `tmux` on the window's PATH.", BY_HAND);
        let tmux = which::which("tmux").map_err(missing)?;
        Ok(Self { words: [&tmux.to_string_lossy(), "-N", "-S", &pane.socket].map(String::from).to_vec() })
    }

    /// Those that a person looks at.
    fn clients(&self) -> Result<Vec<Terminal>> {
        let fields = ["client_control_mode", "client_activity", "session_id", "pane_id", "client_name"];
        let client = |[control, activity, session, pane, name]: [String; 5]| {
            (control == "0").then_some(Terminal { name, session, pane, activity: activity.parse().ok()? })
        };
        Ok(self.rows(&["list-clients"], fields)?.into_iter().filter_map(client).collect())
    }

    fn wait_until_shown(&self, pane: &str) -> Result<()> {
        let started = Instant::now();
        while !self.clients()?.iter().any(|client| client.pane == pane) {
            if started.elapsed() > PATIENCE {
                return Err(self.unshown(pane));
            }
            thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    fn unshown(&self, pane: &str) -> Error {
        let attach = self.command(&["attach-session", "-t", pane]);
        let line = shlex::try_join(attach.iter().map(String::as_str)).unwrap_or_default();
        Code::Io.because(
            "The pane is selected, but no terminal has come to show it.",
            format!("Check the terminal's command in Settings, or run `{line}`."),
        )
    }

    fn rows<const N: usize>(&self, list: &[&str], fields: [&str; N]) -> Result<Vec<[String; N]>> {
        let format = fields.map(|field| format!("#{{{field}}}")).join(" ");
        let row = |line: &str| line.splitn(N, ' ').map(String::from).collect::<Vec<_>>().try_into().ok();
        Ok(self.run(&[list, &["-F", &format]].concat())?.lines().filter_map(row).collect())
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let words: Vec<OsString> = self.command(arguments).into_iter().map(OsString::from).collect();
        super::start(&words, Path::new("/"), PATIENCE, BY_HAND)?
            .ok_or_else(|| Code::Io.because("The session's tmux does not answer.", BY_HAND))
    }

    fn command(&self, arguments: &[&str]) -> Vec<String> {
        self.words.iter().cloned().chain(arguments.iter().map(|word| (*word).to_owned())).collect()
    }
}
