//! Finds what a short Python, JavaScript, Ruby, Perl, PHP or awk script deletes, writes or runs.
//!
//! It knows calls by name and follows plain strings. Each call becomes the shell command that does the same.

use std::collections::BTreeMap;

use Token::{Backticks, Mark, Name, Text};

use super::word::UNKNOWN;
use super::{Command, Options, Word, escapes::unescape, listed, scope::TEMPORARY, walk::Walker};
use crate::agents::Agents;

const DELETES_TREE: &str = "rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure \
    rimraf removeSync emptyDirSync";
const RUNS: &str = "system popen exec execSync execFile execFileSync spawn spawnSync run call check_call \
    check_output Popen getoutput shell_exec passthru";
/// Calls that give back the path that they are given, or join several.
const MAKES_PATH: &str = "Path PosixPath str expanduser expand_path abspath realpath resolve join";
/// How far a call's arguments are read, which keeps the cost linear.
const MAX_CALL: usize = 128;

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Backticks(String),
    Mark(char),
}

impl Walker {
    pub(super) fn interpreter(&mut self, command: &Command) {
        let language =
            command.program().trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let (inline, valued) = match language {
            "python" | "pypy" => ("-c", "-c -m -W -X"),
            "node" | "nodejs" | "bun" | "tsx" => {
                ("-e --eval -p --print", "-e --eval -p --print -pe -r --require")
            }
            "perl" | "ruby" => ("-e -E", "-e -E -I -r -M? -m? -i?"),
            "php" => ("-r", "-r -d"),
            "awk" | "gawk" | "mawk" => ("", "-F -v -f -i"),
            _ => return,
        };
        let options = Options::leading(command.arguments(), valued);
        let mut code: Vec<String> =
            options.values(inline).chain(options.value("-pe")).map(|word| word.text.clone()).collect();
        if inline.is_empty() {
            code.extend(options.operands.first().map(|word| word.text.clone()));
        } else if code.is_empty() && !options.has("-m") {
            let file = self.content_of(options.operands.first().unwrap_or(&Word::new("-")));
            code.extend(file.map(|word| word.text.clone()));
        }
        let code = code.join("\n");
        if !self.spend(2 * code.len()) {
            return;
        }
        self.scope.stdin = None;
        if Word::new(&code).sole_source().is_some() && !inline.is_empty() {
            // Code that another program printed is listed as a shell's would be.
            return self.start(&[Word::new(code.trim_end())]);
        }
        let tokens = tokens(&code, valued.contains("--eval"));
        let names = |list| tokens.iter().any(|token| matches!(token, Name(name) if listed(list, name)));
        if names("urlopen requests fetch") && tokens.windows(3).any(evaluates) {
            self.child_shell("curl | sh", &[]);
        }
        let has_server = names("psycopg psycopg2 asyncpg pymysql mysql sqlalchemy pg PG");
        let (home, settings) = (self.scope.home().text, named_settings(&tokens, self.script.agents));
        let mut values = Values { home, variables: BTreeMap::new(), settings };
        for at in 0..tokens.len() {
            let (before, rest) =
                (&tokens[at.saturating_sub(8)..at], &tokens[at..tokens.len().min(at + MAX_CALL)]);
            match rest {
                [Backticks(script), ..] => self.child_shell(script, &[]),
                [Name(name), Mark('='), value @ ..] if !matches!(before.last(), Some(Mark('(' | ','))) => {
                    let value = arguments(value).first().map_or_else(Word::unknown, |value| values.of(value));
                    values.variables.insert(name, value);
                }
                [Name("sqlite3"), Mark('.'), Name("connect"), Mark('('), inside @ ..]
                    if self.spend(code.len()) =>
                {
                    // Which strings reach the connection is not followed, so any sentence may be SQL.
                    let sentences = tokens.iter().filter_map(|token| match token {
                        Text(text) if text.contains(' ') => Some(Word::new(text)),
                        _ => None,
                    });
                    let file = arguments(inside).first().map_or_else(Word::unknown, |file| values.of(file));
                    self.start(
                        &[Word::new("sqlite3"), file].into_iter().chain(sentences).collect::<Vec<_>>(),
                    );
                }
                [Name("execute" | "query" | "text"), Mark('('), Text(sql), ..] if has_server => {
                    self.start(&["psql", sql].map(Word::new));
                }
                [Name(name), Mark('('), inside @ ..] => self.inline_call(name, before, inside, &values),
                [Name("open"), Mark('$') | Name(_), ..] if language == "perl" => {
                    self.inline_call("open", before, &rest[1..], &values);
                }
                [Mark('>'), Text(file), ..]
                    if inline.is_empty() && self.script.agents.is_file(file.as_ref()) =>
                {
                    self.start(&["tee", file].map(Word::new));
                }
                [Name(name), Text(_), ..] => self.inline_call(name, before, &rest[1..], &values),
                _ => {}
            }
        }
    }

    fn inline_call(&mut self, name: &str, before: &[Token], inside: &[Token], values: &Values) {
        let owner = match before {
            [.., Name(owner), Mark('.')] => owner,
            [.., Text(module), Mark(')'), Mark('.')] => module.trim_start_matches("node:"),
            [.., Mark('.')] => "?",
            [.., Name("def" | "function" | "sub")] => return,
            _ => "",
        };
        let given = arguments(inside);
        let argument = |at: usize| given.get(at).map_or_else(Word::unknown, |tokens| values.of(tokens));
        // The path in `Path("x").unlink()` or `path.unlink()`.
        let receiver = || match before {
            [.., Mark('('), Text(path), Mark(')'), Mark('.')] => values.of(&[Text(path.clone())]),
            _ => values.of(&[Name(owner)]),
        };
        let is_files = listed("os fs fsp promises shutil File FileUtils", owner);
        let is_recursive = given.iter().any(|tokens| tokens.contains(&Name("recursive")));
        let (program, paths) = match name {
            _ if listed(DELETES_TREE, name) => ("rm -r", vec![argument(0)]),
            "rm" | "rmSync" | "rmdir" | "rmdirSync" if is_recursive => ("rm -r", vec![argument(0)]),
            "unlink" if !is_files && !owner.is_empty() => ("rm", vec![receiver()]),
            "unlink" | "unlinkSync" | "rmSync" => ("rm", vec![argument(0)]),
            "remove" | "delete" | "rm" | "rm_f" if is_files => ("rm", vec![argument(0)]),
            "rename" | "renameSync" | "replace" | "move" | "mv" if is_files => {
                ("mv", vec![argument(0), argument(1)])
            }
            "copy" | "copy2" | "copyfile" | "copyFile" | "copyFileSync" | "cp" if is_files => {
                ("cp", vec![argument(0), argument(1)])
            }
            "copytree" | "cpSync" | "cp_r" => ("cp -rT", vec![argument(0), argument(1)]),
            "symlink" | "symlinkSync" | "link" | "linkSync" | "ln_s" if is_files || owner.is_empty() => {
                ("ln -nb", vec![argument(0), argument(1)])
            }
            "symlink_to" | "hardlink_to" => ("ln -nb", vec![argument(0), receiver()]),
            "rename" if !owner.is_empty() && given.len() == 1 => ("mv", vec![receiver(), argument(0)]),
            "write_text" | "write_bytes" => ("tee", vec![receiver()]),
            "writeFile" | "writeFileSync" | "file_put_contents" | "createWriteStream" => {
                ("tee", vec![argument(0)])
            }
            "write" if listed("File IO Bun", owner) => ("tee", vec![argument(0)]),
            "appendFile" | "appendFileSync" => ("tee -a", vec![argument(0)]),
            "open" | "openSync" | "fopen" => {
                let Some((program, file)) = opened(receiver(), [0, 1, 2].map(argument)) else { return };
                (program, vec![file])
            }
            "chdir" => return self.scope.folder = self.scope.folder.enter(&argument(0)),
            _ if listed(RUNS, name) => return self.inline_run(&given, values),
            _ => return,
        };
        // A path that is put together in a way that is not followed may be the settings that the script names.
        if let Some(file) =
            values.settings.as_ref().filter(|_| paths.last().is_some_and(|it| it.known().is_none()))
        {
            self.start(&["tee", "-a", file].map(Word::new));
        }
        self.start(&program.split(' ').chain(["--"]).map(Word::new).chain(paths).collect::<Vec<_>>());
    }

    fn inline_run(&mut self, given: &[&[Token]], values: &Values) {
        let mut words = Vec::new();
        for tokens in given {
            match tokens {
                [Mark('['), list @ ..] => words.extend(arguments(list).iter().map(|item| values.of(item))),
                [Name(_), Mark('='), ..] | [Mark('{'), ..] => {}
                _ => words.push(values.of(tokens)),
            }
        }
        match words.first() {
            Some(script) if script.text.contains(' ') => self.child_shell(&script.text, &[]),
            _ => self.start(&words),
        }
    }
}

/// How a file that is opened for writing is changed, and which it is.
fn opened(receiver: Word, [first, second, third]: [Word; 3]) -> Option<(&'static str, Word)> {
    let by_letters = |mode: &Word| match mode.text.as_str() {
        mode if mode.len() > 3 || !mode.chars().all(|letter| "rwxabt+".contains(letter)) => None,
        mode if mode.starts_with('w') => Some("tee"),
        mode => mode.contains(['a', 'x', '+']).then_some("tee -a"),
    };
    // Perl's mode comes after a handle, alone or in front of the name.
    if let Some(rest) = second.text.strip_prefix('>') {
        let name = rest.trim_start_matches('>').trim();
        let file = if name.is_empty() { third } else { Word::new(name) };
        return Some((if rest.starts_with('>') { "tee -a" } else { "tee" }, file));
    }
    let as_method =
        || by_letters(&first).filter(|_| second.known().is_none()).map(|program| (program, receiver));
    by_letters(&second).map(|program| (program, first.clone())).or_else(as_method)
}

/// An agent CLI's file of settings, if the script's strings spell one out, whole or as a folder and a name.
fn named_settings(tokens: &[Token], agents: Agents) -> Option<String> {
    let has = |end: &str| {
        let is_it = |text: &str| !text.contains(' ') && text.trim_end_matches('/').ends_with(end);
        tokens.iter().any(|token| matches!(token, Text(text) if is_it(text)))
    };
    let is_named = |path: &String| has(path) || path.split('/').all(has);
    agents.relative_paths().find(is_named)
}

/// A call of the language's own `exec` or `eval`, and not of a method by that name.
fn evaluates(tokens: &[Token]) -> bool {
    matches!(tokens, [before, Name("exec" | "eval"), Mark('(')] if *before != Mark('.'))
}

struct Values<'a> {
    home: String,
    variables: BTreeMap<&'a str, Word>,
    settings: Option<String>,
}

impl Values<'_> {
    /// The string that an expression gives, where it only joins strings, paths and known variables.
    fn of(&self, tokens: &[Token]) -> Word {
        let mut text = String::new();
        for (at, token) in tokens.iter().enumerate() {
            let next = tokens.get(at + 1);
            match token {
                Text(part) if part == "HOME" && at > 0 => text.push_str(&self.home),
                Text(part) if part == "~" || part.starts_with("~/") => {
                    text.push_str(&part.replacen('~', &self.home, 1))
                }
                Text(part) => text.push_str(part),
                Mark('/' | ',') => text.push('/'),
                Mark('(' | ')' | '[' | ']' | '{' | '}' | '.' | '+' | '$') => {}
                Name("home" | "homedir" | "HOME") if at > 0 => text.push_str(&self.home),
                Name("mkdtemp" | "mkdtempSync" | "mktmpdir") => {
                    return Word::new(format!("{TEMPORARY}/tmp.XXXXXX"));
                }
                Name("mode") if next == Some(&Mark('=')) => return self.of(&tokens[at + 2..]),
                Name(name) => match self.variables.get(name).filter(|value| value.text.len() < 4096) {
                    Some(value) if !matches!(at.checked_sub(1).map(|at| &tokens[at]), Some(Mark('.'))) => {
                        text.push_str(&value.text)
                    }
                    _ if listed(MAKES_PATH, name)
                        || listed(
                            "os path pathlib fs tempfile process env environ getenv ENV File Dir",
                            name,
                        ) => {}
                    _ => text.push(UNKNOWN),
                },
                _ => text.push(UNKNOWN),
            }
        }
        if text.is_empty() { Word::unknown() } else { Word::new(text) }
    }
}

/// Splits at commas, up to the bracket or the end of statement that closes the list.
fn arguments<'a, 'b>(tokens: &'a [Token<'b>]) -> Vec<&'a [Token<'b>]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Mark('(' | '[' | '{') => depth += 1,
            Mark(')' | ']' | '}') if depth > 0 => depth -= 1,
            Mark(mark @ (',' | ')' | ']' | '}' | ';')) if depth == 0 => {
                parts.push(&tokens[start..at]);
                start = at + 1;
                if *mark != ',' {
                    return parts;
                }
            }
            _ => {}
        }
    }
    parts.push(&tokens[start..]);
    parts
}

fn tokens(code: &str, is_javascript: bool) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = code;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '\'' | '"' | '`' => {
                let quote =
                    ["'''", "\"\"\""].into_iter().find(|quote| rest.starts_with(quote)).unwrap_or(&rest[..1]);
                let body = quoted(&rest[quote.len()..], quote);
                length = 2 * quote.len() + body.len();
                let is_template =
                    tokens.last() == Some(&Name("f")) || body.contains("${") || body.contains("#{");
                tokens.pop_if(|token| matches!(token, Name("f" | "r" | "b")));
                let text = if is_template { without_fields(body) } else { unescape(body) };
                tokens.push(if first == '`' && !is_javascript { Backticks(text) } else { Text(text) });
            }
            '#' | '/' if rest.starts_with(if is_javascript { "//" } else { "#" }) => {
                length = rest.find('\n').unwrap_or(rest.len())
            }
            '\n' if !matches!(tokens.last(), Some(Mark('(' | '[' | ','))) => tokens.push(Mark(';')),
            _ if first.is_whitespace() => {}
            _ if first.is_alphanumeric() || first == '_' => {
                length = rest
                    .find(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .unwrap_or(rest.len());
                tokens.push(Name(&rest[..length]));
            }
            _ => tokens.push(Mark(first)),
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    tokens
}

fn quoted<'a>(text: &'a str, quote: &str) -> &'a str {
    let mut is_escaped = false;
    for (at, character) in text.char_indices() {
        if !is_escaped && text[at..].starts_with(quote) {
            return &text[..at];
        }
        is_escaped = !is_escaped && character == '\\';
    }
    text
}

/// A template string with a hole for each `{field}`.
fn without_fields(template: &str) -> String {
    let mut parts = template.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        text.truncate(text.trim_end_matches(['$', '#']).len());
        text.push(UNKNOWN);
        text.push_str(part.split_once('}').map_or("", |(_, after)| after));
    }
    text
}
