//! Why a scenario cannot be opened, run or saved.

use std::fmt::Display;
use std::path::PathBuf;

use crate::text::printable;

/// Displays as printable text that names the file.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Something is wrong with a file or with what it holds.
    #[error("{}{}: {}", printable(.file), .line.map_or(String::new(), |line| format!(":{line}")), printable(.message))]
    Invalid {
        /// The file's name.
        file: String,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// The cause.
        message: String,
    },
    /// A script does not load. The message names the script and its line.
    #[error("{0}")]
    Script(String),
    /// Saving would lose what somebody else wrote. Ask, and save again with `overwrite`.
    #[error("{} has changed on disk since it was opened", printable(&.0.to_string_lossy()))]
    ChangedOnDisk(PathBuf),
    /// Saving would replace another file. Ask, and save again with `overwrite`.
    #[error("{} already exists", printable(&.0.to_string_lossy()))]
    Exists(PathBuf),
}

impl Error {
    pub(crate) fn new(file: impl Display, line: Option<usize>, message: impl Display) -> Self {
        Self::Invalid { file: file.to_string(), line, message: message.to_string() }
    }
}
