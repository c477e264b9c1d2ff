//! `schemaprobe completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use super::exit::{Exit, Stopped};
use super::print;

const EXAMPLES: &str = "\
Examples:
  schemaprobe completions bash > ~/.local/share/bash-completion/completions/schemaprobe
  schemaprobe completions zsh > \"${fpath[1]}/_schemaprobe\"
  schemaprobe completions fish > ~/.config/fish/completions/schemaprobe.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args) -> Result<Exit, Stopped> {
    // Given stdout, the generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "schemaprobe", &mut script);
    print::text(String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
