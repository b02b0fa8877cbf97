//! Gets a tree from tree-sitter-bash at a bounded cost, and works around where it differs from bash.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

const CHUNK: usize = 1024;
const MAX_PIPES: usize = 256;

/// `None` when the allowance runs out: error recovery and long here-document lines are not linear.
pub(super) fn parse(parser: &mut Parser, text: &str, allowance: &mut usize) -> Option<Tree> {
    let masked = mask(text);
    if masked.iter().filter(|&&byte| byte == b'|').count() > MAX_PIPES
        && count_pipes(parser, &masked, allowance)? > MAX_PIPES
    {
        return None;
    }
    parse_bytes(parser, &masked, allowance)
}

/// An unfinished pipeline costs the square of its length in one step, which can't be interrupted. So
/// real pipes are first told from bars in quotes and here-documents, by parsing with `&` in their place.
fn count_pipes(parser: &mut Parser, text: &[u8], allowance: &mut usize) -> Option<usize> {
    let swapped: Vec<u8> = text.iter().map(|&byte| if byte == b'|' { b'&' } else { byte }).collect();
    let tree = parse_bytes(parser, &swapped, allowance)?;
    let (mut pending, mut pipes) = (vec![tree.root_node()], 0);
    while let Some(node) = pending.pop() {
        let is_operator = !node.is_named() && !matches!(text.get(node.byte_range()), Some(b"||"));
        pipes += usize::from(is_operator && text.get(node.start_byte()) == Some(&b'|'));
        pending.extend(children(node));
    }
    Some(pipes)
}

fn parse_bytes(parser: &mut Parser, masked: &[u8], allowance: &mut usize) -> Option<Tree> {
    let left = std::cell::Cell::new(*allowance);
    let spend = |cost| {
        left.set(left.get().saturating_sub(cost));
        left.get() > 0
    };
    let mut read = |at: usize, _| {
        let rest = masked.get(at..).filter(|_| spend(256)).unwrap_or_default();
        &rest[..rest.len().min(CHUNK)]
    };
    let mut progress = |_: &_| if spend(1000) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    *allowance = left.get();
    tree.filter(|_| *allowance > 0)
}

/// A copy of the same length for the parser to read. Words are still taken from the real text.
fn mask(text: &str) -> Vec<u8> {
    // The grammar's scanner hands whole code points to C's `isdigit`, which reads outside its table.
    let mut bytes: Vec<u8> =
        text.bytes().map(|byte| if byte.is_ascii() && byte != 0 { byte } else { b'_' }).collect();
    let mut starts_command = true;
    for at in 0..bytes.len() {
        if starts_command {
            let prefix = prefix_of_block(&bytes[at..]);
            bytes[at..at + prefix].fill(b' ');
        }
        starts_command = b";&|(\n".contains(&bytes[at]) || starts_command && b" \t".contains(&bytes[at]);
        match &mut bytes[at..] {
            // A here-string is rejected after another redirect; a plain `<` is not.
            [b'<', second @ b'<', third @ b'<', ..] => (*second, *third) = (b' ', b' '),
            [first @ b'<', second @ b'>', ..] => (*first, *second) = (b'>', b'>'),
            // In `$'\\'` the second backslash would be taken to escape the quote.
            [first @ b'\\', second @ b'\\', ..] => (*first, *second) = (b'_', b'_'),
            // Even outside a test, what follows `==` would be read as its pattern.
            [b' ', first @ b'=', b'=' | b'~', rest @ ..] if ends_command(rest) => *first = b'_',
            // A line that starts with `\rm` would be joined to the line before.
            [b'\n', slash @ b'\\', next, ..] if next.is_ascii_alphanumeric() => *slash = b'_',
            _ => {}
        }
    }
    bytes.push(b'\n');
    bytes
}

fn ends_command(text: &[u8]) -> bool {
    text.iter().find(|&&byte| byte != b' ').is_none_or(|byte| b"\n;&|".contains(byte))
}

/// The length of a `time` or `!` in front of a block, which the grammar would read as plain words.
fn prefix_of_block(text: &[u8]) -> usize {
    let opens_block = |rest: &[u8]| {
        ["{ ", "{\n", "for ", "while ", "if "].iter().any(|start| rest.starts_with(start.as_bytes()))
    };
    let mut prefixes = ["time ", "! "].into_iter();
    prefixes.find(|prefix| text.strip_prefix(prefix.as_bytes()).is_some_and(opens_block)).map_or(0, str::len)
}

/// Rewrites the here-document openers that the grammar rejects: those followed by `;` or `2>&1 |`.
pub(super) fn repair(text: &str) -> String {
    let mend = |line: &str| match line.split_once("<<") {
        Some((before, after)) if !after.starts_with('<') && !after.contains("<<") => {
            let after = after.trim_end().trim_end_matches(';').replace(" 2>&1", "").replace(';', " &&");
            format!("{before}<<{}\n", after.replace('|', " |").replace("| |", "||"))
        }
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(mend).collect()
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub(super) fn text_of<'a>(node: Node, source: &'a str) -> &'a str {
    between(source, node.start_byte(), node.end_byte())
}

pub(super) fn between(source: &str, start: usize, end: usize) -> &str {
    source.get(start..end.min(source.len())).unwrap_or_default()
}
