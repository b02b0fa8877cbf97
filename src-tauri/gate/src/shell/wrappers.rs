//! Follows a program into the one that it starts.

use super::runners::{WRAPPERS, Wrapper};
use super::word::{join, output_of};
use super::{Command, Folder, Options, Word, listed, walk::Walker};

fn entry_point(image: &Word) -> Option<Word> {
    let name = image.file_name().split(':').next()?.trim_end_matches("-cli");
    (image.text.contains('/') && listed("terraform aws kubectl helm flyway rclone", name))
        .then(|| Word::new(name))
}

impl Walker {
    /// Returns whether the command was a wrapper whose output is that of what it started.
    pub(super) fn wrapper(&mut self, command: &Command, index: usize) -> bool {
        let arguments = command.arguments();
        match command.program() {
            "xargs" | "gxargs" => self.xargs(command),
            "parallel" | "env_parallel" => self.parallel(command),
            "fd" | "fdfind" => return self.fd_action(arguments),
            "find" => {
                self.find_actions(arguments, index);
                return false;
            }
            "git" => {
                self.in_subshell(|walker| walker.git(command));
                return false;
            }
            name if Word::new(name).known().is_none() => {
                self.unknown_program(arguments);
                return false;
            }
            name => {
                let name = if name.starts_with("python") { "python" } else { name };
                let mut candidates = WRAPPERS.iter().filter(|wrapper| listed(wrapper.called[0], name));
                return candidates.any(|wrapper| self.unwrap(wrapper, arguments));
            }
        }
        true
    }

    fn unwrap(&mut self, wrapper: &Wrapper, arguments: &[Word]) -> bool {
        // Options may come before and after each subcommand and each operand of the wrapper's own.
        let mut rounds = vec![Options::leading(arguments, wrapper.valued)];
        let subcommands = wrapper.called[1..].iter().map(Some);
        for expected in subcommands.chain(std::iter::repeat_n(None, wrapper.skips)) {
            let rest = rounds.last().and_then(|options| options.operands.split_first());
            if expected.is_some_and(|names| !rest.is_some_and(|(first, _)| listed(names, &first.text))) {
                return false;
            }
            rounds.push(Options::leading(rest.map_or(&[], |(_, rest)| rest), wrapper.valued));
        }
        if rounds.iter().any(|options| options.has(wrapper.inert)) {
            return false;
        }
        let value = |names| rounds.iter().find_map(|options| options.value(names));
        let operands = rounds.last().map_or(&[][..], |options| &options.operands);
        let is_setting = |word: &&Word| {
            word.text == "-" || word.text.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/']))
        };
        let (settings, words) =
            operands.split_at(if wrapper.joins { 0 } else { operands.iter().take_while(is_setting).count() });
        let is_started = |word: &Word| listed(wrapper.only, word.file_name());
        if !wrapper.only.is_empty() && !words.first().is_some_and(is_started) {
            return false;
        }

        // A tool's own image runs that tool, with the rest as its arguments.
        let image = rounds.iter().rev().nth(1).and_then(|options| options.operands.first());
        let entry =
            image.filter(|_| wrapper.remote).and_then(entry_point).map(|tool| [&[tool], words].concat());
        let words = entry.as_deref().filter(|_| !wrapper.joins).unwrap_or(words);

        if wrapper.remote {
            self.scope = self.scope.on_another_host();
            self.scope.by_ssh = wrapper.called == ["ssh"];
        }
        if let Some(folder) = value(wrapper.folder) {
            self.scope.folder = self.scope.folder.enter(folder);
        }
        self.export_all(settings);
        match value(wrapper.script) {
            Some(script) => self.child_shell(&format!("{} {}", script.text, join(words)), &[]),
            None if words.is_empty() && wrapper.joins => self.start(&[Word::new("sh")]),
            None if words.is_empty() => return false,
            None if wrapper.joins => self.child_shell(&join(words), &[]),
            None => self.start(words),
        }
        true
    }

    fn find_actions(&mut self, arguments: &[Word], index: usize) {
        for part in arguments.split(|word| listed("; +", &word.text)) {
            if let Some(at) = part.iter().position(|word| listed("-exec -execdir -ok -okdir", &word.text)) {
                self.in_subshell(|walker| {
                    if part[at].text.ends_with("dir") {
                        walker.scope.folder = Folder::default();
                    }
                    walker.start_with(&part[at + 1..], Some("{}"), &[Word::new(output_of(index))]);
                });
            }
        }
    }

    fn fd_action(&mut self, arguments: &[Word]) -> bool {
        let at = arguments.iter().position(|word| listed("-x -X --exec --exec-batch", &word.text));
        let Some(template) = at.map(|at| &arguments[at + 1..]) else { return false };
        let placeholder = template.iter().any(|word| word.text.contains("{}")).then_some("{}");
        self.start_with(template, placeholder, &[Word::unknown()]);
        true
    }

    /// `$SUDO rm x`, `$GIT push`, `$RM -rf x`: what follows a name that can't be known says what it may be.
    fn unknown_program(&mut self, arguments: &[Word]) {
        let likely = match arguments.first().map(|word| word.text.as_str()) {
            Some("push" | "reset" | "checkout" | "branch" | "stash") => Some("git"),
            Some("-rf" | "-fr" | "-Rf") => Some("rm"),
            _ => None,
        };
        self.start(&likely.map(Word::new).into_iter().chain(arguments.iter().cloned()).collect::<Vec<_>>());
    }
}
