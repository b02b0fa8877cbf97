//! Peers, overlaps and messages.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::{ApprovalId, Digest, SessionId},
    message::{Letter, Message},
    peer::{
        Consultation,
        listing::{PeerFilter, PeerPage},
        overlap::Overlap,
    },
};
use watchbill_estate::registry::Actor;

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn peers(app: AppHandle, filter: PeerFilter) -> Result<PeerPage> {
    on_estate(app, move |estate, _| estate.peers(&Actor::Owner, &filter)).await
}

#[tauri::command]
#[specta::specta]
pub async fn peer(app: AppHandle, id: SessionId) -> Result<Consultation> {
    on_estate(app, move |estate, _| estate.consult(id.as_str())).await
}

#[tauri::command]
#[specta::specta]
pub async fn overlaps(app: AppHandle) -> Result<Vec<Overlap>> {
    on_estate(app, move |estate, _| estate.overlaps()).await
}

#[tauri::command]
#[specta::specta]
pub async fn messages(app: AppHandle, session: Option<SessionId>) -> Result<Vec<Message>> {
    on_estate(app, move |estate, _| estate.messages(&Actor::Owner, session.as_ref())).await
}

#[tauri::command]
#[specta::specta]
pub async fn send_message(app: AppHandle, to: SessionId, reason: String, text: String) -> Result<Message> {
    on_estate(app, move |estate, _| {
        let owner = estate.owner_of(&estate.session(to.as_str())?.project)?;
        estate.send_message(&owner, to.as_str(), Letter { reason, text, ..Letter::default() })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn answer_question(
    app: AppHandle,
    id: ApprovalId,
    digest: Digest,
    answer: String,
) -> Result<Message> {
    on_estate(app, move |estate, post| estate.answer_question(&post.window, &id, &digest, &answer)).await
}
