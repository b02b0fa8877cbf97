//! What the page can call: the table's operations, and the few commands that need the desktop.
//!
//! `make bindings` writes `ui/src/bindings.ts` and the window's permissions from both.

mod advice;
mod desktop;
mod stage;
mod terminal;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::Arc};

use specta::Types;
use tauri::ipc::{Invoke, InvokeBody, InvokeError, InvokeResponseBody};
use tauri::{Manager, Wry};
use tauri_specta::{Builder, Commands, collect_commands, collect_events};
use watchbill_estate::api::{OPERATIONS, Operation};

use crate::{desktop::window::Summoned, pump::EstateChanged, state::with_client};

pub fn api() -> Builder<Wry> {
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
    let Commands(handle, describe) = collect_commands![
        advice::ask_advice,
        advice::set_adviser,
        advice::summarize_handoff,
        desktop::desktop_settings,
        desktop::jump_to_pane,
        desktop::open_checkout,
        desktop::opener_settings,
        desktop::quit,
        desktop::set_desktop_options,
        desktop::set_opener_commands,
        desktop::set_start_at_login,
        desktop::show_pull_request,
        desktop::take_destination,
        stage::drill,
        stage::leave_demo,
        stage::start_demo,
        terminal::terminal_close,
        terminal::terminal_input,
        terminal::terminal_open,
        terminal::terminal_resize,
    ];
    let handle = move |invoke: Invoke| {
        let is_named = |it: &&Operation| it.signature.is_some() && it.name == invoke.message.command();
        match OPERATIONS.iter().find(is_named) {
            Some(operation) => dispatch(operation, invoke),
            None => handle(invoke),
        }
    };
    let describe = move |types: &mut Types| {
        let mut all = describe(types);
        for operation in OPERATIONS {
            let Some(signature) = operation.signature.map(|signature| signature(types)) else { continue };
            // specta lets no other crate make one, so each is a changed copy.
            let mut function = all.functions[0].clone();
            (function.name, function.docs) = (operation.name.into(), "".into());
            function.args = signature.request.into_iter().map(|(name, it)| (name.into(), it)).collect();
            function.result = Some(signature.response);
            all.functions.push(function);
        }
        all
    };
    Commands(Arc::new(handle), Arc::new(describe))
}

fn dispatch(operation: &'static Operation, Invoke { message, resolver, .. }: Invoke) -> bool {
    let InvokeBody::Json(request) = message.payload().clone() else { return false };
    let reply =
        with_client(message.webview().app_handle().clone(), |client| (operation.call)(client, request));
    resolver.respond_async_serialized(async {
        reply.await.map(InvokeResponseBody::Json).map_err(InvokeError::from)
    });
    true
}
