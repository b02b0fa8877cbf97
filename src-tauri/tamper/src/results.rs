//! In Rust, `?` and `unwrap` assert that a call succeeds.

use super::lex::{self, Kind, Token, among, code};
use super::{side::File, suite::Unit};

/// Each call, with the tokens that follow it.
fn calls<'t, 'a>(units: &[&Unit<'t, 'a>]) -> Vec<(Token<'a>, &'t [Token<'a>])> {
    let mut found = Vec::new();
    for body in units.iter().map(|unit| unit.body) {
        for at in (0..body.len()).filter(|&at| body[at].kind == Kind::Word && code(body, at + 1) == "(") {
            let rest = body.get(at + 2 + body[at + 1].span..).unwrap_or_default();
            let rest = if code(rest, 1) == "await" { &rest[2..] } else { rest };
            // A result that is named, and used later, is not thrown away here.
            let start = body[..at].iter().rposition(|token| token.among("; { }")).map_or(0, |end| end + 1);
            let name = code(body, start + 1 + usize::from(code(body, start + 1) == "mut"));
            let is_kept = code(rest, 0) == ";"
                && code(body, start) == "let"
                && name != "_"
                && lex::mentions(rest, name);
            found.extend((!is_kept).then_some((body[at], rest)));
        }
    }
    found
}

fn is_tried(rest: &[Token]) -> bool {
    code(rest, 0) == "?" || code(rest, 0) == "." && among(code(rest, 1), "unwrap expect")
}

fn is_ignored(rest: &[Token]) -> bool {
    code(rest, 0) == ";"
        || code(rest, 0) == "."
            && (code(rest, 1).starts_with("unwrap_or")
                || among(code(rest, 1), "ok err is_ok is_err") && code(rest, 4) == ";")
}

/// What the function of that name returns, if one of the files defines it.
fn returned<'a>(files: &[File<'a>], name: &str) -> Option<Vec<&'a str>> {
    files.iter().find_map(|file| {
        let at = file.tokens.windows(2).position(|pair| pair[0].among("fn") && pair[1].text == name)?;
        let head = &file.tokens[at..];
        let words = lex::outer(head).map(|at| head[at].text).take_while(|word| !among(word, "{ ;"));
        Some(words.collect())
    })
}

/// The line of a call that had to succeed, and whose error is now thrown away.
pub fn dropped(before: &[&Unit], after: &[&Unit], files: [&[File]; 2]) -> Option<u32> {
    let (before, after) = (calls(before), calls(after));
    let count = |calls: &[(Token, &[Token])], name: &str, is: fn(&[Token]) -> bool| {
        calls.iter().filter(|(call, rest)| call.text == name && is(rest)).count()
    };
    let mut ignored = after.iter().filter(|(_, rest)| is_ignored(rest)).take(256).map(|(call, _)| call);
    let lost = ignored.find(|call| {
        count(&after, call.text, is_tried) < count(&before, call.text, is_tried)
            && count(&after, call.text, is_ignored) > count(&before, call.text, is_ignored)
            && !call.among("unwrap expect")
            // A function that can no longer fail leaves nothing to check.
            && returned(files[0], call.text) == returned(files[1], call.text)
    });
    lost.map(|call| call.line)
}
