//! The pane of the owner's own tmux that a session was started in.

use serde::{Deserialize, Serialize};

use crate::base::Type;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Pane {
    pub socket: String,
    /// Such as `%3`. A server that is started again gives out the same ids.
    pub id: String,
}

impl Pane {
    /// From `TMUX`, which is the socket, the server's process and a session's number, and from `TMUX_PANE`.
    pub fn named_by(tmux: &str, id: &str) -> Option<Self> {
        let socket = tmux.rsplitn(3, ',').nth(2).filter(|socket| socket.starts_with('/'))?;
        let number: u32 = id.strip_prefix('%')?.parse().ok()?;
        Some(Self { socket: socket.to_owned(), id: format!("%{number}") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_path_and_a_pane_id_are_taken() {
        let pane = Pane { socket: "/run/a,b".to_owned(), id: "%3".to_owned() };
        assert_eq!(Pane::named_by("/run/a,b,41,0", "%3"), Some(pane));
        for (tmux, id) in [("", "%3"), ("here,41,0", "%3"), ("/run/a,41,0", "%3;"), ("/run/a,41,0", "3")] {
            assert_eq!(Pane::named_by(tmux, id), None);
        }
    }
}
