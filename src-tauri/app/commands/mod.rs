//! What the page can call: the table's operations, and the few commands that need the desktop.
//!
//! `make bindings` writes `ui/src/bindings.ts` and the window's permissions from both.

mod advice;
mod desktop;
mod hosts;
mod moving;
mod stage;
mod terminal;
#[cfg(test)]
mod tests;

use tauri::Manager;
use tauri::ipc::{Invoke, InvokeBody, InvokeError, InvokeResponseBody};
use watchbill_estate::api::Operation;
use watchbill_hosts::protocol::TABLE;

use crate::state::with_fleet;

/// Gives the list of commands to a macro.
macro_rules! with_commands {
    ($($collect:tt)*) => {
        $($collect)*![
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
            hosts::add_host,
            hosts::answer_login,
            hosts::dismiss_cut_off,
            hosts::export_handoff,
            hosts::hosts,
            hosts::install_on_host,
            hosts::remove_host,
            hosts::retry_host,
            hosts::ssh_names,
            moving::approve_move,
            moving::cancel_move,
            moving::move_destinations,
            stage::drill,
            stage::leave_demo,
            stage::start_demo,
            terminal::terminal_close,
            terminal::terminal_input,
            terminal::terminal_open,
            terminal::terminal_resize,
        ]
    };
}
#[cfg(test)]
use with_commands;

pub fn handle(invoke: Invoke) -> bool {
    let command: fn(Invoke) -> bool = with_commands!(tauri::generate_handler);
    match TABLE.iter().find(|it| it.is_for_page && it.name == invoke.message.command()) {
        Some(operation) => dispatch(operation, invoke),
        None => command(invoke),
    }
}

fn dispatch(operation: &'static Operation, Invoke { message, resolver, .. }: Invoke) -> bool {
    let InvokeBody::Json(request) = message.payload().clone() else { return false };
    let reply = with_fleet(message.webview().app_handle().clone(), move |client, hosts| {
        hosts.call(client, operation, request)
    });
    resolver.respond_async_serialized(async {
        reply.await.map(InvokeResponseBody::Json).map_err(InvokeError::from)
    });
    true
}
