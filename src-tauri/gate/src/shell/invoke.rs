//! Records one simple command, and follows it into the function, shell or program that it starts.

use std::rc::Rc;

use tree_sitter::Node;

use super::syntax::{between, children, text_of};
use super::{Command, Mode, Options, Redirect, Word, listed, scope::Function, walk::Walker};

pub const SHELLS: &str = "sh bash zsh dash ksh ash mksh fish csh tcsh";

impl Walker {
    pub(super) fn simple_command(&mut self, node: Option<Node>, outer: &[Node], source: &str) {
        let mut command = self.command(Vec::new());
        let (mut parts, mut redirects) = (Vec::new(), Vec::new());
        for child in node.map(children).unwrap_or_default() {
            match child.kind() {
                "variable_assignment" => command.environment.extend(self.assignment_word(child, source)),
                "file_redirect" | "herestring_redirect" => redirects.push(child),
                // The grammar reads `time (…)` as a command with a subshell for an argument.
                "subshell" => self.nested(|walker| walker.in_subshell(|walker| walker.block(child, source))),
                "comment" => {}
                _ => parts.push(child),
            }
        }
        for redirect in redirects.iter().chain(outer) {
            parts.extend(self.redirect(*redirect, source, &mut command));
        }
        if let Some(line) = swallowed_line(&parts, source) {
            let end = parts.last().map_or(0, Node::end_byte);
            let rest = between(source, parts[line].start_byte(), end);
            command.words = self.words(&parts[..line], source);
            self.invoke(command);
            return self.nested(|walker| walker.run_text(rest));
        }
        command.words = self.words(&parts, source);
        self.invoke(command);
    }

    /// Records a block's redirects as a command with no words, and gives the block's stdin.
    pub(super) fn block_redirects(&mut self, redirects: &[Node], source: &str) -> Option<Rc<Word>> {
        let mut command = self.command(Vec::new());
        for redirect in redirects {
            self.redirect(*redirect, source, &mut command);
        }
        // Unlike a lone `> file`, the block has something to put there.
        command.redirects.iter_mut().for_each(|redirect| redirect.is_stdout = false);
        let stdin = command.stdin.clone();
        self.invoke(command);
        stdin
    }

    /// Returns the arguments that the grammar took for part of the redirect.
    fn redirect<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        command: &mut Command,
    ) -> Vec<Node<'tree>> {
        let field = |name| node.children_by_field_name(name, &mut node.walk()).collect::<Vec<_>>();
        if node.kind() == "heredoc_redirect" {
            let part = |kind| children(node).into_iter().find(|child| child.kind() == kind);
            let body = part("heredoc_body").map_or("", |body| text_of(body, source));
            let is_quoted =
                part("heredoc_start").is_some_and(|start| text_of(start, source).contains(['\'', '"', '\\']));
            // The grammar ends one at any line that starts with the delimiter, and confuses two on one line.
            let after = part("heredoc_end").map_or("", |end| between(source, end.end_byte(), source.len()));
            let opener = part("heredoc_body")
                .map_or("", |body| between(source, node.start_byte() + 2, body.start_byte()));
            let is_misread = after.starts_with(|next: char| !"\n)`".contains(next)) || opener.contains("<<");
            if is_misread && self.spend(source.len()) {
                self.script.unreadable.push(source.to_owned());
            }
            self.spend(body.len());
            command.stdin =
                Some(Rc::new(Word::new(if is_quoted { body.to_owned() } else { self.document(body) })));
            return field("argument");
        }
        let mut destinations = field("destination");
        let text = text_of(node, source);
        let operator = text.trim_start_matches(|digit: char| digit.is_ascii_digit());
        if destinations.is_empty() || operator.starts_with(">&-") || operator.starts_with("<&-") {
            return destinations;
        }
        let length = destinations
            .chunk_by(|left, right| left.end_byte() == right.start_byte())
            .next()
            .map_or(0, <[_]>::len);
        let file = if operator.starts_with("<<<") {
            self.value(destinations[0], source)
        } else {
            self.words(&destinations[..length], source).into_iter().next().unwrap_or_default()
        };
        let is_stdout = operator.len() == text.len() || text.starts_with("1>");
        if operator.starts_with("<<<") {
            command.stdin = Some(Rc::new(Word::new(file.text + "\n")));
        } else if operator.starts_with('<') && !operator.starts_with("<>") {
            command.stdin = Some(self.content_of(&file).unwrap_or_else(|| Rc::new(Word::unknown())));
            command.redirects.push(Redirect { mode: Mode::Read, file, is_stdout: false });
        } else if !(operator.starts_with(">&") && file.text.bytes().all(|byte| byte.is_ascii_digit())) {
            let appends = [">>", "&>>", "<>"].iter().any(|start| operator.starts_with(start));
            command.redirects.push(Redirect {
                mode: if appends { Mode::Append } else { Mode::Overwrite },
                file,
                is_stdout,
            });
        }
        destinations.split_off(length)
    }

    pub(super) fn command(&self, words: Vec<Word>) -> Command {
        Command {
            words,
            environment: self.scope.git_environment().collect(),
            redirects: Vec::new(),
            stdin: self.scope.stdin.clone(),
            folder: self.scope.folder.clone(),
            remote: self.scope.remote,
            multiplies: false,
            line: self.disk.line.clone(),
            serves_tests: self.disk.serves_tests,
            by_ssh: self.scope.by_ssh,
            is_function: false,
            sql_files: Vec::new(),
            in_scope: self.scope.variables(),
        }
    }

    /// Runs the command that a wrapper was given.
    pub(super) fn start(&mut self, words: &[Word]) {
        if !words.is_empty() {
            self.nested(|walker| walker.invoke(walker.command(words.to_vec())));
        }
    }

    fn invoke(&mut self, mut command: Command) {
        let words = command.words.iter().chain(&command.environment);
        if !self.spend(512 + words.map(Word::cost).sum::<usize>()) {
            return;
        }
        let name = command.words.first().map_or("", |word| word.text.as_str());
        let is_recursive = self.calling.iter().any(|caller| caller == name);
        let function = self.scope.functions.get(name).cloned();
        command.multiplies = is_recursive && self.is_piped && command.words.len() == 1;
        command.is_function = function.is_some();
        let index = self.script.commands.len();
        self.script.commands.push(command.clone());
        self.git_line.note_writes(&command);

        let stdin = std::mem::replace(&mut self.scope.stdin, command.stdin.clone());
        // A file's function is read as the file is, and does not hide a program from the typed command.
        let is_from_file = |function: &mut Rc<Function>| function.line.is_some() && command.line.is_none();
        let mut function = function.filter(|_| !is_recursive);
        if let Some(function) = function.take_if(is_from_file) {
            self.in_file(|walker| walker.in_subshell(|walker| walker.call(&command, &function)));
        }
        let printed = self.capture(|walker| match function {
            Some(function) => walker.call(&command, &function),
            None if command.words.is_empty() || walker.builtin(&command) => {}
            None => walker.in_subshell(|walker| walker.program(&command, index)),
        });
        self.scope.stdin = stdin;
        match command.redirects.iter().rfind(|redirect| redirect.is_stdout) {
            Some(Redirect { mode, file, .. }) => {
                let kept = self.content_of(file).filter(|_| *mode == Mode::Append);
                let content = kept.map(|word| word.text.clone()).unwrap_or_default() + &printed;
                self.spend(content.len());
                self.remember(file, Rc::new(Word::new(content)));
            }
            None => self.output.push_str(&printed),
        }
    }

    fn call(&mut self, command: &Command, function: &Function) {
        let outer = self.scope.arguments.replace(command.words.as_slice().into());
        let was_piped = std::mem::take(&mut self.is_piped);
        self.calling.push(command.program().to_owned());
        let outer_locals = std::mem::take(&mut self.shadowed);
        let caller = self.disk.line.clone();
        self.disk.line = function.line.clone().or(caller.clone());
        let first_row = function.line.as_ref().filter(|line| line.gist.is_none()).map(|line| line.row);
        self.nested(|walker| walker.run_text_from(&function.body, first_row));
        self.disk.line = caller;
        for (name, words) in std::mem::replace(&mut self.shadowed, outer_locals).into_iter().rev() {
            self.set(&name, words);
        }
        self.calling.pop();
        self.is_piped = was_piped;
        self.scope.arguments = outer;
    }

    fn program(&mut self, command: &Command, index: usize) {
        self.export_all(&command.environment);
        let path = command.words.first().filter(|word| word.text.contains('/'));
        let script = path.and_then(|word| self.content_of(word));
        if let Some(script) = script.filter(|script| is_shell_script(&script.text)) {
            return self.child_shell(&script.text, &command.words);
        } else if listed(SHELLS, command.program()) {
            return self.shell(command);
        }
        self.script.commands[index].sql_files = self.sql_files(command);
        if let Some(file) = path.and_then(|path| self.load_named(path)).filter(|it| is_shell_script(&it.text))
        {
            self.run_file(&file, &command.words);
        }
        self.recipes(command);
        if !self.wrapper(command, index) {
            self.interpreter(command);
            self.print(command, index);
        }
    }

    fn shell(&mut self, command: &Command) {
        // `+e` and `+o name` are options too.
        let dashed = |word: &Word| match word.text.strip_prefix('+') {
            Some(rest) => Word::new(format!("-{rest}")),
            None => word.clone(),
        };
        let arguments: Vec<Word> = command.arguments().iter().map(dashed).collect();
        let options = Options::leading(&arguments, "-o -O --rcfile --init-file");
        let operands = &command.arguments()[arguments.len() - options.operands.len()..];
        if options.has("-n") {
            return;
        }
        if options.has("-c --command") {
            if let Some((script, rest)) = operands.split_first() {
                self.child_shell(&script.text, rest);
            }
        } else if options.has("-s") || operands.is_empty() {
            if let Some(script) = self.scope.stdin.take() {
                let arguments = [&command.words[..1], operands].concat();
                self.files_fed(command).iter().for_each(|file| self.run_file(file, &arguments));
                self.child_shell(&script.text, &arguments);
            }
        } else if let Some(script) = self.content_of(&operands[0]) {
            self.scope.stdin = None;
            self.child_shell(&script.text, operands);
        } else {
            if let Some(file) = self.load_named(&operands[0]) {
                self.run_file(&file, operands);
            }
            self.output.push_str(&Word::unknown().text);
        }
    }

    pub(super) fn child_shell(&mut self, script: &str, arguments: &[Word]) {
        self.nested(|walker| {
            walker.in_subshell(|walker| {
                walker.scope.keep_only_exported();
                walker.scope.arguments = Some(arguments.into());
                walker.run_shell(script);
            });
        });
    }
}

pub(super) fn is_shell_script(text: &str) -> bool {
    let first = text.lines().next().unwrap_or_default();
    !first.starts_with("#!") || first.split(['/', ' ']).any(|part| listed(SHELLS, part))
}

/// The grammar sometimes reads the next line as more arguments. Gives the index of the first of them.
fn swallowed_line(parts: &[Node], source: &str) -> Option<usize> {
    let breaks = |pair: &[Node]| {
        let gap = between(source, pair[0].end_byte(), pair[1].start_byte());
        !gap.contains(['<', '>']) && gap.replace("\\\n", "").contains('\n')
            || text_of(pair[1], source).starts_with('\n')
    };
    parts.windows(2).position(breaks).map(|at| at + 1)
}
