//! Adds to and takes from a JSON file as text, so that every byte the user wrote stays where it was.
//!
//! jsonc-parser's own editor spreads a one-line object over several lines when it adds to it, which could
//! not be taken back. This uses the parser's ranges and splices instead.

use std::ops::Range;

use jsonc_parser::{Scanner, ast, common::Ranged, tokens::Token};
use serde::Serialize;
use serde_json::{Value, ser::PrettyFormatter};

const BOM: char = '\u{feff}';

pub struct JsonText {
    has_bom: bool,
    text: String,
}

/// An object or array: the range of it all, and of each member.
struct Container {
    whole: Range<usize>,
    members: Vec<Range<usize>>,
}

impl JsonText {
    /// Accepts strict JSON only, as the harnesses do, though one of them takes comments out first.
    pub fn parse(source: &str, allows_comments: bool) -> serde_json::Result<Self> {
        let text = source.trim_start_matches(BOM);
        let strict = if allows_comments { &blanked(text) } else { text };
        serde_json::from_str::<serde_json::Map<String, Value>>(strict)?;
        Ok(Self { has_bom: source.starts_with(BOM), text: text.to_owned() })
    }

    pub fn into_text(self) -> String {
        if self.has_bom { format!("{BOM}{}", self.text) } else { self.text }
    }

    /// A path is made of keys, and of indexes written as text.
    pub fn get(&self, path: &[&str]) -> Option<Value> {
        serde_json::from_str(&blanked(self.source(path)?)).ok()
    }

    pub fn source(&self, path: &[&str]) -> Option<&str> {
        Some(&self.text[self.find(path)?.whole])
    }

    pub fn replace(&mut self, path: &[&str], source: &str) -> Option<()> {
        let whole = self.find(path)?.whole;
        self.text.replace_range(whole, source);
        Some(())
    }

    /// Adds a last member to the object (with a key) or array (without) at `path`, laid out like its neighbours.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) -> Option<()> {
        let Container { whole, members } = self.find(path)?;
        // A comment after the last member stays with it.
        let end = self.text[..whole.end - 1].trim_end().len();
        let (range, before, after) = match members.last() {
            last if end > last.map_or(whole.start + 1, |last| last.end) => {
                let indent = if last.is_some() { "" } else { self.indent() };
                let line = self.new_line_like(last.unwrap_or(&whole).start);
                (end..end, format!("{line}{indent}"), String::new())
            }
            Some(last) => {
                let gap = &self.text[self.text[..last.start].trim_end().len()..last.start];
                let gap = if gap.contains('\n') { self.new_line_like(last.start) } else { gap.to_owned() };
                (end..end, gap, String::new())
            }
            None if path.is_empty() || self.text.trim().contains('\n') => {
                let line = self.new_line_like(whole.start);
                (whole.start + 1..whole.end - 1, format!("{line}{}", self.indent()), line)
            }
            None => (whole.start + 1..whole.end - 1, String::new(), String::new()),
        };
        let body = match before.as_str() {
            line if line.contains('\n') => self.pretty(value)?.replace('\n', line),
            _ => value.to_string(),
        };
        let name = key.map_or(String::new(), |key| format!("{}: ", Value::from(key)));
        self.text.replace_range(range, &format!("{before}{name}{body}{after}"));
        if let Some(last) = members.last() {
            self.text.insert(last.end, ',');
        }
        Some(())
    }

    /// Takes out the member at `path`, with the comma and the space that `append` would have added. Comments
    /// around it stay.
    pub fn remove(&mut self, path: &[&str]) -> Option<()> {
        let end = self.find(path)?.whole.end;
        let Container { whole, members } = self.find(path.split_last()?.1)?;
        let index = members.iter().position(|member| member.end == end)?;
        let (start, previous) = (members[index].start, index.checked_sub(1).map(|it| &members[it]));
        let next = members.get(index + 1);
        let around = previous.map_or(whole.start + 1, |it| it.end)..next.map_or(whole.end - 1, |it| it.start);
        let (before, after) = (&self.text[around.start..start], &self.text[end..around.end]);
        let without_comma = |gap: &str| match blanked(gap).find(',') {
            Some(comma) => [&gap[..comma], &gap[comma + 1..]].concat(),
            None => gap.to_owned(),
        };
        let (before, after) = match next {
            Some(_) => (before.to_owned(), without_comma(after)),
            None => (without_comma(before), after.to_owned()),
        };
        let would_join_comment = comments(&before).last().is_some_and(|last| last.starts_with("//"))
            && !after.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
        let rest = match previous {
            None if next.is_none() && before.trim().is_empty() && after.trim().is_empty() => String::new(),
            None => before + after.trim_start(),
            Some(_) if would_join_comment => before + &after,
            Some(_) => before.trim_end().to_owned() + &after,
        };
        self.text.replace_range(around, &rest);
        Some(())
    }

    fn find(&self, path: &[&str]) -> Option<Container> {
        let root =
            jsonc_parser::parse_to_ast(&self.text, &Default::default(), &Default::default()).ok()?.value?;
        let mut value = &root;
        for step in path {
            value = match value {
                // Of two members with one name, the harness reads the last.
                ast::Value::Object(object) => {
                    &object.properties.iter().rfind(|member| member.name.as_str() == *step)?.value
                }
                ast::Value::Array(array) => array.elements.get(step.parse::<usize>().ok()?)?,
                _ => return None,
            };
        }
        let members = match value {
            ast::Value::Object(object) => object.properties.iter().map(span).collect(),
            ast::Value::Array(array) => array.elements.iter().map(span).collect(),
            _ => Vec::new(),
        };
        Some(Container { whole: span(value), members })
    }

    /// A line break in the file's own style, and the indentation of the line that holds `at`.
    fn new_line_like(&self, at: usize) -> String {
        let line = self.text[..at].rsplit('\n').next().unwrap_or_default();
        format!("{}{}", if self.text.contains("\r\n") { "\r\n" } else { "\n" }, indentation(line))
    }

    fn indent(&self) -> &str {
        let lines = self.text.lines().filter(|line| !line.trim().is_empty());
        lines.map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ")
    }

    fn pretty(&self, value: &Value) -> Option<String> {
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.indent().as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).ok()?;
        String::from_utf8(bytes).ok()
    }
}

pub fn comments(text: &str) -> Vec<&str> {
    comment_ranges(text).into_iter().map(|range| &text[range]).collect()
}

fn comment_ranges(text: &str) -> Vec<Range<usize>> {
    let mut scanner = Scanner::new(text.trim_start_matches(BOM), &Default::default());
    let skipped = text.len() - text.trim_start_matches(BOM).len();
    let mut found = Vec::new();
    while let Ok(Some(token)) = scanner.scan() {
        if matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            found.push(skipped + scanner.token_start()..skipped + scanner.token_end());
        }
    }
    found
}

/// With spaces for its comments, so that everything else keeps its line and its offset.
fn blanked(text: &str) -> String {
    let mut bare = text.to_owned();
    for range in comment_ranges(text) {
        let spaces: String =
            text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        bare.replace_range(range, &spaces);
    }
    bare
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}
