//! An interpreter in which a script can neither do harm nor tell one run from another.
//!
//! It is Lua 5.4 with the changes in `../vm`. Three layers of Lua run in it: `library.lua` picks
//! from the standard library, an engine's *runtime* adds that engine's API, and the script sees
//! only what those two hand it.

mod api;
mod budget;
mod call;
mod data;
mod error;
mod folder;
mod heap;
mod host;
mod interpreter;
mod kept;
mod loan;
mod place;
mod script;
mod slot;
mod stack;

pub(super) use self::api::Api;
pub use self::budget::interrupt_when;
pub(super) use self::budget::{charge, is_interrupted};
pub(super) use self::call::{Call, function, set};
pub(super) use self::data::{Copier, Data, is_word};
pub(super) use self::error::{Error, Result};
pub use self::folder::{Folder, module_file};
pub(super) use self::heap::{Heap, Part};
pub(super) use self::interpreter::{Builtin, Sandbox};
pub(super) use self::kept::{Kept, Roots};
pub(super) use self::loan::{Lendable, Loan};
pub(super) use self::place::Place;
pub(super) use self::script::{Script, excerpt};
pub(super) use self::slot::{Scalar, Slot};
pub(super) use self::stack::{Constant, Push, Pushed, Stack};
pub(super) use crate::prefs::LuaLimits as Limits;
