//! Typed, declared variables.
//!
//! One expression both declares a variable and reads it, so the two cannot drift apart:
//!
//! ```
//! use lanesim::prefs::{Level, Prefs, Value, Vars};
//!
//! fn timeout(vars: &mut Vars) -> i64 {
//!     vars.int("timeout", 2500).min(1).unit("ms").about("Wait before asking again")
//! }
//!
//! let prefs = Prefs::from([("timeout".into(), Value::Int(900))]);
//! assert_eq!(timeout(&mut Vars::reading("", &prefs)), 900);
//!
//! let declared = Vars::declared("", Level::Process, &prefs, timeout);
//! assert_eq!(declared[0].default, Value::Int(2500));
//! assert!(declared[0].parse("0").is_err());
//! ```

mod colour;
mod declaration;
mod limits;
mod value;
mod var;
mod vars;
mod view;

pub use colour::Colour;
pub use declaration::Declaration;
pub(crate) use limits::{LuaLimits, ProgramLimits};
pub use value::{Prefs, Value};
pub use var::{Level, PID_UNIT, Var};
pub use vars::Vars;
pub use view::ViewSettings;
