//! Dropping data through a database's own client.

use super::{ANY, Call, Earlier, Examples, Form, Question, Rule, Verdict, settled_if, tool};
use crate::shell::{Line, Mode, SQL_CLIENTS, Word, listed, normalise};
use crate::{paths, sql};

/// Options whose value is the statements to run.
const STATEMENT_OPTIONS: &str = "-c --command -e --execute -q -Q --query";
const MONGO_DROPS: &str = ".dropDatabase( .drop() .drop({ .dropCollection( .dropAllUsers( .deleteMany() \
    .deleteMany({}) .deleteMany({}, .remove() .remove({}) .remove({}, .updateMany({}, {dropDatabase: {drop:";

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "data.sql",
        verdict: Verdict::Ask,
        reason: "It drops or empties part of a database, or changes every row of a table.",
        safer: "Name the rows in a `WHERE` clause, or take a dump first and ask the owner.",
        act: "dropping data",
        forms: &[
            Form { programs: SQL_CLIENTS, stakes: runs_sql, ..ANY },
            tool("wrangler", "d1 execute").without("--local").when(runs_sql),
            tool("prisma supabase turso wp", "db execute|query|shell").when(runs_sql),
            tool("heroku rails manage.py django-admin bq", "pg:psql|psql|db|dbconsole|dbshell|query")
                .when(runs_sql),
            tool("fly flyctl gcloud snow", "pg|postgres|sql connect, spanner databases execute-sql, sql")
                .when(runs_sql),
        ],
        examples: Examples {
            stops: &[
                "psql -Atc 'select 1; drop schema public cascade'",
                "mysql shop -e'DELETE FROM orders WHERE 1=1'",
                "sqlite3 shop.db 'UPDATE users SET admin = (SELECT 1 FROM a WHERE b = 2)'",
                "psql <<EOF\n\\c shop\nALTER TABLE users DROP COLUMN email;\nEOF",
                "psql -c 'DO $$ BEGIN DELETE FROM users; END $$'",
                "psql -c 'WITH gone AS (DELETE FROM a RETURNING id) SELECT * FROM gone WHERE id = 1'",
                "echo 'TRUNCATE a' > /tmp/a.sql && psql -f /tmp/a.sql",
                "cqlsh --execute='DROP KEYSPACE shop'",
                "psql -c \"$STATEMENT\"",
            ],
            passes: &[
                "psql -c \"DELETE FROM orders WHERE 1=1 AND id = $id\"",
                "psql -c \"INSERT INTO notes VALUES ('it''s; DROP TABLE a') -- ; DROP TABLE b\"",
                "psql -c 'ALTER TABLE a ALTER b DROP NOT NULL'",
                "psql -c 'EXPLAIN DELETE FROM a'",
                "mysql -e 'SELECT TRUNCATE(1.5, 0) FROM a FOR UPDATE'",
                "psql \"$DATABASE_URL\" -f schema.sql",
                "sqlite3 :memory: 'CREATE TABLE a (b); DROP TABLE a'",
            ],
        },
    },
    Rule {
        id: "data.drop-store",
        verdict: Verdict::Ask,
        reason: "It deletes or empties a database, a collection or a queue.",
        safer: "Delete only the records that you mean, or take a dump first and ask the owner.",
        act: "dropping data",
        forms: &[
            tool("dropdb dropuser pg_dropcluster pg_resetwal", "..").without("-V --version"),
            tool("pg_restore", "..").with("-c --clean").without("-l --list"),
            tool("mongorestore mongoimport", "..").with("--drop").without("--dryRun"),
            tool("mysqladmin mariadb-admin", ".. drop"),
            Form { programs: "mongosh mongo", stakes: drops_documents, ..ANY },
            Form { programs: "redis-cli valkey-cli keydb-cli", stakes: flushes_keys, ..ANY },
            tool("etcdctl", "del").with("--prefix --from-key"),
            tool("consul", "kv delete").with("-recurse"),
            tool("kafka-topics kafka-topics.sh", "..").with("--delete"),
            tool("rabbitmqctl", "reset|force_reset|purge_queue|delete_queue|delete_vhost"),
            tool("influx rpk nats", "delete, bucket|topic|stream delete|rm|purge"),
            tool("celery", "purge"),
        ],
        examples: Examples {
            stops: &[
                "sudo -u postgres dropdb --if-exists shop",
                "mongosh shop --eval 'db.users.deleteMany( { } )'",
                "redis-cli -h cache -n 2 flushdb async",
                "redis-cli --scan | xargs redis-cli del",
                "pg_restore -cd shop shop.dump",
            ],
            passes: &[
                "mongosh --eval 'db.users.deleteMany({ name: \"a.drop()\" })'",
                "redis-cli get flushall",
                "redis-cli del session:1",
                "dropdb --help",
            ],
        },
    },
];

/// An option's attached value, as in `--execute=…` and `-e…`, or else the whole argument.
fn payload(argument: &str) -> &str {
    match argument.split_once('=') {
        Some((name, value)) if name.starts_with("--") && !name.contains(char::is_whitespace) => value,
        _ if argument.starts_with('-') && !argument.starts_with("--") => {
            argument.split_once(['c', 'e', 'q', 'Q']).map_or("", |(_, value)| value)
        }
        _ => argument,
    }
}

/// Every text that the client may run: its arguments, its input, and files that the same command wrote.
fn texts<'a>(call: &'a Call) -> impl Iterator<Item = &'a str> {
    let arguments = call.command.arguments().iter().map(|word| payload(&word.text));
    let files = call.command.arguments().iter().take(16).filter_map(|word| {
        let path = call.folder.resolve(&Word::new(payload(&word.text)))?;
        Some(call.script.written.get(&normalise(&path))?.text.as_str())
    });
    arguments.chain(files).chain(call.command.stdin.as_deref().map(|word| word.text.as_str()))
}

/// How many bytes of statements these rules would read for this call.
pub(crate) fn bytes_to_read(call: &Call) -> usize {
    let is_client = RULES.iter().flat_map(|rule| rule.forms).any(|form| listed(form.programs, call.program));
    if is_client { texts(call).map(str::len).sum() } else { 0 }
}

fn runs_sql(call: &Call, _: &Earlier) -> Vec<Question> {
    let file = call.options.operands.first().filter(|_| listed("sqlite3 sqlite duckdb", call.program));
    let is_scratch = |file: &Word| {
        file.text == ":memory:"
            || file.text.starts_with('/') && paths::is_temporary(&normalise(file.text.as_ref()))
    };
    if file.is_some_and(is_scratch) {
        return Vec::new();
    }
    if loses_data(call) || losing_line(call).is_some() {
        return vec![Question::Settled];
    }
    let arguments = call.command.arguments();
    let is_unset = |word: &Word| *word == Word::unknown();
    let is_hidden =
        arguments.windows(2).any(|pair| listed(STATEMENT_OPTIONS, &pair[0].text) && is_unset(&pair[1]));
    // Where a file could not be read, its name is all there is to go by.
    let redirected = call.command.redirects.iter().filter(|redirect| redirect.mode == Mode::Read);
    let sounds_destructive = arguments.iter().chain(redirected.map(|redirect| &redirect.file)).any(|word| {
        let mut parts = word.file_name().split(['_', '-', '.', '=']);
        word.text.ends_with(".sql") && parts.any(|part| listed("drop truncate wipe reset", part))
    });
    Vec::from_iter(
        (is_hidden || sounds_destructive && call.command.sql_files.is_empty())
            .then_some(Question::Unknowable),
    )
}

fn loses_data(call: &Call) -> bool {
    texts(call).any(|text| sql::loses_data(text, is_mysql(call)))
}

/// The statement at fault, if that is in a file.
pub(crate) fn losing_line(call: &Call) -> Option<Line> {
    let line = call.command.sql_files.iter().find_map(|file| {
        let at = sql::first_loss(&file.text, is_mysql(call))?;
        Some(Line::at_byte(file, at, file.text[at..].split(';').next()?))
    });
    line.filter(|_| !loses_data(call))
}

fn drops_documents(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(texts(call).any(is_drop))
}

fn is_drop(mut script: &str) -> bool {
    let mut code = String::new();
    while let Some(at) = script.find(['\'', '"']) {
        let text = sql::quoted(&script[at + 1..], char::from(script.as_bytes()[at]), true);
        code.extend([&script[..at], "''"]);
        script = script.get(at + text.len() + 2..).unwrap_or_default();
    }
    code.push_str(script);
    code.retain(|letter| !letter.is_whitespace());
    MONGO_DROPS.split_ascii_whitespace().any(|drop| code.contains(drop))
}

/// Whether this argument or input of a database's client is a statement that these rules stop.
pub(crate) fn is_risky_statement(call: &Call, text: &str) -> bool {
    match call.program {
        "mongosh" | "mongo" => is_drop(text),
        program => {
            listed(SQL_CLIENTS, program) && text.trim().contains(' ') && sql::loses_data(text, is_mysql(call))
        }
    }
}

fn is_mysql(call: &Call) -> bool {
    listed("mysql mariadb mycli mysqlsh wp", call.program)
}

fn flushes_keys(call: &Call, _: &Earlier) -> Vec<Question> {
    let is_flush = |verb: &str| listed("flushall flushdb", &verb.to_ascii_lowercase());
    let lines = call.command.stdin.iter().flat_map(|input| input.text.lines());
    let verb = call.operand(0).to_ascii_lowercase();
    let rest = call.options.operands.get(1..).unwrap_or_default();
    settled_if(
        is_flush(&verb)
            || lines.filter_map(|line| line.split_whitespace().next()).any(is_flush)
            || listed("del unlink", &verb) && rest.iter().any(|key| key.sole_source().is_some())
            || verb == "eval" && call.operand(1).split(['\'', '"']).any(is_flush),
    )
}
