//! What is likely behind a wrong command line.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, Command};
use eyre::{Result, bail};
use itertools::Itertools;

use crate::scenario::Source;
use crate::text::{printable, slip, suggestion};

/// Ends the process with the help, or with what is wrong.
pub fn exit(mut error: clap::Error, program: &Command) -> ! {
    if let Some(tip) = tip(&error, program) {
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error.exit()
}

fn tip(error: &clap::Error, program: &Command) -> Option<String> {
    let given = error.get(ContextKind::InvalidValue).or(error.get(ContextKind::InvalidArg));
    let given = given?.to_string();
    if let Some(cause) = slip(&given).strip_prefix("; ") {
        Some(cause.into())
    } else if error.kind() != ErrorKind::UnknownArgument {
        None
    } else if given.contains('=') && !given.starts_with('-') {
        // As PeerSim takes it.
        Some(format!("write --set {}", printable(&given)))
    } else if ["-j", "--jobs", "--threads"].contains(&&*given) {
        Some("all cores are used, unless RAYON_NUM_THREADS is set to fewer".into())
    } else {
        let owners = program
            .get_subcommands()
            .filter(|it| it.get_arguments().any(|arg| is_called(arg, &given)));
        let owners = owners.map(Command::get_name).join("`, `");
        (!owners.is_empty()).then(|| format!("{given} belongs to `lanesim {owners}`"))
    }
}

fn is_called(arg: &Arg, flag: &str) -> bool {
    match flag.strip_prefix("--") {
        Some(long) => arg.get_long_and_visible_aliases().is_some_and(|all| all.contains(&long)),
        None => arg.get_short().is_some_and(|short| flag == format!("-{short}")),
    }
}

/// Finds a command that is guessed, misspelt or after a flag, and so was taken for a file.
pub fn refuse_command(word: &str, program: fn() -> Command) -> Result<()> {
    if !word.chars().all(char::is_alphabetic) || Source::find(word).is_ok() {
        return Ok(());
    }
    let program = program();
    // A longer word that begins as a command does is rather an example's name.
    let commands = program.get_subcommands().map(Command::get_name);
    let near = suggestion(word, commands.filter(|name| word.len() <= name.len() + 1));
    let hint = match word {
        _ if program.find_subcommand(word).is_some() => {
            bail!("the command comes first: write its flags after `lanesim {word}`")
        }
        "prove" | "verify" => "; `lanesim explore FILE` proves a small system",
        "test" | "fuzz" => "; `lanesim check FILE` searches for a run that fails",
        "export" | "draw" => "; `lanesim run FILE -o picture.svg` draws a run",
        _ if near.is_empty() => return Ok(()),
        _ => &near,
    };
    bail!("{word}: no such file, example or command{hint}")
}
