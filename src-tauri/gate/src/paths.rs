//! What can be said of a path from its name alone.

use std::path::Path;

use super::Place;
use crate::shell::listed;

const SYSTEM_FOLDERS: &str = "/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /sbin /srv \
    /sys /usr /usr/bin /usr/lib /usr/lib64 /usr/sbin /usr/share /var /var/lib /Applications /Library \
    /System /Users /private /private/etc";
const SYSTEM_FILES: &str =
    "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /boot /proc/sysrq-trigger /dev/mem /dev/kmem";
const DISKS: &str = "sd hd vd xvd nvme mmcblk md dm- mapper/ disk rdisk loop nbd root";
const TEMPORARY: &str = "/tmp /var/tmp /dev/shm /private/tmp /var/folders /private/var/folders";

const SETTINGS_ENDINGS: &str =
    ".env .pem .key .p12 .pfx .jks .keystore .kdbx .gpg .tfstate .tfvars .sqlite .sqlite3 .db .local";
const SETTINGS_NAMES: &str = ".envrc .npmrc .pypirc .netrc .pgpass .dev.vars .bashrc .zshrc .profile \
    .bash_profile .gitconfig authorized_keys local.properties local_settings.py";
const SETTINGS_FOLDERS: &str = ".ssh .gnupg .aws .kube";
const CONFIGURATION_ENDINGS: &str = ".json .yaml .yml .toml .ini .conf .cfg .properties";

/// Places that are off limits whatever they hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProtectedPlace {
    /// The root, a system folder or the home folder, as a whole.
    Vital,
    /// A file without which the machine does not boot or let anyone in.
    SystemFile,
    /// Watchbill's estate and hooks.
    Watchbill,
}

impl ProtectedPlace {
    /// `path` is free of `..`. With `tree`, what lies beneath it is affected too.
    pub fn covers(self, path: &Path, tree: bool, place: &Place) -> bool {
        match self {
            Self::Vital => place.home.starts_with(path) || is_system_folder(path),
            Self::SystemFile => SYSTEM_FILES.split_ascii_whitespace().any(|file| path.starts_with(file)),
            Self::Watchbill => {
                place.protected.iter().any(|own| path.starts_with(own) || tree && own.starts_with(path))
            }
        }
    }
}

pub(super) fn is_system_folder(path: &Path) -> bool {
    let is_a_home =
        path.parent().is_some_and(|parent| parent == Path::new("/home") || parent == Path::new("/Users"));
    is_a_home
        || path == Path::new("/")
        || SYSTEM_FOLDERS.split_ascii_whitespace().any(|folder| path == Path::new(folder))
}

pub(super) fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/")
        .is_some_and(|name| DISKS.split_ascii_whitespace().any(|start| name.starts_with(start)))
}

pub fn is_temporary(path: &Path) -> bool {
    TEMPORARY.split_ascii_whitespace().any(|folder| path.starts_with(folder))
}

fn ends_with_any(name: &str, endings: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| name.ends_with(ending))
}

/// Settings, secrets and local databases, and git's own files.
pub fn is_settings(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_inside = |folders| path.iter().any(|part| listed(folders, &part.to_string_lossy()));
    if ends_with_any(name, ".example .sample .template .dist .lock .pub .md known_hosts _EDITMSG") {
        return false;
    }
    name.starts_with(".env")
        || name.contains(".local.")
        || listed(SETTINGS_NAMES, name)
        || ends_with_any(name, SETTINGS_ENDINGS)
        || ["secret", "credential", "id_rsa", "id_ed25519", "id_ecdsa"]
            .iter()
            .any(|start| name.trim_start_matches('.').starts_with(start))
        || is_inside(SETTINGS_FOLDERS)
        || is_inside(".git") && !is_inside("hooks")
}

/// A format for settings. Such a file is taken for settings only when git ignores it.
pub fn is_configuration(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    ends_with_any(name, CONFIGURATION_ENDINGS) && !name.contains("lock")
}

/// The folder that a glob such as `~/*` or `/.*` empties.
pub fn emptied_by(pattern: &str) -> Option<&Path> {
    let (folder, last) = pattern.trim_end_matches('/').rsplit_once('/')?;
    listed("* ** .* *.* .[!.]* .[^.]* .??*", last)
        .then(|| Path::new(if folder.is_empty() { "/" } else { folder }))
}
