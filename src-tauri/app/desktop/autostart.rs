//! Starting at login. That is a file which the desktop reads, so the file is its only record.
//!
//! auto-launch would write no `TryExec`, quote no path, and heed neither `XDG_CONFIG_HOME` nor an entry switched off.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use watchbill_core::{Code, Error, Result, desktop};
use watchbill_estate::Site;

pub fn starts_at_login(site: &Site) -> bool {
    fs::read_to_string(login_file(site)).is_ok_and(|entry| !desktop::is_switched_off(&entry))
}

/// With no program, nothing starts at login.
pub fn set_start_at_login(site: &Site, program: Option<&Path>) -> Result<()> {
    if site.is_stage {
        return Err(Code::Refused.because("This is the demo.", "Leave it to start Watchbill at login."));
    }
    let file = login_file(site);
    let Some(program) = program else {
        return match fs::remove_file(&file) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("remove", &file, cause)),
            _ => Ok(()),
        };
    };
    let estate = site.is_moved.then(|| as_text(&site.estate)).transpose()?;
    replace(&file, &desktop::login_entry(as_text(program)?, estate))
        .map_err(|cause| Error::io("write", &file, cause))
}

fn replace(file: &Path, entry: &str) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(entry.as_bytes())?;
    Ok(draft.persist(file).map(drop)?)
}

fn login_file(site: &Site) -> PathBuf {
    let name = match site.is_moved {
        true => format!("watchbill-{}.desktop", site.fingerprint()),
        false => "watchbill.desktop".to_owned(),
    };
    dirs::config_dir().unwrap_or_else(|| site.user.home.join(".config")).join("autostart").join(name)
}

fn as_text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Code::Invalid.because(
            format!("{} is not UTF-8, so a desktop entry can't name it.", path.display()),
            "Rename that folder, then try again.",
        )
    })
}
