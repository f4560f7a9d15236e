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

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{CommandFactory, Parser};
use eyre::Result;

use self::status::{FAILED, tell};
use crate::files::Trust;
use crate::text::{printable, slip};
use crate::{Library, files};

/// Watch, steer, rewind and break distributed algorithms in a terminal.
#[derive(Parser)]
#[command(name = "lanesim", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    interface: interface::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a scenario or an experiment without the interface, and print it
    Run(run::Args),
    /// Search seeds and faults for a broken property, then shrink the run that breaks it
    Check(check::Args),
    /// Try every order of events: prove a small system, or find its shortest run that fails
    Explore(explore::Args),
    /// Check many students' files against one homework's judge, and print a CSV of verdicts
    Grade(grade::Args),
    /// Run every combination of some values, for a CSV, a summary or a plot
    Sweep(sweep::Args),
    /// Save a VS-Sim file as a scenario, or an example or a changed file under a new name
    Convert(convert::Args),
    /// Write NAME.lua and NAME.ron, a working protocol to start from; or NAME.py, or a crate
    New(new::Args),
    /// List the examples, protocols and components, with their variables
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
    dispatch(parse(), library).unwrap_or_else(|error| {
        tell("error", format_args!("{error:#}"));
        ExitCode::from(FAILED)
    })
}

/// Reads the arguments, or ends the process with the help or with what is wrong.
fn parse() -> Cli {
    Cli::try_parse().unwrap_or_else(|mut error| {
        if let Some(tip) = tip(&error) {
            error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
        }
        error.exit()
    })
}

/// What is likely behind a wrong argument.
fn tip(error: &clap::Error) -> Option<String> {
    let given = error.get(ContextKind::InvalidValue).or(error.get(ContextKind::InvalidArg));
    let given = given?.to_string();
    if let Some(cause) = slip(&given).strip_prefix("; ") {
        Some(cause.into())
    } else if error.kind() != ErrorKind::UnknownArgument {
        None
    } else if given.contains('=') && !given.starts_with('-') {
        // As PeerSim takes it.
        Some(format!("write --set {}", printable(&given)))
    } else {
        command_with(&given).map(|owner| format!("{given} belongs to `lanesim {owner}`"))
    }
}

/// The first command that takes `flag`.
fn command_with(flag: &str) -> Option<String> {
    let (long, program) = (Some(flag.strip_prefix("--")?), Cli::command());
    let mut commands = program.get_subcommands();
    let owner = commands.find(|it| it.get_arguments().any(|arg| arg.get_long() == long))?;
    Some(owner.get_name().into())
}

fn dispatch(cli: Cli, library: &Library) -> Result<ExitCode> {
    // The interface has signal handlers of its own.
    if cli.command.is_some() {
        files::discard_temporaries_on_signals();
    }
    let library = &mut library.clone();
    library.protocols.trust = Trust::of_user(files::state_folder(), consent::ask);
    match cli.command {
        None => interface::run(cli.interface, library)?,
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
