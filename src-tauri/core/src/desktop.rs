//! How the app behaves on the desktop: what closing it does, and how it is started at login.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::base::id::{ApprovalId, SessionId};
use crate::base::text;
use crate::model::event::Alert;

/// The option with which the app starts with no window.
pub const IN_TRAY: &str = "--tray";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
pub struct DesktopOptions {
    pub close_to_tray: bool,
    pub sound: bool,
}

impl Default for DesktopOptions {
    fn default() -> Self {
        Self { close_to_tray: true, sound: false }
    }
}

impl DesktopOptions {
    /// Hooks wait for an app that is running, so one that nobody can see must quit. So must the demo, which would
    /// look like a watch over the owner's own sessions.
    pub fn outlives_window(self, has_tray: bool, is_demo: bool) -> bool {
        self.close_to_tray && has_tray && !is_demo
    }
}

/// Where in the window a notification or the tray's menu leads.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Destination {
    Inbox,
    Card { id: ApprovalId },
    Session { id: SessionId },
    Tasks,
}

impl From<&Alert> for Destination {
    fn from(alert: &Alert) -> Self {
        alert.session.clone().map_or(Self::Tasks, |id| Self::Session { id })
    }
}

/// A desktop entry for the autostart folder. `TryExec` makes it do nothing once the program is removed.
pub fn login_entry(program: &str, moved_estate: Option<&str>) -> String {
    let estate = moved_estate.map(|folder| format!("env {} ", argument(&format!("WATCHBILL_HOME={folder}"))));
    format!(
        "[Desktop Entry]\nType=Application\nName=Watchbill\nIcon=watchbill\nTryExec={}\nExec={}\n",
        value(program),
        value(&format!("{}{} {IN_TRAY}", estate.unwrap_or_default(), argument(program))),
    )
}

/// A desktop's own list of startup programs switches an entry off by adding a key to it.
pub fn is_switched_off(entry: &str) -> bool {
    text::as_typed(entry).lines().filter_map(|line| line.split_once('=')).any(|(key, value)| {
        matches!(
            (key.trim(), value.trim().to_lowercase().as_str()),
            ("Hidden", "true") | ("X-GNOME-Autostart-enabled", "false")
        )
    })
}

fn argument(word: &str) -> String {
    let escaped =
        ['\\', '"', '`', '$'].iter().fold(word.to_owned(), |word, c| word.replace(*c, &format!("\\{c}")));
    format!("\"{}\"", escaped.replace('%', "%%"))
}

fn value(text: &str) -> String {
    text.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_adds_no_argument_and_no_key_to_the_login_entry() {
        let entry = login_entry("/my apps/watchbill-desktop", Some("/100% \"$x\"\\\nHidden=true"));
        let exec = r#"Exec=env "WATCHBILL_HOME=/100%% \\"\\$x\\"\\\\\nHidden=true" "/my apps/watchbill-desktop" --tray"#;
        assert_eq!(entry.lines().last(), Some(exec));
        assert!(!is_switched_off(&entry));
    }

    #[test]
    fn an_entry_that_the_desktop_switched_off_is_off() {
        for key in ["Hidden=true\n", "\r\nHidden = True\r\n", "X-GNOME-Autostart-enabled=false"] {
            assert!(is_switched_off(&(login_entry("/usr/bin/watchbill-desktop", None) + key)), "{key}");
        }
    }
}
