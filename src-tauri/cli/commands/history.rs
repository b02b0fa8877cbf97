//! `import`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::base::text;
use watchbill_core::model::spend;

use super::Here;
use crate::output::Output;

pub fn import(mut here: Here, from: &[PathBuf]) -> Result<Output> {
    here.client.on_progress = |import| {
        show_progress(&format!("Importing: {} of {}", import.done, import.total.unwrap_or(import.done)));
    };
    let import = here.client.import_history(here.project(), from.to_vec());
    show_progress("");
    let import = import?;
    here.client.dismiss_import(here.project())?;
    let mut lines = vec![match import.done {
        0 => "There is nothing new to import.".to_owned(),
        done => format!(
            "Imported {} as history, and {} tokens.",
            text::count(done as usize, "past session"),
            spend::rounded(import.tokens)
        ),
    }];
    if import.skipped > 0 {
        let skipped = text::count(import.skipped as usize, "transcript");
        lines.push(format!("Skipped {skipped}, of any project, in which no session could be read."));
    }
    if import.unplaced > 0 {
        let sessions = text::count(import.unplaced as usize, "session");
        lines.push(format!("Left out {sessions}, of any project, from folders that are gone. The newest:"));
        lines.extend(import.gone.iter().map(|it| format!("  {}", text::one_line(&it.to_string_lossy()))));
        lines.push("If one was this project's, run `watchbill import --from FOLDER`.".to_owned());
    }
    Output::new(
        &json!({ "sessions": import.done, "tokens": import.tokens, "skipped": import.skipped, "unplaced": import.unplaced }),
        lines.join("\n"),
    )
}

/// Writes over the line before, and only for a person.
fn show_progress(line: &str) {
    if io::stderr().is_terminal() {
        write!(io::stderr(), "\r\x1b[K{line}").ok();
    }
}
