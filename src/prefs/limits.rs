//! What a Lua script or a program may use.

use super::Prefs;
use super::vars::Vars;

/// The `sim.limit.lua.*` variables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LuaLimits {
    /// In one call.
    pub instructions: u64,
    pub mib: u64,
}

impl LuaLimits {
    pub fn read(vars: &mut Vars) -> Self {
        Self {
            instructions: vars
                .int("sim.limit.lua.instructions", 100_000_000)
                .min(1000)
                .fixed()
                .about("Instructions in one Lua call") as u64,
            mib: vars.mib("sim.limit.lua.memory", 256).fixed().about("Memory for Lua") as u64,
        }
    }

    pub fn of(prefs: &Prefs) -> Self {
        Self::read(&mut Vars::reading("", prefs))
    }

    pub fn bytes(self) -> usize {
        usize::try_from(self.mib << 20).unwrap_or(usize::MAX)
    }
}

impl Default for LuaLimits {
    fn default() -> Self {
        Self::of(&Prefs::new())
    }
}

/// The `sim.limit.program.*` variables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ProgramLimits {
    /// In one call.
    pub millis: u64,
    pub mib: u64,
}

impl ProgramLimits {
    pub fn read(vars: &mut Vars) -> Self {
        Self {
            millis: vars
                .millis("sim.limit.program.time", 1000)
                .min(10)
                .fixed()
                .about("Processor time for one call of a program") as u64,
            mib: vars.mib("sim.limit.program.memory", 512).fixed().about("Memory for a program")
                as u64,
        }
    }

    pub fn of(prefs: &Prefs) -> Self {
        Self::read(&mut Vars::reading("", prefs))
    }
}

impl Default for ProgramLimits {
    fn default() -> Self {
        Self::of(&Prefs::new())
    }
}
