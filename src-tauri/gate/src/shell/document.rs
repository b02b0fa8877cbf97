//! Expands variables and substitutions in a here-document.

use super::{Word, expand::name_length, syntax::between, walk::Walker};

impl Walker {
    /// The body of a here-document whose delimiter has no quotes. The grammar misses backticks there.
    pub(super) fn document(&mut self, body: &str) -> String {
        let mut text = String::new();
        let mut rest = body;
        while let Some(at) = rest.find(['\\', '$', '`']).filter(|_| self.spend(8)) {
            text.push_str(&rest[..at]);
            rest = &rest[at..];
            let (length, value) = self.document_expansion(rest);
            self.spend(value.len());
            text.push_str(&value);
            rest = rest.get(length..).unwrap_or_default();
        }
        text + rest
    }

    /// How many bytes the expansion at the start of `text` takes up, and what it gives.
    fn document_expansion(&mut self, text: &str) -> (usize, String) {
        let mut run = |inner: &str| {
            let run = |walker: &mut Self| walker.in_subshell(|walker| walker.run_text(inner));
            self.capture(|walker| walker.nested(run)).trim_end_matches('\n').to_owned()
        };
        let (length, name) = match text.as_bytes() {
            [b'\\', b'\n', ..] => return (2, String::new()),
            [b'\\', escaped @ (b'$' | b'`' | b'\\'), ..] => return (2, char::from(*escaped).to_string()),
            [b'`', ..] => {
                let end = text[1..].find('`').map_or(text.len(), |end| end + 1);
                return (end + 1, run(&text[1..end]));
            }
            [b'$', b'(', ..] => {
                let end = closing_parenthesis(text);
                return (end + 1, run(between(text, 2, end)));
            }
            [b'$', b'{', ..] => {
                let end = text[2..].find(['}', '$', '`']).map_or(text.len(), |end| end + 2);
                (end + usize::from(text[end..].starts_with('}')), &text[2..end])
            }
            [b'$', next, ..] if next.is_ascii_alphanumeric() || *next == b'_' => {
                let end = 1 + name_length(&text[1..]);
                (end, &text[1..end])
            }
            _ => return (1, text[..1].to_owned()),
        };
        (
            length,
            self.scope
                .get(name)
                .and_then(|words| words.into_iter().next())
                .unwrap_or_else(Word::unknown)
                .text,
        )
    }
}

fn closing_parenthesis(text: &str) -> usize {
    let mut depth = 0_usize;
    let closes = |byte: u8| {
        depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
        byte == b')' && depth == 0
    };
    text.bytes().position(closes).unwrap_or(text.len())
}
