//! What the write gate is told that a command changes.

use std::path::PathBuf;

use watchbill_estate::guard::gate::writes;

use crate::fixture::Fixture;

fn shown(paths: &[PathBuf], fixture: &Fixture) -> String {
    let relative =
        paths.iter().map(|path| format!("./{}", path.strip_prefix(&fixture.place.cwd).unwrap().display()));
    relative.collect::<Vec<_>>().join(" ")
}

#[test]
fn written_files_are_named_by_absolute_path() {
    let fixture = Fixture::new();
    for (command, files) in [
        ("cat README.md > /dev/null 2>&1; grep a < notes.txt; ssh web 'touch /a'", ""),
        ("cd src && echo a >> ../a.txt 2> b.txt", "./a.txt ./src/b.txt"),
        ("cat <<EOF | tee -a a b\ntext\nEOF", "./a ./b"),
        ("sed -i.bak -e s/a/b/ src/*.rs; sed s/a/b/ README.md", "./src/main.rs"),
        ("cp README.md docs; mv notes.txt new.txt", "./docs/README.md ./new.txt ./notes.txt"),
        ("mkdir -m 700 a; touch -d now a/{b,c}; rm scratch.py \"$other\"", "./a ./a/b ./a/c ./scratch.py"),
        ("dd if=README.md of=copy; git -C docs rm guide.md", "./copy ./docs/guide.md"),
        ("cp \"$source\" docs/", "./docs"),
    ] {
        assert_eq!(shown(&writes(command, &fixture.place).files, &fixture), files, "{command}");
    }
}

#[test]
fn only_git_commands_that_change_a_checkout_name_its_folder() {
    let fixture = Fixture::new();
    for (command, trees) in [
        ("git status; git log; git stash list; git clean -n; git push; git fetch", ""),
        ("git add -A && git commit -n -m a", "./"),
        ("git -C src stash; cd docs && git switch feature", "./docs ./src"),
    ] {
        assert_eq!(shown(&writes(command, &fixture.place).trees, &fixture), trees, "{command}");
    }
}
