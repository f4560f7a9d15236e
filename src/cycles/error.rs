//! What can go wrong in an experiment.

use std::fmt::Display;

/// The result of anything in an experiment that can fail.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// A wrong config, a limit reached or a component that cannot go on.
///
/// A component gives only the cause. The engine adds the file, the line and the component's key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: Box<str>,
    placed: bool,
}

impl Error {
    /// An error with this cause.
    pub fn new(cause: impl Display) -> Self {
        Self { message: cause.to_string().into(), placed: false }
    }

    /// Says where it happened, unless a more exact place is known already.
    pub(super) fn at(self, place: impl Display) -> Self {
        if self.placed {
            return self;
        }
        Self { message: format!("{place}: {self}").into(), placed: true }
    }
}

/// Returns early with an [`Error`] whose cause is formatted from the arguments.
macro_rules! fail {
    ($($cause:tt)*) => {
        return Err($crate::cycles::error::Error::new(format!($($cause)*)))
    };
}
pub(super) use fail;
