//! A name on the bus for each estate, by which a second start finds the first.

use std::{env, future};

use gtk::gio::{DBusConnection, DBusNodeInfo};
use gtk::glib::{self, variant::ToVariant};
use tokio::sync::oneshot;

use super::super::Result;
use super::bus::{self, Object};

const PATH: &str = "/app/watchbill/Window";
const INTERFACE: &str = "app.watchbill.Window";
const METHOD: &str = "StartedAgain";

/// Until it is dropped, calls `raise` with the token of each later start that wants a window.
pub async fn answer_starts(estate: &str, raise: impl Fn(Option<String>) + Send + 'static) -> Result<()> {
    // The name is given up with its connection.
    let connection = bus::connect().await?;
    let (served, (done, is_done)) = (connection.clone(), oneshot::channel());
    // An object is called on the thread that registered it, and only GTK's has a loop.
    glib::idle_add_once(move || drop(done.send(register(&served, raise))));
    is_done.await??;
    let interface = "org.freedesktop.DBus";
    let daemon = Object { name: interface.to_owned(), path: "/org/freedesktop/DBus", interface };
    let request = (first(estate).name, 0_u32).to_variant();
    bus::call::<(u32,)>(&connection, daemon, "RequestName", request).await?;
    future::pending().await
}

fn register(connection: &DBusConnection, raise: impl Fn(Option<String>) + 'static) -> Result<()> {
    let arguments = r#"<arg type="b" name="in_tray"/><arg type="s" name="token"/>"#;
    let method = format!(r#"<method name="{METHOD}">{arguments}</method>"#);
    let node = DBusNodeInfo::for_xml(&format!(
        r#"<node><interface name="{INTERFACE}">{method}</interface></node>"#
    ))?;
    let interface = node.lookup_interface(INTERFACE).ok_or("the interface is not described")?;
    let object =
        connection.register_object(PATH, &interface).method_call(move |_, _, _, _, _, start, call| {
            if let Some((false, token)) = start.get::<(bool, String)>() {
                raise(Some(token).filter(|token| !token.is_empty()));
            }
            call.return_value(None);
        });
    Ok(object.build().map(drop)?)
}

/// Whether an earlier start answered.
pub async fn tell_first_start(estate: &str, in_tray: bool) -> bool {
    let token = env::var("XDG_ACTIVATION_TOKEN").or_else(|_| env::var("DESKTOP_STARTUP_ID"));
    let start = (in_tray, token.unwrap_or_default()).to_variant();
    let Ok(bus) = bus::session().await else { return false };
    bus::call::<()>(bus, first(estate), METHOD, start).await.is_ok()
}

fn first(estate: &str) -> Object {
    Object { name: format!("app.watchbill.Estate_{estate}"), path: PATH, interface: INTERFACE }
}
