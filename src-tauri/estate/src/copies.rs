//! The readable copies in a project's `.watchbill` folder. The database is the truth; these are rebuilt from it.

use watchbill_core::{Error, Result, ledger::Entry, project::Project, text};

use crate::{Estate, faults, files, ledger};

const IGNORE: &str = "*\n!policy.toml\n";
const HEADER_LINES: i64 = 2;
const LEDGER_LINES: i64 = 500;

impl Estate {
    /// For after a commit: what was stored stands even if its copy can't be written.
    pub(crate) fn refresh_copies(&self, project: &Project) {
        if let Err(error) = self.write_copies(project) {
            faults::record(&self.site, &error);
        }
    }

    pub(crate) fn write_copies(&self, project: &Project) -> Result<()> {
        if !project.root.is_dir() {
            return Err(Error::io("write the readable copies in", &project.root, "the folder is gone"));
        }
        // Without this, a writer that read the database earlier could rename its file into place later.
        let lock_file = self.site.estate.join("copies.lock");
        let lock = files::open_private(&lock_file)?;
        lock.lock().map_err(|cause| Error::io("lock", &lock_file, cause))?;

        if !project.file(".gitignore").exists() {
            files::replace(&project.file(".gitignore"), IGNORE)?;
        }
        let per_volume = LEDGER_LINES - HEADER_LINES;
        let volumes = (ledger::length(&self.db, &project.id)? - 1).max(0) / per_volume + 1;
        for volume in 1..=volumes {
            let name =
                if volume == volumes { "COORD.md".to_owned() } else { format!("COORD-{volume:03}.md") };
            if volume == volumes || !project.file(&name).exists() {
                let entries = ledger::between(
                    &self.db,
                    &project.id,
                    (volume - 1) * per_volume + 1,
                    volume * per_volume,
                )?;
                let header =
                    format!("# Ledger, volume {volume}. A copy: add to it with `watchbill log`.\n\n");
                files::replace(
                    &project.file(&name),
                    &(header + &entries.iter().map(line).collect::<String>()),
                )?;
            }
        }
        Ok(())
    }
}

fn line(entry: &Entry) -> String {
    let commit =
        entry.commit.as_deref().map(|id| format!(" at {}", text::short_commit(id))).unwrap_or_default();
    let evidence =
        entry.evidence.as_ref().map(|evidence| format!(" (evidence: {evidence})")).unwrap_or_default();
    let line = format!("- {} [{}] {}{commit}: {}{evidence}", entry.at, entry.kind, entry.author, entry.text);
    // An editor's preview would take a tag for HTML.
    text::one_line(&line).replace('<', "&lt;") + "\n"
}
