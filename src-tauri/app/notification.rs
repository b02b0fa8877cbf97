//! The desktop notification for a new request. It takes no focus, and decides nothing.

use std::collections::HashSet;

use tauri::AppHandle;
use tauri_plugin_notification::NotificationExt;
use watchbill_core::{approval::Approval, id::ApprovalId, text};

/// Announces each request once, however often it is repeated.
pub struct Announcer(HashSet<ApprovalId>);

impl Announcer {
    pub fn knowing(open: &[Approval]) -> Self {
        Self(open.iter().map(|approval| approval.id.clone()).collect())
    }

    pub fn announce(&mut self, app: &AppHandle, open: &[Approval]) {
        for approval in open.iter().filter(|approval| !self.0.contains(&approval.id)) {
            let title = text::one_line(&format!("{} needs you: {}", approval.asker, approval.act));
            if let Err(error) = app.notification().builder().title(title).body(body(&approval.summary)).show()
            {
                tracing::warn!("A notification could not be shown: {error}");
            }
        }
        *self = Self::knowing(open);
    }
}

/// A Linux notification server reads the body as markup.
fn body(summary: &str) -> String {
    match cfg!(target_os = "linux") {
        true => summary.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => summary.to_owned(),
    }
}
