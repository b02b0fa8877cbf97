//! Starting at login. That is a file which the desktop reads, so the file is its only record.
//!
//! auto-launch would write no `TryExec`, quote no path, and heed neither `XDG_CONFIG_HOME` nor an entry switched off.

use std::path::{Path, PathBuf};
use std::{fs, io};

use watchbill_core::base::text;
use watchbill_core::{Code, Error, Result};
use watchbill_estate::Layout;
use watchbill_estate::sys::{files, layout};

/// The option with which the app starts with no window.
pub const IN_TRAY: &str = "--tray";

pub fn starts_at_login(layout: &Layout) -> bool {
    fs::read_to_string(login_file(layout)).is_ok_and(|entry| !is_switched_off(&entry))
}

pub fn set_start_at_login(layout: &Layout, on: bool) -> Result<()> {
    if layout.is_stage {
        return Err(Code::Refused.because("This is the demo.", "Leave it to start Watchbill at login."));
    }
    let file = login_file(layout);
    if !on {
        return match fs::remove_file(&file) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", &file, cause)),
            _ => Ok(()),
        };
    }
    let program = layout::lasting_path("watchbill-desktop")?;
    let estate = layout.is_moved.then(|| as_text(&layout.estate)).transpose()?;
    files::replace(&file, &login_entry(as_text(&program)?, estate))
}

fn login_file(layout: &Layout) -> PathBuf {
    let name = match layout.is_moved {
        true => format!("watchbill-{}.desktop", layout.fingerprint()),
        false => "watchbill.desktop".to_owned(),
    };
    dirs::config_dir().unwrap_or_else(|| layout.user.home.join(".config")).join("autostart").join(name)
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Code::Invalid.because(
            format!("{} is not UTF-8, so a desktop entry can't name it.", path.display()),
            "Rename that folder, then try again.",
        )
    })
}

/// A desktop entry for the autostart folder. `TryExec` makes it do nothing once the program is removed.
fn login_entry(program: &str, moved_estate: Option<&str>) -> String {
    let estate = moved_estate.map(|folder| format!("env {} ", argument(&format!("WATCHBILL_HOME={folder}"))));
    format!(
        "[Desktop Entry]\nType=Application\nName=Watchbill\nIcon=watchbill\nTryExec={}\nExec={}\n",
        value(program),
        value(&format!("{}{} {IN_TRAY}", estate.unwrap_or_default(), argument(program))),
    )
}

/// A desktop's own list of startup programs switches an entry off by adding a key to it.
fn is_switched_off(entry: &str) -> bool {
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
