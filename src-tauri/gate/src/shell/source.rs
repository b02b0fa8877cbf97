//! A file that a command runs, and a line in it.

use std::{path::PathBuf, rc::Rc};

use super::listed;

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// As the owner would write it.
    pub name: String,
    /// With plain line ends, and no byte-order mark.
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Line {
    pub file: Rc<SourceFile>,
    /// From 0.
    pub row: usize,
    /// What stands for it, where the line itself would say too much or too little.
    pub gist: Option<Rc<str>>,
}

impl Line {
    pub fn new(file: &Rc<SourceFile>, row: usize) -> Self {
        Self { file: file.clone(), row, gist: None }
    }

    pub fn at_byte(file: &Rc<SourceFile>, byte: usize, gist: &str) -> Self {
        let row = file.text.bytes().take(byte).filter(|&byte| byte == b'\n').count();
        Self { file: file.clone(), row, gist: Some(gist.into()) }
    }

    /// With the lines that continue it. It is not masked.
    pub fn text(&self) -> String {
        let whole = || joined_lines(&self.file.text, self.row).next().map(|(_, text)| text);
        let text = self.gist.as_deref().map(str::to_owned).or_else(whole).unwrap_or_default();
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// Each line from row `first` on, with its row. One that ends in a backslash takes in the next.
pub(super) fn joined_lines(text: &str, first: usize) -> impl Iterator<Item = (usize, String)> {
    let mut lines = text.lines().enumerate().skip(first);
    std::iter::from_fn(move || {
        let (row, mut line) = lines.next().map(|(row, line)| (row, line.to_owned()))?;
        while line.ends_with('\\') {
            line.pop();
            let Some((_, next)) = lines.next() else { break };
            line.extend([" ", next.trim_start()]);
        }
        Some((row, line))
    })
}

/// Whether a name such as `test:e2e` or `shop_test` says that it belongs to the tests.
pub fn names_tests(name: &str) -> bool {
    let mut parts = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    parts.any(|part| listed("test tests testing testdb e2e", &part.to_ascii_lowercase()))
}
