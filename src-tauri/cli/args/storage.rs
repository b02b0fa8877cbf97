//! The commands that look after the estate itself.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum StorageCommand {
    /// As the owner, make a checked copy of the database
    Backup {
        /// A new file [default: one in the estate's backups folder]
        file: Option<PathBuf>,
    },
    /// List the backups, newest first
    Backups,
    /// As the owner, put a backup in the database's place; what is there is kept
    Restore {
        #[arg(required_unless_present = "empty")]
        file: Option<PathBuf>,
        /// Start again with no projects
        #[arg(long, conflicts_with = "file")]
        empty: bool,
    },
    /// As the owner, write out every row as JSON Lines
    Export {
        /// A new file, which --json needs [default: stdout]
        #[arg(required_if_eq("json", "true"))]
        file: Option<PathBuf>,
    },
    /// Show for how many days activity is kept or, as the owner, set it
    Retention { days: Option<u32> },
    /// As the owner, remove one project's data; its own files stay
    Forget {
        /// Its folder, even if that is gone, or its id
        #[arg(default_value = ".")]
        project: PathBuf,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}
