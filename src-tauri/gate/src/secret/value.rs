//! What a value's own shape says of it.

use super::words::HOLE;
use crate::shell::listed;

/// How well-known tokens begin, and the shortest that each can be.
const TOKENS: &[(&str, usize)] = &[
    ("sk-", 20),
    ("sk_live_", 16),
    ("sk_test_", 16),
    ("rk_live_", 16),
    ("ghp_", 20),
    ("gho_", 20),
    ("ghs_", 20),
    ("ghu_", 20),
    ("ghr_", 20),
    ("github_pat_", 24),
    ("glpat-", 20),
    ("xoxb-", 16),
    ("xoxp-", 16),
    ("xapp-", 16),
    ("AKIA", 20),
    ("ASIA", 20),
    ("AIza", 35),
    ("npm_", 36),
    ("pypi-", 40),
    ("hf_", 32),
    ("eyJ", 40),
    ("whsec_", 24),
    ("xoxa-", 16),
    ("glrt-", 20),
    ("dckr_pat_", 24),
    ("dop_v1_", 40),
    ("shpat_", 32),
    ("hvs.", 24),
    ("ya29.", 40),
    ("GOCSPX-", 24),
    ("SG.", 60),
    ("AGE-SECRET-KEY-", 40),
];

/// What a value says when it only stands in for a secret.
const PLACEHOLDERS: &[&str] = &[
    "example",
    "changeme",
    "change-me",
    "change_me",
    "placeholder",
    "dummy",
    "fake",
    "sample",
    "your",
    "redacted",
    "xxxx",
    "****",
    "...",
];

/// Values that set a switch, or name a kind of secret and not one.
const SETTINGS: &str = "true false yes no on off none null nil undefined auto required optional value str string \
    argon2 argon2id pbkdf2 sha256 sha512 base64 oauth2 ed25519 hs256 rs256";
const UNITS: &str = "ms s sec secs seconds m min mins minutes h hr hrs hours d day days k kb mb px rem bit bits \
    bytes chars characters digits";

pub fn has_token_prefix(word: &str) -> bool {
    TOKENS.iter().any(|(start, shortest)| word.len() >= *shortest && word.starts_with(start))
}

/// A token's prefix can also start a name made of words, as in `sk-learn-upgrade-notes`.
pub fn is_token(word: &str) -> bool {
    let is_unbroken =
        |part: &str| part.len() >= 20 || part.len() >= 12 && part.contains(|it: char| !it.is_lowercase());
    has_token_prefix(word) && (word.split(['-', '_', '.']).any(is_unbroken) || is_generated(word))
}

pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    value.starts_with(['$', '%', '<'])
        || value.contains(['{', ' '])
        || matches!(lower.as_str(), "password" | "passwd" | "secret" | "token" | "postgres")
        || PLACEHOLDERS.iter().any(|word| lower.contains(word))
        || lower.split(|character: char| !character.is_ascii_alphabetic()).any(|word| word == "test")
}

/// Whether letters, capitals, digits and signs alternate as they don't in words.
pub fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let letters: Vec<_> =
        value.bytes().filter(|byte| !b"-_./:".contains(byte)).map(|byte| class(&byte)).collect();
    let changes = letters.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let is_mixed = if has_digit { changes >= 4 } else { changes * 2 >= value.len() && value.len() >= 20 };
    value.len() >= 8 && is_mixed && !value.contains("://") && !is_placeholder(value)
}

/// What a machine would make up, unlike `colorBgPrimary500`.
pub fn is_generated(value: &str) -> bool {
    let capitals = value.bytes().skip(1).filter(u8::is_ascii_uppercase).count();
    let is_base64 = value.len() >= 12
        && capitals * 4 >= value.len()
        && value.contains(char::is_lowercase)
        && super::is_base64(value);
    is_base64 && capitals * 3 >= value.len() || (looks_random(value) || is_base64) && !is_made_of_words(value)
}

fn is_made_of_words(value: &str) -> bool {
    let numbers = value.split(|it: char| !it.is_ascii_digit()).filter(|run| !run.is_empty()).count();
    let words = super::name::parts(value);
    numbers <= 1 && words.iter().map(String::len).sum::<usize>() >= 4 * words.len().max(1)
}

/// What a person or a machine would make up, and no sentence would hold.
pub fn is_made_up(value: &str) -> bool {
    let has_sign = value
        .trim_end_matches(['!', '.'])
        .contains(|it: char| it.is_ascii_digit() || "!@#%^&*+".contains(it));
    let is_mixed = value.len() >= 6 && has_sign && value.contains(char::is_alphabetic);
    !value.contains(char::is_whitespace) && (is_mixed || is_generated(value))
}

/// Whether it is no secret whatever its name: a switch, an amount, a path, a reference, or code.
pub fn is_harmless(value: &str) -> bool {
    let unit = value.trim_start_matches(|it: char| it.is_ascii_digit());
    let digits = value.len() - unit.len();
    let is_amount = (1..=3).contains(&digits) && unit.is_empty() || digits > 0 && listed(UNITS, unit);
    let is_path = ["/", "./", "../", "~/", "@/", "@.", "file:"].iter().any(|start| value.starts_with(start))
        && !is_generated(value)
        || value.starts_with(HOLE) && value.trim_start_matches(HOLE).starts_with('/');
    is_amount
        || is_path
        || is_reference(value)
        || may_run(value)
        || !value.contains(|it: char| it.is_alphanumeric() || it == HOLE)
        || value.len() <= 9 && listed(SETTINGS, &value.to_ascii_lowercase())
}

/// `$TOKEN`, `${{ secrets.TOKEN }}` or `<token>`, for something else to fill in.
fn is_reference(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
            && !(name.contains(char::is_lowercase) && name.contains(|it: char| it.is_ascii_digit()))
    };
    value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with("{{")
        || [('<', '>'), ('{', '}'), ('%', '%')].iter().any(|(open, close)| {
            value.strip_prefix(*open).and_then(|it| it.strip_suffix(*close)).is_some_and(|it| !is_made_up(it))
        })
}

/// Quoted here, it is a substitution to whichever shell or script reads it next.
fn may_run(value: &str) -> bool {
    ["$(", "${", "#{"].iter().any(|start| value.contains(start)) || value.matches('`').count() > 1
}

/// `server.pem` or `id_ed25519`, where a key's file is wanted.
pub fn is_file_name(value: &str) -> bool {
    let is_extension = |it: &str| (2..=4).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_lowercase());
    value.starts_with("id_") || value.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}
