//! Keeps other people's text as text, in a terminal, a file or a model's context.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

/// Characters that act on what surrounds them, or hide, rather than show themselves.
pub fn is_unseen(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// One line with nothing unseen in it. A line break becomes `⏎`, so that it is still known to be there.
pub fn one_line(text: &str) -> String {
    let shown = |character| match character {
        '\n' => '⏎',
        '\t' => ' ',
        other if is_unseen(other) => char::REPLACEMENT_CHARACTER,
        other => other,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

/// For text set among Watchbill's own lines. Its further lines are quoted, so that none can pass for one of those.
pub fn hanging(text: &str) -> String {
    text.lines().map(one_line).collect::<Vec<_>>().join("\n  > ")
}

/// At most `bytes` long, cut at a character and marked where it was cut.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))])
}

/// The last `bytes` or fewer.
pub fn end(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

/// The start and the end, which is where a command's output says most.
pub fn ends(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        text.to_owned()
    } else {
        format!("{}\n{}", clip(text, bytes / 3), end(text, bytes - bytes / 3))
    }
}

/// Text from a file that a person saved, without what their editor added: a BOM and carriage returns.
pub fn as_typed(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of a list, and how many more there are.
pub fn some_of(items: &[String], most: usize) -> String {
    match items.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}

/// The usual short form of a commit's id.
pub fn short_commit(id: &str) -> &str {
    id.get(..7).unwrap_or(id)
}

/// JSON escapes only the ASCII control characters by itself, and a terminal acts on others too.
pub fn escaped_json(json: &serde_json::Value) -> String {
    let mut shown = String::new();
    for character in json.to_string().chars() {
        if is_unseen(character) {
            shown.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The same for any two texts that differ only in letter case or Unicode form.
pub fn folded(text: &str) -> String {
    text.trim().nfkd().default_case_fold().nfkc().collect()
}
