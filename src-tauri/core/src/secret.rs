//! Masks secrets in text that is about to be stored.
//!
//! This runs before every tool call, so it scans words rather than compile patterns. Only plain words are
//! ever masked, never shell syntax: an owner reading a masked command still sees all that it would run.

use std::ops::Range;

pub const MASK: &str = "[masked]";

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
    let bare: String = word.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let is_scheme = matches!(word, "Bearer" | "Basic") && between == " ";
    if between.is_empty() || !(is_scheme || NAMES.iter().any(|ending| bare.ends_with(ending))) {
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
