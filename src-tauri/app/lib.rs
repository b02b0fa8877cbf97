//! The desktop app: the window's typed commands, and the pump that tells it what has changed.

mod advice;
mod commands;
mod desktop;
mod platform;
mod pump;
mod state;
mod terminal;

use std::process::ExitCode;

use tauri::{Context, Manager, RunEvent, async_runtime};
use tracing::level_filters::LevelFilter;

use crate::desktop::{instance, tray, window};
use crate::{desktop::autostart::IN_TRAY, state::AppState};

/// Call it before any thread is started.
pub fn main(context: fn() -> Context) -> ExitCode {
    platform::avoid_blank_window();
    tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(LevelFilter::WARN).init();
    let is_in_terminal = std::env::var_os("TERM").is_some_and(|it| !it.is_empty() && it != "dumb");
    if !is_in_terminal {
        // SAFETY: no thread has been started yet.
        #[allow(unsafe_code)]
        unsafe {
            watchbill_hosts::login::adopt_environment();
        }
    }
    match run(context) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("Watchbill could not open its window: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(context: fn() -> Context) -> tauri::Result<()> {
    let in_tray = std::env::args_os().any(|argument| argument == IN_TRAY);
    if async_runtime::block_on(instance::give_way(in_tray)) {
        return Ok(());
    }
    let mut context = context();
    context.config_mut().app.windows.iter_mut().for_each(|window| window.create = !in_tray);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(window::remembering())
        .manage(AppState::default())
        .manage(terminal::Terminals::default())
        .manage(tray::Tray::default())
        .manage(window::Summons::default())
        .on_window_event(window::on_event)
        .invoke_handler(commands::handle)
        .setup(move |app| {
            async_runtime::spawn(desktop::start(app.handle().clone(), in_tray));
            Ok(())
        })
        .build(context)?;
    app.run(|app, event| {
        if matches!(event, RunEvent::Exit) {
            app.state::<AppState>().leave();
        }
    });
    Ok(())
}
