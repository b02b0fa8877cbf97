//! Identifiers. Each is its own type, so that one can't be passed for another.

use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest as _, Sha256};

use crate::{Type, origin::crossed};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $(=> $read:path)?,)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Type)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl<'a> Deserialize<'a> for $name {
            fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)$(.map($read))?.map(Self)
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.write_str(&self.0)
            }
        }
    )+};
}

ids! {
    HostId,
    ProjectId => crossed,
    SessionId => crossed,
    ApprovalId => crossed,
    GrantId => crossed,
    LaneId => crossed,
    LaunchId => crossed,
    HandoffId => crossed,
    MessageId => crossed,
    /// Such as `L-6`, counted within a project.
    RecordId,
    /// Such as `T-7`, counted within a project.
    TaskId,
    /// A SHA-256 hash, in lower-case hex.
    Digest,
}

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(format!("{:x}", Sha256::digest(bytes)))
    }

    pub fn of_reader(mut reader: impl std::io::Read) -> std::io::Result<Self> {
        let mut hasher = Sha256::new();
        std::io::copy(&mut reader, &mut hasher).map(|_| Self(format!("{:x}", hasher.finalize())))
    }

    /// Hashes each part with its length, so that moving text from one part to the next changes the result.
    pub fn of_parts(parts: &[&str]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update((part.len() as u64).to_le_bytes());
            hasher.update(part);
        }
        Self(format!("{:x}", hasher.finalize()))
    }
}
