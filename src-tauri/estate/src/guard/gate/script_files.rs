//! Reads the scripts, recipes and SQL that a command runs, for the parser.

use std::{fs::File, io::Read, path::Path};

use rustix::fs::{Mode, OFlags};
use watchbill_gate::MAX_FILE_BYTES;

use super::repository::checkout_of;

const INSTALLED: [&str; 7] = ["/bin", "/sbin", "/usr", "/opt/homebrew", "/nix", "/dev", "/proc"];
/// A compiled program has a zero byte this early.
const SNIFFED_BYTES: u64 = 512;

pub(super) fn read(path: &Path, cwd: &Path, home: &Path) -> Option<String> {
    // Opening a device can do something by itself.
    if is_installed(path, cwd, home) || !path.is_file() {
        return None;
    }
    // Nor does it wait, should a FIFO have taken the file's place since.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let mut bytes = Vec::new();
    (&file).take(SNIFFED_BYTES).read_to_end(&mut bytes).ok().filter(|_| !bytes.contains(&0))?;
    file.take(MAX_FILE_BYTES as u64 - SNIFFED_BYTES).read_to_end(&mut bytes).ok()?;
    if bytes.len() == MAX_FILE_BYTES {
        // Half a line could name another path.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n')?);
    }
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A tool such as `~/.nvm/nvm.sh` is judged by its name and arguments, as it would be if it were compiled.
fn is_installed(path: &Path, cwd: &Path, home: &Path) -> bool {
    let is_hidden =
        path.strip_prefix(home).is_ok_and(|rest| rest.as_os_str().as_encoded_bytes().starts_with(b"."));
    let is_tool = is_hidden || INSTALLED.iter().any(|folder| path.starts_with(folder));
    let is_projects = || {
        let top = checkout_of(cwd).unwrap_or(cwd);
        path.starts_with(top) && !home.starts_with(top)
    };
    is_tool && !is_projects() || path.parent().is_some_and(|folder| folder.ends_with("node_modules/.bin"))
}
