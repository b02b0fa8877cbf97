//! Masks secrets in text that is about to be stored.
//!
//! This runs before every tool call, so it scans words rather than compile patterns. Only plain words are
//! ever masked, never shell syntax: an owner reading a masked command still sees all that it would run.

use std::ops::Range;

const MASK: &str = "[masked]";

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
];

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

pub fn mask(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in find(text) {
        if secret.end > copied {
            if secret.start >= copied {
                masked.push_str(&text[copied..secret.start]);
                masked.push_str(MASK);
            }
            copied = secret.end;
        }
    }
    masked + &text[copied..]
}

/// A masked, one-line start of `text`, at a cost that does not grow with the rest.
pub fn excerpt(text: &str, bytes: usize) -> String {
    let start = &text[..text.floor_char_boundary(bytes + 512)];
    crate::text::clip(&crate::text::one_line(&mask(start)), bytes)
}

/// Whether `text` very likely holds a real secret. Masking errs the other way, and also hides placeholders.
pub fn holds_one(text: &str) -> bool {
    let mut words = std::iter::successors(next_word(text, 0), |word| next_word(text, word.end));
    let is_secret = |word: Range<usize>| {
        let found = &text[word.clone()];
        is_token(found) && !found.contains("_test_") && is_real_token(found)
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
    line.len() >= 20
        && line.chars().all(|character| character.is_ascii_alphanumeric() || "+/=".contains(character))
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

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_lowercase();
    value.starts_with(['$', '%', '<'])
        || value.contains(['{', ' '])
        || matches!(lower.as_str(), "password" | "passwd" | "secret" | "token" | "postgres")
        || PLACEHOLDERS.iter().any(|word| lower.contains(word))
        || lower.split(|character: char| !character.is_ascii_alphabetic()).any(|word| word == "test")
}

/// A token's prefix can also start an ordinary name, which has neither capitals nor digits.
fn is_real_token(word: &str) -> bool {
    let has_digit = word.contains(|character: char| character.is_ascii_digit());
    let is_name = word.split(['-', '_', '.']).all(|part| part.len() < 12);
    !is_placeholder(word) && !is_name && (has_digit || word.contains(char::is_uppercase))
}

/// Whether letters, capitals, digits and signs alternate as they don't in words.
fn looks_random(value: &str) -> bool {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let letters: Vec<_> =
        value.bytes().filter(|byte| !b"-_./:".contains(byte)).map(|byte| class(&byte)).collect();
    let changes = letters.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let has_digit = value.contains(|character: char| character.is_ascii_digit());
    let is_mixed = if has_digit { changes >= 4 } else { changes * 2 >= value.len() && value.len() >= 20 };
    value.len() >= 8 && is_mixed && !value.contains("://") && !is_placeholder(value)
}

fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = private_keys(text);
    let mut at = 0;
    while let Some(word) = next_word(text, at) {
        at = word.end;
        let found = if is_token(&text[word.clone()]) {
            Some(word)
        } else {
            url_password(text, &word).or_else(|| named_value(text, &word))
        };
        if let Some(secret) = found {
            at = secret.end;
            secrets.push(secret);
        }
    }
    secrets.sort_by_key(|secret| secret.start);
    secrets
}

fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let in_word = |character: char| character.is_ascii_alphanumeric() || "_-.".contains(character);
    let start = from + text[from..].find(in_word)?;
    Some(run(text, start, in_word))
}

fn run(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(|character| !belongs(character)).map_or(text.len(), |length| start + length)
}

fn is_plain(character: char) -> bool {
    !character.is_whitespace() && !"\"'`$;&|<>(){}[],\\".contains(character)
}

fn is_token(word: &str) -> bool {
    TOKENS.iter().any(|(start, shortest)| word.starts_with(start) && word.len() >= *shortest)
}

/// The password in `scheme://user:password@host`, where `user` is the given word.
fn url_password(text: &str, user: &Range<usize>) -> Option<Range<usize>> {
    if !text[..user.start].ends_with("://") || !text[user.end..].starts_with(':') {
        return None;
    }
    let password = run(text, user.end + 1, |character| is_plain(character) && !"@/".contains(character));
    (text[password.end..].starts_with('@') && !password.is_empty()).then_some(password)
}

/// The value in `API_KEY=value`, `"password": "value"`, `--token value` or `Bearer value`.
fn named_value(text: &str, name: &Range<usize>) -> Option<Range<usize>> {
    let word = &text[name.clone()];
    let gap = run(text, name.end, |character| " \"'=:".contains(character));
    let between = &text[gap.clone()];
    let is_scheme = matches!(word, "Bearer" | "Basic") && between == " ";
    if between.is_empty() || !(is_scheme || names_one(word)) {
        return None;
    }
    let value = run(text, gap.end, is_plain);
    let found = &text[value.clone()];
    // Prose also says "token: expired" and "Basic tests pass", so there the value must look made up.
    let looks_made_up = found.len() >= 6 && found.contains(|character: char| character.is_ascii_digit());
    let is_secret = if between.starts_with('=') {
        !between.contains(' ')
    } else if word.starts_with("--") {
        !found.starts_with('-')
    } else if between.contains([':', '=']) {
        looks_made_up || between.ends_with(['"', '\''])
    } else {
        is_scheme && (looks_made_up || found.len() >= 16)
    };
    (is_secret && !found.is_empty()).then_some(value)
}

/// The lines of base64 that follow a PEM header for a private key.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    const HEADER_END: &str = "PRIVATE KEY-----";
    let in_body = |character: char| character.is_ascii_alphanumeric() || "+/=\r\n\\".contains(character);
    text.match_indices(HEADER_END)
        .map(|(at, _)| run(text, at + HEADER_END.len(), in_body))
        .filter(|body| text[body.clone()].lines().any(|line| line.len() >= 20))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::mask;

    #[test]
    fn secrets_are_masked_and_the_rest_is_kept() {
        let token = format!("ghp_{}", "a1".repeat(18));
        for (text, expected) in [
            (format!("echo {token} | gh auth login").as_str(), "echo [masked] | gh auth login"),
            ("PGPASSWORD=hunter psql", "PGPASSWORD=[masked] psql"),
            ("export API_KEY=\"abc/def+1\"; run", "export API_KEY=\"[masked]\"; run"),
            ("login --password hunter --verbose", "login --password [masked] --verbose"),
            ("{\"client_secret\": \"abc\"}", "{\"client_secret\": \"[masked]\"}"),
            ("-H 'Authorization: Bearer abc123def'", "-H 'Authorization: Bearer [masked]'"),
            ("psql postgres://app:s3cr!t@db/shop", "psql postgres://app:[masked]@db/shop"),
            (
                "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEF\n-----END PRIVATE KEY-----",
                "-----BEGIN PRIVATE KEY-----[masked]-----END PRIVATE KEY-----",
            ),
        ] {
            assert_eq!(mask(text), expected);
        }
    }

    #[test]
    fn prose_and_shell_syntax_are_never_hidden() {
        for text in [
            "The token: expired again. Basic tests pass, max_tokens=100",
            "TOKEN=$(git push --force)",
            "TOKEN= git push --force",
            "curl http://localhost:8080/health",
            "git checkout task-with-a-rather-long-name",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
