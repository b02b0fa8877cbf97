//! Splits arguments into options and operands, as getopt and git do.

use super::{Word, listed};

#[derive(Debug, Clone, Default)]
pub struct Options {
    given: Vec<(String, Option<Word>)>,
    pub operands: Vec<Word>,
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
}

impl Options {
    /// The options in front of git's subcommand that take a value.
    pub const GIT_VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env";
    pub const GIT_PUSH_VALUED: &str = "-o --push-option --repo --receive-pack --exec";

    /// `valued` lists the options that take a value. One written `-i?` takes it only when attached.
    pub fn read(words: &[Word], valued: &str) -> Self {
        Self::split(words, valued, false)
    }

    /// For a program that starts another: its own options end at the first operand.
    pub fn leading(words: &[Word], valued: &str) -> Self {
        Self::split(words, valued, true)
    }

    fn split(words: &[Word], valued: &str, stops_at_operand: bool) -> Self {
        let mut options = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let text = word.text.as_str();
            if text == "--" {
                options.before_dashes = Some(options.operands.len());
                break;
            } else if text.starts_with("--") {
                options.given.push(match text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Some(Word::new(value))),
                    None if stands_for(text, valued) => (text.to_owned(), words.next().cloned()),
                    None => (text.to_owned(), None),
                });
            } else if text.starts_with('-') && text.len() > 1 {
                options.cluster(text, valued, &mut words);
            } else {
                options.operands.push(word.clone());
                if stops_at_operand {
                    break;
                }
            }
        }
        options.operands.extend(words.cloned());
        options
    }

    fn cluster(&mut self, text: &str, valued: &str, following: &mut std::slice::Iter<Word>) {
        // Go programs and sqlite3 spell long options with one dash.
        if text.len() > 2 && listed(valued, text) {
            return self.given.push((text.to_owned(), following.next().cloned()));
        }
        for (at, letter) in text.char_indices().skip(1) {
            let name = format!("-{letter}");
            let rest = &text[at + letter.len_utf8()..];
            let attached = (!rest.is_empty()).then(|| Word::new(rest));
            match valued.split_ascii_whitespace().find(|entry| entry.trim_end_matches('?') == name) {
                Some(entry) if entry.ends_with('?') => return self.given.push((name, attached)),
                Some(_) => return self.given.push((name, attached.or_else(|| following.next().cloned()))),
                None => self.given.push((name, None)),
            }
        }
    }

    /// Whether any of these spellings is given, and not taken back by a later `--no-` form.
    pub fn has(&self, names: &str) -> bool {
        let long = || names.split_ascii_whitespace().filter_map(|name| name.strip_prefix("--"));
        // `--no-force` does not take back `--force-with-lease`, so each long name is followed by itself.
        let stands = |at: usize, given: &str| {
            let meant = long().find(|name| !given.starts_with("--") || name.starts_with(&given[2..]));
            !self.given[at..]
                .iter()
                .take(64)
                .any(|(later, _)| later.strip_prefix("--no-").is_some_and(|negated| meant == Some(negated)))
        };
        self.given.iter().enumerate().any(|(at, (given, _))| stands_for(given, names) && stands(at, given))
    }

    pub fn count(&self, names: &str) -> usize {
        self.given.iter().filter(|(given, _)| stands_for(given, names)).count()
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        self.given
            .iter()
            .filter(|(given, _)| stands_for(given, names))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).last()
    }
}

/// A long option may be cut short. One cut so short that it is ambiguous makes the program fail.
fn stands_for(given: &str, names: &str) -> bool {
    let is_long = given.len() > 2 && given.starts_with("--");
    names.split_ascii_whitespace().any(|name| name == given || is_long && name.starts_with(given))
}
