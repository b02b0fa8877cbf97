//! Commands that are known only to read, around which no restore point is needed.

use crate::call::Call;
use crate::shell::{Script, listed};

/// Whatever their options, none changes a file or runs another program. A redirect counts by itself.
const READERS: &str = ": [ [[ basename cat cd cksum cmp column comm cut date df diff dirname du echo egrep exit export \
    false fgrep grep head hostname id jq ls md5sum nl od popd printf ps pushd pwd readlink realpath seq set sha1sum \
    sha256sum sleep stat tac tail test tr true type uname wc which whoami";
const GIT_READERS: &str = "blame cat-file describe diff for-each-ref grep log ls-files ls-tree merge-base rev-list \
    rev-parse shortlog show show-ref status";
/// Readers, unless they have an option that starts with one of these.
const UNLESS: &[(&str, &str)] = &[
    ("find", "-delete -exec -ok -fprint -fls"),
    ("rg", "--pre --hostname-bin"),
    ("sort", "-o --output --compress-program"),
    ("tree", "-o"),
];

pub fn only_reads(script: &Script) -> bool {
    let reads = |call: Call| {
        let has = |starts: &str| {
            let is_it = |text: &str| starts.split(' ').any(|start| text.starts_with(start));
            call.command.arguments().iter().any(|word| word.known().is_none() || is_it(&word.text))
        };
        // A script of the project's can have a reader's name.
        let is_installed =
            |text: &str| !text.contains('/') || text.starts_with("/usr/") || text.starts_with("/bin/");
        let is_reader = match call.program {
            "" => call.command.words.is_empty(),
            "git" => call.is_git(GIT_READERS) && !has("--output -O --open-files-in-pager"),
            "sed" => call.operand(0).bytes().all(|it| b"0123456789,$p;".contains(&it)) && !has("-i -e -f --"),
            program => listed(READERS, program) || UNLESS.iter().any(|it| it.0 == program && !has(it.1)),
        };
        is_reader
            && call.command.words.first().is_none_or(|it| it.known().is_some() && is_installed(&it.text))
    };
    let is_output =
        |change: &crate::changes::Change| listed("/dev/null /dev/stdout /dev/stderr", &change.word.text);
    script.limit.is_none()
        && script.unreadable.is_empty()
        && script
            .commands
            .iter()
            .map(|it| Call::new(it, script))
            .all(|call| call.changes.iter().all(is_output) && reads(call))
}

#[cfg(test)]
mod tests {
    use crate::shell::{self, Folder};

    fn only_reads(command: &str) -> bool {
        super::only_reads(&shell::read(command, Folder::new("/shop".as_ref(), true), None, &[]))
    }

    #[test]
    fn only_what_is_known_to_read_goes_without_a_restore_point() {
        for command in
            ["ls -la", "cd src && git diff --stat | tail -5", "sed -n 1,20p a 2>/dev/null", "rg x | sort -u"]
        {
            assert!(only_reads(command), "{command}");
        }
        for command in [
            "cat a > b",
            "echo x >> $LOG",
            "sed -i d a",
            "sed -ni 1p a",
            "sed -n 'w b' a",
            "sort -uo a a",
            "find . -delete",
            "./cat a",
            "make",
            "git stash",
            "git diff --output=a",
            "ls $(rm a)",
            "$TOOL a",
            "python3 -c 'print(1)'",
            "bash run.sh",
            "source run.sh",
        ] {
            assert!(!only_reads(command), "{command}");
        }
    }
}
