//! What Tauri leaves to GTK.

use std::f64::consts::TAU;

use gtk::cairo::{self, Context, FontSlant, FontWeight, Format, ImageSurface};
use gtk::prelude::{GtkWindowExt, WidgetExt};
use tauri::{WebviewWindow, image::Image};

/// Tauri's own `set_focus` passes over a window that is hidden or minimised, and takes no token.
pub fn raise(window: &WebviewWindow, token: Option<&str>) -> tauri::Result<()> {
    let window = window.gtk_window()?;
    if let Some(token) = token {
        window.set_startup_id(token);
    }
    window.show_all();
    window.present();
    Ok(())
}

/// Tauri loads one of these at the tray's first use, and panics if it can't.
#[allow(unsafe_code)]
pub fn can_have_tray() -> bool {
    [c"libayatana-appindicator3.so.1", c"libappindicator3.so.1"].iter().any(|name| {
        // SAFETY: the name ends in a zero byte, and the library is the one that Tauri would load next.
        !unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) }.is_null()
    })
}

/// Most trays show neither a tooltip nor a label, so the count is drawn on the icon.
pub fn with_count(icon: Image<'static>, count: usize) -> Image<'static> {
    let label = if count > 99 { "99+".to_owned() } else { count.to_string() };
    let Ok(badge) = badge(&label, icon.width() as i32) else { return icon };
    let mut pixels = icon.rgba().to_vec();
    for (pixel, over) in pixels.as_chunks_mut::<4>().0.iter_mut().zip(badge.as_chunks::<4>().0) {
        let [alpha, red, green, blue] = u32::from_ne_bytes(*over).to_be_bytes();
        if alpha == u8::MAX {
            *pixel = [red, green, blue, alpha];
        }
    }
    Image::new_owned(pixels, icon.width(), icon.height())
}

/// A lamp over most of the icon: in a panel 22 pixels high, a smaller one can't be read.
fn badge(label: &str, side: i32) -> Result<Vec<u8>, cairo::Error> {
    const RADIUS: f64 = 0.4;
    const CENTRE: f64 = 1.0 - RADIUS;
    let surface = ImageSurface::create(Format::ARgb32, side, side)?;
    let pen = Context::new(&surface)?;
    pen.scale(side.into(), side.into());
    pen.set_source_rgb(1.0, 0.76, 0.29);
    pen.arc(CENTRE, CENTRE, RADIUS, 0.0, TAU);
    pen.fill()?;

    pen.set_source_rgb(0.0, 0.0, 0.0);
    pen.select_font_face("sans-serif", FontSlant::Normal, FontWeight::Bold);
    pen.set_font_size(f64::min(0.68, 1.0 / label.len() as f64));
    let ink = pen.text_extents(label)?;
    pen.move_to(CENTRE - ink.x_bearing() - ink.width() / 2.0, CENTRE - ink.y_bearing() - ink.height() / 2.0);
    pen.show_text(label)?;
    drop(pen);
    Ok(surface.take_data().map_err(|_| cairo::Error::SurfaceFinished)?.to_vec())
}

/// Some graphics drivers draw nothing with WebKit's DMA-BUF renderer.
#[allow(unsafe_code)]
pub fn avoid_blank_window() {
    const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";
    if std::env::var_os(SWITCH).is_none() {
        // SAFETY: this is the first thing that `main` does, so no other thread can be reading the environment.
        unsafe { std::env::set_var(SWITCH, "1") };
    }
}
