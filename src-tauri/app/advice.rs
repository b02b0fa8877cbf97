//! The one place where Watchbill uses the network: a question to the owner's model, and the key for it.

use serde_json::Value;
use tauri::{AppHandle, async_runtime};
use watchbill_core::model::advice::{
    Advice, AdviceRequest, Adviser, CallFailure, KeySource, TIME_LIMIT, sendable_key,
};
use watchbill_core::{Code, Error, Result};
use watchbill_estate::api::Client;

use crate::{platform, state::with_client};

/// Sends every question that the owner has allowed, side by side.
pub fn serve(app: &AppHandle) {
    let app = app.clone();
    async_runtime::spawn(with_client(app.clone(), move |client| {
        let taken = client
            .take_advice_requests()
            .inspect_err(|error| tracing::warn!("No question could be taken to the model: {error}"))?;
        for request in taken {
            // The asker reads the outcome from the estate.
            async_runtime::spawn(with_client(app.clone(), move |client| answer(client, &request)));
        }
        Ok(())
    }));
}

pub fn answer(client: &Client, inquiry: &AdviceRequest) -> Result<Advice> {
    let reply = key_for(&inquiry.adviser)
        .map_err(CallFailure::NoKey)
        .and_then(|key| async_runtime::block_on(call(inquiry, &key)));
    client.finish_advice(inquiry.id.clone(), reply)
}

async fn call(inquiry: &AdviceRequest, key: &str) -> std::result::Result<Value, CallFailure> {
    let http = reqwest::Client::builder()
        .timeout(TIME_LIMIT)
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .build()
        .map_err(|_| CallFailure::Down)?;
    let url = format!("{}/chat/completions", inquiry.adviser.endpoint);
    let sent = http.post(url).bearer_auth(key).json(&inquiry.request()).send().await;
    let response = sent.and_then(reqwest::Response::error_for_status).map_err(failure)?;
    let mut reply: Value = response.json().await.map_err(failure)?;
    if let Some(Value::String(said)) = reply.pointer_mut("/choices/0/message/content")
        && !key.is_empty()
    {
        *said = said.replace(key, "[the key]");
    }
    Ok(reply)
}

fn failure(error: reqwest::Error) -> CallFailure {
    if error.is_connect() || error.is_builder() {
        CallFailure::Down
    } else if error.is_timeout() {
        CallFailure::Slow
    } else {
        error.status().map_or(CallFailure::Nonsense, |it| CallFailure::Status(it.as_u16()))
    }
}

fn key_for(adviser: &Adviser) -> Result<String> {
    let key = match &adviser.key {
        KeySource::None => return Ok(String::new()),
        KeySource::Keychain => entry(adviser)?.get_password().map_err(keychain_failure)?,
        KeySource::Variable { name } => std::env::var(name).map_err(|_| {
            Code::Model.because(
                format!("The variable {name} is not set for Watchbill's window. Nothing was sent."),
                "Set it and start the window again, or keep the key in the keychain.",
            )
        })?,
    };
    sendable_key(&key).map(str::to_owned)
}

/// With no new key, checks that the keychain has one already.
pub fn keep_key(adviser: &Adviser, key: Option<&str>) -> Result<()> {
    match key {
        Some(key) => entry(adviser)?.set_password(sendable_key(key)?).map_err(keychain_failure),
        None => key_for(adviser).map(drop),
    }
}

pub fn forget_key(adviser: &Adviser) {
    if let Err(error) = entry(adviser).and_then(|it| it.delete_credential().map_err(keychain_failure)) {
        tracing::warn!("The old key could not be taken out of the keychain: {error}");
    }
}

/// A key is filed under its endpoint, so it is never sent to another.
fn entry(adviser: &Adviser) -> Result<keyring_core::Entry> {
    platform::keychain_entry("watchbill", &adviser.endpoint).map_err(keychain_failure)
}

fn keychain_failure(error: keyring_core::Error) -> Error {
    match error {
        keyring_core::Error::NoEntry => Code::Model
            .because("The keychain has no key for this endpoint.", "Enter one in Settings, under Model."),
        _ => Code::Model.because(
            "The system's keychain is locked, or there is none.",
            "Unlock or start it, or name a variable that holds the key.",
        ),
    }
}
