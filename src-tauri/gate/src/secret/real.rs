//! Whether text holds a real secret, for what is refused or flagged rather than masked. Placeholders pass.

use std::ops::Range;

use super::is_base64;
use super::pairs::{is_plain, next_word, private_keys, run};
use super::value::{has_token_prefix, is_placeholder, looks_random};

/// How the name of a variable, flag or field that holds a secret ends, without its separators.
const NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
];

/// Whether `text` very likely holds a real secret.
pub fn holds_one(text: &str) -> bool {
    let mut words = std::iter::successors(next_word(text, 0), |word| next_word(text, word.end));
    let is_secret = |word: Range<usize>| {
        let found = &text[word.clone()];
        has_token_prefix(found) && !found.contains("_test_") && is_real_token(found)
            || url_password(text, &word).is_some_and(|password| {
                let host = &text[run(text, password.end + 1, is_plain)];
                let is_local = host.starts_with("localhost") || host.starts_with("127.");
                let password = &text[password];
                password != found
                    && !is_placeholder(password)
                    && (!is_local && password.len() >= 6 || looks_random(password))
            })
            || names_one(found) && quoted_value(&text[word.end..]).is_some_and(looks_random)
    };
    words.any(is_secret)
        || private_keys(text).into_iter().any(|body| text[body].split(['\\', '\r', '\n']).any(is_key_line))
}

/// Whether a line of an environment file gives a value to a secret's name.
pub fn sets_one(line: &str) -> bool {
    line.split_once('=').is_some_and(|(name, value)| {
        let value = value.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
        let is_named = names_one(name) || name.ends_with("_KEY") && looks_random(value);
        is_named && !name.starts_with('#') && value.len() >= 6 && !is_placeholder(value)
    })
}

/// Whether a line could be part of a key's base64.
pub fn is_key_line(line: &str) -> bool {
    line.len() >= 20 && is_base64(line)
}

fn names_one(name: &str) -> bool {
    let bare = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    NAMES.iter().any(|ending| bare.ends_with(ending))
}

/// The literal in ` = "value"`, `": "value"` or `: &str = "value"`.
fn quoted_value(after_name: &str) -> Option<&str> {
    let rest = after_name.trim_start_matches(['"', '\'', ']', ' ']).strip_prefix([':', '='])?.trim_start();
    let rest = ["&str", "str", "string"]
        .iter()
        .find_map(|kind| rest.strip_prefix(kind)?.strip_prefix(" ="))
        .unwrap_or(rest);
    let rest = rest.trim_start_matches(['=', '>', ' ']);
    let quote = rest.chars().next().filter(|quote| "\"'`".contains(*quote))?;
    rest[1..].split(quote).next()
}

/// A token's prefix can also start an ordinary name, which has neither capitals nor digits.
fn is_real_token(word: &str) -> bool {
    let has_digit = word.contains(|character: char| character.is_ascii_digit());
    let is_name = word.split(['-', '_', '.']).all(|part| part.len() < 12);
    !is_placeholder(word) && !is_name && (has_digit || word.contains(char::is_uppercase))
}

/// The password in `scheme://user:password@host`, where `user` is the given word.
fn url_password(text: &str, user: &Range<usize>) -> Option<Range<usize>> {
    if !text[..user.start].ends_with("://") || !text[user.end..].starts_with(':') {
        return None;
    }
    let password = run(text, user.end + 1, |character| is_plain(character) && !"@/".contains(character));
    (text[password.end..].starts_with('@') && !password.is_empty()).then_some(password)
}
