//! The map of the Rust code: a layer imports only earlier ones, and no features import each other in a ring.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

const ESTATE: &str = "sys db projects sessions guard peers work views flows admin api";
const HOSTS: &str = "login watch protocol serve reach link errands fleet";
const CORE: &str = "base model rules prompts";

/// A file's path from its crate's `src`, and its text.
type Source = (PathBuf, String);

fn sources(folder: &str) -> Vec<Source> {
    fn walk(folder: &Path, found: &mut Vec<PathBuf>) {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.extension() {
                Some(end) if end == "rs" => found.push(path),
                _ if path.is_dir() => walk(&path, found),
                _ => {}
            }
        }
    }
    let (root, mut files) = (Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), Vec::new());
    walk(&root, &mut files);
    let read =
        |file: &PathBuf| (file.strip_prefix(&root).unwrap().to_owned(), fs::read_to_string(file).unwrap());
    files.iter().map(read).collect()
}

/// Every path that the tokens name, from the crate's root: in a `use`, in an expression or in a macro.
fn paths(tokens: TokenStream, module: &[String], found: &mut Vec<Vec<String>>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        let before = |back: usize| at.checked_sub(back).map(|at| tokens[at].to_string()).unwrap_or_default();
        match token {
            TokenTree::Group(body) if before(2) == "mod" => {
                paths(body.stream(), &[module, &[before(1)]].concat(), found)
            }
            TokenTree::Group(group) => paths(group.stream(), module, found),
            TokenTree::Ident(word) if before(1) != ":" || before(2) != ":" => match word.to_string().as_str()
            {
                "crate" => follow(&tokens[at + 1..], Vec::new(), found),
                "super" => follow(&tokens[at..], module.to_vec(), found),
                _ => {}
            },
            _ => {}
        }
    }
}

fn follow(tokens: &[TokenTree], mut path: Vec<String>, found: &mut Vec<Vec<String>>) {
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    for (at, token) in tokens.iter().enumerate() {
        match token {
            _ if is(token, ':') => continue,
            _ if at > 0 && !is(&tokens[at - 1], ':') => break,
            TokenTree::Ident(word) if word == "super" => drop(path.pop()),
            TokenTree::Ident(word) => path.push(word.to_string()),
            TokenTree::Group(list) => {
                let list: Vec<TokenTree> = list.stream().into_iter().collect();
                return list.split(|it| is(it, ',')).for_each(|branch| follow(branch, path.clone(), found));
            }
            _ => break,
        }
    }
    found.push(path);
}

/// A feature is a module directly in a layer, such as `guard::gate`.
fn faults(sources: &[Source], layers: &str) -> Vec<String> {
    let rank =
        |path: &[String]| layers.split(' ').position(|layer| Some(layer) == path.first().map(String::as_str));
    let (mut faults, mut arrows) = (Vec::new(), BTreeMap::<String, BTreeSet<String>>::new());
    for (file, text) in sources.iter().filter(|(file, _)| file != Path::new("lib.rs")) {
        let module: Vec<String> = file
            .with_extension("")
            .iter()
            .map(|it| it.to_str().unwrap().to_owned())
            .filter(|it| it != "mod")
            .collect();
        if rank(&module).is_none() {
            faults.push(format!("{} is in no layer", file.display()));
        }
        let mut named = Vec::new();
        paths(text.parse().unwrap(), &module, &mut named);
        for mut path in named {
            if path.first().is_some_and(|it| it == "Estate") {
                path = vec!["db".into(), "open".into()];
            }
            if rank(&path) > rank(&module) {
                faults.push(format!("{} imports the later {}", file.display(), path.join("::")));
            } else if let (Some(from), Some(to)) = (module.get(..2), path.get(..2))
                && from != to
                && rank(to).is_some()
            {
                arrows.entry(from.join("::")).or_default().insert(to.join("::"));
            }
        }
    }
    // What is left after taking away each feature that imports none, or that none imports, lies on a ring.
    loop {
        let before = arrows.clone();
        arrows.retain(|from, to| {
            to.retain(|it| before.contains_key(it));
            !to.is_empty() && before.values().any(|others| others.contains(from))
        });
        if arrows == before {
            faults.extend(arrows.iter().map(|(from, to)| format!("in a cycle, {from} imports {to:?}")));
            return faults;
        }
    }
}

#[test]
fn each_layer_imports_only_earlier_ones_and_nothing_forms_a_cycle() {
    for (folder, layers) in
        [("src-tauri/estate/src", ESTATE), ("src-tauri/core/src", CORE), ("src-tauri/hosts/src", HOSTS)]
    {
        let faults = faults(&sources(folder), layers);
        assert!(faults.is_empty(), "in {folder}:\n{}", faults.join("\n"));
    }
}

#[test]
fn a_planted_back_arrow_or_cycle_is_found() {
    for (file, line, fault) in [
        ("db/clock.rs", "use crate::{sys::files, flows::{settle}};", "the later flows::settle"),
        (
            "db/clock.rs",
            "fn f() { println!(\"{}\", super::super::api::OPERATIONS.len()) }",
            "the later api::OPERATIONS",
        ),
        ("sys/files.rs", "use crate::Estate;", "the later db::open"),
        ("db/clock.rs", "mod inner { use super::super::super::guard; }", "the later guard"),
        ("projects/project.rs", "use super::goal;", "in a cycle, projects::goal"),
        ("utils.rs", "", "utils.rs is in no layer"),
    ] {
        let mut planted = sources("src-tauri/estate/src");
        planted.push((file.into(), line.to_owned()));
        planted.push(("projects/goal.rs".into(), "use super::project;".to_owned()));
        let found = faults(&planted, ESTATE);
        assert!(found.iter().any(|it| it.contains(fault)), "{line}: {found:?}");
    }
}

#[test]
fn only_a_platform_module_knows_which_system_it_is_on() {
    let is_platform =
        |file: &Path| file.iter().any(|it| it == "platform" || it == "tests" || it == "tests.rs");
    for (file, text) in sources("src-tauri").iter().filter(|(file, _)| !is_platform(file)) {
        let code = text.split("#[cfg(test)]").next().unwrap();
        for word in ["\"/proc/", "target_os", "dbus", "gtk::", "libc::"] {
            // The gate reads such a path in a command, and never opens it.
            assert!(!code.contains(word) || file.starts_with("gate"), "{} has {word}", file.display());
        }
    }
}
