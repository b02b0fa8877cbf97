//! Expands quotes, variables and substitutions in words.

use tree_sitter::Node;

use super::fields::{self, Piece};
use super::syntax::{between, children, text_of};
use super::{Word, escapes::unescape, output::is_resolved, walk::Walker, word::UNKNOWN};

impl Walker {
    pub(super) fn words(&mut self, nodes: &[Node], source: &str) -> Vec<Word> {
        // The grammar cuts a word in two at a line continuation, and at the `$` of `$"…"`.
        let touch = |left: &Node, right: &Node| {
            matches!(between(source, left.end_byte(), right.start_byte()), "" | "\\\n")
        };
        let home = self.scope.home();
        let mut words = Vec::new();
        for parts in nodes.chunk_by(touch) {
            let mut pieces = Vec::new();
            for part in parts.iter().filter(|part| parts.len() == 1 || part.kind() != "$") {
                self.pieces(*part, source, false, &mut pieces);
            }
            let has_braces = pieces.contains(&Piece::Bare('{'));
            if !self.spend(home.text.len() + pieces.len() * if has_braces { 64 } else { 1 }) {
                break;
            }
            let fields = fields::fields(pieces, &home);
            self.spend(fields.iter().map(|field| 24 + field.text.len()).sum());
            words.extend(fields);
        }
        words
    }

    pub(super) fn value(&mut self, node: Node, source: &str) -> Word {
        let mut pieces = Vec::new();
        self.pieces(node, source, false, &mut pieces);
        fields::joined(pieces, &self.scope.home())
    }

    fn pieces(&mut self, node: Node, source: &str, quoted: bool, out: &mut Vec<Piece>) {
        let text = text_of(node, source);
        match node.kind() {
            "raw_string" if !quoted => {
                out.push(Piece::Quotes);
                out.extend(between(text, 1, text.len().saturating_sub(1)).chars().map(Piece::Quoted));
            }
            "ansi_c_string" => {
                out.push(Piece::Quotes);
                out.extend(
                    unescape(between(text, 2, text.len().saturating_sub(1))).chars().map(Piece::Quoted),
                );
            }
            "string" => self.string(node, source, out),
            "concatenation" | "command_name" | "translated_string" => {
                let is_marker = |child: &Node| {
                    child.kind() == "$" && source.as_bytes().get(child.end_byte()) == Some(&b'"')
                };
                for child in children(node).into_iter().filter(|child| !is_marker(child)) {
                    self.pieces(child, source, quoted, out);
                }
            }
            "simple_expansion" => {
                let words = self.scope.get(text.trim_start().get(1..).unwrap_or_default());
                self.splice(words, quoted, out);
            }
            "expansion" => self.nested(|walker| walker.parameter(node, source, quoted, out)),
            "command_substitution" => {
                let printed = self.substitute(node, source);
                self.splice(Some(vec![Word::new(printed.trim_end_matches('\n'))]), quoted, out);
            }
            "process_substitution" => {
                let printed = self.substitute(node, source);
                out.extend(self.descriptor_for(printed).chars().map(Piece::Quoted));
            }
            "arithmetic_expansion" | "array" => {
                self.substitutions_in(node, source);
                out.push(Piece::Quoted(UNKNOWN));
            }
            _ => literal(text, quoted, out),
        }
    }

    fn string(&mut self, node: Node, source: &str, out: &mut Vec<Piece>) {
        if text_of(node, source) != "\"$@\"" {
            out.push(Piece::Quotes);
        }
        // The grammar drops line breaks from a string's content, so the text is taken from between its parts.
        let mut at = node.start_byte() + 1;
        for child in
            children(node).into_iter().filter(|child| child.is_named() && child.kind() != "string_content")
        {
            let text = text_of(child, source);
            literal(
                between(source, at, child.start_byte() + text.len() - text.trim_start().len()),
                true,
                out,
            );
            self.pieces(child, source, true, out);
            at = child.end_byte();
        }
        literal(between(source, at, node.end_byte().saturating_sub(1)), true, out);
    }

    fn splice(&mut self, words: Option<Vec<Word>>, quoted: bool, out: &mut Vec<Piece>) {
        for (index, word) in words.unwrap_or_else(|| vec![Word::unknown()]).iter().enumerate() {
            if !self.spend(word.cost()) {
                return;
            }
            if index > 0 {
                out.push(Piece::Break);
            }
            match &word.pattern {
                Some(pattern) => out.extend(pattern.chars().map(Piece::Wild)),
                None => out.extend(word.text.chars().map(if quoted { Piece::Quoted } else { Piece::Loose })),
            }
        }
    }

    /// `${name}`, with the operators that scripts commonly build paths with.
    fn parameter(&mut self, node: Node, source: &str, quoted: bool, out: &mut Vec<Piece>) {
        let text = text_of(node, source).trim_start();
        let inside = between(text, 2, text.len().saturating_sub(1));
        let (name, operation) =
            if inside == "@" { (inside, "") } else { inside.split_at(name_length(inside)) };
        let value = self.scope.get(name);
        let plain = value.as_ref().and_then(|words| words.first()).filter(|word| word.pattern.is_none());
        let plain = plain.and_then(Word::known);
        let gives_default = [":-", ":="].iter().any(|operator| operation.starts_with(operator));
        if gives_default && plain == Some("") {
            let default = children(node).into_iter().filter(Node::is_named).skip(1);
            return default.for_each(|child| self.pieces(child, source, quoted, out));
        }
        let words = match operation {
            "" | "[@]" | "[*]" => value.clone(),
            "[0]" => value.as_ref().and_then(|words| Some(vec![words.first()?.clone()])),
            _ if gives_default || operation.starts_with(":?") || operation.starts_with(['?', '-']) => {
                value.clone()
            }
            _ => plain
                .filter(|text| !is_resolved(text))
                .and_then(|text| trimmed(text, operation))
                .map(|text| vec![Word::new(text)]),
        };
        self.substitutions_in(node, source);
        self.splice(words, quoted, out);
    }

    fn substitute(&mut self, node: Node, source: &str) -> String {
        self.capture(|walker| walker.nested(|walker| walker.in_subshell(|walker| walker.block(node, source))))
    }

    /// Runs the substitutions in syntax whose value does not matter, such as a test or arithmetic.
    pub(super) fn substitutions_in(&mut self, node: Node, source: &str) {
        let mut pending = vec![node];
        while let Some(node) = pending.pop().filter(|_| self.spend(8)) {
            match node.kind() {
                "command_substitution" | "process_substitution" => drop(self.substitute(node, source)),
                _ => pending.extend(children(node).into_iter().rev()),
            }
        }
    }
}

/// The length of the variable's name that `text` starts with.
pub(super) fn name_length(text: &str) -> usize {
    text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len())
}

fn trimmed<'a>(text: &'a str, operation: &str) -> Option<&'a str> {
    let is_plain = |affix: &&str| !affix.contains(['*', '?', '[', '$', '%', '#', '"', '\'', '\\']);
    match operation {
        "%/*" => Some(text.rsplit_once('/').map_or(text, |(folder, _)| folder)),
        "%.*" => Some(text.rsplit_once('.').map_or(text, |(stem, _)| stem)),
        "##*/" => text.rsplit('/').next(),
        _ => {
            match (operation.strip_prefix('%').filter(is_plain), operation.strip_prefix('#').filter(is_plain))
            {
                (Some(suffix), _) => Some(text.strip_suffix(suffix).unwrap_or(text)),
                (_, prefix) => prefix.map(|prefix| text.strip_prefix(prefix).unwrap_or(text)),
            }
        }
    }
}

fn literal(text: &str, quoted: bool, out: &mut Vec<Piece>) {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (character, quoted) {
            ('\\', _) => match characters.next() {
                Some('\n') => {}
                Some(next) if !quoted || matches!(next, '$' | '`' | '"' | '\\') => {
                    out.push(Piece::Quoted(next))
                }
                next => out.extend(['\\'].into_iter().chain(next).map(Piece::Quoted)),
            },
            (_, true) => out.push(Piece::Quoted(character)),
            (_, false) => out.push(Piece::Bare(character)),
        }
    }
}
