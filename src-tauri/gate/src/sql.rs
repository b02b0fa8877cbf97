//! Tells whether SQL drops data. Words in strings, quoted names and comments don't count.

use Token::{Mark, Name, Quoted, Value};

use crate::shell::{MAX_FILE_BYTES, listed};

/// Brackets in a condition are followed no deeper than this.
const MAX_DEPTH: usize = 16;
/// A statement with more deletes and updates is taken to lose data, which keeps the cost linear.
const MAX_CHANGES: usize = 64;
/// What `ALTER … DROP` can take away without losing a row or a value.
const NOT_DATA: &str = "default not constraint index key foreign primary check identity expression";

const HOLDS_NO_DATA: &str = "index view function procedure trigger policy";

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Quoted(&'a str),
    Value(&'a str),
    Mark(char),
}

/// With `is_mysql`, a backslash escapes a quote and `#` starts a comment.
pub(super) fn loses_data(sql: &str, is_mysql: bool) -> bool {
    let sql = sql.to_ascii_lowercase();
    tokens(&sql, is_mysql).split(|token| *token == Mark(';')).any(statement_loses_data)
}

/// Where the first statement of a file that loses data starts. Files of migrations often drop an index or a view.
pub(super) fn first_loss(file: &str, is_mysql: bool) -> Option<usize> {
    let sql = file.to_ascii_lowercase();
    // The end of a long file is not read, and a statement cut short would lack its `WHERE`.
    let is_cut = sql.len() > MAX_FILE_BYTES / 2;
    let tokens = tokens(sql.rsplit_once(';').filter(|_| is_cut).map_or(&sql, |(whole, _)| whole), is_mysql);
    let is_harmless = |statement: &[Token]| {
        matches!(statement, [Name("drop"), kind, ..] if is(kind, HOLDS_NO_DATA))
            && !statement.contains(&Name("cascade"))
    };
    let statement =
        tokens.split(|token| *token == Mark(';')).find(|it| !is_harmless(it) && statement_loses_data(it))?;
    statement.iter().find_map(|token| match token {
        Name(name) => name.as_ptr().addr().checked_sub(sql.as_ptr().addr()).filter(|&at| at < sql.len()),
        _ => None,
    })
}

fn is(token: &Token, names: &str) -> bool {
    matches!(token, Name(name) if listed(names, name))
}

fn statement_loses_data(statement: &[Token]) -> bool {
    if statement.iter().filter(|token| is(token, "delete update")).count() > MAX_CHANGES {
        return true;
    }
    match statement {
        [Name("create"), Name("or"), Name("replace"), kind, ..] => return is(kind, "table database schema"),
        [first, ..] if is(first, "create grant revoke") => return false,
        [Name("explain"), rest @ ..] if !rest.iter().take(8).any(|token| is(token, "analyze")) => {
            return false;
        }
        [Name("alter"), rest @ ..] => {
            let drops = |pair: &[Token]| is(&pair[0], "drop truncate") && !is(&pair[1], NOT_DATA);
            let deletes = |at| is(&rest[at], "delete") && rest.get(at + 1) == Some(&Name("where"));
            return rest.windows(2).any(drops)
                || (0..rest.len()).any(|at| deletes(at) && takes_all(&rest[at..]));
        }
        _ => {}
    }
    (0..statement.len()).any(|at| {
        let before = at.checked_sub(1).map(|before| &statement[before]);
        let opens = before.is_none_or(|token| is(token, "begin then else loop analyze verbose go"));
        // A `WITH` clause puts a statement inside brackets, or after them.
        let is_nested = matches!(before, Some(Mark('(' | ')')));
        match &statement[at..] {
            [Name("drop"), kind, ..] => opens && !is(kind, "temporary temp"),
            [Name("truncate"), next, ..] => opens && *next != Mark('('),
            [Name("delete" | "update"), next, rest @ ..] if opens || is_nested => {
                // `MERGE … THEN UPDATE SET` has its condition in front.
                !is(next, "set when") && !matches!(next, Mark(_)) && takes_all(rest)
            }
            _ => false,
        }
    })
}

/// The tokens outside any brackets, with their places, up to the bracket that closes the clause.
fn outermost<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = (usize, &'a Token<'a>)> {
    let mut depth = 0_isize;
    let levels = tokens.iter().enumerate().map(move |(at, token)| {
        depth += isize::from(*token == Mark('(')) - isize::from(*token == Mark(')'));
        (depth, at, token)
    });
    levels
        .take_while(|(depth, ..)| *depth >= 0)
        .filter(|(depth, ..)| *depth == 0)
        .map(|(_, at, token)| (at, token))
}

fn takes_all(clause: &[Token]) -> bool {
    let Some((at, _)) = outermost(clause).find(|(_, token)| is(token, "where")) else { return true };
    let rest = &clause[at + 1..];
    let inside = outermost(rest).take_while(|(_, token)| !is(token, "returning order limit"));
    is_always_true(&rest[..inside.last().map_or(0, |(at, _)| at + 1)], 0)
}

fn split<'a>(condition: &'a [Token<'a>], word: &str) -> Vec<&'a [Token<'a>]> {
    let ends = outermost(condition).filter(|(_, token)| is(token, word)).map(|(at, _)| at);
    let mut start = 0;
    ends.chain([condition.len()]).map(|end| &condition[std::mem::replace(&mut start, end + 1)..end]).collect()
}

fn is_always_true(condition: &[Token], depth: usize) -> bool {
    let holds = |term: &[Token]| match term {
        [Mark('('), inside @ .., Mark(')')] if depth < MAX_DEPTH => is_always_true(inside, depth + 1),
        [left, Mark('='), right] => left == right,
        [Name("false") | Value("0")] => false,
        [_, Name("like" | "ilike"), Value("%")]
        | [Name("id"), Name("is"), Name("not"), Name("null")]
        | [Name("id"), Mark('>'), Value("0")]
        | [Name("id"), Mark('>'), Mark('='), Value("0")] => true,
        // What names no column is the same for every row.
        _ => term
            .iter()
            .all(|token| matches!(token, Value(_) | Mark(_)) || is(token, "true false not is null")),
    };
    split(condition, "or").into_iter().any(|choice| split(choice, "and").into_iter().all(holds))
}

fn tokens(sql: &str, is_mysql: bool) -> Vec<Token<'_>> {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii();
    let mut tokens = Vec::new();
    let mut rest = sql.trim_start_matches('\u{feff}');
    while let Some(first) = rest.chars().next() {
        let past =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len());
        let starts_statement = tokens.last().is_none_or(|token| *token == Mark(';'));
        let mut length = first.len_utf8();
        match first {
            '-' if rest.starts_with("--") => length = past(0, "\n"),
            '#' if is_mysql => length = past(0, "\n"),
            '/' if rest.starts_with("/*") => length = past(2, "*/"),
            // A client's own command, such as `\c shop` or `.mode csv`, ends with its line.
            '\\' | '.' if first == '\\' || starts_statement => {
                length = past(0, "\n");
                tokens.push(Mark(';'));
            }
            '\'' | '"' | '`' => {
                let body = quoted(&rest[1..], first, is_mysql || tokens.last() == Some(&Name("e")));
                length = body.len() + 2;
                tokens.push(if first == '\'' { Value(body) } else { Quoted(body) });
            }
            '$' if let Some(tag) = dollar_tag(rest) => {
                // The body of `DO $$ … $$` runs at once, and ends with `END`.
                let is_code = tokens
                    .iter()
                    .rev()
                    .find(|token| **token != Mark(';'))
                    .is_some_and(|token| is(token, "do end"));
                length = if is_code { tag.len() } else { past(tag.len(), tag) };
                tokens.push(if is_code { Name("begin") } else { Value("") });
            }
            _ if is_name(first) => {
                length = rest.find(|letter| !is_name(letter)).unwrap_or(rest.len());
                tokens.push(if first.is_ascii_digit() {
                    Value(&rest[..length])
                } else {
                    Name(&rest[..length])
                });
            }
            _ if first.is_whitespace() => {}
            _ => tokens.push(Mark(first)),
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    tokens
}

fn dollar_tag(text: &str) -> Option<&str> {
    let end = 1 + text[1..].find(|letter: char| !letter.is_ascii_alphabetic() && letter != '_')?;
    text[end..].starts_with('$').then(|| &text[..=end])
}

pub(super) fn quoted(text: &str, quote: char, has_escapes: bool) -> &str {
    let mut is_escaped = false;
    for (at, letter) in text.char_indices() {
        if letter == quote && !is_escaped {
            return &text[..at];
        }
        is_escaped = has_escapes && !is_escaped && letter == '\\';
    }
    text
}
