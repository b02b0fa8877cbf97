//! What a command prints, where that can be told without running it.

use std::path::PathBuf;
use std::rc::Rc;

use super::scope::TEMPORARY;
use super::walk::Walker;
use super::word::{UNKNOWN, output_of};
use super::{Command, Options, Word, listed, normalise};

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
            "git" if join(arguments) == "rev-parse --show-toplevel" => {
                let (start, top) = self.checkout.as_ref()?;
                (start.path == command.folder.path).then(|| format!("{}\n", top.display()))
            }
            "mktemp" => Some(temporary(arguments, index) + "\n"),
            "which" | "command" => Some(format!("{UNKNOWN}/{}\n", last?.text)),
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

    pub(super) fn remember(&mut self, file: &Word, content: Rc<Word>) {
        if let Some(path) = self.scope.folder.resolve(file).filter(|path| !path.starts_with("/dev")) {
            self.script.written.insert(normalise(&path), content);
        }
    }

    pub(super) fn content_of(&self, file: &Word) -> Option<Rc<Word>> {
        if listed("- /dev/stdin", &file.text) {
            return self.scope.stdin.clone();
        }
        self.script.written.get(&normalise(&self.scope.folder.resolve(file)?)).cloned()
    }

    /// The file name that `<(…)` stands for.
    pub(super) fn descriptor_for(&mut self, printed: String) -> String {
        let name = format!("/dev/fd/{}", 63 + self.script.written.len());
        self.script.written.insert(PathBuf::from(&name), Rc::new(Word::new(printed)));
        name
    }
}

pub(super) fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The files that curl or wget saves to.
fn downloads(command: &Command) -> Vec<Word> {
    let is_curl = command.program() == "curl";
    let (valued, output) = if is_curl {
        ("-o --output --output-dir -H -X -d -u -A", "-o --output")
    } else {
        ("-O --output-document -P --directory-prefix -o -U", "-O --output-document")
    };
    let options = Options::read(command.arguments(), valued);
    if options.has(output) || is_curl && !options.has("-O --remote-name") {
        return options.values(output).cloned().collect();
    }
    let folder = options.value("-P --directory-prefix --output-dir").map_or(".", |word| &word.text);
    let name =
        |url: &Word| Word::new(format!("{folder}/{}", url.file_name().split('?').next().unwrap_or_default()));
    options.operands.iter().take(16).map(name).collect()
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

/// The backslash escapes of `$'…'`, `printf` and most languages' strings.
pub(super) fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let number = |skip: usize, most: usize, radix: u32| {
            let digits = after[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            let code = u32::from_str_radix(&after[skip..skip + digits], radix).ok()?;
            Some((char::from_u32(code)?, skip + digits))
        };
        let escape = match after.chars().next() {
            Some('n') => Some(('\n', 1)),
            Some('t') => Some(('\t', 1)),
            Some(same @ ('\\' | '\'' | '"')) => Some((same, 1)),
            Some('x') => number(1, 2, 16),
            Some('u') => number(1, 4, 16),
            _ => number(0, 3, 8),
        };
        let (character, length) = escape.unwrap_or(('\\', 0));
        plain.push(character);
        rest = &after[length..];
    }
    plain + rest
}
