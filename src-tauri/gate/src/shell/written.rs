//! What a command has put in files, in case it goes on to read or run them.

use std::{path::PathBuf, rc::Rc};

use super::{Command, Options, Word, listed, normalise, walk::Walker};

impl Walker {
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

/// The files that curl or wget saves to.
pub(super) fn downloads(command: &Command) -> Vec<Word> {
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
