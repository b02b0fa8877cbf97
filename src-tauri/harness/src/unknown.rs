//! Stands in for a harness that this version has no adapter for, so that its sessions can still be shown.

use std::{path::PathBuf, time::Duration};

use watchbill_core::model::{capability::Capabilities, compaction::Compaction, harness::Harness};
use watchbill_core::{Code, Result};
use watchbill_gate::agents::AgentCli;

use crate::Adapter;

const WHY: &str = "This version of Watchbill does not know this harness.";

pub fn refusal<T>() -> Result<T> {
    Err(Code::Unsupported.because(WHY, "Upgrade Watchbill."))
}

pub const ADAPTER: Adapter = Adapter {
    id: Harness::new("unknown"),
    name: "An unknown harness",
    program: "",
    oldest_version: "",
    clears_with: "/clear",
    session_variable: None,
    json_first_client: None,
    home_variable: None,
    instructions: &[],
    readers: "",
    switches: AgentCli::NONE,
    is_shared_server: |_| false,
    quirks: &[],
    launch: |_| Vec::new(),
    heeds_hooks_in: |_, _| refusal(),
    lend_trust: |_, _, _| Ok(None),
    read: |_| Ok(None),
    reply: |_, _, _| None,
    refuses_by_status: || false,
    unasked_lane: |_, _| None,
    unannounced: |_, _| None,
    waking: crate::waking::Waking::NONE,
    logged: |_, _| None,
    compaction: |_, _, _| Compaction::default(),
    compacts_at: |_, _, window| window,
    last_words: |_| None,
    conversation: crate::conversation::Format::NONE,
    transcripts: |_| Vec::new(),
    head: |_| None,
    capabilities: Capabilities::none(WHY),
    trust_step: None,
    installed: |_| refusal(),
    hook_settings: |_| PathBuf::new(),
    hook_switches: |_| Vec::new(),
    hook_limit: |_, _| Duration::ZERO,
    install: |_, _, _| refusal(),
    uninstall: |_, _| refusal(),
};
