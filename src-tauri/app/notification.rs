//! Desktop notifications. They take no focus, and decide nothing.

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
            show(app, &format!("{} needs you: {}", approval.asker, approval.act), &approval.summary);
        }
        *self = Self::knowing(open);
    }
}

pub fn show(app: &AppHandle, title: &str, text: &str) {
    let notification =
        app.notification().builder().title(text::one_line(title)).body(body(&text::one_line(text)));
    if let Err(error) = notification.show() {
        tracing::warn!("A notification could not be shown: {error}");
    }
}

/// A Linux notification server reads the body as markup.
fn body(summary: &str) -> String {
    match cfg!(target_os = "linux") {
        true => summary.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        false => summary.to_owned(),
    }
}
