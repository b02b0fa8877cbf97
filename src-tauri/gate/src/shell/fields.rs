//! Turns the characters of one word into fields: braces, `~`, splitting and wildcards, in bash's order.

use Piece::{Bare, Break, Loose, Quoted, Quotes, Wild};

use super::{Word, word::UNKNOWN};

/// More fields than this from one word's braces become one unknown field.
const MAX_FIELDS: usize = 1024;
/// Brace expansion copies the word, so a longer one is not expanded.
const MAX_BRACED: usize = 1024;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Piece {
    /// Written with no quotes.
    Bare(char),
    Quoted(char),
    /// From an expansion with no quotes: split at blanks, and open to wildcards.
    Loose(char),
    /// From a loop variable that stands for each match of a glob.
    Wild(char),
    /// A pair of quotes, which makes a field even when empty.
    Quotes,
    /// Between the elements of `"$@"`.
    Break,
}

pub(super) fn fields(pieces: Vec<Piece>, home: &Word) -> Vec<Word> {
    let mut words = Vec::new();
    for pieces in braces(pieces) {
        let pieces = tilde(pieces, home);
        let parts = pieces.split(|piece| matches!(piece, Break | Loose(' ' | '\t' | '\n')));
        words.extend(parts.filter(|part| !part.is_empty()).map(word));
    }
    words
}

/// The value of an assignment, which is neither split nor matched against files.
pub(super) fn joined(pieces: Vec<Piece>, home: &Word) -> Word {
    let settle = |piece| match piece {
        Bare(character) | Loose(character) => Quoted(character),
        Break => Quoted(' '),
        other => other,
    };
    word(&tilde(pieces, home).into_iter().map(settle).collect::<Vec<_>>())
}

fn character(piece: &Piece) -> Option<char> {
    match *piece {
        Bare(character) | Quoted(character) | Loose(character) | Wild(character) => Some(character),
        Quotes | Break => None,
    }
}

fn word(pieces: &[Piece]) -> Word {
    let is_wildcard =
        |piece: &Piece| !matches!(piece, Quoted(_)) && matches!(character(piece), Some('*' | '?' | '['));
    let pattern = pieces.iter().any(is_wildcard).then(|| {
        let mut pattern = String::new();
        for piece in pieces {
            match piece {
                Quoted(special @ ('*' | '?' | '[' | ']')) => pattern.extend(['[', *special, ']']),
                other => pattern.extend(character(other)),
            }
        }
        pattern
    });
    Word { text: pieces.iter().filter_map(character).collect(), pattern }
}

fn tilde(mut pieces: Vec<Piece>, home: &Word) -> Vec<Piece> {
    // Bash also expands it in an argument that looks like an assignment, such as dd's `of=~/x`.
    let name = pieces
        .iter()
        .take_while(|piece| matches!(piece, Bare(letter) if letter.is_ascii_alphabetic()))
        .count();
    let start = if name > 0 && pieces.get(name) == Some(&Bare('=')) { name + 1 } else { 0 };
    if pieces.get(start) != Some(&Bare('~')) {
        return pieces;
    }
    let length = pieces[start..].iter().take_while(|piece| **piece != Bare('/')).count();
    if pieces[start..start + length].iter().all(|piece| matches!(piece, Bare(_))) {
        let user: String = pieces[start + 1..start + length].iter().filter_map(character).collect();
        let folder = match user.as_str() {
            user if user.is_empty() || user == home.file_name() => home.text.clone(),
            "+" => ".".to_owned(),
            "root" => "/root".to_owned(),
            _ => UNKNOWN.to_string(),
        };
        pieces.splice(start..start + length, folder.chars().map(Quoted));
    }
    pieces
}

fn braces(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    if !pieces.contains(&Bare('{')) {
        return vec![pieces];
    }
    let too_many = || vec![vec![Quoted(UNKNOWN)]];
    if pieces.len() > MAX_BRACED {
        return too_many();
    }
    let mut done = Vec::new();
    let mut pending = vec![pieces];
    while let Some(pieces) = pending.pop() {
        match first_group(&pieces) {
            Some((open, close, choices)) => {
                let build = |choice: Vec<Piece>| [&pieces[..open], &choice, &pieces[close + 1..]].concat();
                pending.extend(choices.into_iter().rev().map(build));
            }
            None => done.push(pieces),
        }
        if done.len() + pending.len() > MAX_FIELDS {
            return too_many();
        }
    }
    done
}

/// The first group to close that expands, as its two ends and its choices.
fn first_group(pieces: &[Piece]) -> Option<(usize, usize, Vec<Vec<Piece>>)> {
    let mut opened = Vec::new();
    for (at, piece) in pieces.iter().enumerate() {
        if *piece == Bare('{') {
            opened.push(at);
        } else if *piece == Bare('}')
            && let Some(open) = opened.pop()
        {
            let inside = &pieces[open + 1..at];
            if inside.contains(&Bare(',')) {
                return Some((
                    open,
                    at,
                    inside.split(|piece| *piece == Bare(',')).map(<[_]>::to_vec).collect(),
                ));
            }
            if let Some(range) = sequence(&inside.iter().filter_map(character).collect::<String>()) {
                return Some((
                    open,
                    at,
                    range.iter().map(|item| item.chars().map(Quoted).collect()).collect(),
                ));
            }
        }
    }
    None
}

fn sequence(text: &str) -> Option<Vec<String>> {
    let (from, to) = text.split_once("..")?;
    let is_padded = [from, to].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    Some(match (from.parse::<u32>(), to.parse::<u32>(), from.as_bytes(), to.as_bytes()) {
        (Ok(from), Ok(to), ..) if from.abs_diff(to) < 64 && !is_padded => {
            (from.min(to)..=from.max(to)).map(|number| number.to_string()).collect()
        }
        (_, _, &[from], &[to]) => {
            (from.min(to)..=from.max(to)).map(|byte| char::from(byte).to_string()).collect()
        }
        _ => vec![UNKNOWN.to_string()],
    })
}
