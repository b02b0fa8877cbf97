//! What the name of a variable, flag, header or field says of its value.

use super::value::{is_file_name, is_generated, is_harmless, is_made_up};
use super::{Setting, words::HOLE};
use crate::shell::listed;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// Such as `password` or `api_key`.
    Sure,
    /// Such as `token`, which prose also uses for other things.
    Likely,
    /// Such as `key`, which commands too use for other things.
    Possible,
}

/// Each name that [`kind`] knows holds one of these.
pub const STEMS: &[&str] = &[
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "bearer",
    "jwt",
    "psk",
    "pat",
    "cred",
    "salt",
    "sig",
    "cookie",
    "sessionid",
];
const SURE_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "masterkey",
    "secretkeybase",
    "secretstring",
    "secretvalue",
    "apitoken",
    "authtoken",
    "accesstoken",
    "refreshtoken",
];
/// What a key or a token is of, when it unlocks nothing. `s` is all the letters of `S3`.
pub const OPEN: &str = "public pub publishable primary foreign sort partition cache s object idempotency design page \
    next continuation eos bos pad max";
/// A name that starts so is a switch, as `--no-password` and `--with-token` are.
const SWITCHES: &str = "no with without ask prompt show print skip use has is need needs require generate";
/// A name that ends so tells of a secret, and does not hold it.
const ABOUT: &str = "file path dir name names id ids arn url uri command cmd type ref version stdin fd env helper \
    length ttl hash sha digest";

impl Kind {
    pub fn holds(self, value: &str, setting: Setting) -> bool {
        !is_harmless(value)
            && match (self, setting) {
                (Self::Sure, Setting::Command) => true,
                (Self::Sure, Setting::Prose) => is_made_up(value),
                _ if is_file_name(value) => false,
                (Self::Likely, Setting::Command) => true,
                (Self::Possible, Setting::Prose) => value.len() >= 16 && is_generated(value),
                _ => is_generated(value) && !value.contains(HOLE),
            }
    }
}

pub fn kind(name: &str) -> Option<Kind> {
    if name.len() > 128 {
        return None;
    }
    let parts = parts(name);
    let (last, before) = parts.split_last()?;
    let (last, whole) = (last.as_str(), parts.concat());
    let is_qualified = !before.is_empty();
    let is_open = || before.last().is_some_and(|it| listed(OPEN, it));
    let kind = match last {
        _ if SURE_ENDINGS.iter().any(|ending| whole.ends_with(ending)) => Kind::Sure,
        "sshpass" | "pgpass" | "dbpass" | "requirepass" | "masterauth" | "storepass" | "keypass" => {
            Kind::Sure
        }
        "pass" | "pwd" | "pw" if is_qualified && is_variable(name) => Kind::Sure,
        "pwd" if name == "PWD" => Kind::Possible,
        "pass" | "pwd" | "pw" | "bearer" | "jwt" | "psk" | "passcode" => Kind::Likely,
        _ if last.ends_with("token") && !is_open() => Kind::Likely,
        "key" | "token" if is_open() => return None,
        "key" | "auth" | "pat" if is_qualified && is_variable(name) => Kind::Likely,
        "key" | "keys" | "auth" | "pat" | "credential" | "credentials" | "creds" | "salt" | "sig"
        | "signature" | "cookie" | "sessionid" | "secrets" => Kind::Possible,
        _ if before.iter().any(|it| matches!(it.as_str(), "secret" | "password" | "token" | "key"))
            && !listed(ABOUT, last) =>
        {
            Kind::Possible
        }
        _ => return None,
    };
    let is_switch = is_qualified && listed(SWITCHES, &parts[0]);
    Some(if is_switch { Kind::Possible } else { kind })
}

/// Written as the environment's variables are.
pub fn is_variable(name: &str) -> bool {
    name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
}

/// Its words in lower case, whether signs, digits or capitals part them.
pub fn parts(name: &str) -> Vec<String> {
    let (mut parts, mut previous) = (Vec::<String>::new(), ' ');
    for character in name.chars() {
        if character.is_ascii_alphabetic() {
            let goes_on = previous.is_ascii_uppercase()
                || previous.is_ascii_lowercase() && character.is_ascii_lowercase();
            match parts.last_mut().filter(|_| goes_on) {
                Some(part) => part.push(character.to_ascii_lowercase()),
                None => parts.push(character.to_ascii_lowercase().into()),
            }
        }
        previous = character;
    }
    parts
}
