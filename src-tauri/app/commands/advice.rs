//! The commands that need the keychain or the network.

use tauri::AppHandle;
use watchbill_core::Result;
use watchbill_core::base::id::{HandoffId, SessionId};
use watchbill_core::model::advice::{Advice, Adviser, KeySource};
use watchbill_core::model::handoff::Handoff;

use crate::advice;
use crate::state::{must_be_here, with_client};

/// `key` goes to the keychain and nowhere else.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn set_adviser(app: AppHandle, adviser: Option<Adviser>, key: Option<String>) -> Result<()> {
    with_client(app, move |client| {
        let adviser = adviser.map(Adviser::checked).transpose()?;
        let in_keychain = |it: &Adviser| it.key == KeySource::Keychain;
        let old = client.advice_settings()?.adviser.filter(in_keychain);
        let new = adviser.clone().filter(in_keychain);
        if let Some(new) = &new {
            client.must_not_be_demo()?;
            advice::keep_key(new, key.as_deref())?;
        }
        client.keep_adviser(adviser)?;
        if let Some(old) = old.filter(|old| new.is_none_or(|new| new.endpoint != old.endpoint)) {
            advice::forget_key(&old);
        }
        Ok(())
    })
    .await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn ask_advice(app: AppHandle, peer: SessionId, question: String) -> Result<Advice> {
    must_be_here(peer.as_str(), "asking your model")?;
    with_client(app, move |client| advice::answer(client, &client.begin_advice(peer, question)?)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn summarize_handoff(app: AppHandle, id: HandoffId) -> Result<Handoff> {
    must_be_here(id.as_str(), "asking your model")?;
    with_client(app, move |client| {
        let summary = advice::answer(client, &client.begin_summary(id.clone())?)?;
        client.keep_summary(id, summary)
    })
    .await
}
