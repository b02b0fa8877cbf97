//! The owner's desktop options. Starting at login is a file that the desktop reads, so that file is its only record.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use watchbill_core::{
    Code, Error, Result,
    desktop::{self, DesktopOptions},
    event::Topic,
};

use crate::{Estate, files, site, store::Keep, window::Window};

const OPTIONS: &str = "desktop_options";

impl Estate {
    pub fn desktop_options(&self) -> Result<DesktopOptions> {
        Ok(self.db.get(OPTIONS)?.unwrap_or_default())
    }

    pub fn set_desktop_options(&self, _: &Window, options: DesktopOptions) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            tx.set(OPTIONS, &options)?;
            tx.estate_event(Topic::Desktop, "The desktop options were set")
        })
    }

    pub fn starts_at_login(&self) -> bool {
        fs::read_to_string(self.login_file()).is_ok_and(|entry| !desktop::is_switched_off(&entry))
    }

    pub fn set_start_at_login(&self, _: &Window, on: bool) -> Result<()> {
        if self.site.is_stage {
            return Err(Code::Refused.because("This is the demo.", "Leave it to start Watchbill at login."));
        }
        let file = self.login_file();
        if on {
            let estate = self.site.is_moved.then(|| as_text(&self.site.estate)).transpose()?;
            let program = site::lasting_path("watchbill-desktop")?;
            files::replace(&file, &desktop::login_entry(as_text(&program)?, estate))?;
        } else if let Err(cause) = fs::remove_file(&file)
            && cause.kind() != io::ErrorKind::NotFound
        {
            return Err(Error::io("remove", &file, cause));
        }
        self.db.write(Keep::Activity, |tx| tx.estate_event(Topic::Desktop, "Starting at login was set"))
    }

    fn login_file(&self) -> PathBuf {
        let name = match self.site.is_moved {
            true => format!("watchbill-{}.desktop", self.site.fingerprint()),
            false => "watchbill.desktop".to_owned(),
        };
        dirs::config_dir().unwrap_or_else(|| self.site.user.home.join(".config")).join("autostart").join(name)
    }
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Code::Invalid.because(
            format!("{} is not UTF-8, so a desktop entry can't name it.", path.display()),
            "Rename that folder, then try again.",
        )
    })
}
