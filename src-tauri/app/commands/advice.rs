//! The reasoning lane: its model, its grants and the owner's own questions.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    advice::{Advice, AdviceSettings, Adviser, KeySource},
    id::{ApprovalId, Digest, SessionId},
};

use crate::{advice, desk::on_estate};

#[tauri::command]
#[specta::specta]
pub async fn advice_settings(app: AppHandle) -> Result<AdviceSettings> {
    on_estate(app, |estate, _| estate.advice_settings()).await
}

/// `key` goes to the keychain and nowhere else.
#[tauri::command]
#[specta::specta]
pub async fn set_adviser(app: AppHandle, adviser: Option<Adviser>, key: Option<String>) -> Result<()> {
    on_estate(app, move |estate, post| {
        let adviser = adviser.map(Adviser::checked).transpose()?;
        let in_keychain = |it: &Adviser| it.key == KeySource::Keychain;
        let old = estate.advice_settings()?.adviser.filter(in_keychain);
        let new = adviser.clone().filter(in_keychain);
        if let Some(new) = &new {
            post.must_not_be_demo()?;
            advice::keep_key(new, key.as_deref())?;
        }
        estate.set_adviser(&post.window, adviser)?;
        if let Some(old) = old.filter(|old| new.is_none_or(|new| new.endpoint != old.endpoint)) {
            advice::forget_key(&old);
        }
        Ok(())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn grant_advice(app: AppHandle, id: ApprovalId, digest: Digest) -> Result<()> {
    on_estate(app, move |estate, post| estate.grant_advice(&post.window, &id, &digest)).await
}

#[tauri::command]
#[specta::specta]
pub async fn revoke_advice(app: AppHandle, session: SessionId) -> Result<()> {
    on_estate(app, move |estate, post| estate.revoke_advice(&post.window, &session)).await
}

#[tauri::command]
#[specta::specta]
pub async fn ask_advice(app: AppHandle, peer: SessionId, question: String) -> Result<Advice> {
    on_estate(app, move |estate, post| {
        advice::answer(post, &estate.begin_inquiry(&post.window, &peer, &question)?)
    })
    .await
}
