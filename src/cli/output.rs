//! `-o`: where a command's result goes, and what it must not replace.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use eyre::{Result, WrapErr, bail, ensure};

use super::pipe::{self, Unread};
use super::status::tell;
use crate::cycles::Config;
use crate::files;
use crate::scenario::{Document, Kind, Source};

const ADVICE: &str = "choose another name for -o, or add --force";

/// Where a command's result goes.
#[derive(clap::Args)]
pub struct Output {
    /// Write to this file; - is standard output
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    path: Option<PathBuf>,
    /// Let -o replace a scenario, config or script, or have any extension
    #[arg(long, requires = "path")]
    force: bool,
}

impl Output {
    /// Whether there is an `-o`, even if it names standard output.
    pub fn is_given(&self) -> bool {
        self.path.is_some()
    }

    /// The file to write, unless it is standard output.
    pub fn file(&self) -> Option<&Path> {
        let is_standard =
            |path: &Path| path == "-" || files::same_file(path, "/dev/stdout".as_ref());
        self.path.as_deref().filter(|path| !is_standard(path))
    }

    fn regular_file(&self) -> Option<&Path> {
        self.file().filter(|path| !files::is_stream(path))
    }

    /// The end of the file's name, in lower case.
    pub fn extension(&self) -> String {
        self.path.as_deref().map(files::extension).unwrap_or_default()
    }

    /// Refuses, before any work, a path that cannot or should not be written.
    ///
    /// `fitting` are the extensions of the formats that the command has for `input`.
    pub fn check(&self, input: &Source, fitting: &[&str]) -> Result<()> {
        let Some(path) = self.file() else { return Ok(()) };
        let (name, extension) = (path.display(), self.extension());
        input.on_disk().map_or(Ok(()), |own| self.protect(own, "the input"))?;
        if !self.force {
            if let Some(what) = files::handwritten(path) {
                bail!("{name} is {what}, which would be lost; {ADVICE}");
            }
            let is_promise = files::names_format(&extension);
            let hint = match &*extension {
                "pdf" | "png" | "eps" | "ps" if fitting.contains(&"svg") => {
                    format!("; `rsvg-convert -f {extension}` makes one from .svg")
                }
                "svg" | "tex" if fitting.contains(&"csv") => "; `sweep --plot` draws one".into(),
                _ => String::new(),
            };
            ensure!(
                !is_promise || fitting.contains(&&*extension),
                "{name}: this command does not write .{extension} for {input}, but .{}{hint}",
                fitting.join(", .")
            );
        }
        files::check_writable(path).wrap_err_with(|| not_written(path))
    }

    /// Refuses a path that `config` names as a file, with or without the `varied` values.
    pub fn check_data<'a>(
        &self,
        config: &'a Config,
        varied: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<()> {
        let given = config.keys().filter_map(|key| Some((key, config.get(key)?)));
        for (key, value) in given.chain(varied) {
            if key.ends_with("file") || value.contains(['.', '/']) {
                for folder in [Path::new(""), config.folder().unwrap_or(Path::new(""))] {
                    self.protect(&folder.join(value), &format!("the input `{key}`"))?;
                }
            }
        }
        Ok(())
    }

    /// Refuses the files that `document` names. A program need not look like a script.
    pub fn check_named(&self, document: &Document) -> Result<()> {
        let mut named = document.files_on_disk().into_iter();
        named.try_for_each(|path| self.protect(&path, "a script or the graph of the scenario"))
    }

    fn protect(&self, input: &Path, what: &str) -> Result<()> {
        match self.file().filter(|path| !self.force && path.is_file()) {
            Some(path) if files::same_file(path, input) => {
                bail!("{} is {what}; {ADVICE}", path.display())
            }
            _ => Ok(()),
        }
    }

    /// [`check`](Self::check), for a command that saves a scenario.
    pub fn check_scenario(&self, input: &Source, document: &Document) -> Result<()> {
        self.check_named(document)?;
        let regular = self.regular_file();
        // This comes first where it is what --force could not lift.
        if regular.is_some_and(|path| Kind::of(path) != Kind::VsSim) {
            self.check(input, &["ron"])?;
        }
        Ok(regular.map_or(Ok(()), |path| document.check_save_as(path))?)
    }

    /// Has `fill` write the result. If `fill` fails, an old file stays whole.
    pub fn write<T>(
        &self,
        unread: Unread,
        fill: impl FnOnce(&mut dyn Write) -> Result<T>,
    ) -> Result<T> {
        let Some(path) = self.file() else {
            return pipe::write(&mut io::stdout().lock(), unread, fill);
        };
        let written = files::write_with(path, |file| pipe::write(file, unread, fill));
        written.wrap_err_with(|| not_written(path))
    }

    /// Saves `document` with its scripts, and returns its path. A stream gets only its text.
    pub fn save(&self, document: &mut Document) -> Result<Option<PathBuf>> {
        if let Some(path) = self.regular_file() {
            document.save_as(path, true)?;
            return Ok(Some(path.to_owned()));
        }
        self.stream(document.text().as_bytes(), !document.named_files().is_empty())?;
        Ok(None)
    }

    /// [`save`](Self::save), for the config of an experiment.
    pub fn save_config(&self, source: &mut Source, config: &Config) -> Result<()> {
        match self.regular_file() {
            Some(path) => Ok(source.save_config(config, path, true)?),
            None => self.stream(&config.to_bytes(), !source.needs(config).is_empty()),
        }
    }

    fn stream(&self, bytes: &[u8], names_files: bool) -> Result<()> {
        if names_files {
            tell("note", "the files that it names are not in this text; -o FILE takes them along");
        }
        self.write(Unread::Text, |out| Ok(out.write_all(bytes)?))
    }
}

fn not_written(path: &Path) -> String {
    format!("{} was not written", path.display())
}
