use std::{collections::BTreeSet, env, fs, path::Path};

use serde_json::json;

fn check(file: &str, generated: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(file);
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(&file, generated).unwrap();
    }
    assert!(fs::read_to_string(&file).unwrap() == generated, "{file:?} is stale: run `make bindings`");
}

#[test]
fn bindings_match_the_rust_types() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("bindings.ts");
    super::api().export(specta_typescript::Typescript::default(), &file).unwrap();
    check("ui/src/bindings.ts", &fs::read_to_string(file).unwrap());
}

#[test]
fn the_window_is_allowed_exactly_the_commands_that_have_bindings() {
    let commands = (super::commands().1)(&mut specta::Types::default()).functions;
    let allowed: BTreeSet<_> =
        commands.iter().map(|it| format!("allow-{}", it.name.replace('_', "-"))).collect();
    let plugins =
        ["core:event:allow-listen", "core:event:allow-unlisten", "dialog:allow-open", "dialog:allow-save"];
    let capability = json!({
        "identifier": "main",
        "description": "All that the main window may call. `make bindings` writes this file.",
        "windows": ["main"],
        "permissions": plugins.map(String::from).into_iter().chain(allowed).collect::<Vec<_>>(),
    });
    check("src-tauri/app/capabilities/main.json", &format!("{capability:#}\n"));
}
