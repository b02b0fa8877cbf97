//! Which of the owner's programs opens a checkout, and with what arguments and environment.

use std::{collections::BTreeMap, ffi::OsString, path::Path};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, limits, words};
use watchbill_core::{Code, Result};
use watchbill_estate::sys::platform::FILE_OPENERS;

const WINDOWED_EDITORS: &[&str] = &["code", "codium", "cursor", "zed", "zeditor", "subl", "kate", "gvim"];
const TERMINAL_EDITORS: &[&str] = &["nvim", "hx", "helix", "vim", "vi"];
/// They run in a terminal too, and can't open a folder, so they are only started in it.
const FILE_EDITORS: &[&str] = &["nano", "pico", "micro", "kak", "joe", "mcedit"];
/// Each with the option that comes before a command to run. Any other is taken to use `-e`.
const TERMINALS: &[(&str, &str)] = &[
    ("xdg-terminal-exec", "--"),
    ("x-terminal-emulator", "-e"),
    ("gnome-terminal", "--"),
    ("konsole", "-e"),
    ("xfce4-terminal", "-x"),
    ("mate-terminal", "-x"),
    ("terminator", "-x"),
    ("kitty", "--"),
    ("alacritty", "-e"),
    ("foot", "--"),
    ("xterm", "-e"),
];
/// Set for the window itself, or by the terminal or launcher that it was started from.
const WINDOWS_OWN: &[&str] = &[
    "WEBKIT_",
    "TAURI_",
    "GIO_LAUNCHED_",
    "DESKTOP_STARTUP_ID=",
    "XDG_ACTIVATION_TOKEN=",
    "TMUX=",
    "TMUX_PANE=",
];
const APPIMAGES_OWN: &[&str] = &["APPIMAGE=", "ARGV0=", "OWD=", "GTK_THEME=", "GDK_BACKEND="];

words! {
    Opener {
        Editor = "editor",
        Terminal = "terminal",
        Files = "files",
    }
}

/// Each is a program and its options. An empty one leaves the choice to Watchbill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct OpenerCommands {
    pub editor: String,
    pub terminal: String,
}

pub type Environment = BTreeMap<OsString, OsString>;
/// Gives the whole path of a program that is installed.
pub type Find = dyn Fn(&str) -> Option<String>;

/// What there is to choose from.
pub struct Programs {
    pub chosen: OpenerCommands,
    pub environment: Environment,
    pub find: Box<Find>,
}

impl Programs {
    /// The command that opens `folder`, to be run in it.
    pub fn opening(&self, opener: Opener, folder: &Path) -> Result<Vec<OsString>> {
        let on_folder =
            |words: Vec<String>| words.into_iter().map(OsString::from).chain([folder.into()]).collect();
        match opener {
            Opener::Terminal => Ok(self.terminal()?.into_iter().map(OsString::from).collect()),
            Opener::Files => self.first_of(FILE_OPENERS.iter().copied()).map(on_folder).ok_or_else(|| {
                Code::NotFound.because("Nothing here opens a file manager.", "Install xdg-utils.")
            }),
            Opener::Editor => {
                let mut editor = self.editor()?;
                if !self.needs_terminal(&editor) {
                    return Ok(on_folder(editor));
                }
                // Some terminals join their arguments into a line for a shell, so none is given the folder's name.
                if !FILE_EDITORS.contains(&name(&editor)) {
                    editor.push(".".to_owned());
                }
                self.in_terminal(editor)
            }
        }
    }

    pub fn browsing(&self, url: &str) -> Result<Vec<OsString>> {
        let words = self.first_of(FILE_OPENERS.iter().copied()).ok_or_else(|| {
            Code::NotFound
                .because("Nothing here opens a browser.", format!("Install xdg-utils, or go to {url}"))
        })?;
        Ok(words.into_iter().chain([url.to_owned()]).map(OsString::from).collect())
    }

    pub fn in_terminal(&self, command: Vec<String>) -> Result<Vec<OsString>> {
        let terminal = self.terminal()?;
        let option = TERMINALS.iter().find(|known| known.0 == name(&terminal)).map_or("-e", |known| known.1);
        Ok([terminal, vec![option.to_owned()], command].concat().into_iter().map(OsString::from).collect())
    }

    pub fn editor(&self) -> Result<Vec<String>> {
        let usual = [WINDOWED_EDITORS, TERMINAL_EDITORS, FILE_EDITORS].concat();
        self.choose("editor", &self.chosen.editor, &["VISUAL", "EDITOR"], usual)
    }

    pub fn terminal(&self) -> Result<Vec<String>> {
        let usual = TERMINALS.iter().map(|known| known.0).collect();
        self.choose("terminal", &self.chosen.terminal, &["TERMINAL"], usual)
    }

    fn choose(&self, what: &str, chosen: &str, variables: &[&str], usual: Vec<&str>) -> Result<Vec<String>> {
        if !chosen.is_empty() {
            return self.installed(what, chosen);
        }
        let preferred = variables.iter().filter_map(|it| self.environment.get(&OsString::from(it))?.to_str());
        self.first_of(preferred.chain(usual)).ok_or_else(|| {
            Code::NotFound.because(
                format!("No {what} was found."),
                format!("Name yours in Settings, under Desktop, or set {}.", variables[0]),
            )
        })
    }

    fn first_of<'a>(&self, mut commands: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
        commands.find_map(|command| self.installed("program", command).ok())
    }

    /// A command's words, split as a shell would split them, but with nothing expanded.
    pub fn installed(&self, what: &str, command: &str) -> Result<Vec<String>> {
        const FIX: &str = "In Settings, under Desktop, give a program and its options, or nothing.";
        limits::within(&format!("The {what}'s command"), command.len(), limits::ENTRY)?;
        let mut words = shlex::split(command).filter(|words| !words.is_empty()).ok_or_else(|| {
            Code::Invalid.because(format!("The {what}'s command has an open quote, or no program."), FIX)
        })?;
        words[0] = (self.find)(&words[0]).ok_or_else(|| {
            Code::NotFound
                .because(format!("The {what} `{}` is not installed, or not on PATH.", words[0]), FIX)
        })?;
        Ok(words)
    }

    /// An unknown editor from `VISUAL` or `EDITOR` gets one, since programs in a terminal are what read those.
    fn needs_terminal(&self, editor: &[String]) -> bool {
        let name = name(editor);
        TERMINAL_EDITORS.contains(&name)
            || FILE_EDITORS.contains(&name)
            || editor.iter().any(|word| word == "-nw" || word == "--tty")
            || (self.chosen.editor.is_empty() && !WINDOWED_EDITORS.contains(&name))
    }
}

fn name(command: &[String]) -> &str {
    command.first().and_then(|program| program.rsplit('/').next()).unwrap_or_default()
}

/// The window's environment, less what is there only for the window. An AppImage's libraries break other programs.
pub fn owners_environment(windows: Environment) -> Environment {
    let mount = windows.get(&OsString::from("APPDIR")).filter(|it| !it.is_empty()).cloned();
    let own = [WINDOWS_OWN, if mount.is_some() { APPIMAGES_OWN } else { &[] }].concat();
    let kept = |(name, value): (OsString, OsString)| {
        let assignment = format!("{}=", name.display());
        if own.iter().any(|start| assignment.starts_with(start)) {
            return None;
        }
        let (Some(mount), Some(text)) = (&mount, value.to_str()) else { return Some((name, value)) };
        let is_inside = |part: &str| Path::new(part).starts_with(mount);
        if !text.split(':').any(is_inside) {
            return Some((name, value));
        }
        let outside: Vec<&str> =
            text.split(':').filter(|part| !part.is_empty() && !is_inside(part)).collect();
        (!outside.is_empty()).then(|| (name, outside.join(":").into()))
    };
    windows.into_iter().filter_map(kept).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(assignments: &[&str]) -> Environment {
        let pairs = assignments.iter().filter_map(|it| it.split_once('='));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    #[track_caller]
    fn check(installed: &'static str, variables: &[&str], editor: &str, expected: &str) {
        let programs = Programs {
            chosen: OpenerCommands { editor: editor.to_owned(), terminal: String::new() },
            environment: environment(variables),
            find: Box::new(move |name| installed.split(' ').find(|it| *it == name).map(String::from)),
        };
        let said = match programs.opening(Opener::Editor, Path::new("/my shop")) {
            Ok(words) => words.join("|".as_ref()).into_string().unwrap(),
            Err(error) => error.message,
        };
        assert_eq!(said, expected);
    }

    #[test]
    fn the_owners_choice_comes_first_then_the_environment_then_what_is_installed() {
        check("code zed idea", &["VISUAL=zed"], "idea 'a b' $HOME", "idea|a b|$HOME|/my shop");
        check("code zed subl", &["VISUAL=zed -n", "EDITOR=subl"], "", "zed|-n|/my shop");
        check("code subl", &["VISUAL=zed", "EDITOR=subl"], "", "subl|/my shop");
        check("vim code", &["EDITOR="], "", "code|/my shop");
    }

    #[test]
    fn an_editor_with_no_window_gets_a_terminal() {
        check("vim xterm gnome-terminal", &[], "", "gnome-terminal|--|vim|.");
        check("nano xterm st", &["TERMINAL=st -f mono"], "", "st|-f|mono|-e|nano");
        check("code odd xterm", &["EDITOR=odd"], "", "xterm|-e|odd|.");
        check("emacs xterm", &[], "emacs -nw", "xterm|-e|emacs|-nw|.");
    }

    #[test]
    fn what_is_missing_is_named() {
        check("xterm", &[], "", "No editor was found.");
        check("vim", &[], "", "No terminal was found.");
        check("code", &[], "idea", "The editor `idea` is not installed, or not on PATH.");
        check("code", &[], "code 'x", "The editor's command has an open quote, or no program.");
    }

    #[test]
    fn what_is_set_only_for_the_window_is_left_behind() {
        let owners = ["PATH=/usr/bin", "TMUX_TMPDIR=/run", "GTK_THEME=Adwaita", "EMPTY="];
        let windows = [&owners[..], &["WEBKIT_DISABLE_DMABUF_RENDERER=1", "TMUX=/s,1,0"]].concat();
        assert_eq!(owners_environment(environment(&windows)), environment(&owners));

        let mounted =
            ["APPDIR=/m", "PATH=/m/bin:/mine", "LD_LIBRARY_PATH=/m/lib:", "GTK_THEME=Adwaita", "DISPLAY=:0"];
        assert_eq!(owners_environment(environment(&mounted)), environment(&["PATH=/mine", "DISPLAY=:0"]));
    }
}
