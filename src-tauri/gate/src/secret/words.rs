//! Splits shell text into words that know where each of their bytes was typed.
//!
//! [`crate::shell`] says what a command does: its words are expanded, and have no place in the text. A mask needs
//! that place, through any depth of quotes, and in text that is clipped or is no shell at all. So this accepts anything.

use std::ops::Range;

/// Stands for an expansion, which is never masked.
pub const HOLE: char = '\u{1}';
const MAX_DEPTH: usize = 16;

#[derive(Debug, Clone, Default)]
pub struct Word {
    /// With quotes removed.
    pub text: String,
    /// For each byte, where it is in the outermost text, along with any backslash that escapes it.
    pub places: Vec<Range<usize>>,
}

impl Word {
    /// `text` as it stands, at `offset` in the outermost text.
    pub fn typed(text: &str, offset: usize) -> Self {
        Self { text: text.to_owned(), places: (offset..offset + text.len()).map(|at| at..at + 1).collect() }
    }

    pub fn file_name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    pub fn whole(&self) -> Range<usize> {
        0..self.text.len()
    }

    /// Whether a quote opens or closes just before this byte.
    pub fn has_quote_at(&self, at: usize) -> bool {
        at > 0 && self.places.get(at).is_some_and(|place| place.start != self.places[at - 1].end)
    }
}

/// A simple command.
#[derive(Debug, Default)]
pub struct Call {
    pub words: Vec<Word>,
    /// Its here-documents and here-strings.
    pub input: Vec<Word>,
    /// The files that it is redirected to or from.
    pub files: Vec<Word>,
    pub comment: Option<Word>,
    /// The index of the call that is piped into it.
    pub fed_by: Option<usize>,
}

/// Those in substitutions too.
pub fn calls(source: &Word) -> Vec<Call> {
    let mut reader = Reader { source, at: 0, end: source.text.len(), depth: 0, calls: Vec::new() };
    reader.list(None);
    reader.calls
}

struct Reader<'a> {
    source: &'a Word,
    at: usize,
    end: usize,
    depth: usize,
    calls: Vec<Call>,
}

/// A here-document whose body starts on the next line.
struct Opened {
    call: usize,
    delimiter: String,
    expands: bool,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.at.min(self.end)..self.end]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn eat(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    fn skip(&mut self, belongs: impl Fn(char) -> bool) {
        self.at = self.end - self.rest().trim_start_matches(belongs).len();
    }

    fn begin(&mut self, fed_by: Option<usize>) -> usize {
        self.calls.push(Call { fed_by, ..Call::default() });
        self.calls.len() - 1
    }

    fn list(&mut self, closer: Option<char>) {
        let (mut call, mut opened, mut parentheses) = (self.begin(None), Vec::new(), 0_usize);
        while let Some(next) = self.peek() {
            if Some(next) == closer && (next == '`' || parentheses == 0) {
                self.at += 1;
                return;
            }
            match next {
                ' ' | '\t' => self.at += 1,
                '\\' if self.eat("\\\n") => {}
                '#' => {
                    let mut comment = Word::default();
                    self.copy_until(&mut comment, '\n');
                    self.calls[call].comment = Some(comment);
                }
                '<' | '>' => opened.extend(self.redirect(call, closer)),
                '|' if !self.eat("||") => {
                    self.at += 1;
                    call = self.begin(Some(call));
                }
                '|' => call = self.begin(None),
                '\n' | ';' | '&' | '(' | ')' => {
                    self.at += 1;
                    parentheses =
                        (parentheses + usize::from(next == '(')).saturating_sub(usize::from(next == ')'));
                    if next == '\n' {
                        opened.drain(..).for_each(|it| self.document(&it));
                    }
                    if !self.calls[call].words.is_empty() || self.calls[call].comment.is_some() {
                        call = self.begin(None);
                    }
                }
                _ => {
                    let word = self.word(closer);
                    self.calls[call].words.push(word);
                }
            }
        }
    }

    fn redirect(&mut self, call: usize, closer: Option<char>) -> Option<Opened> {
        let is_string = self.eat("<<<");
        let is_document = !is_string && (self.eat("<<-") || self.eat("<<"));
        self.skip(|it| "<>&".contains(it));
        self.skip(|it| it == ' ');
        let start = self.at;
        let word = self.word(closer);
        // In arithmetic, `1 << 2` is a shift.
        if is_document && word.text.starts_with(|it: char| !it.is_ascii_digit() && it != HOLE) {
            return Some(Opened { call, expands: self.at - start == word.text.len(), delimiter: word.text });
        }
        let Call { input, files, .. } = &mut self.calls[call];
        if is_string { input } else { files }.push(word);
        None
    }

    fn document(&mut self, opened: &Opened) {
        let lines = self.rest().split_inclusive('\n').take_while(|line| line.trim() != opened.delimiter);
        let body_end = self.at + lines.map(str::len).sum::<usize>();
        let (end, mut body) = (std::mem::replace(&mut self.end, body_end), Word::default());
        while self.peek().is_some() {
            if opened.expands { self.in_double_quotes(&mut body) } else { self.copy(&mut body) }
        }
        (self.at, self.end) = (body_end, end);
        self.skip(|it| it != '\n');
        self.calls[opened.call].input.push(body);
    }

    fn word(&mut self, closer: Option<char>) -> Word {
        let mut word = Word::default();
        while let Some(next) = self.peek().filter(|it| !" \t\n;&|<>()".contains(*it) && Some(*it) != closer) {
            if self.eat("'") {
                self.copy_until(&mut word, '\'');
                self.eat("'");
            } else if self.eat("$'") {
                while self.peek().is_some() && !self.eat("'") {
                    if self.peek() == Some('\\') { self.escaped(&mut word) } else { self.copy(&mut word) }
                }
            } else if self.eat("\"") {
                while self.peek().is_some() && !self.eat("\"") {
                    self.in_double_quotes(&mut word);
                }
            } else if next == '\\' {
                self.escaped(&mut word);
            } else {
                self.expanded(&mut word);
            }
        }
        word
    }

    fn in_double_quotes(&mut self, word: &mut Word) {
        match self.rest().as_bytes() {
            [b'\\', b'"' | b'\\' | b'$' | b'`' | b'\n', ..] => self.escaped(word),
            _ => self.expanded(word),
        }
    }

    /// One expansion, or else one character.
    fn expanded(&mut self, word: &mut Word) {
        let (start, in_name) = (self.at, |it: char| it.is_ascii_alphanumeric() || it == '_');
        match self.rest().as_bytes() {
            [b'`', ..] => self.substitution(1, '`'),
            [b'$', b'(', ..] => self.substitution(2, ')'),
            [b'$', b'{', ..] => {
                self.at += 2;
                self.skip(in_name);
                self.hole(word, start);
                // What follows `:-` is the value, unless the variable has one.
                if self.eat(":-") || self.eat(":=") {
                    while self.peek().is_some_and(|it| !"}$`\"'\n".contains(it)) {
                        self.copy(word);
                    }
                }
                let start = self.at;
                self.skip(|it| !"}$`\"'\n".contains(it));
                if self.eat("}") {
                    self.hole(word, start);
                }
                return;
            }
            [b'$', next, ..] if next.is_ascii_alphabetic() || *next == b'_' => {
                self.at += 1;
                self.skip(in_name);
            }
            [b'$', b'0'..=b'9' | b'@' | b'*', ..] => self.at += 2,
            _ => return self.copy(word),
        }
        self.hole(word, start);
    }

    fn substitution(&mut self, opener: usize, closer: char) {
        self.at += opener;
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.list(Some(closer));
            self.depth -= 1;
        } else {
            self.skip(|it| it != closer);
        }
    }

    fn hole(&self, word: &mut Word, start: usize) {
        word.text.push(HOLE);
        word.places.push(self.source.places[start].start..self.source.places[self.at - 1].end);
    }

    fn escaped(&mut self, word: &mut Word) {
        let (backslash, first) = (self.source.places[self.at].start, word.places.len());
        self.at += 1;
        if !self.eat("\n") {
            self.copy(word);
            word.places.get_mut(first).into_iter().for_each(|place| place.start = backslash);
        }
    }

    fn copy_until(&mut self, word: &mut Word, end: char) {
        while self.peek().is_some_and(|it| it != end) {
            self.copy(word);
        }
    }

    fn copy(&mut self, word: &mut Word) {
        let Some(character) = self.peek() else { return };
        word.text.push(character);
        word.places.extend_from_slice(&self.source.places[self.at..self.at + character.len_utf8()]);
        self.at += character.len_utf8();
    }
}
