//! Masks secrets in text that is about to be stored.
//!
//! In a command, a word's place says that it is a secret, whatever it looks like. In prose the same names are also
//! plain words, so there the value itself must look like one. This runs before every tool call, so it scans and
//! compiles no pattern.

mod command;
mod name;
mod pairs;
mod programs;
mod real;
#[cfg(test)]
mod tests;
mod value;
mod words;

use std::ops::Range;

use watchbill_base::text;

use crate::shell;

pub use self::real::{holds_one, is_key_line, sets_one};

pub const MASK: &str = "[masked]";
/// How far past an excerpt's end is read. What a word is for can be said after it: `echo … | docker login`.
const READ_AHEAD: usize = 2048;
/// How many bytes may be parsed again, to find which mask hides a program.
const REREAD_BYTES: usize = 4 * shell::MAX_BYTES;

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Command,
    Prose,
}

/// For what people and models write, and what programs print.
pub fn mask(text: &str) -> String {
    hide(text, &command::secrets_in_prose(text))
}

/// For a shell command that someone may approve. It still shows each program that the gate sees it run.
pub fn mask_command(text: &str) -> String {
    let secrets = command::secrets(text);
    if secrets.is_empty() {
        return text.to_owned();
    }
    let run = programs_run(text);
    let shows_all = |secrets: &[Range<usize>]| {
        let shown = programs_run(&hide(text, secrets));
        shown.len() == run.len()
            && run.iter().zip(shown).all(|(it, shown)| *it == shown || value::is_token(it))
    };
    if shows_all(&secrets) {
        return hide(text, &secrets);
    }
    let mut kept = Vec::new();
    for (tried, secret) in secrets.into_iter().enumerate() {
        let is_data = value::is_token(&text[secret.clone()]);
        kept.push(secret);
        if !is_data && (tried >= 64.min(REREAD_BYTES / text.len()) || !shows_all(&kept)) {
            kept.pop();
        }
    }
    hide(text, &kept)
}

/// For Watchbill's own lines, among whose words a command may stand: clipped, in backticks, or with `⏎` for its breaks.
pub fn mask_lines(text: &str) -> String {
    if !has_any_sign(text) {
        return text.to_owned();
    }
    // Both are three bytes long, so the places stay the same.
    let masked = mask(&hide(text, &command::secrets(&text.replace('⏎', "\n  "))));
    if !text.contains(['\n', '`']) {
        return masked;
    }
    // An apostrophe in one part would be taken for a quote that hides the next.
    masked.split_inclusive(['\n', '`']).map(|part| hide(part, &command::secrets(part))).collect()
}

/// For a named member of a tool's input.
pub fn mask_member(name: &str, text: &str) -> String {
    if name::kind(name).is_some_and(|kind| kind.holds(text, Setting::Command)) {
        MASK.to_owned()
    } else if shell::listed("command cmd", name) {
        mask_command(text)
    } else {
        mask(text)
    }
}

/// A masked, one-line start of `text`, at a cost that does not grow with the rest.
pub fn excerpt(text: &str, bytes: usize) -> String {
    start_of(text, bytes, command::secrets_in_prose)
}

/// The same, of a shell command.
pub fn command_excerpt(text: &str, bytes: usize) -> String {
    start_of(text, bytes, command::secrets)
}

fn start_of(text: &str, bytes: usize, find: fn(&str) -> Vec<Range<usize>>) -> String {
    let start = text::clip(text, bytes + READ_AHEAD);
    text::clip(&text::one_line(&hide(&start, &find(&start))), bytes)
}

/// Most lines have none, and a migration reads every line of an estate under its write lock.
fn has_any_sign(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let mut words = std::iter::successors(pairs::next_word(text, 0), |it| pairs::next_word(text, it.end));
    ["|", "<<", "://", "basic ", "identified "].iter().chain(name::STEMS).any(|sign| lower.contains(sign))
        || words
            .any(|it| value::has_token_prefix(&text[it.clone()]) || programs::may_take_one(&text[it], &lower))
}

fn programs_run(command: &str) -> Vec<String> {
    let script = shell::read(command, shell::Folder::default(), None, &[]);
    script.commands.iter().filter_map(|it| Some(it.words.first()?.text.clone())).collect()
}

/// `secrets` are in order, and apart.
fn hide(text: &str, secrets: &[Range<usize>]) -> String {
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        masked.push_str(&text[copied..text.floor_char_boundary(secret.start).max(copied)]);
        masked.push_str(MASK);
        copied = text.ceil_char_boundary(secret.end);
    }
    masked + &text[copied..]
}

fn is_base64(text: &str) -> bool {
    text.chars().all(|character| character.is_ascii_alphanumeric() || "+/=".contains(character))
}
