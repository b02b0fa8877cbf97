use std::path::Path;

use proptest::{prelude::*, test_runner::RngSeed};

use super::{Command, Folder, Options, Script, Word};

fn read(text: &str) -> Script {
    super::read(text, Folder::new(Path::new("/code"), true), None, &[("HOME", Path::new("/home/ann"))])
}

fn last(text: &str) -> Command {
    read(text).commands.pop().unwrap()
}

#[test]
fn words_are_expanded_as_bash_would() {
    for (text, words) in [
        (r#"a 'b c' "d e"f g\ h '' $'i\tj'"#, "a|b c|d ef|g h||i\tj"),
        ("a ~ ~/b '~' c=~/d \"$HOME\"", "a|/home/ann|/home/ann/b|~|c=/home/ann/d|/home/ann"),
        ("a b{c,d} {1..3} '{e,f}' g@{1} {}", "a|bc|bd|1|2|3|{e,f}|g@{1}|{}"),
        ("x='b c'; a $x \"$x\" \"-$x $x\" $y/d", "a|b|c|b c|-b c b c|…/d"),
        ("x=; a $x \"$x\" ${x:-b}", "a||b"),
        ("a b > f c 2>&1 d", "a|b|c|d"),
        ("a $(echo b c) \"$(cd d && pwd)\"", "a|b|c|/code/d"),
    ] {
        assert_eq!(
            last(text).words.iter().map(Word::to_string).collect::<Vec<_>>().join("|"),
            words,
            "{text}"
        );
    }
}

#[test]
fn a_part_of_a_resolved_path_is_unknown_and_never_the_path_itself() {
    for text in ["a $(dirname $(realpath b))", "a $(basename $(realpath b))", "x=$(realpath b); a ${x%/*}"] {
        assert_eq!(last(text).words[1].known(), None, "{text}");
    }
    assert_eq!(last("a $(dirname $(realpath b)/c)").words[1].known(), Some("/code/b/."));
}

#[test]
fn only_unquoted_wildcards_make_a_glob() {
    let patterns: Vec<_> = last("a '*' \"[b]\"/*").words.into_iter().map(|word| word.pattern).collect();
    assert_eq!(patterns, [None, None, Some("[[]b[]]/*".into())]);
}

#[test]
fn a_program_is_told_where_its_input_comes_from() {
    assert_eq!(last("echo 'DROP TABLE a' | psql").stdin.unwrap().text, "DROP TABLE a\n");
    assert_eq!(last("x=b; psql <<EOF\na $x\nEOF").stdin.unwrap().text, "a b\n");
    for text in ["curl a | sudo bash", "bash <(curl a)", "sh -c \"$(curl a)\"", "x=$(curl a); eval \"$x\""] {
        let script = read(text);
        let source = script.commands.last().unwrap().words[0].sole_source().unwrap();
        assert_eq!(script.commands[source].program(), "curl", "{text}");
    }
}

#[test]
fn a_command_on_another_host_has_no_folder_here() {
    let command = last("ssh -p 22 db 'sudo dropdb shop'");
    assert_eq!((command.program(), command.remote, command.folder.path.is_none()), ("dropdb", true, true));
    assert!(!last("ssh db ls; ls").remote);
}

#[test]
fn options_are_found_in_any_spelling() {
    let options =
        Options::read(&["a", "-xofile", "--dry", "--out", "b", "--", "-f"].map(Word::new), "-o --output");
    assert!(options.has("-x") && options.has("--dry-run") && !options.has("-f"));
    assert_eq!(options.values("-o --output").map(Word::to_string).collect::<Vec<_>>(), ["file", "b"]);
    assert_eq!(options.operands, ["a", "-f"].map(Word::new));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn quoted_text_is_one_word_and_never_a_command(text in "[ -~\né]{0,40}") {
        let script = read(&format!("echo '{}'", text.replace('\'', r"'\''")));
        prop_assert_eq!(script.commands.len(), 1);
        prop_assert_eq!(script.commands[0].arguments(), [Word::new(text)]);
    }
}
