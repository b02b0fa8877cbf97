//! The sound of a notification, for a desktop whose notification service plays none.

use std::process::{Command, Stdio};
use std::{sync::Mutex, thread};

/// Its name in the desktop's sound theme.
pub const NAME: &str = "message-new-instant";
const PLAYER: &str = "canberra-gtk-play";

pub fn can_play() -> bool {
    which::which(PLAYER).is_ok()
}

/// Returns at once. A burst of notifications is heard as one.
pub fn play() {
    static PLAYING: Mutex<()> = Mutex::new(());
    thread::spawn(|| {
        if let Ok(_playing) = PLAYING.try_lock()
            && let Err(error) = Command::new(PLAYER).args(["--id", NAME]).stdin(Stdio::null()).status()
        {
            tracing::warn!("{PLAYER} could not play the notification's sound: {error}");
        }
    });
}
