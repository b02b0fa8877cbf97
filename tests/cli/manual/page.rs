//! The manual's pages, as far as they can be checked.

use std::{collections::BTreeSet, fs, path::Path};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
pub struct Page {
    /// From the top of the repository.
    pub name: String,
    pub blocks: Vec<Block>,
    /// Inline code, in tables too.
    pub spans: Vec<String>,
    pub rows: Vec<Row>,
    /// Where its links and images point.
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

pub struct Block {
    /// What follows the opening fence, such as `sh` or `toml task`.
    pub kind: String,
    pub text: String,
}

pub struct Row {
    /// The first heading of its table.
    pub table: String,
    /// The inline code in each cell.
    pub cells: Vec<Vec<String>>,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let files = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
        let names = files.map(|file| format!("docs/{}", file.unwrap().file_name().display()));
        names.filter(|it| it.ends_with(".md")).chain(["README.md".into()]).map(|it| Self::read(&it)).collect()
    }

    pub fn read(name: &str) -> Self {
        Self::parse(name, &fs::read_to_string(Path::new(ROOT).join(name)).unwrap())
    }

    pub fn parse(name: &str, source: &str) -> Self {
        let mut page = Self { name: name.to_owned(), ..Self::default() };
        let (mut text, mut kind, mut table) = (String::new(), String::new(), None);
        let (mut cells, mut first_span) = (Vec::new(), 0);
        for event in Parser::new_ext(source, Options::ENABLE_TABLES) {
            match event {
                Event::Text(words) => text.push_str(&words),
                Event::Code(code) => {
                    text.push_str(&code);
                    page.spans.push(code.into_string());
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::CodeBlock(opening)) => {
                    text.clear();
                    if let CodeBlockKind::Fenced(words) = opening {
                        kind = words.into_string();
                    }
                }
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.push(Block { kind: std::mem::take(&mut kind), text: text.clone() });
                }
                Event::Start(Tag::Table(_)) => table = None,
                Event::Start(Tag::TableRow) => cells.clear(),
                Event::Start(Tag::TableCell) => (text, first_span) = (String::new(), page.spans.len()),
                Event::End(TagEnd::TableCell) => {
                    table.get_or_insert_with(|| text.clone());
                    cells.push(page.spans[first_span..].to_vec());
                }
                Event::End(TagEnd::TableRow) => {
                    page.rows.push(Row { table: table.clone().unwrap(), cells: cells.clone() });
                }
                _ => {}
            }
        }
        page
    }

    pub fn table(&self, first_heading: &str) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.table == first_heading)
    }

    /// The inline code in the first column of every table with that heading.
    pub fn first_column(&self, heading: &str) -> BTreeSet<String> {
        self.table(heading).flat_map(|row| row.cells[0].clone()).collect()
    }

    /// Its inline code, and the commands of its shell blocks.
    pub fn code(&self) -> impl Iterator<Item = String> {
        self.spans.iter().cloned().chain(self.blocks.iter().flat_map(Block::commands))
    }
}

impl Block {
    pub fn commands(&self) -> Vec<String> {
        let is_shell = matches!(self.kind.split(' ').next(), Some("sh" | "bash" | "shell"));
        self.text.replace("\\\n", "").lines().filter(|_| is_shell).map(|it| it.trim().to_owned()).collect()
    }
}

/// As GitHub makes one from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -_".contains(*it));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
