//! The commands for restore points.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Subcommand)]
pub enum PointsCommand {
    /// As the owner, list this checkout's restore points, oldest first
    Timeline {
        /// Only those of this session's calls, in any checkout
        #[arg(long, value_name = "ID")]
        session: Option<String>,
    },
    /// As the owner, put the checkout back as it was at a restore point; what that replaces is saved
    Rewind(Rewind),
    /// Finish a restore point that a hook had no time for
    #[command(hide = true)]
    TakePoint { project: String, checkout: PathBuf },
    /// Bring a project's restore points back under their budget
    #[command(hide = true)]
    ThinPoints { project: String },
}

#[derive(clap::Args)]
pub struct Rewind {
    /// The point, from `timeline`
    pub id: i64,
    /// Only these files and folders, and no branch [default: everything]
    pub paths: Vec<PathBuf>,
    /// Only show what it would change
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Only give git the point's commits again; change no file and no branch
    #[arg(long, conflicts_with_all = ["paths", "dry_run"])]
    pub commits: bool,
}
