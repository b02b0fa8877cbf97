//! What a command prints, where that can be told without running it.

use std::rc::Rc;

use super::word::{UNKNOWN, join, output_of};
use super::written::downloads;
use super::{Command, Options, Word, escapes::unescape, listed, scope::TEMPORARY, walk::Walker};

impl Walker {
    pub(super) fn print(&mut self, command: &Command, index: usize) {
        let text = self.printed(command, index).unwrap_or_else(|| format!("{}\n", output_of(index)));
        if self.spend(text.len()) {
            self.output.push_str(&text);
        }
    }

    fn printed(&mut self, command: &Command, index: usize) -> Option<String> {
        let arguments = command.arguments();
        let last = arguments.last();
        match command.program() {
            "echo" => {
                let is_option = |word: &&Word| listed("-n -e -E -ne -en", &word.text);
                let text = join(&arguments[arguments.iter().take_while(is_option).count()..]);
                Some(unescape(&text) + "\n")
            }
            "printf" => printf(arguments),
            "pwd" => Some(self.scope.get("PWD")?.first()?.text.clone() + "\n"),
            "git" if join(arguments) == "rev-parse --show-toplevel" && self.disk.line.is_some() => {
                Some(format!("{}\n", self.load_nearest(&[".git/HEAD", ".git"])?.1.display()))
            }
            "git" if join(arguments) == "rev-parse --show-toplevel" => {
                let (start, top) = self.checkout.as_ref()?;
                (start.path == command.folder.path).then(|| format!("{}\n", top.display()))
            }
            "mktemp" => Some(temporary(arguments, index) + "\n"),
            "which" | "command" => Some(format!("{UNKNOWN}/{}\n", last?.text)),
            "dirname" | "basename" if is_resolved(&last?.text) => None,
            "dirname" => Some(
                last?
                    .known()?
                    .trim_end_matches('/')
                    .rsplit_once('/')
                    .map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
                    .to_owned()
                    + "\n",
            ),
            "basename" if arguments.len() == 1 && last?.pattern.is_none() => {
                Some(last?.file_name().to_owned() + "\n")
            }
            "realpath" if arguments.len() == 1 && command.folder.is_certain && !command.remote => {
                // The trailing `/.` has a link followed, as realpath would.
                Some(format!("{}/.\n", command.folder.resolve(last?)?.display()))
            }
            "cat" if arguments.len() == 1 && last?.text != "-" => Some(self.content_of(last?)?.text.clone()),
            "cat" if arguments.len() <= 1 => Some(command.stdin.as_ref()?.text.clone()),
            "curl" | "wget" => {
                let content = Rc::new(Word::new(output_of(index)));
                downloads(command).iter().for_each(|file| self.remember(file, content.clone()));
                None
            }
            "tee" => {
                let stdin = command.stdin.as_ref()?;
                Options::read(arguments, "")
                    .operands
                    .iter()
                    .for_each(|file| self.remember(file, stdin.clone()));
                Some(stdin.text.clone())
            }
            program if listed(": true false test mkdir rm touch sleep", program) => Some(String::new()),
            _ => None,
        }
    }
}

/// Whether it may be what `realpath` printed. Only the disk can tell that path's own last part, or its parent.
pub(super) fn is_resolved(path: &str) -> bool {
    path.ends_with("/.")
}

/// A name that stands for mktemp's new file, which holds nothing yet.
fn temporary(arguments: &[Word], index: usize) -> String {
    let options = Options::read(arguments, "-p --suffix");
    let template = options.operands.first().map(|word| word.text.as_str());
    match (options.value("-p --tmpdir"), template) {
        (Some(folder), _) => format!("{}/tmp.XXXXXX{index}", folder.text),
        (None, Some(template)) if !options.has("-t --tmpdir") => format!("{template}{index}"),
        (None, _) => format!("{TEMPORARY}/tmp.XXXXXX{index}"),
    }
}

fn printf(arguments: &[Word]) -> Option<String> {
    let (format, values) = arguments.split_first()?;
    let format = unescape(&format.text);
    let parts: Vec<&str> = format.split("%s").collect();
    if parts.iter().any(|part| part.contains('%'))
        || format.len().saturating_mul(values.len()) > super::MAX_BYTES
    {
        return None;
    }
    if parts.len() == 1 || values.is_empty() {
        return Some(parts.concat());
    }
    let mut text = String::new();
    for round in values.chunks(parts.len() - 1) {
        for (at, part) in parts.iter().enumerate() {
            text.push_str(part);
            text.push_str(round.get(at).map_or("", |value| &value.text));
        }
    }
    Some(text)
}
