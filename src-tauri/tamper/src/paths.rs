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

pub fn in_tests_folder(path: &str) -> bool {
    in_folder(path, "test tests __tests__ spec e2e testdata __snapshots__")
}

pub fn is_test(path: &str) -> bool {
    let is_code = language(path).is_some() || among(extension(path), "sh bash bats");
    let is_named = file_name(path).split(['.', '_', '-']).any(|part| among(part, "test tests spec conftest"));
    in_tests_folder(path) || is_code && is_named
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
