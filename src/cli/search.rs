//! What `check` and `explore` share: their files, the wait, and saving a run that fails.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use eyre::{Result, bail};
use indicatif::ProgressBar;

use super::args::Input;
use super::output::Output;
use super::pipe::print;
use super::status::{FAILED, VIOLATED, shell_word, tell};
use crate::check::{Failure, Progress};
use crate::scenario::{Document, Error, Kind, Source};
use crate::text::printable;
use crate::{Library, files};

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const FILE_HELP: &str = "A scenario (.ron), a VS-Sim file (.dat) or an example's name";
const OUTPUT_HELP: &str =
    "Save a failing run here; - is standard output [default: NAME-bug.ron, or the next free name]";

#[derive(clap::Args)]
#[command(mut_arg("file", |it| it.help(FILE_HELP)), mut_arg("path", |it| it.help(OUTPUT_HELP)))]
pub struct Files {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
}

impl Files {
    /// Opens the scenario that is to be `searched`, as in "checked".
    pub fn open(&self, searched: &str, library: &Library) -> Result<(Source, Document)> {
        let source = self.input.source()?;
        if source.kind() == Kind::Experiment {
            source.config()?;
            bail!("{source} is an experiment; only a scenario (.ron) can be {searched}");
        }
        let document = self.input.overrides.open(&source, &library.protocols)?;
        if let Some(script) = document.scenario.scripts.first()
            && source.on_disk().is_none()
            && Path::new(script).is_file()
            && !files::holds(script.as_ref(), &source.sibling(script)?.bytes)
        {
            let advice = "for the one in this folder, name your own .ron file";
            tell("note", format_args!("{source} is an example, with its own {script}; {advice}"));
        }
        self.output.check_scenario(&source, &document)?;
        document.setup()?;
        Ok((source, document))
    }

    /// Saves a failing run, and returns its path unless it went to a stream.
    pub fn save(&self, document: &mut Document, source: &Source) -> Result<Option<PathBuf>> {
        match self.output.is_given() {
            true => self.output.save(document),
            false => save_under_free_name(document, source.path()).map(Some),
        }
    }

    /// Prints the `report` on a run that has been `saved`, or could not be.
    pub fn show_failure(
        &self,
        report: &str,
        failure: &Failure,
        saved: Result<Option<PathBuf>>,
    ) -> Result<ExitCode> {
        self.show(report)?;
        if let Some(path) = or_warn(saved) {
            let (path, time) = (shell_word(&path), failure.time());
            self.show(&format!("Open it at that moment: lanesim {path} --at {time}"))?;
        }
        Ok(status_of(failure))
    }

    /// Prints `text`: to standard error, if standard output is for the scenario.
    pub fn show(&self, text: &str) -> Result<()> {
        let write = |out: &mut dyn Write| {
            text.lines().try_for_each(|line| writeln!(out, "{}", printable(line)))
        };
        if self.output.is_given() && self.output.file().is_none() {
            // The exit status still tells, if standard error is closed.
            let _ = write(&mut io::stderr());
            return Ok(());
        }
        print(|out| Ok(write(out)?))
    }
}

/// Says why a failing run could not be `saved`. That is no reason for another exit status.
pub fn or_warn(saved: Result<Option<PathBuf>>) -> Option<PathBuf> {
    saved.unwrap_or_else(|why| {
        tell("warning", format_args!("{why:#}"));
        None
    })
}

pub fn status_of(failure: &Failure) -> ExitCode {
    ExitCode::from(if failure.is_violation() { VIOLATED } else { FAILED })
}

/// Runs `search`, while a terminal shows how far it has come in a bar with this `message`.
pub fn wait_for<R: Send>(
    search: impl FnOnce(&Progress) -> R + Send,
    bar: ProgressBar,
    message: fn(&Progress) -> String,
) -> Result<R> {
    let (progress, (done, result)) = (&Progress::default(), mpsc::channel());
    let report = std::thread::scope(|scope| {
        scope.spawn(move || done.send(search(progress)).is_ok());
        loop {
            match result.recv_timeout(BAR_INTERVAL) {
                Err(mpsc::RecvTimeoutError::Timeout) => bar.set_position(progress.tried()),
                ended => return ended,
            }
            bar.set_message(message(progress));
        }
    });
    bar.finish_and_clear();
    Ok(report?)
}

/// Saves as `NAME-bug.ron`, or `NAME-bug-2.ron` and so on if that holds something else.
fn save_under_free_name(document: &mut Document, input: &Path) -> Result<PathBuf> {
    let stem = input.file_stem().unwrap_or_default().display();
    let mut path = PathBuf::from(format!("{stem}-bug.ron"));
    // From here, the same paths in the text may lead to other scripts.
    let mut moved = document.clone();
    document.move_paths(&mut moved.scenario, &path)?;
    let text = moved.text();
    for next in 2.. {
        match document.save_as(&path, files::holds(&path, text.as_bytes())) {
            Err(Error::Exists(_)) => path = format!("{stem}-bug-{next}.ron").into(),
            saved => return Ok(saved.map(|()| path)?),
        }
    }
    unreachable!("some name is free")
}
