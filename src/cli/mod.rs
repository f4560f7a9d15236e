//! The command line.
//!
//! Another crate gets the whole program, with its own protocols in it, from a `main` like this:
//!
//! ```no_run
//! # fn my_protocol() -> lanesim::lanes::Definition { unreachable!() }
//! fn main() -> std::process::ExitCode {
//!     let mut library = lanesim::Library::default();
//!     library.protocols.add(my_protocol());
//!     lanesim::cli::main(&library)
//! }
//! ```

mod args;
mod check;
mod choice;
mod consent;
mod convert;
mod experiment;
mod explore;
mod grade;
mod interface;
mod list;
mod manual;
mod new;
mod new_crate;
mod output;
mod pipe;
mod run;
mod search;
mod status;
mod sweep;
mod table;
mod tips;

use std::process::ExitCode;

use clap::{ArgAction, CommandFactory, Parser};
use eyre::Result;

use self::status::{EXIT_STATUS, FAILED, tell};
use crate::files::Trust;
use crate::{Library, files};

/// Watch, steer, rewind and break distributed algorithms in a terminal.
#[derive(Parser)]
#[command(name = "lanesim", version, args_conflicts_with_subcommands = true)]
#[command(disable_help_flag = true, after_help = format!("Exit status: {EXIT_STATUS}"))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    interface: interface::Args,
    /// Print help
    #[arg(short, long, global = true, action = ArgAction::HelpShort, display_order = 100)]
    help: Option<bool>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a scenario or an experiment, and print its log or a picture
    Run(run::Args),
    /// Try random seeds and faults, to find a run that breaks a property
    Check(check::Args),
    /// Try every order of events, to prove or break a small system
    Explore(explore::Args),
    /// Check students' files against a homework, for a CSV of verdicts
    Grade(grade::Args),
    /// Run every combination of some values, for a CSV or a plot
    Sweep(sweep::Args),
    /// Save a VS-Sim file, an example or a changed file under a new name
    Convert(convert::Args),
    /// Write a working protocol to start from, in Lua, Python or Rust
    New(new::Args),
    /// List the examples, protocols, components and variables
    List(list::Args),
    /// Print the manual page, for `man -l -`
    Man,
    /// Print the completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command line that the process was started with.
pub fn main(library: &Library) -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| tips::exit(error, &Cli::command()));
    dispatch(cli, library).unwrap_or_else(|error| {
        tell("error", format_args!("{error:#}"));
        ExitCode::from(FAILED)
    })
}

fn dispatch(cli: Cli, library: &Library) -> Result<ExitCode> {
    // The interface has signal handlers of its own.
    if cli.command.is_some() {
        files::discard_temporaries_on_signals();
    }
    let library = &mut library.clone();
    library.protocols.trust = Trust::of_user(files::state_folder(), consent::ask);
    match cli.command {
        None => {
            if let Some(word) = cli.interface.files.first() {
                tips::refuse_command(word, Cli::command)?;
            }
            interface::run(cli.interface, library)?;
        }
        Some(Command::Run(args)) => return run::run(&args, library),
        Some(Command::Check(args)) => return check::run(&args, library),
        Some(Command::Explore(args)) => return explore::run(&args, library),
        Some(Command::Grade(args)) => return grade::run(&args, library),
        Some(Command::Sweep(args)) => return sweep::run(&args, library),
        Some(Command::Convert(args)) => convert::run(&args, library)?,
        Some(Command::New(args)) => new::run(&args, library)?,
        Some(Command::List(args)) => list::run(&args, library)?,
        Some(Command::Man) => manual::man(Cli::command())?,
        Some(Command::Completions { shell }) => manual::completions(Cli::command(), shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn a_flag_means_the_same_in_every_command() {
        let mut program = Cli::command();
        program.build();
        let commands = program.get_subcommands().chain([&program]);
        let flags =
            commands.flat_map(|command| command.get_arguments().map(move |it| (command, it)));
        let flags = flags.filter(|(_, flag)| !flag.is_positional()).collect_vec();
        for [(one, a), (other, b)] in flags.iter().array_combinations() {
            let (name, owners) = (a.get_long().unwrap(), [one.get_name(), other.get_name()]);
            if b.get_long() != Some(name) {
                assert!(a.get_short().is_none() || a.get_short() != b.get_short(), "--{name}");
            // `new --from EXAMPLE` reads as it should, and each command has its own formats.
            } else if name != "format" && (name, owners) != ("from", ["run", "new"]) {
                let [a, b] = [a, b].map(|it| {
                    let syntax = (it.get_short(), it.get_action(), it.get_value_delimiter());
                    let value = (it.get_value_names(), it.get_value_parser().type_id());
                    // What `-o` gets is a search's failing run, and any other command's output.
                    let help = it.get_help().filter(|_| name != "output");
                    format!("{syntax:?} {value:?} {:?} {help:?}", it.get_default_values())
                });
                assert_eq!(a, b, "--{name} of {owners:?}");
            }
        }
    }
}
