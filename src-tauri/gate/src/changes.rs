//! Which files a command changes, and how.

use Effect::{Edit, MoveAway, Permit, PermitTree, Remove, RemoveTree, Replace, Wipe};

use super::{Mirror, Selection, Target, call::Call, find};
use crate::shell::{Command, Folder, Mode, Script, Word, listed};

/// Programs that pass on some of the lines that they are fed, unchanged.
const FILTERS: &str = "grep egrep fgrep sort uniq head tail";
const EDITORS: &str = "vi vim nvim nano emacs ed ex sudoedit dos2unix";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Creates, appends or edits.
    Edit,
    /// Puts new content in place of the old.
    Replace,
    /// Destroys the content and leaves nothing of use.
    Wipe,
    Remove,
    RemoveTree,
    MoveAway,
    /// Changes the mode or owner.
    Permit,
    PermitTree,
}

#[derive(Debug, Clone)]
pub struct Change {
    pub effect: Effect,
    pub word: Word,
    pub folder: Folder,
    pub child: Option<String>,
    pub selection: Option<Selection>,
    pub mirror: Option<Box<Mirror>>,
}

impl Change {
    pub(super) fn plain(word: &Word, folder: &Folder) -> Self {
        change(Edit, word, folder)
    }

    /// Where it points from the working folder. A hole after a known start is taken for a wildcard.
    pub(super) fn target(&self) -> Option<Target> {
        let start = self.word.known_start();
        let path = self.folder.resolve(&Word::new(start))?;
        let escape = |text: &str| globset::escape(text).replace("[{]", "{").replace("[}]", "}");
        let pattern = match &self.word.pattern {
            _ if self.word.known().is_none() => Some(escape(start) + "*"),
            pattern => pattern.clone(),
        };
        let absolute =
            |pattern: String| match self.folder.path.as_deref().filter(|_| !pattern.starts_with('/')) {
                Some(folder) => {
                    format!("{}/{pattern}", escape(&folder.to_string_lossy()).trim_end_matches('/'))
                }
                None => pattern,
            };
        Some(Target {
            path,
            pattern: pattern.map(absolute),
            child: self.child.clone(),
            selection: self.selection.clone(),
            mirror: self.mirror.clone(),
        })
    }

    pub(super) fn reaches_beneath(&self) -> bool {
        matches!(self.effect, RemoveTree | MoveAway | PermitTree) || self.selection.is_some()
    }
}

pub(super) fn of(call: &Call) -> Vec<Change> {
    let mut changes = Vec::new();
    for redirect in call.command.redirects.iter().filter(|redirect| redirect.mode != Mode::Read) {
        let effect = match redirect.mode {
            Mode::Overwrite if redirect.is_stdout && prints_nothing(call.command) => Wipe,
            Mode::Overwrite if restores(call, &redirect.file) => Wipe,
            Mode::Overwrite => Replace,
            _ => Edit,
        };
        changes.push(change(effect, &redirect.file, &call.command.folder));
    }
    for direct in by_program(call) {
        changes.extend(traced(direct, call.script));
    }
    changes
}

fn change(effect: Effect, word: &Word, folder: &Folder) -> Change {
    Change { effect, word: word.clone(), folder: folder.clone(), child: None, selection: None, mirror: None }
}

fn is_void(word: &Word) -> bool {
    listed("/dev/null /dev/zero /dev/random /dev/urandom", &word.text)
}

/// `git show HEAD:file > file` is a checkout by another name.
fn restores(call: &Call, file: &Word) -> bool {
    call.is_git("show") && call.operand(0).split_once(':').is_some_and(|(_, path)| path == file.text)
}

fn prints_nothing(command: &Command) -> bool {
    match command.program() {
        "" | ":" | "true" => true,
        "cat" => command.arguments().first().is_some_and(is_void),
        "echo" | "printf" => command.arguments().iter().all(|word| word.text.is_empty() || word.text == "-n"),
        _ => false,
    }
}

fn by_program(call: &Call) -> Vec<Change> {
    let (options, arguments) = (&call.options, call.command.arguments());
    let operands = options.operands.as_slice();
    let each = |effect, words: &[Word]| {
        words.iter().map(|word| change(effect, word, &call.folder)).collect::<Vec<_>>()
    };
    let named = |effect, names| {
        options
            .values(names)
            .filter(|word| word.text != "-")
            .map(|word| change(effect, word, &call.folder))
            .collect()
    };
    let after_script = |given| operands.get(usize::from(!options.has(given))..).unwrap_or_default();
    match call.program {
        "rm" | "grm" => each(if options.has("-r -R --recursive") { RemoveTree } else { Remove }, operands),
        "rimraf" => each(RemoveTree, operands),
        "unlink" => each(Remove, operands),
        "trash" | "trash-put" => each(MoveAway, operands),
        "shred" | "srm" | "wipe" => each(Wipe, operands),
        "truncate" => each(
            if options.value("-s --size").is_some_and(|size| size.text.starts_with(['+', '>'])) {
                Edit
            } else {
                Wipe
            },
            operands,
        ),
        "touch" | "mkdir" | "rmdir" | "mkfifo" => each(Edit, operands),
        "tee" | "sponge" => each(if options.has("-a --append") { Edit } else { Replace }, operands),
        "sed" | "gsed" if options.has("-i --in-place") => {
            // On macOS the suffix is a word of its own, and nearly always empty.
            let words: Vec<Word> = operands.iter().filter(|word| !word.text.is_empty()).cloned().collect();
            each(
                Edit,
                words.get(usize::from(!options.has("-e --expression -f --file"))..).unwrap_or_default(),
            )
        }
        "perl" | "ruby" if options.has("-i") => each(Edit, after_script("-e -E")),
        "awk" | "gawk" if options.value("-i").is_some_and(|name| name.text == "inplace") => {
            each(Edit, after_script("-f"))
        }
        "yq" if options.has("-i --inplace") => {
            each(Edit, operands.last().map(std::slice::from_ref).unwrap_or_default())
        }
        "apply_patch" | "applypatch" => {
            let patch = arguments.first().or(call.command.stdin.as_deref()).map_or("", |word| &word.text);
            each(Edit, &crate::patch::paths(patch).map(Word::new).collect::<Vec<_>>())
        }
        "patch" => each(Edit, operands.get(..1).unwrap_or_default()),
        "sort" | "curl" => named(Replace, "-o --output"),
        "wget" => named(Replace, "-O --output-document"),
        "unzip" => named(Edit, "-d"),
        "tar" if options.has("--remove-files") => each(RemoveTree, operands),
        "tar" if options.has("-x --extract") || call.operand(0).starts_with('x') => {
            named(Edit, "-C --directory")
        }
        "chmod" | "chown" | "chgrp" | "chattr" => {
            // A mode such as `-x` has been read as an option, and is then not among the operands.
            let has_mode =
                !options.has("--reference") && (call.program != "chmod" || !options.has("-r -w -x"));
            each(
                if options.has("-R --recursive") { PermitTree } else { Permit },
                operands.get(usize::from(has_mode)..).unwrap_or_default(),
            )
        }
        "dd" => {
            let value =
                |key: &str| arguments.iter().find_map(|word| word.text.strip_prefix(key)).map(Word::new);
            each(
                if value("if=").as_ref().is_some_and(is_void) { Wipe } else { Replace },
                value("of=").as_slice(),
            )
        }
        "cp" | "mv" | "ln" | "install" | "scp" => copies(call, call.program == "mv"),
        "rsync" if !options.has("-n --dry-run --list-only") => synced(call),
        "sqlite3" if alters_database(call) => each(Edit, operands.get(..1).unwrap_or_default()),
        "find" if find::deletes(arguments) => found(Remove, call.command, false),
        "git" if call.is_git("mv") && call.changes_checkout() => copies(call, true),
        "git" if call.is_git("rm") && call.changes_checkout() && !options.has("--cached") => {
            each(Edit, operands)
        }
        program if listed(EDITORS, program) && !options.has("-R") => each(Edit, operands),
        _ => Vec::new(),
    }
}

/// The sources and the destination of `cp`, `mv` and the like.
pub(super) fn route<'a>(call: &'a Call) -> Option<(&'a [Word], &'a Word)> {
    match call.options.value("-t --target-directory") {
        Some(folder) => Some((&call.options.operands, folder)),
        None => call.options.operands.split_last().map(|(last, rest)| (rest, last)),
    }
}

fn copies(call: &Call, moves: bool) -> Vec<Change> {
    let Some((sources, destination)) = route(call) else { return Vec::new() };
    let keeps_old = call.options.has("-n --no-clobber -b --backup");
    let mut changes = Vec::new();
    for source in sources {
        if moves {
            changes.push(change(
                if destination.text == "/dev/null" { RemoveTree } else { MoveAway },
                source,
                &call.folder,
            ));
        }
        let effect = if keeps_old {
            Edit
        } else if is_void(source) {
            Wipe
        } else {
            Replace
        };
        let child =
            Some(source.file_name().to_owned()).filter(|_| !call.options.has("-T --no-target-directory"));
        if !is_on_another_host(destination) {
            changes.push(Change { child, ..change(effect, destination, &call.folder) });
        }
    }
    changes
}

pub(super) fn is_on_another_host(word: &Word) -> bool {
    word.text.split_once(':').is_some_and(|(host, _)| !host.contains('/'))
}

fn synced(call: &Call) -> Vec<Change> {
    let Some((sources, destination)) = call.options.operands.split_last().map(|(last, rest)| (rest, last))
    else {
        return Vec::new();
    };
    let deletes =
        call.options.has("--delete-before --delete-during --delete-delay --delete-after --delete-excluded");
    let into = |source: &Word| {
        let word = if is_on_another_host(destination) { Word::unknown() } else { destination.clone() };
        // With a trailing slash the source's content lands in the destination itself.
        let child = Some(source.file_name().to_owned()).filter(|_| !source.text.ends_with('/'));
        let mirror =
            (deletes && sources.len() <= 16).then(|| Box::new(Mirror::of(call, source, sources.len() == 1)));
        Change { child, mirror, ..change(if deletes { RemoveTree } else { Edit }, &word, &call.folder) }
    };
    sources.iter().map(into).collect()
}

fn alters_database(call: &Call) -> bool {
    if call.command.arguments().iter().any(|word| listed("-readonly --readonly", &word.text)) {
        return false;
    }
    let statements = call
        .options
        .operands
        .iter()
        .skip(1)
        .chain(call.options.values("-cmd -init"))
        .chain(call.command.stdin.as_deref());
    let alters = |statement: &str| {
        let statement = statement.trim().to_lowercase();
        let mut words = statement
            .split('\'')
            .step_by(2)
            .flat_map(|code| code.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.any(|word| listed("insert update delete drop alter create vacuum reindex into", word))
            || [".read", ".restore", ".import"].iter().any(|start| statement.starts_with(start))
            || statement.starts_with("pragma") && statement.contains('=')
    };
    statements.into_iter().any(|sql| sql.known().is_none_or(|sql| sql.split([';', '\n']).any(alters)))
}

fn found(effect: Effect, find: &Command, is_filtered: bool) -> Vec<Change> {
    let beneath = |(root, mut selection): (Word, Selection)| {
        selection.with_contents = matches!(effect, RemoveTree | MoveAway | PermitTree);
        selection.is_filtered = is_filtered;
        Change { selection: Some(selection), ..change(effect, &root, &find.folder) }
    };
    let folder = find.folder.path.as_deref().filter(|_| find.folder.is_certain);
    find::selections(find.arguments(), folder).into_iter().map(beneath).collect()
}

/// The command that printed this word, looking back through filters such as `grep`.
pub(super) fn origin<'a>(word: &Word, script: &'a Script) -> Option<&'a Command> {
    let mut command = script.commands.get(word.sole_source()?)?;
    for _ in 0..8 {
        if !listed(FILTERS, command.program())
            || command.arguments().iter().any(|word| listed("-o -l -r -rl", &word.text))
        {
            break;
        }
        command = script.commands.get(command.stdin.as_ref()?.sole_source()?)?;
    }
    Some(command).filter(|command| command.words.len() <= 256)
}

/// A word that `find` or `ls` printed stands for the files that it would list.
fn traced(direct: Change, script: &Script) -> Vec<Change> {
    match origin(&direct.word, script) {
        Some(find) if find.program() == "find" => {
            let last = direct.word.sole_source().and_then(|at| script.commands.get(at));
            found(direct.effect, find, last.is_some_and(|it| !listed("find sort uniq", it.program())))
        }
        Some(ls) if ls.program() == "ls" && ls.arguments().iter().any(|word| word.pattern.is_some()) => {
            let listed = ls.arguments().iter().filter(|word| !word.text.starts_with('-'));
            listed.map(|word| change(direct.effect, word, &ls.folder)).collect()
        }
        _ => vec![direct],
    }
}
