//! An estate as an errand sees it, be it this machine's or a host's.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use watchbill_core::model::{host::OWNERS_MACHINE, project::Project};
use watchbill_core::{Error, Result, base::origin};
use watchbill_estate::{Layout, api::Client, api::Overview, sys::window::Window};

use crate::{link::Link, protocol};

#[derive(Clone)]
pub enum Side {
    Here(Layout, Arc<Window>),
    Far(Arc<Link>),
}

impl Side {
    /// What the other estates know it by.
    pub fn name(&self) -> &str {
        match self {
            Self::Here(..) => OWNERS_MACHINE,
            Self::Far(link) => &link.host.name,
        }
    }

    pub fn is_reachable(&self) -> bool {
        match self {
            Self::Here(..) => true,
            Self::Far(link) => link.is_connected(),
        }
    }

    /// Waits for it. Both ways, the ids are as that estate has them.
    pub fn ask<T: DeserializeOwned>(&self, operation: &str, request: Value) -> Result<T> {
        match self {
            Self::Here(layout, window) => {
                let client = Client::of_window(layout.clone(), Ok(window));
                let response = (protocol::operation(operation)?.call)(&client, request)?;
                serde_json::from_str(&response).map_err(Error::internal)
            }
            Self::Far(link) => link.ask(operation, request),
        }
    }

    /// Its last response to an operation that spans hosts, with no wait. Each id in it ends in this side's name.
    pub fn last<T: DeserializeOwned>(&self, operation: &str) -> Option<T> {
        serde_json::from_str(&self.last_text(operation)?).ok()
    }

    /// The same as JSON, which costs little to compare with the one before.
    pub fn last_text(&self, operation: &str) -> Option<Arc<str>> {
        match self {
            Self::Here(layout, window) => {
                let operation = protocol::operation(operation).ok()?;
                let own = (operation.call)(&Client::of_window(layout.clone(), Ok(window)), json!({})).ok()?;
                origin::arriving(self.name(), || (operation.reread_response)(&own)).ok().map(Arc::from)
            }
            Self::Far(link) => link.last(operation),
        }
    }

    /// `None` until it has been heard from.
    pub fn projects(&self) -> Option<Vec<Project>> {
        self.last("overview").map(|it: Overview| it.projects)
    }

    /// It differs each time that the estate is connected anew.
    pub fn connection(&self) -> u64 {
        match self {
            Self::Here(..) => 0,
            Self::Far(link) => link.connections(),
        }
    }
}
