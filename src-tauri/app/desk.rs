//! Which estate the window is open on: the user's own, or the demo's.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tauri::{AppHandle, Manager};
use watchbill_core::{Code, Error, Result};
use watchbill_estate::{Estate, Site, stage::demo::Demo, window::Window};

use crate::{desktop::instance::Instance, pump::Pump};

#[derive(Default)]
pub struct Desk(Mutex<Option<Arc<Post>>>);

/// The window, open on one estate. To every other estate it is closed, so no request waits unseen.
pub struct Post {
    pub site: Site,
    _instance: Instance,
    pub window: Window,
    _pump: Pump,
    pub demo: Option<Demo>,
}

impl Post {
    /// The demo's estate is thrown away, so a real project must not be connected to it.
    pub fn must_not_be_demo(&self) -> Result<()> {
        match self.demo {
            Some(_) => {
                Err(Code::Refused.because("This is the demo.", "Leave it to connect a project of your own."))
            }
            None => Ok(()),
        }
    }

    fn open(app: &AppHandle, site: Site, demo: Option<Demo>) -> Result<Arc<Self>> {
        let estate = Estate::open(site.clone())?;
        let window = Window::open(&site)?;
        estate.owner_is_back(&window)?;
        let (_pump, _instance) = (Pump::start(app.clone(), estate)?, Instance::claim(app.clone(), &site));
        Ok(Arc::new(Self { _pump, _instance, site, window, demo }))
    }
}

impl Desk {
    /// An estate that failed to open is tried again at each call, so mending it needs no restart.
    fn post(&self, app: &AppHandle) -> Result<Arc<Post>> {
        let mut current = self.current();
        match &*current {
            Some(post) => Ok(post.clone()),
            None => Ok(current.insert(Post::open(app, Site::from_environment()?, None)?).clone()),
        }
    }

    pub fn site(&self) -> Result<Site> {
        self.current().as_ref().map_or_else(Site::from_environment, |post| Ok(post.site.clone()))
    }

    pub fn start_demo(&self, app: &AppHandle) -> Result<()> {
        let demo = Demo::new()?;
        let post = Post::open(app, demo.site().clone(), Some(demo))?;
        post.demo.iter().try_for_each(Demo::begin)?;
        *self.current() = Some(post);
        Ok(())
    }

    /// The next command opens the user's own estate again.
    pub fn leave(&self) {
        self.current().take();
    }

    fn current(&self) -> MutexGuard<'_, Option<Arc<Post>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs an operation away from the window's thread, on a connection of its own, so a slow one holds up no other.
pub async fn on_estate<T: Send + 'static>(
    app: AppHandle,
    operation: impl FnOnce(&Estate, &Post) -> Result<T> + Send + 'static,
) -> Result<T> {
    on_desk(app, |app, desk| {
        let post = desk.post(app)?;
        operation(&Estate::open(post.site.clone())?, &post)
    })
    .await
}

pub async fn on_desk<T: Send + 'static>(
    app: AppHandle,
    operation: impl FnOnce(&AppHandle, &Desk) -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(move || operation(&app, &app.state::<Desk>()))
        .await
        .map_err(Error::internal)?
}
