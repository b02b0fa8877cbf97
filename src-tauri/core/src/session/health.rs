//! How fit a session is to go on. `crate::health` is what judges it.

words! {
    Health {
        Healthy = "HEALTHY",
        Warning = "WARNING",
        RotateRequired = "ROTATE_REQUIRED",
        Unknown = "UNKNOWN",
        Unsupported = "UNSUPPORTED",
    }
}

impl Health {
    /// At a warning or past it.
    pub fn is_strained(self) -> bool {
        matches!(self, Self::Warning | Self::RotateRequired)
    }

    /// Not knowing is worse than being well, and better than any bad sign.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Healthy => 0,
            Self::Unknown | Self::Unsupported => 1,
            Self::Warning => 2,
            Self::RotateRequired => 3,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Warning => "near its limit",
            Self::RotateRequired => "past a hard limit",
            Self::Unknown => "health UNKNOWN",
            Self::Unsupported => "health UNSUPPORTED",
        }
    }
}
