use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs, path::Path, sync::Arc};

use serde_json::json;
use specta::Types;
use tauri::Wry;
use tauri_specta::{Builder, Commands, collect_commands, collect_events};

use super::*;
use crate::{desktop::window::Summoned, pump::EstateChanged};

fn api() -> Builder<Wry> {
    let names: BTreeMap<_, _> =
        watchbill_harness::all().map(|it| (it.to_string(), watchbill_harness::name(it))).collect();
    Builder::new()
        .disable_serde_phases()
        .dangerously_cast_bigints_to_number()
        .constant("HARNESS_NAMES", names)
        .events(collect_events![EstateChanged, Summoned])
        .commands(commands())
}

fn commands() -> Commands<Wry> {
    let Commands(handle, describe) = with_commands!(collect_commands);
    let describe = move |types: &mut Types| {
        let mut all = describe(types);
        for operation in TABLE {
            let Some(mut signature) = operation.signature.map(|signature| signature(types)) else { continue };
            if operation.marks.contains(&watchbill_estate::api::Mark::AnyHost) {
                signature.request.push(("host", <Option<String> as specta::Type>::definition(types)));
            }
            // specta lets no other crate make one, so each is a changed copy.
            let mut function = all.functions[0].clone();
            (function.name, function.docs) = (operation.name.into(), "".into());
            function.args = signature.request.into_iter().map(|(name, it)| (name.into(), it)).collect();
            function.result = Some(signature.response);
            all.functions.push(function);
        }
        all
    };
    Commands(handle, Arc::new(describe))
}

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
    api().export(specta_typescript::Typescript::default(), &file).unwrap();
    check("ui/src/bindings.ts", &fs::read_to_string(file).unwrap());
}

#[test]
fn the_window_is_allowed_exactly_the_commands_that_have_bindings() {
    let commands = (commands().1)(&mut Types::default()).functions;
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
