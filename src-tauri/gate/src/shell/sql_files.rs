//! Finds the files of SQL that a database's client is given.

use std::path::Path;
use std::rc::Rc;

use super::source::SourceFile;
use super::{Command, Word, listed, walk::Walker};

pub const SQL_CLIENTS: &str = "psql pgcli mysql mariadb mycli mysqlsh sqlite3 sqlite litecli duckdb clickhouse \
    clickhouse-client cqlsh sqlcmd sqlplus snowsql usql trino presto beeline cockroach influx";
/// Tools with a subcommand that runs SQL.
const OTHER_CLIENTS: &str =
    "wrangler prisma supabase turso wp heroku rails manage.py django-admin bq fly flyctl gcloud snow";
const FILE_OPTIONS: &str = "-f --file --filename -i -init --queries-file";
const OUTPUT_OPTIONS: &str = "-o --output -L --log-file --tee";
const MAX_FILES: usize = 64;

impl Walker {
    pub(super) fn sql_files(&mut self, command: &Command) -> Vec<Rc<SourceFile>> {
        let program = command.program().split('@').next().unwrap_or_default();
        let mut files = Vec::new();
        if listed(SQL_CLIENTS, program) || listed(OTHER_CLIENTS, program) {
            self.in_file(|walker| files = walker.read_sql(command));
        }
        files
    }

    fn read_sql(&mut self, command: &Command) -> Vec<Rc<SourceFile>> {
        let mut files = self.files_fed(command);
        let mut names: Vec<Word> =
            command.words.windows(2).filter_map(|it| named(&it[0].text, &it[1].text)).collect();
        for text in command.arguments().iter().chain(command.stdin.as_deref()) {
            self.spend(text.text.len());
            names.extend(included(&text.text, Path::new("")));
        }
        let mut searched = 0;
        while !names.is_empty() || searched < files.len() {
            for name in names.drain(..).take(MAX_FILES) {
                let is_new = |file: &Rc<SourceFile>| files.iter().all(|it| it.path != file.path);
                files.extend(self.load_named(&name).filter(is_new));
            }
            let Some(file) = files.get(searched) else { break };
            if searched == MAX_FILES || !self.spend(file.text.len()) {
                break;
            }
            names.extend(included(&file.text, file.path.parent().unwrap_or(Path::new(""))));
            searched += 1;
        }
        files.truncate(searched);
        files
    }
}

/// The file that an argument names, given the word before it.
fn named(before: &str, text: &str) -> Option<Word> {
    let (option, value) = match text.split_once('=') {
        Some(attached) if text.starts_with("--") => attached,
        _ => text
            .strip_prefix("-f")
            .filter(|rest| rest.ends_with(".sql"))
            .map_or((before, text), |it| ("-f", it)),
    };
    let is_named = listed(FILE_OPTIONS, option) || value.ends_with(".sql") && !listed(OUTPUT_OPTIONS, option);
    is_named.then(|| Word::new(value.trim_start_matches('@')))
}

/// The files that a client's own commands read. `beside` is where psql's `\ir` starts.
fn included(text: &str, beside: &Path) -> Vec<Word> {
    let read = |line: &str| {
        let (verb, name) = line.trim().split_once(' ')?;
        let name = name.trim_matches([' ', ';', '\'', '"']);
        match verb {
            "\\ir" | "\\include_relative" => Some(Word::new(beside.join(name).to_string_lossy())),
            "\\i" | "\\include" | "\\." | ".read" | "source" | "SOURCE" => Some(Word::new(name)),
            _ => None,
        }
    };
    text.lines().filter_map(read).take(MAX_FILES).collect()
}
