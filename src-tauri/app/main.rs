//! `watchbill-desktop`: the window's typed commands, and the pump that tells it what has changed.

mod advice;
#[cfg(debug_assertions)]
mod assets;
mod commands;
mod desk;
mod login;
mod notification;
mod pump;
mod terminal;

use std::process::ExitCode;

use tauri::{Manager, RunEvent};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::desk::Desk;

fn main() -> ExitCode {
    avoid_blank_window();
    // The model's client logs replies that it can't read, and a reply can repeat the key.
    let logged = Targets::new().with_default(LevelFilter::WARN).with_target("async_openai", LevelFilter::OFF);
    tracing_subscriber::fmt().with_writer(std::io::stderr).finish().with(logged).init();
    // SAFETY: no thread has been started yet.
    #[allow(unsafe_code)]
    unsafe {
        login::adopt_environment();
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("Watchbill could not open its window: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> tauri::Result<()> {
    #[cfg(debug_assertions)]
    let context = tauri::generate_context!(assets = assets::OnDisk);
    #[cfg(not(debug_assertions))]
    let context = tauri::generate_context!();

    let api = commands::api();
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(Desk::default())
        .manage(terminal::Terminals::default())
        .invoke_handler(api.invoke_handler())
        .setup(move |app| {
            api.mount_events(app);
            // The estate opens while the page loads. If that fails, the page's first command says why.
            tauri::async_runtime::spawn(desk::on_estate(app.handle().clone(), |_, _| Ok(())));
            Ok(())
        })
        .build(context)?;
    app.run(|app, event| {
        if matches!(event, RunEvent::Exit) {
            app.state::<Desk>().leave();
        }
    });
    Ok(())
}

/// Some Linux graphics drivers draw nothing with WebKit's DMA-BUF renderer.
#[allow(unsafe_code)]
fn avoid_blank_window() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if cfg!(target_os = "linux") && std::env::var_os(SWITCH).is_none() {
        // SAFETY: this is the first thing that `main` does, so no other thread can be reading the environment.
        unsafe { std::env::set_var(SWITCH, "1") };
    }
}
