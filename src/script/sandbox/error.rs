//! The errors of Rust's functions, and Lua's in the user's words.

use std::fmt::{self, Display};

use crate::prefs::LuaLimits as Limits;

const HANDLER_HINT: &str = "; a message's handler takes (ctx, state, from, message)";
/// How some of Lua's own messages end, and what to add.
const HINTS: [(&str, &str); 4] = [
    ("stack overflow", "; is this an endless recursion?"),
    ("a table value (for iterator 'for iterator')", "; write `for _, item in ipairs(list)`"),
    ("index a number value (local 'message')", HANDLER_HINT),
    ("index a number value (local 'msg')", HANDLER_HINT),
];

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A reason, and whether `pcall` catches it. As one word, it costs a function that works little.
#[derive(Debug)]
pub(crate) struct Error(Box<(String, bool)>);

impl Error {
    /// One that ends the call.
    #[cold]
    #[inline(never)]
    pub fn runtime(reason: impl Display) -> Self {
        Self(Box::new((reason.to_string(), false)))
    }

    /// One like those of Lua's library.
    pub(super) fn catchable(reason: String) -> Self {
        Self(Box::new((reason, true)))
    }

    pub(super) fn is_catchable(&self) -> bool {
        self.0.1
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl From<mlua::Error> for Error {
    #[cold]
    #[inline(never)]
    fn from(error: mlua::Error) -> Self {
        Self::runtime(error)
    }
}

/// The cause of an error, without what `mlua` wraps around it.
pub(super) fn explain(error: &mlua::Error, limits: Limits) -> String {
    use mlua::Error::*;
    match error {
        MemoryError(_) => {
            format!("Lua's memory reached the limit of {} MiB (`sim.limit.lua.memory`)", limits.mib)
        }
        RuntimeError(message) | SyntaxError { message, .. } => {
            let message = message.split("\nstack traceback:").next().unwrap_or_default();
            let hint = HINTS.iter().find(|(ending, _)| message.ends_with(ending));
            [message, hint.map_or("", |(_, hint)| hint)].concat()
        }
        other => other.to_string(),
    }
}
