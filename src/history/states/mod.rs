//! Protocol state at any cursor. The trace does not hold it, so a second run goes there for it.

mod journal;
mod past;
mod patch;
mod replay;
mod shapes;
mod snapshot;

pub use journal::MAX_NOTED;
pub use replay::Replay;
pub use shapes::{Path, Shapes};
pub use snapshot::{Snapshot, Timer};
