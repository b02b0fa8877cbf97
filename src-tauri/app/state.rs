//! Which estate the window is open on: the user's own, or the demo's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tauri::{AppHandle, Manager};
use watchbill_core::{Code, Error, Result, base::origin};
use watchbill_estate::{Estate, Layout, api::Client, sys::window::Window};
use watchbill_hosts::fleet::Fleet;
use watchbill_stage::demo::Demo;

use crate::{desktop::instance::Instance, pump::EventPump};

#[derive(Default)]
pub struct AppState(Mutex<Option<OpenEstate>>);

/// To every other estate the window is closed, so no request waits unseen.
struct OpenEstate {
    layout: Layout,
    _instance: Instance,
    window: Window,
    pump: EventPump,
    demo: Option<Arc<Demo>>,
}

impl OpenEstate {
    fn open(app: &AppHandle, layout: Layout, demo: Option<Arc<Demo>>) -> Result<Self> {
        let estate = Estate::open(layout.clone())?;
        let window = Window::open(&layout)?;
        Client::of_window(layout.clone(), Ok(&window)).owner_is_back()?;
        let (pump, _instance) =
            (EventPump::start(app, &window, estate)?, Instance::claim(app.clone(), &layout));
        Ok(Self { pump, _instance, layout, window, demo })
    }
}

impl AppState {
    /// An estate that failed to open is tried again at each call, so mending it needs no restart.
    fn with_fleet<T>(&self, app: &AppHandle, call: impl FnOnce(&Client, &Fleet) -> Result<T>) -> Result<T> {
        let mut current = self.current();
        let open = match &*current {
            Some(open) => Ok(open),
            None => {
                OpenEstate::open(app, Layout::from_environment()?, None).map(|open| &*current.insert(open))
            }
        };
        // The demo's folder lasts as long as any call in it.
        let (layout, window, fleet, _demo) = match open {
            Ok(open) => {
                (open.layout.clone(), Ok(open.window.proof()), open.pump.fleet.clone(), open.demo.clone())
            }
            Err(error) => (Layout::from_environment()?, Err(error), Arc::default(), None),
        };
        drop(current);
        call(&Client::of_window(layout, window.as_ref().map_err(Error::clone)), &fleet)
    }

    pub fn start_demo(&self, app: &AppHandle) -> Result<()> {
        let demo = Arc::new(Demo::new()?);
        let open = OpenEstate::open(app, demo.layout().clone(), Some(demo.clone()))?;
        demo.begin()?;
        self.current().replace(open).inspect(|left| left.pump.fleet.close());
        Ok(())
    }

    /// The next command opens the user's own estate again.
    pub fn leave(&self) {
        // A call that waits on a host holds the fleet too.
        self.current().take().inspect(|open| open.pump.fleet.close());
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
    with_fleet(app, |client, _| call(client)).await
}

pub async fn with_fleet<T: Send + 'static>(
    app: AppHandle,
    call: impl FnOnce(&Client, &Fleet) -> Result<T> + Send + 'static,
) -> Result<T> {
    with_state(app, |app, state| state.with_fleet(app, call)).await
}

/// For what only this machine can do with a thing. `act` completes "… works only on this machine".
pub fn must_be_here(id: &str, act: &str) -> Result<()> {
    origin::split(id).1.map_or(Ok(()), |host| {
        let message = format!("This is on {host}, and {act} works only on this machine.");
        Err(Code::Unsupported.because(message, format!("Log in to {host} to do it there.")))
    })
}

pub async fn with_state<T: Send + 'static>(
    app: AppHandle,
    call: impl FnOnce(&AppHandle, &AppState) -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || call(&app, &app.state::<AppState>()))
        .await
        .map_err(Error::internal)?
}
