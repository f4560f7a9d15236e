//! What a command says on standard error, and how it ends.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use crate::text::printable;

/// The exit status when a property was violated.
pub const VIOLATED: u8 = 1;
/// The exit status for bad input, a limit reached, or any other error.
pub const FAILED: u8 = 2;

pub const EXIT_STATUS: &str = "0 if all is well; 1 if a property was violated or a submission did not \
    pass; 2 for bad input, a limit reached or any other error.";

/// Writes a message to standard error, under a label such as `error` or `warning`.
pub fn tell(label: &str, message: impl Display) {
    let text = format!("{label}: {message}");
    for line in text.lines() {
        // If standard error is closed, there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "{}", printable(line));
    }
}

/// `path` as it must be typed in a command.
pub fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), String::from)
}
