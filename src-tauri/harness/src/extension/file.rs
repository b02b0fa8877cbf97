//! Writes, recognises and removes Watchbill's one file among a CLI's extensions.

use std::path::PathBuf;

use serde_json::json;
use watchbill_core::base::{id::Digest, text::as_typed};
use watchbill_core::{Code, Result};

use crate::fields::Fields;
use crate::install::{Change, Installation, Program, UserFolders, read_if_there};

const SHARED: &str = include_str!("hook.ts");
/// The digest of the rest follows, which tells an edited file from an earlier version's.
const MARK: &str = "// Written by `watchbill init`, and removed by `watchbill uninstall`. Do not edit. ";
const DECLARED: &str = "declare const WATCHBILL: Installed;";
const DEFINED: &str = "const WATCHBILL: Installed = ";
const IMPORT: &str = " from \"../extension/hook\";";

pub struct Extension {
    /// The word after `watchbill hook`.
    pub harness: &'static str,
    pub file: fn(&UserFolders) -> PathBuf,
    /// The CLI's own part. It imports from `hook.ts` in lines that are each a whole statement.
    pub source: &'static str,
}

impl Extension {
    pub fn installed(&self, user: &UserFolders) -> Result<Installation> {
        let text = as_typed(&read_if_there(&(self.file)(user))?.filter(|it| is_ours(it)).unwrap_or_default());
        let program = program_in(&text);
        let mark = text.trim_start().split_once('\n');
        let is_whole = mark.is_some_and(|(first, rest)| first.trim() == first_line(rest));
        let is_outdated = is_whole
            && program
                .as_ref()
                .zip(mark)
                .is_some_and(|(it, (first, _))| !self.text(user, it).starts_with(first.trim()));
        let missing = if text.is_empty() { "its extension" } else { "its extension was edited" };
        Ok(Installation {
            hook_command: program.as_ref().map(|it| it.hook_command(self.harness)),
            missing_events: (!is_whole).then_some(missing).into_iter().collect(),
            outdated_events: is_outdated.then_some("its extension").into_iter().collect(),
            disabled_by: None,
            mcp_program: program.map(|it| it.path),
        })
    }

    pub fn install(&self, user: &UserFolders, program: &Program) -> Result<Vec<Change>> {
        let path = (self.file)(user);
        let (before, after) = (read_if_there(&path)?, Some(self.text(user, program)));
        if before.as_ref().is_some_and(|it| !is_ours(it) && !it.trim().is_empty()) {
            return Err(Code::Settings.because(
                format!("{} is there already, and Watchbill did not write it.", path.display()),
                "It was left as it is. Rename it, then try again.",
            ));
        }
        Ok((before != after).then_some(Change { path, before, after }).into_iter().collect())
    }

    pub fn uninstall(&self, user: &UserFolders) -> Result<Vec<Change>> {
        let path = (self.file)(user);
        let before = read_if_there(&path)?.filter(|it| is_ours(it));
        Ok(before.is_some().then_some(Change { path, before, after: None }).into_iter().collect())
    }

    fn text(&self, user: &UserFolders, program: &Program) -> String {
        let estate = program.estate.as_ref().map(|it| json!({ "WATCHBILL_HOME": it.to_string_lossy() }));
        let installed = json!({
            "harness": self.harness,
            "program": program.path.to_string_lossy(),
            "env": estate.unwrap_or(json!({})),
            "sockets": super::sockets(user).to_string_lossy(),
        });
        // OpenCode runs every export as a plugin.
        let shared = SHARED.replace("\nexport ", "\n").replace(DECLARED, &format!("{DEFINED}{installed};"));
        let own: Vec<&str> = self.source.lines().filter(|line| !line.ends_with(IMPORT)).collect();
        let rest = format!("{shared}\n{}\n", own.join("\n"));
        format!("{}\n{rest}", first_line(&rest))
    }
}

fn is_ours(text: &str) -> bool {
    as_typed(text).trim_start().starts_with(MARK)
}

/// Blank lines and the spaces around a line are no edit.
fn first_line(rest: &str) -> String {
    let lines: Vec<&str> = rest.lines().map(str::trim).filter(|it| !it.is_empty()).collect();
    format!("{MARK}{}", &Digest::of_parts(&lines).as_str()[..16])
}

fn program_in(text: &str) -> Option<Program> {
    let (installed, _) = Fields::read(text.lines().find_map(|line| line.strip_prefix(DEFINED))?);
    Some(Program { path: installed.get("program")?, estate: installed.object("env").get("WATCHBILL_HOME") })
}
