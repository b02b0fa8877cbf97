//! `completions` and `man`, both made from the grammar.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use watchbill_core::{Error, Result};

use crate::{args::Args, output::Output};

const NAME: &str = "watchbill";
const LAST_SECTIONS: &str = r".SH ENVIRONMENT
.TP
\fBWATCHBILL_HOME\fR
The folder of the database, in place of ~/.local/share/watchbill.
.TP
\fBCLAUDE_CONFIG_DIR\fR, \fBCODEX_HOME\fR, \fBGEMINI_CLI_HOME\fR, \fBCOPILOT_HOME\fR, \fBPI_CODING_AGENT_DIR\fR
Where Claude Code, Codex CLI, Gemini CLI, Copilot CLI and Pi keep their settings.
.TP
\fBXDG_CONFIG_HOME\fR
Holds OpenCode's settings, in place of ~/.config.
.TP
\fBXDG_DATA_HOME\fR
Holds OpenCode's sessions and Watchbill's own folder, in place of ~/.local/share.
.SH EXIT STATUS
0 when done, 1 when refused or failed, and 2 for wrong usage. A hook exits with 0, or with 2 to refuse.
";

pub fn completions(shell: Shell) -> Output {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut shown(), NAME, &mut script);
    Output::Verbatim(String::from_utf8_lossy(&script).into_owned())
}

pub fn man() -> Result<Output> {
    let mut page = Vec::new();
    write_page(&mut page).map_err(Error::internal)?;
    Ok(Output::Verbatim(String::from_utf8_lossy(&page).into_owned()))
}

/// The grammar without its hidden commands, which the generators would list.
fn shown() -> Command {
    let all = Args::command();
    Command::new(NAME)
        .version(env!("CARGO_PKG_VERSION"))
        .about(all.get_about().cloned().unwrap_or_default())
        .args(all.get_arguments().cloned())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()).cloned())
        .subcommand_required(true)
}

/// One page for all commands, where clap_mangen would write one for each.
fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let man = Man::new(shown());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_options_section(page)?;
    writeln!(page, ".SH COMMANDS")?;
    shown().get_subcommands().try_for_each(|command| write_command(page, NAME, command))?;
    page.write_all(LAST_SECTIONS.as_bytes())
}

fn write_command(page: &mut Vec<u8>, parent: &str, command: &Command) -> io::Result<()> {
    let name = format!("{parent} {}", command.get_name());
    // A command's arguments can depend on the global options, which the page lists only once.
    let global: Vec<_> = Args::command().get_arguments().map(|option| option.clone().hide(true)).collect();
    let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true).args(global));
    let mut sections = Vec::new();
    man.render_description_section(&mut sections)?;
    if command.get_arguments().next().is_some() {
        man.render_synopsis_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
    }
    writeln!(page, ".SS {name}")?;
    for line in String::from_utf8_lossy(&sections).lines() {
        writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
    }
    command.get_subcommands().try_for_each(|command| write_command(page, &name, command))
}
