//! The MCP server's entry in `config.toml`.
//!
//! toml_edit's own printing rewrites line ends and drops a BOM. So it reads the file and writes the entry, and
//! whole lines are added and taken away by its spans.

use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, ops::Range};

use toml_edit::{Array, Document, InlineTable, Item, Table, value};
use watchbill_core::{Code, Error, Result};

use crate::install::{Change, Program, Receipt, read_if_there};

const BOM: char = '\u{feff}';
const SERVERS: &str = "mcp_servers";
const NAME: &str = "watchbill";
/// A report waits for the project's checks, and a question for the owner. Codex's own limit is far shorter.
const TOOL_SECONDS: i64 = 3600;

pub struct Config {
    path: PathBuf,
    before: Option<String>,
    document: Document<String>,
}

impl Config {
    pub fn load(path: PathBuf) -> Result<Self> {
        let before = read_if_there(&path)?;
        let text = before.as_deref().unwrap_or_default().trim_start_matches(BOM);
        let document = Document::parse(text.to_owned()).map_err(|mistake| {
            let before_it = &text.as_bytes()[..mistake.span().map_or(0, |span| span.start)];
            let line = before_it.iter().filter(|byte| **byte == b'\n').count() + 1;
            Code::Settings.because(
                format!("{} is not valid TOML at line {line}: {}.", path.display(), mistake.message()),
                "It was left as it is. Mend it, then try again.",
            )
        })?;
        Ok(Self { path, before, document })
    }

    /// The setting that decides whether hooks run, if this file has it, and whether they do.
    pub fn hook_switch(&self) -> Option<(&'static str, bool)> {
        let features = self.document.get("features")?;
        [("hooks", "features.hooks = false"), ("codex_hooks", "features.codex_hooks = false")]
            .into_iter()
            .find_map(|(key, switch)| Some((switch, features.get(key)?.as_bool()?)))
    }

    /// Whether the hook at this place in `file` was turned off with /hooks. Codex spells the event in snake case.
    pub fn disables(&self, file: &Path, (event, group, index): (&str, usize, usize)) -> bool {
        let states = self.document.get("hooks").and_then(|hooks| hooks.get("state")?.as_table_like());
        let mut off = states
            .into_iter()
            .flat_map(|it| it.iter())
            .filter(|(_, state)| state.get("enabled").and_then(Item::as_bool) == Some(false));
        off.any(|(key, _)| {
            let place = key.strip_suffix(&format!(":{group}:{index}")).and_then(|rest| rest.rsplit_once(':'));
            place.is_some_and(|(path, name)| {
                name.replace('_', "").eq_ignore_ascii_case(event)
                    && Path::new(path).canonicalize().ok() == file.canonicalize().ok()
            })
        })
    }

    pub fn server_program(&self) -> Option<PathBuf> {
        self.server()?.get("command")?.as_str().map(PathBuf::from)
    }

    /// An entry that already reaches this program and estate is left with whatever the user has added to it.
    pub fn with_server(self, program: &Program, receipt: &mut Receipt) -> Result<Option<Change>> {
        let estate = self.server().and_then(|server| server.get("env")?.get("WATCHBILL_HOME")?.as_str());
        if self.server_program().as_ref() == Some(&program.path)
            && estate.map(PathBuf::from) == program.estate
        {
            return Ok(None);
        }
        if self.before.as_deref() == Some("") {
            receipt.note_empty_file(&self.path);
        }
        let rest = self.rest()?;
        let line_end = if self.document.raw().contains("\r\n") { "\r\n" } else { "\n" };
        let entry = entry(program).replace('\n', line_end);
        let text = match rest.as_str() {
            "" => entry,
            _ if rest.ends_with('\n') => format!("{rest}{line_end}{entry}"),
            _ => format!("{rest}{line_end}{line_end}{}", entry.trim_end()),
        };
        Ok(Some(self.becoming(&text)))
    }

    pub fn without_server(self, receipt: &Receipt) -> Result<Option<Change>> {
        if self.server().is_none() {
            return Ok(None);
        }
        let rest = self.rest()?;
        let mut change = self.becoming(&rest);
        change.after.take_if(|text| text.is_empty() && !receipt.was_empty_file(&change.path));
        Ok(Some(change))
    }

    fn server(&self) -> Option<&Item> {
        self.document.get(SERVERS)?.get(NAME)
    }

    /// The file without the entry's lines, and the blank line that sets each of its tables apart.
    fn rest(&self) -> Result<String> {
        if self.document.get(SERVERS).is_some_and(|servers| !servers.is_table()) {
            return Err(self.not_a_table());
        }
        let text = self.document.raw();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let line_of = |at: usize| text.as_bytes()[..at].iter().filter(|byte| **byte == b'\n').count();
        let mut ours = BTreeSet::new();
        for span in self.server().map(spans).unwrap_or_default() {
            let first = line_of(span.start);
            let is_header = lines[first].trim_start().starts_with('[');
            ours.extend(first.checked_sub(1).filter(|above| is_header && lines[*above].trim().is_empty()));
            ours.extend(first..=line_of(span.end));
        }
        let rest: String = (0..lines.len()).filter(|at| !ours.contains(at)).map(|at| lines[at]).collect();
        let unended = rest.strip_suffix("\r\n").or(rest.strip_suffix('\n')).filter(|_| !text.ends_with('\n'));
        Ok(unended.unwrap_or(&rest).to_owned())
    }

    fn becoming(self, text: &str) -> Change {
        let has_bom = self.before.as_ref().is_some_and(|before| before.starts_with(BOM));
        let after = if has_bom { format!("{BOM}{text}") } else { text.to_owned() };
        Change { path: self.path, before: self.before, after: Some(after) }
    }

    fn not_a_table(&self) -> Error {
        Code::Settings.because(
            format!("{} sets {SERVERS} with `=`, so no table can be added to it.", self.path.display()),
            format!("It was left as it is. Write each server under [{SERVERS}.NAME], then try again."),
        )
    }
}

/// Where an item's headers and values are.
fn spans(item: &Item) -> Vec<Range<usize>> {
    let Some(table) = item.as_table() else { return item.span().into_iter().collect() };
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
    let header = header.map(|span| span.start..span.start);
    header.into_iter().chain(table.iter().flat_map(|(_, item)| spans(item))).collect()
}

fn entry(program: &Program) -> String {
    let mut server = Table::new();
    server["command"] = value(&*program.path.to_string_lossy());
    server["args"] = value(Array::from_iter(["mcp"]));
    // Codex gives a server almost none of its own environment.
    match &program.estate {
        Some(estate) => {
            server["env"] = value(InlineTable::from_iter([("WATCHBILL_HOME", &*estate.to_string_lossy())]))
        }
        None => server["env_vars"] = value(Array::from_iter(["XDG_DATA_HOME"])),
    }
    // Its hooks can't waive a prompt, and one for each of these tools would teach people to turn them off.
    server["default_tools_approval_mode"] = value("approve");
    server["tool_timeout_sec"] = value(TOOL_SECONDS);
    format!("[{SERVERS}.{NAME}]\n{server}")
}
