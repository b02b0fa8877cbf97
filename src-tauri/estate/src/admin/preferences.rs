//! What the owner has chosen for the app itself. The estate keeps each choice, and does not read it.

use serde_json::Value;
use watchbill_core::Result;
use watchbill_core::model::event::Topic;

use crate::{Estate, db::store::Keep};

watchbill_core::base::words! {
    Preference {
        Desktop = "desktop_options",
        Hosts = "hosts",
        Opener = "opener_commands",
    }
}

pub fn get(estate: &Estate, which: Preference) -> Result<Option<Value>> {
    estate.db.get(which.as_str())
}

pub(crate) fn set(estate: &Estate, which: Preference, value: &Value) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        tx.set(which.as_str(), value)?;
        tx.estate_event(Topic::Desktop, "A preference was set")
    })
}
