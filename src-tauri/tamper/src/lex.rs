//! Source text as tokens, without its comments. Python's indentation becomes braces, so that one
//! reader serves every language.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    Go,
}
use Language::{Go, JavaScript, Python, Rust};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// A string, without its quotes.
    Text,
    Symbol,
    /// The brace that opens a block of statements.
    Block,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: u32,
    /// For an opening bracket, how many tokens later it closes. Otherwise 0.
    pub span: usize,
}

impl<'a> Token<'a> {
    /// The token as code, which a string never is.
    pub fn code(&self) -> &'a str {
        if self.kind == Kind::Text { "\"" } else { self.text }
    }

    pub fn among(&self, words: &str) -> bool {
        among(self.code(), words)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Text | Kind::Number)
            || self.among("true false True False None null nil undefined")
    }
}

/// Whether `word` is one of the space-separated `words`.
pub fn among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

pub fn code<'a>(tokens: &[Token<'a>], at: usize) -> &'a str {
    tokens.get(at).map_or("", Token::code)
}

pub fn mentions(tokens: &[Token], words: &str) -> bool {
    tokens.iter().any(|token| token.among(words))
}

/// The positions that no bracket encloses.
pub fn outer(tokens: &[Token]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(at + 1 + tokens.get(at)?.span)).filter(|&at| at < tokens.len())
}

/// What the bracket at `at` encloses.
pub fn inside<'t, 'a>(tokens: &'t [Token<'a>], at: usize) -> &'t [Token<'a>] {
    tokens.get(at).and_then(|open| tokens.get(at + 1..at + open.span)).unwrap_or_default()
}

pub fn split<'t, 'a>(tokens: &'t [Token<'a>], separators: &str) -> Vec<&'t [Token<'a>]> {
    let mut start = 0;
    let ends = outer(tokens).filter(|&at| tokens[at].among(separators)).chain([tokens.len()]);
    ends.map(|end| &tokens[std::mem::replace(&mut start, end + 1)..end])
        .filter(|part| !part.is_empty())
        .collect()
}

const SYMBOLS: &[&str] =
    &["===", "!==", "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "::", ":=", "+=", "-="];
const PYTHON_BLOCKS: &str = "def class if elif else for while try except finally with async";

pub fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    let source = source.trim_start_matches('\u{feff}');
    let mut tokens: Vec<Token> = Vec::new();
    let (mut at, mut line, mut line_start) = (0, 1, 0);
    let (mut depth, mut indent, mut indents, mut statement) = (0_usize, 0, Vec::new(), None);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let (kind, text, length) = next(rest, first, language, tokens.last());
        let symbol = |text| Token { kind: Kind::Symbol, text, line, span: 0 };
        if let Some(mut kind) = kind {
            let mut text = text;
            if language == Python && statement.is_none() {
                (indent, statement) = (at - line_start, Some(text));
                while indents.pop_if(|open| *open >= indent).is_some() {
                    tokens.push(symbol("}"));
                }
            }
            match (kind, text) {
                (Kind::Symbol, ":")
                    if depth == 0 && statement.is_some_and(|word| among(word, PYTHON_BLOCKS)) =>
                {
                    indents.push(indent);
                    (kind, text, statement) = (Kind::Block, "{", Some(""));
                }
                (Kind::Symbol, "(" | "[" | "{") => {
                    depth += 1;
                    if text == "{" && opens_block(language, tokens.last(), &source[..at]) {
                        kind = Kind::Block;
                    }
                }
                (Kind::Symbol, ")" | "]" | "}") => depth = depth.saturating_sub(1),
                _ => {}
            }
            tokens.push(Token { kind, text, line, span: 0 });
        } else if first == '\n' {
            line_start = at + 1;
            if depth == 0 && statement.take().is_some() {
                tokens.push(symbol(";"));
            }
        }
        line += rest[..length].matches('\n').count() as u32;
        at += length;
    }
    tokens.extend(indents.iter().map(|_| Token { kind: Kind::Symbol, text: "}", line, span: 0 }));
    pair_brackets(&mut tokens);
    tokens
}

fn pair_brackets(tokens: &mut [Token]) {
    let mut open = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at].code() {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => open.pop().into_iter().for_each(|start| tokens[start].span = at - start),
            _ => {}
        }
    }
}

fn opens_block(language: Language, previous: Option<&Token>, before: &str) -> bool {
    let Some(previous) = previous else { return false };
    match language {
        Python => false,
        Rust => true,
        Go => previous.among(")") || before.ends_with(' ') && !previous.among("struct interface , { :"),
        JavaScript => {
            previous.among(") => > ;")
                || previous.kind == Kind::Word
                    && !previous.among("return const let var import export default")
        }
    }
}

/// The kind, text and length of what `rest` starts with. Space and comments have no kind.
fn next<'a>(
    rest: &'a str,
    first: char,
    language: Language,
    previous: Option<&Token>,
) -> (Option<Kind>, &'a str, usize) {
    let in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    let plain = |kind, length| (kind, &rest[..length], length);
    if first.is_whitespace() {
        return plain(None, first.len_utf8());
    }
    if rest.starts_with(if language == Python { "#" } else { "//" }) {
        return plain(None, rest.find('\n').unwrap_or(rest.len()));
    }
    if language == Python && first == '\\' {
        return plain(
            None,
            1 + ["\r\n", "\n"].iter().find(|end| rest[1..].starts_with(**end)).map_or(0, |end| end.len()),
        );
    }
    if language != Python && rest.starts_with("/*") {
        return plain(None, rest[2..].find("*/").map_or(rest.len(), |end| end + 4));
    }
    if in_word(first) {
        let length = rest.find(|character| !in_word(character)).unwrap_or(rest.len());
        if language == Rust && among(&rest[..length], "r br") {
            let after = rest[length..].trim_start_matches('#');
            if after.starts_with('"') {
                let start = rest.len() - after.len() + 1;
                return quoted(rest, start, &format!("\"{}", &rest[length..start - 1]), false, true);
            }
        }
        if !first.is_ascii_digit() {
            return plain(Some(Kind::Word), length);
        }
        let fraction = rest[length..].strip_prefix('.').unwrap_or_default();
        let digits = fraction.find(|it: char| !it.is_ascii_digit()).unwrap_or(fraction.len());
        return plain(Some(Kind::Number), length + digits + usize::from(digits > 0));
    }
    let is_lifetime = || !rest[1..].starts_with('\\') && rest.chars().nth(2) != Some('\'');
    let starts_value = || previous.is_none_or(|token| token.among("( , = : [ ! && || ? => return"));
    match (first, language) {
        ('"' | '\'', Python) if rest.starts_with("\"\"\"") || rest.starts_with("'''") => {
            quoted(rest, 3, &rest[..3], true, true)
        }
        ('\'', Rust) if is_lifetime() => plain(Some(Kind::Symbol), 1),
        ('"' | '\'', _) => quoted(rest, 1, &rest[..1], true, language == Rust),
        ('`', JavaScript | Go) => quoted(rest, 1, "`", language == JavaScript, true),
        ('/', JavaScript) if starts_value() => quoted(rest, 1, "/", true, false),
        _ => {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            plain(Some(Kind::Symbol), symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    }
}

fn quoted<'a>(
    rest: &'a str,
    start: usize,
    close: &str,
    escapes: bool,
    multiline: bool,
) -> (Option<Kind>, &'a str, usize) {
    let mut characters = rest[start..].char_indices();
    while let Some((offset, character)) = characters.next() {
        let at = start + offset;
        if rest[at..].starts_with(close) {
            return (Some(Kind::Text), &rest[start..at], at + close.len());
        } else if character == '\n' && !multiline {
            return (Some(Kind::Text), &rest[start..at], at);
        } else if character == '\\' && escapes {
            characters.next();
        }
    }
    (Some(Kind::Text), &rest[start..], rest.len())
}

/// The statements of a block. An attribute, an `else` and a `catch` each count as one.
pub fn statements<'t, 'a>(tokens: &'t [Token<'a>], language: Language) -> Vec<&'t [Token<'a>]> {
    let (mut found, mut start) = (Vec::new(), 0);
    for at in outer(tokens) {
        let (token, end) = (tokens[at], (at + tokens[at].span + 1).min(tokens.len()));
        let (last, opener) = (tokens[end - 1], tokens[start]);
        let in_header = language == Go && opener.among("if for switch else");
        let ends = tokens.get(end).is_none_or(|next| {
            let goes_on = next.kind == Kind::Symbol && !next.among("# @ *") || next.kind == Kind::Block;
            let broke_line = matches!(language, JavaScript | Go) && next.line > last.line;
            let is_complete = last.kind != Kind::Symbol || last.among(") ] }");
            token.among(";") && !in_header
                || token.kind == Kind::Block && (language == Python || !goes_on)
                || opener.among("#") && token.among("[")
                || broke_line && is_complete && !goes_on
        });
        if ends {
            found.push(&tokens[start..end - usize::from(token.among(";"))]);
            start = end;
        }
    }
    found.retain(|statement| !statement.is_empty());
    found
}
