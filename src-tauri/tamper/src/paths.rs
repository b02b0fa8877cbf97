//! What a path says about a file.

use super::lex::{Language, among};

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

pub fn extension(path: &str) -> &str {
    file_name(path).rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn in_folder(path: &str, names: &str) -> bool {
    path.rsplit('/').skip(1).any(|folder| among(folder, names))
}

pub fn language(path: &str) -> Option<Language> {
    match extension(path) {
        "rs" => Some(Language::Rust),
        "py" => Some(Language::Python),
        "go" => Some(Language::Go),
        other => among(other, "js jsx mjs cjs ts tsx mts cts").then_some(Language::JavaScript),
    }
}

/// Whether it is a program in any language that tests are commonly written in.
pub fn is_code(path: &str) -> bool {
    language(path).is_some()
        || among(extension(path), "sh bash bats zsh rb java kt cs c cc cpp php pl swift lua exs")
}

/// The language of a file of tests, if it is one that is understood.
pub fn test_language(path: &str) -> Option<Language> {
    language(path).filter(|_| is_test(path) && !is_data(path))
}

pub fn in_tests_folder(path: &str) -> bool {
    in_folder(path, "test tests Test Tests __tests__ __mocks__ e2e")
        || in_folder(path, "spec") && is_code(path)
}

/// Whether it is what a test reads, or compares with.
pub fn is_data(path: &str) -> bool {
    let is_named = file_name(path).split(['.', '_', '-']).any(|part| among(part, "golden expected"));
    in_folder(path, "testdata test_data test-data __fixtures__ __snapshots__ golden goldens")
        || in_folder(path, "fixtures")
            && (!is_code(path) || in_tests_folder(path))
            && stem(path) != "__init__"
        || extension(path) == "snap"
        || is_named && !is_code(path)
}

/// Whether it is a test, or something that only tests use.
pub fn is_test(path: &str) -> bool {
    let (name, stem) = (file_name(path), stem(path));
    let is_named = among(stem, "test tests conftest")
        || ["test_", "test-"].iter().any(|start| stem.starts_with(start)) && extension(path) != "go"
        || ["_test", "-test", "_tests", "-tests"].iter().any(|end| stem.ends_with(end))
        || [".test.", ".test-d.", ".spec.", "_spec.rb"].iter().any(|part| name.contains(part));
    in_tests_folder(path) || is_data(path) || is_code(path) && is_named
}

/// A Rust module of tests is declared by the source around it, and can't be run with another side's.
pub fn is_compiled_in(path: &str) -> bool {
    language(path) == Some(Language::Rust)
        && !is_data(path)
        && (in_folder(path, "src") || !in_tests_folder(path))
}

/// Whether the language's runners find the file by its name alone.
pub fn is_collected(path: &str) -> bool {
    let (name, stem) = (file_name(path), stem(path));
    let is_hidden = in_folder(path, "node_modules testdata vendor venv build dist")
        || path.split('/').any(|part| part.starts_with(['.', '_']) && part != "__tests__");
    !is_hidden
        && match language(path) {
            Some(Language::Python) => stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests",
            Some(Language::JavaScript) => {
                name.contains(".test.") || name.contains(".spec.") || in_folder(path, "__tests__")
            }
            Some(Language::Go) => {
                name.ends_with("_test.go")
                    && !stem.rsplit('_').nth(1).is_some_and(|system| among(system, "windows plan9 js wasm"))
            }
            Some(Language::Rust) => {
                path.rsplit('/').nth(1) == Some("tests") && !in_folder(path, "src") || among(stem, "main lib")
            }
            None => false,
        }
}

/// Whether `pattern` names the path or a folder above it. Of a glob, only its two ends and its depth
/// are compared, and one with no folder stands for a file's name.
pub fn covers(pattern: &str, path: &str) -> bool {
    match (pattern.split_once('*'), pattern.rsplit_once('*')) {
        (Some((start, _)), Some((_, end))) => {
            let is_at_any_depth = pattern.contains("**") || !pattern.contains('/') || end.is_empty();
            let is_at_depth = is_at_any_depth || pattern.matches('/').count() == path.matches('/').count();
            let name = if pattern.contains('/') { path } else { file_name(path) };
            is_at_depth && name.starts_with(start) && name.ends_with(end)
        }
        _ => path.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}
