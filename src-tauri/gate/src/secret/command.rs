//! Finds the secrets in a shell command, by what each word is.
//!
//! A program is known wherever it stands among the words, so `sudo`, `docker exec` and their like need no rules.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::name::{self, Kind};
use super::value::{is_generated, is_made_up};
use super::words::{self, Call, HOLE, Word};
use super::{Setting, pairs, programs};
use crate::shell::listed;

const MAX_DEPTH: usize = 6;
/// Their arguments are files, patterns and messages, however they are spelled.
const PLAIN: &str = "rm rmdir mv cp ln mkdir touch chmod chown shred ls cat grep egrep rg ag kill pkill";
/// They read an argument, or their input, as shell.
const SHELLS: &str = "sh bash zsh dash ksh ash fish su ssh eval watch tmux flock nix-shell";
/// They run their input, so it is no password even behind `sudo -S`.
const INTERPRETERS: &str = "psql mysql mariadb sqlite3 redis-cli mongosh python python3 node ruby perl xargs";
const DECLARERS: &str = "export declare local readonly typeset env";
const SETTERS: &str = "set config configure config:set setenv setx";

/// Where the secrets are in a command: in order, and apart.
pub fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut search = Search::default();
    search.script(&Word::typed(text, 0), Setting::Command);
    search.finish(text)
}

/// The same for prose, which can quote a command.
pub fn secrets_in_prose(text: &str) -> Vec<Range<usize>> {
    let mut search = Search { found: pairs::secrets(text, Setting::Prose), ..Search::default() };
    for quoted in quoted_commands(text) {
        search.script(&Word::typed(&text[quoted.clone()], quoted.start), Setting::Prose);
    }
    search.finish(text)
}

/// From each known program to the end of its line, or to a backtick.
fn quoted_commands(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(word) = pairs::next_word(text, at) {
        at = word.end;
        let name = &text[word.clone()];
        if text[at..].starts_with(' ')
            && (programs::is_known(name) || matches!(name, "echo" | "printf" | "config"))
        {
            at = pairs::run(text, at, |it| it != '\n' && it != '`').end;
            while text[..at].ends_with('\\') && text[at..].starts_with('\n') {
                at = pairs::run(text, at + 1, |it| it != '\n' && it != '`').end;
            }
            found.push(word.start..at);
        }
    }
    found
}

#[derive(Default)]
struct Search {
    found: Vec<Range<usize>>,
    /// Whether a variable holds a secret also depends on where it is used.
    variables: Vec<Variable>,
    /// Where each expansion ends that stands in a secret's place.
    secret_uses: BTreeSet<usize>,
    /// The same for those that name what a command acts on.
    target_uses: BTreeSet<usize>,
    depth: usize,
}

struct Variable {
    word: Word,
    name_length: usize,
}

#[derive(Default, Clone, Copy)]
struct Uses {
    as_secret: bool,
    as_target: bool,
    otherwise: bool,
}

impl Search {
    fn script(&mut self, source: &Word, setting: Setting) {
        self.depth += 1;
        let calls = words::calls(source);
        for call in &calls {
            self.call(call, setting);
            let feeder = call.fed_by.map(|at| &calls[at]);
            self.input(call, feeder, setting);
        }
        self.depth -= 1;
    }

    fn call(&mut self, call: &Call, setting: Setting) {
        let words = &call.words;
        let is_keyword = |word: &Word| listed("if then else elif while until do { ! time", &word.text);
        let head =
            words.iter().position(|it| assigned(it).is_none() && !is_keyword(it)).unwrap_or(words.len());
        let first = words.get(head).map_or("", Word::file_name);
        let is_plain = listed(PLAIN, first);
        let (mut program, mut in_shell, mut declares) = (first, false, false);
        let mut met = BTreeSet::new();
        for (at, word) in words.iter().enumerate() {
            let previous = at.checked_sub(1).map_or("", |at| words[at].text.as_str());
            if at == head || at > head && (is_plain || first == "git") {
                self.target_uses.extend(holes(word, word.whole()));
            }
            // A stored line can have a label in front, as in "Asked you: ".
            let variable = assigned(word).filter(|_| at < head || declares || previous.ends_with(':'));
            if let Some(name_length) = variable.filter(|_| setting == Setting::Command) {
                if name::kind(&word.text[..name_length]).is_some() {
                    self.secret_uses.extend(holes(word, word.whole()));
                }
                self.variables.push(Variable { word: word.clone(), name_length });
                self.text(word, name_length + 1, setting);
                continue;
            }
            if is_plain || first == "git" && listed("-m -am --message --grep -S", previous) {
                self.text(word, 0, Setting::Prose);
                continue;
            }
            let has_space = word.text.contains(char::is_whitespace);
            let is_container = listed("docker podman docker-compose", program);
            let is_code = listed("-c -e -E --eval --command --execute", previous) && !is_container;
            if in_shell && has_space && self.depth < MAX_DEPTH {
                self.script(word, setting);
                self.pairs(word, 0, Setting::Prose);
            } else if word.text.starts_with("--secret=") && programs::takes_no_secret(program, "--secret") {
                self.text(word, "--secret=".len(), setting);
                continue;
            } else {
                self.text(word, 0, setting);
            }
            if !is_code {
                self.named(word, is_container && listed("-e --env --build-arg", previous), setting);
            }
            if let Some(kind) = names_next(&words[..at], program).filter(|_| !word.text.starts_with('-')) {
                self.value(word, word.whole(), kind, setting);
            }
            let name = word.file_name();
            if !has_space && !listed("-u --user --name -h --host", previous) {
                if programs::is_known(name) && met.insert(name) {
                    for (word, secret) in programs::secrets(name, &words[at + 1..]) {
                        self.value(word, secret, Kind::Sure, setting);
                    }
                }
                in_shell |= listed(SHELLS, name);
                declares = listed(DECLARERS, name) || declares && name.starts_with('-');
                if programs::is_known(name) && !is_container || listed("psql pg_dump dropdb gcloud", name) {
                    program = name;
                }
            }
        }
        call.files.iter().chain(&call.comment).for_each(|word| self.text(word, 0, Setting::Prose));
        if call.files.iter().any(is_secrets_file) {
            let lone =
                printed(call).chain(&call.input).filter(|it| !it.text.trim().contains(['=', ' ', '\n']));
            lone.for_each(|word| self.line(word, setting));
        }
    }

    /// What a call is fed, by a here-document or a pipe.
    fn input(&mut self, call: &Call, feeder: Option<&Call>, setting: Setting) {
        if call.input.is_empty() && feeder.is_none() {
            return;
        }
        let has = |names| call.words.iter().any(|it| listed(names, it.file_name()));
        let (is_shell, is_encoded) = (has(SHELLS), has("base64") && !has("-d --decode"));
        let is_run = is_shell || has(INTERPRETERS);
        for word in &call.input {
            if is_shell && self.depth < MAX_DEPTH {
                self.script(word, setting);
                self.pairs(word, 0, Setting::Prose);
            } else {
                self.text(word, 0, setting);
            }
        }
        let asks = |word: &Word| {
            let name = word.text.trim_end_matches("-stdin").trim_end_matches("-fd");
            word.text == "--with-token" || name.len() < word.text.len() && name::kind(name).is_some()
        };
        let wants_secret = call.words.iter().any(asks)
            || has("login chpasswd passwd kinit cryptsetup")
            || has("sudo") && has("-S -kS -Sk --stdin")
            || has("secret secrets env") && has("set put create add");
        let fed = call.input.iter().chain(feeder.into_iter().flat_map(|it| printed(it).chain(&it.input)));
        for word in fed {
            if wants_secret {
                self.line(word, if is_run { Setting::Prose } else { setting });
            } else if is_encoded && !word.text.contains(char::is_whitespace) {
                let secret = pairs::user_secret(&word.text, ':');
                secret.into_iter().for_each(|it| self.value(word, it, Kind::Sure, setting));
            }
        }
    }

    /// A word that is one name and its value, which can then hold any character.
    fn named(&mut self, word: &Word, is_variable: bool, setting: Setting) {
        let mut start = 0;
        // The second round is for `--from-literal=password=value`.
        for _ in 0..2 {
            let Some((name, value)) = word.text[start..].split_once('=') else { return };
            if !name.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:".contains(it))
                || name.contains("://")
            {
                return;
            }
            start += name.len() + 1;
            let is_list = value.trim_end_matches('=').contains('=')
                && !name::is_variable(name)
                && !name.starts_with('-');
            let is_alone = is_variable
                || word.has_quote_at(start)
                || !is_list && !value.contains(|it: char| it.is_whitespace() || it == '(');
            if let Some(kind) = name::kind(name).filter(|_| is_alone) {
                return self.value(word, start..word.text.len(), kind, setting);
            }
        }
    }

    /// Text that is not shell itself, from `start` on, though it can quote some.
    fn text(&mut self, word: &Word, start: usize, setting: Setting) {
        self.pairs(word, start, setting);
        for quoted in quoted_commands(&word.text[start..]) {
            let range = start + quoted.start..start + quoted.end;
            if self.depth < MAX_DEPTH {
                let part =
                    Word { text: word.text[range.clone()].to_owned(), places: word.places[range].to_vec() };
                self.script(&part, Setting::Prose);
            }
        }
    }

    fn pairs(&mut self, word: &Word, start: usize, setting: Setting) {
        for secret in pairs::secrets(&word.text[start..], setting) {
            self.mark(word, start + secret.start..start + secret.end);
        }
    }

    /// All of a word but its line break.
    fn line(&mut self, word: &Word, setting: Setting) {
        self.value(word, 0..word.text.trim_end().len(), Kind::Sure, setting);
    }

    fn value(&mut self, word: &Word, value: Range<usize>, kind: Kind, setting: Setting) {
        if kind.holds(&word.text[value.clone()], setting) {
            self.mark(word, value);
        }
    }

    /// Marks what was typed of a secret, and neither its quotes nor its expansions.
    fn mark(&mut self, word: &Word, secret: Range<usize>) {
        self.secret_uses.extend(holes(word, secret.clone()));
        let mut start = secret.start;
        for literal in word.text[secret].split(HOLE) {
            if literal.contains(char::is_alphanumeric) {
                for place in &word.places[start..start + literal.len()] {
                    match self.found.last_mut().filter(|last| last.end == place.start) {
                        Some(last) => last.end = place.end,
                        None => self.found.push(place.clone()),
                    }
                }
            }
            start += literal.len() + 1;
        }
    }

    fn finish(mut self, text: &str) -> Vec<Range<usize>> {
        let mut uses = BTreeMap::<&str, Uses>::new();
        for name in pairs::references(text).take(if self.variables.is_empty() { 0 } else { usize::MAX }) {
            let uses = uses.entry(&text[name.clone()]).or_default();
            match (self.secret_uses.contains(&name.end), self.target_uses.contains(&name.end)) {
                (true, _) => uses.as_secret = true,
                (_, true) => uses.as_target = true,
                _ => uses.otherwise = true,
            }
        }
        for Variable { word, name_length } in std::mem::take(&mut self.variables) {
            let (name, value) = (&word.text[..name_length], &word.text[name_length + 1..]);
            let uses = uses.get(name).copied().unwrap_or_default();
            let kind = uses.as_secret.then_some(Kind::Sure).or_else(|| name::kind(name));
            // What goes on to be a program, a path or a branch is part of what the command does.
            let is_needed = uses.as_target && !(is_generated(value) && is_made_up(value))
                || uses.otherwise && !is_made_up(value);
            if let Some(kind) = kind.filter(|_| !is_needed) {
                self.value(&word, name_length + 1..word.text.len(), kind, Setting::Command);
            }
        }
        self.found.sort_by_key(|secret| secret.start);
        self.found.dedup_by(|next, last| {
            let meets = next.start <= last.end;
            last.end = if meets { last.end.max(next.end) } else { last.end };
            meets
        });
        self.found
    }
}

/// The length of the name, if the word is `NAME=value`.
fn assigned(word: &Word) -> Option<usize> {
    let name = pairs::run(&word.text, 0, |it| it.is_ascii_alphanumeric() || it == '_');
    (!name.is_empty() && word.text[name.end..].starts_with('=')).then_some(name.end)
}

/// What the last of these words says of the next: it is `--password`, or the name in `config set password`.
fn names_next(before: &[Word], program: &str) -> Option<Kind> {
    let (last, earlier) = before.split_last()?;
    let is_named = if last.text.starts_with('-') {
        !programs::takes_no_secret(program, &last.text)
    } else {
        earlier.iter().rev().take(3).any(|it| listed(SETTERS, &it.text.to_ascii_lowercase()))
    };
    name::kind(Some(last.text.as_str()).filter(|it| is_named && !it.contains(['=', ' ']))?)
}

/// The words that `echo` or `printf` prints.
fn printed(call: &Call) -> impl Iterator<Item = &Word> {
    let rest = call.words.iter().skip_while(|it| !listed("echo printf", it.file_name())).skip(1);
    rest.filter(|it| !it.text.starts_with('%') && !listed("-n -e -ne -en --", &it.text))
}

/// Such as `~/.vault-token` or `password.txt`.
fn is_secrets_file(file: &Word) -> bool {
    name::kind(file.file_name().trim_end_matches(".txt")).is_some_and(|kind| kind != Kind::Possible)
}

/// Where each expansion in this part of a word ends.
fn holes(word: &Word, part: Range<usize>) -> impl Iterator<Item = usize> {
    let start = part.start;
    word.text[part].match_indices(HOLE).map(move |(at, _)| word.places[start + at].end)
}
