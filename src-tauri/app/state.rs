//! Which estate the window is open on: the user's own, or the demo's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tauri::{AppHandle, Manager};
use watchbill_core::{Error, Result};
use watchbill_estate::{Estate, Layout, api::Client, sys::window::Window};
use watchbill_stage::demo::Demo;

use crate::{desktop::instance::Instance, pump::EventPump};

#[derive(Default)]
pub struct AppState(Mutex<Option<OpenEstate>>);

/// To every other estate the window is closed, so no request waits unseen.
struct OpenEstate {
    layout: Layout,
    _instance: Instance,
    window: Window,
    _pump: EventPump,
    demo: Option<Arc<Demo>>,
}

impl OpenEstate {
    fn open(app: &AppHandle, layout: Layout, demo: Option<Arc<Demo>>) -> Result<Self> {
        let estate = Estate::open(layout.clone())?;
        let window = Window::open(&layout)?;
        Client::of_window(layout.clone(), Ok(&window)).owner_is_back()?;
        let (_pump, _instance) =
            (EventPump::start(app.clone(), estate)?, Instance::claim(app.clone(), &layout));
        Ok(Self { _pump, _instance, layout, window, demo })
    }
}

impl AppState {
    /// An estate that failed to open is tried again at each call, so mending it needs no restart.
    fn with_client<T>(&self, app: &AppHandle, call: impl FnOnce(&Client) -> Result<T>) -> Result<T> {
        let mut current = self.current();
        let open = match &*current {
            Some(open) => Ok(open),
            None => {
                OpenEstate::open(app, Layout::from_environment()?, None).map(|open| &*current.insert(open))
            }
        };
        // The demo's folder lasts as long as any call in it.
        let (layout, window, _demo) = match open {
            Ok(open) => (open.layout.clone(), Ok(open.window.proof()), open.demo.clone()),
            Err(error) => (Layout::from_environment()?, Err(error), None),
        };
        drop(current);
        call(&Client::of_window(layout, window.as_ref().map_err(Error::clone)))
    }

    pub fn start_demo(&self, app: &AppHandle) -> Result<()> {
        let demo = Arc::new(Demo::new()?);
        let open = OpenEstate::open(app, demo.layout().clone(), Some(demo.clone()))?;
        demo.begin()?;
        *self.current() = Some(open);
        Ok(())
    }

    /// The next command opens the user's own estate again.
    pub fn leave(&self) {
        self.current().take();
    }

    fn current(&self) -> MutexGuard<'_, Option<OpenEstate>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Calls operations away from the window's thread, on a connection of their own, so a slow one holds up no other.
pub async fn with_client<T: Send + 'static>(
    app: AppHandle,
    call: impl FnOnce(&Client) -> Result<T> + Send + 'static,
) -> Result<T> {
    with_state(app, |app, state| state.with_client(app, call)).await
}

pub async fn with_state<T: Send + 'static>(
    app: AppHandle,
    call: impl FnOnce(&AppHandle, &AppState) -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || call(&app, &app.state::<AppState>()))
        .await
        .map_err(Error::internal)?
}
