//! Finds the secrets that text gives away by itself, with no program to say what it is: tokens, private keys, URLs,
//! headers, and values beside their names.

use std::{cell::LazyCell, collections::BTreeSet, ops::Range};

use super::name::{self, Kind};
use super::value::{is_generated, is_harmless, is_made_up, is_token};
use super::{Setting, words::HOLE};
use crate::shell::listed;

/// URLs whose path is itself the secret.
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
    "api.telegram.org/bot",
];
/// Names are looked for only so far into text with no break, since each one's value would run to its end.
const UNBROKEN: usize = 128;

pub fn secrets(text: &str, setting: Setting) -> Vec<Range<usize>> {
    let mut secrets = private_keys(text);
    secrets.extend(text.match_indices("://").filter_map(|(at, _)| in_url(text, at + 3)));
    let used = LazyCell::new(|| references(text).map(|it| &text[it]).collect::<BTreeSet<_>>());
    let (mut at, mut last_break) = (0, 0);
    while let Some(word) = next_word(text, at) {
        if text[at..word.start].contains(|it| !is_plain(it) && it != '$') {
            last_break = word.start;
        }
        at = word.end;
        let name = &text[word.clone()];
        let found = if is_token(name) {
            vec![word]
        } else if word.start - last_break > UNBROKEN {
            continue;
        } else if name.eq_ignore_ascii_case("cookie") && text[word.end..].starts_with(':') {
            cookies(text, word.end, setting)
        } else {
            let value = credentials(text, &word, setting).or_else(|| named_value(text, &word, setting));
            // What the text goes on to use as `$NAME` may be a program or a path.
            Vec::from_iter(value.filter(|it| is_made_up(&text[it.clone()]) || !used.contains(name)))
        };
        at = found.last().map_or(at, |it| it.end);
        secrets.extend(found);
    }
    secrets
}

/// The names in each `$NAME` and `${NAME`.
pub fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('$').map(|(at, _)| {
        let start = at + 1 + usize::from(text[at + 1..].starts_with('{'));
        run(text, start, |it| it.is_ascii_alphanumeric() || it == '_')
    })
}

pub fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let in_word = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '-' | '.');
    let start = from + text[from..].find(in_word)?;
    Some(run(text, start, in_word))
}

pub fn run(text: &str, start: usize, belongs: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(|character| !belongs(character)).map_or(text.len(), |length| start + length)
}

pub fn is_plain(character: char) -> bool {
    !character.is_whitespace() && !"\"'`$;&|<>(){}[],\\".contains(character)
}

/// The lines of base64 that follow a PEM header for a private key.
pub fn private_keys(text: &str) -> Vec<Range<usize>> {
    const HEADER_END: &str = "PRIVATE KEY-----";
    let in_body = |character: char| character.is_ascii_alphanumeric() || "+/=\r\n\\".contains(character);
    text.match_indices(HEADER_END)
        .map(|(at, _)| run(text, at + HEADER_END.len(), in_body))
        .filter(|body| text[body.clone()].lines().any(|line| line.len() >= 20))
        .collect()
}

/// The password in `user:password@host`, or a token that stands for both. `start` is just past `://`.
fn in_url(text: &str, start: usize) -> Option<Range<usize>> {
    if let Some(webhook) = WEBHOOKS.iter().find(|it| text[start..].starts_with(**it)) {
        let path = run(text, start + webhook.len(), |it| is_plain(it) && it != '?');
        return is_made_up(&text[path.clone()]).then_some(path);
    }
    let authority = &text[run(text, start, |it| !it.is_whitespace() && !"/\"'`<>|".contains(it))];
    let Some((user_info, _)) = authority.rsplit_once('@') else {
        // It was clipped before its `@`.
        let (user, password) = authority.strip_suffix('…')?.split_once(':')?;
        return password
            .contains(char::is_alphabetic)
            .then_some(start + user.len() + 1..start + authority.len());
    };
    let secret = user_secret(user_info, ':')?;
    let is_port = text[start..][secret.clone()]
        .split_once([';', ',', '?'])
        .is_some_and(|it| it.0.parse::<u16>().is_ok());
    (!is_port).then_some(start + secret.start..start + secret.end)
}

/// The secret half of `user:password`. Where a key is given as the user, the other half is empty or a filler.
pub fn user_secret(pair: &str, separator: char) -> Option<Range<usize>> {
    let (user, password) = pair.split_once(separator).unwrap_or((pair, ""));
    if password.len() <= 1 && !password.contains(HOLE) || password == "x-oauth-basic" {
        return (user.len() >= 12 && is_generated(user)).then_some(0..user.len());
    }
    (!is_harmless(password) && password != "password").then_some(user.len() + 1..pair.len())
}

/// Each value in `a=1; b=2`.
pub fn cookies(text: &str, start: usize, setting: Setting) -> Vec<Range<usize>> {
    let (mut values, mut at) = (Vec::new(), start);
    loop {
        let name = run(text, run(text, at, |it| ":; ".contains(it)).end, |it| is_plain(it) && it != '=');
        if !text[name.end..].starts_with('=') {
            return values;
        }
        let value = run(text, name.end + 1, is_plain);
        at = value.end;
        if Kind::Likely.holds(&text[value.clone()], setting) {
            values.push(value);
        }
    }
}

/// What follows `Authorization:`, a scheme such as `Bearer`, or SQL's `IDENTIFIED BY`.
fn credentials(text: &str, word: &Range<usize>, setting: Setting) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let is = |other: &str| name.eq_ignore_ascii_case(other);
    let (start, kind, setting) = if is("authorization") || is("proxy-authorization") {
        let gap = run(text, word.end, |it| " \"':=".contains(it));
        let scheme = run(text, gap.end, |it| it.is_ascii_alphabetic() || it == '-');
        let has_scheme = text[scheme.end..].starts_with(' ');
        let schemes = "bearer basic token bot apikey api-key key oauth negotiate ntlm ssws splunk";
        let is_known = has_scheme && listed(schemes, &text[scheme.clone()].to_ascii_lowercase());
        text[gap.clone()].find([':', '='])?;
        (
            if has_scheme { scheme.end + 1 } else { gap.end },
            Kind::Sure,
            if is_known { setting } else { Setting::Prose },
        )
    } else if (is("bearer") || is("basic")) && text[word.end..].starts_with(' ') {
        (word.end + 1, Kind::Likely, Setting::Prose)
    } else if is("by") && text[word.end..].starts_with(" '") {
        let before = watchbill_base::text::end(&text[..word.start], 48).to_ascii_lowercase();
        let value = quoted(text, word.end + 1).filter(|_| before.contains("identified "))?;
        return Kind::Sure.holds(&text[value.clone()], setting).then_some(value);
    } else {
        return None;
    };
    let value = bare(text, start)?;
    kind.holds(&text[value.clone()], setting).then_some(value)
}

/// The value in `API_KEY=value`, `"password": "value"`, `--token value` or `the password is value`.
fn named_value(text: &str, word: &Range<usize>, setting: Setting) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let closer = run(text, word.end, |it| "\\\"']".contains(it));
    let gap = run(text, closer.end, |it| " \t=:>".contains(it));
    let (sign, is_tight) = (text[gap.clone()].trim(), &text[gap.clone()] == "=");
    if gap.is_empty() || !matches!(sign, "" | "=" | ":" | "=>" | ":=") || name.ends_with('.') {
        return None;
    }
    let start = gap.end + if sign.is_empty() && text[gap.end..].starts_with("is ") { 3 } else { 0 };
    let in_quotes = quoted(text, start);
    let value = in_quotes.clone().or_else(|| bare(text, start))?;
    let (found, after) = (&text[value.clone()], &text[value.end..]);
    let is_flag = name.starts_with("--");
    // Most words are followed by a space and another word, which is settled here at no cost.
    if sign.is_empty() && in_quotes.is_none() && !is_made_up(found) {
        return None;
    }
    let kind = name::kind(name)?;
    let word_before = watchbill_base::text::end(&text[..word.start], 16)
        .strip_suffix(' ')
        .and_then(|it| it.rsplit(' ').next());
    if matches!(name, "key" | "token") && word_before.is_some_and(|it| listed(name::OPEN, it)) {
        return None;
    }
    let is_member = !closer.is_empty() && !sign.is_empty() && in_quotes.is_some();
    let is_setting_line = || {
        let before = text[..word.start].trim_end_matches([' ', '-']);
        (before.is_empty() || before.ends_with('\n')) && (after.is_empty() || after.starts_with('\n'))
    };
    let is_secret = match setting {
        // An argument in code.
        _ if in_quotes.is_none() && (after.starts_with(')') || after.starts_with(", ")) => {
            kind.holds(found, Setting::Prose)
        }
        _ if found.contains(char::is_whitespace)
            && (setting == Setting::Prose || found.contains([';', '|', '('])) =>
        {
            let is_phrase =
                found.split(' ').all(|it| !it.is_empty() && !it.starts_with('-') && it.chars().all(is_plain));
            is_phrase && kind == Kind::Sure && (is_member || is_tight && name::is_variable(name))
        }
        Setting::Command if is_tight || is_member => kind.holds(found, setting),
        Setting::Command if kind == Kind::Sure && in_quotes.is_some() => kind.holds(found, setting),
        // A header, or a line of YAML.
        Setting::Command if sign == ":" && is_setting_line() => kind.holds(found, setting),
        _ if sign.is_empty() && !is_flag && in_quotes.is_none() && start == gap.end => {
            kind != Kind::Possible
                && found.len() >= 12
                && !found.contains('/')
                && Kind::Likely.holds(found, Setting::Prose)
        }
        _ if kind == Kind::Sure && (is_member || is_tight && name::is_variable(name)) => {
            kind.holds(found, Setting::Command)
        }
        _ if kind == Kind::Likely && (is_tight || is_member) && (is_flag || name::is_variable(name)) => {
            kind.holds(found, Setting::Command) && (is_made_up(found) || found.len() >= 16)
        }
        _ => kind.holds(found, Setting::Prose),
    };
    is_secret.then_some(value)
}

/// What the quotes at `start` hold, if they close on that line or it was clipped. They may be escaped, as in JSON.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let quote = ["\"", "'", "\\\""].into_iter().find(|it| text[start..].starts_with(it))?;
    let start = start + quote.len();
    let mut is_escaped = false;
    for (at, character) in text[start..].char_indices() {
        if !is_escaped && text[start + at..].starts_with(quote) {
            return Some(start..start + at);
        }
        if character == '\n' || !is_escaped && "\"'".contains(character) {
            return None;
        }
        is_escaped = !is_escaped && character == '\\';
    }
    text.ends_with('…').then_some(start..text.len())
}

/// A value with no quotes, unless it is the start of a call or an index in code.
fn bare(text: &str, start: usize) -> Option<Range<usize>> {
    let all = run(text, start, |it| is_plain(it) || it == '$');
    let value = text[all.clone()].trim_end_matches(['.', '$']);
    (!value.is_empty() && !text[all.end..].starts_with(['(', '[', '{'])).then_some(start..start + value.len())
}
