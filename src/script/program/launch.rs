//! The command that starts a program. None can be made without the user's consent.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use serde_json::json;

use crate::files::{self, Trust, extension, folder_of};
use crate::script::sandbox::excerpt;
use crate::text::printable;

pub(super) const RUNTIME: &str = include_str!("lanesim.py");
/// Runs the first line, after keeping the current folder's files from standing in for modules.
const BOOTSTRAP: &str =
    "import sys;sys.path[:]=filter(None,sys.path);exec(eval(sys.stdin.buffer.readline()))";

/// Whether a script of this name is a program, and not Lua.
pub fn is_program(path: &Path) -> bool {
    extension(path) != "lua"
}

/// How to start a program that may run.
pub struct Launch {
    /// Its path in messages.
    shown: PathBuf,
    words: Vec<OsString>,
    folder: PathBuf,
    /// The lines that come before those of the wire.
    pub(super) preamble: String,
}

impl Launch {
    /// For the file at `path`, which holds `bytes`. It is an error unless `trust` lets it run.
    pub fn file(path: &Path, bytes: &[u8], trust: &Trust) -> Result<Self, String> {
        let failed = |why: io::Error| printable(&format!("{}: {why}", path.display())).into_owned();
        let real = fs::canonicalize(path).map_err(failed)?;
        let launch = match &*extension(path) {
            "py" => Self::python(path, bytes),
            _ => Self::executable(path, &real, bytes),
        };
        let launch = launch.map_err(failed)?;
        trust.consent(&real).map_err(failed)?;
        let words = trust.wrapper().iter().map(OsString::from).chain(launch.words).collect();
        Ok(Self { words, folder: folder_of(&real).to_owned(), ..launch })
    }

    /// For a Python file that is a part of lanesim, and so needs no consent.
    pub(crate) fn bundled(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        Self::python(path, bytes).map_err(|why| why.to_string())
    }

    /// The text goes down the pipe, so every child runs the same one, even in a sandbox.
    fn python(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let script = json!({ "file": file, "text": files::decode(bytes)? });
        // A fixed seed gives sets of strings the same order each time, and -B writes no cache.
        let words = ["env", "PYTHONHASHSEED=0", "python3", "-B", "-c", BOOTSTRAP];
        Ok(Self {
            shown: path.to_owned(),
            words: words.map(OsString::from).into(),
            folder: "/".into(),
            preamble: format!("{}\n{script}\n", json!(RUNTIME)),
        })
    }

    /// A `#!` line is obeyed here, since a file that was mailed or uploaded has lost its mode.
    fn executable(path: &Path, real: &Path, bytes: &[u8]) -> io::Result<Self> {
        let first_line = bytes.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let first_line = String::from_utf8_lossy(first_line);
        let interpreter = first_line.trim_start_matches('\u{feff}').strip_prefix("#!");
        if interpreter.is_none() && fs::metadata(real)?.permissions().mode() & 0o111 == 0 {
            return Err(io::Error::other(
                "a script must end in .lua or .py, begin with `#!`, or be executable",
            ));
        }
        let words = interpreter.unwrap_or_default().split_whitespace().map(OsString::from);
        let file = Path::new(".").join(real.file_name().unwrap_or_default());
        let words = words.chain([file.into()]).collect();
        Ok(Self { shown: path.to_owned(), words, folder: "/".into(), preamble: String::new() })
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).current_dir(&self.folder);
        command
    }

    /// `file: reason`.
    pub(super) fn locate(&self, reason: &str) -> String {
        self.locate_at(None, None, reason)
    }

    /// `file:line: reason`. The file may be another of the same folder.
    pub(super) fn locate_at(&self, file: Option<&str>, line: Option<u64>, reason: &str) -> String {
        let file = file.map_or(self.shown.clone(), |file| self.shown.with_file_name(file));
        let line = line.filter(|line| *line > 0).map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}: {}", excerpt(&file.to_string_lossy()), excerpt(reason))
    }
}
