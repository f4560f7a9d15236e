//! The files that stock components read and write.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::cycles::config::{comma_in_number, foreign_punctuation};
use crate::cycles::{Error, Params, Result, Sim};
use crate::files;
use crate::text::is_failed_cell;

/// A text file of numbers.
pub(super) struct DataFile {
    pub name: String,
    pub text: String,
}

impl DataFile {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let text = files::read(path).and_then(|bytes| files::decode(&bytes));
        let text = text.map_err(|why| Error::new(why).at(&name))?;
        Ok(Self { name, text: text.replace("\r\n", "\n") })
    }

    /// The lines that are neither blank nor comments, trimmed and with their numbers.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        let lines = (1..).zip(self.text.split(['\n', '\r']).map(str::trim));
        let is_comment = |line: &str| line.starts_with('#') && !is_failed_cell(line);
        lines
            .filter(move |(_, line)| !line.trim_matches([',', ';']).is_empty() && !is_comment(line))
    }

    pub fn error(&self, line: usize, cause: impl Display) -> Error {
        Error::new(cause).at(format_args!("{}:{line}", self.name))
    }

    pub fn number<T: std::str::FromStr>(&self, line: usize, word: &str, what: &str) -> Result<T> {
        word.parse().map_err(|_| {
            let cause = foreign_punctuation(word).or_else(|| comma_in_number(word));
            self.error(line, cause.unwrap_or_else(|| format!("`{word:.40}` is not {what}")))
        })
    }
}

/// Where a control's dumps go: into numbered files if it has `outf`, or else into the log.
pub(super) struct Dumps {
    base: Option<String>,
    /// The first file, by one name however the config spells it.
    series: PathBuf,
    extension: &'static str,
    /// What the log says before a file's name.
    notice: &'static str,
}

impl Dumps {
    pub fn new(p: &mut Params, extension: &'static str, notice: &'static str) -> Self {
        let about = format!("Write to this name plus a counter and .{extension}, not to the log");
        let base = p.text("outf").optional(&about);
        let first =
            base.as_ref().map(|base| p.allow(format!("{base}00000000.{extension}").as_ref()));
        let series = first.and_then(|first| first.map_err(|why| p.reject("outf", why)).ok());
        Self { base, series: series.unwrap_or_default(), extension, notice }
    }

    /// Delivers `text`, whose lines all have endings.
    pub async fn write(&mut self, text: String, sim: &mut Sim) {
        if let Some(base) = &self.base {
            let count = sim.dump_counts.entry(self.series.clone()).or_default();
            let path = format!("{base}{count:08}.{}", self.extension);
            *count += 1;
            sim.print(format!("{}: {} {path}", sim.name(), self.notice));
            return sim.write_file(path, text);
        }
        sim.print(format!("{}: ", sim.name()));
        for line in text.lines() {
            sim.print(line);
            sim.work(4).await;
        }
    }
}
