//! The limit on the work of one call into a script.
//!
//! Instructions are counted, so a script stops at the same place on every machine. But one
//! instruction can take long, as when it joins two huge strings, so processor time is a backstop.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::time::{Duration, Instant};

use mlua::{Thread, ffi};
use rustix::time::{ClockId, clock_gettime};

use super::Place;

const INSTRUCTIONS_PER_TICK: c_int = 100;
/// Several times what an instruction takes on a slow machine.
const NANOS_PER_INSTRUCTION: u64 = 40;
const MIN_TIME: Duration = Duration::from_secs(2);
/// Reading the processor's time is a system call, so the cheaper wall clock says when to do it.
const LOOK_EVERY: Duration = Duration::from_millis(50);

thread_local! {
    /// A thread runs one call at a time.
    static METER: Meter = const {
        Meter {
            limit: Cell::new(0),
            used: Cell::new(0),
            next_look: Cell::new(None),
            first_look: Cell::new(None),
            overrun: RefCell::new(None),
        }
    };
}

struct Meter {
    limit: Cell<u64>,
    used: Cell<u64>,
    next_look: Cell<Option<Instant>>,
    first_look: Cell<Option<Duration>>,
    overrun: RefCell<Option<Overrun>>,
}

/// Where and why a call was stopped.
pub(super) struct Overrun {
    pub place: Option<Place>,
    pub reason: String,
}

/// Gives the next call on `thread` a budget of `instructions`.
pub(super) fn begin(thread: &Thread, instructions: u64) {
    METER.with(|meter| {
        meter.limit.set(instructions);
        meter.used.set(0);
        meter.next_look.set(None);
        meter.first_look.set(None);
        meter.overrun.take();
    });
    // SAFETY: `thread` keeps its state alive.
    unsafe { set_hook(thread.state(), INSTRUCTIONS_PER_TICK) }
}

/// Counts work that Rust does for the script as so many instructions.
pub(crate) fn charge(instructions: usize) -> mlua::Result<()> {
    METER.with(|meter| meter.spend(instructions as u64)).map_err(mlua::Error::runtime)
}

/// Why the latest call was stopped between two instructions, if it was.
pub(super) fn overrun() -> Option<Overrun> {
    METER.with(|meter| meter.overrun.take())
}

/// The line that the script has reached in `thread`, or at which it failed.
pub(super) fn place_of(thread: &Thread) -> Option<Place> {
    // SAFETY: `thread` keeps its state alive.
    unsafe { current_place(thread.state()) }
}

impl Meter {
    fn spend(&self, instructions: u64) -> Result<(), String> {
        self.used.set(self.used.get().saturating_add(instructions));
        let limit = self.limit.get();
        if self.used.get() <= limit {
            return Ok(());
        }
        Err(format!(
            "one call ran more than the limit of {limit} instructions \
             (`sim.limit.lua.instructions`); is this an endless loop?"
        ))
    }

    fn check_time(&self) -> Result<(), String> {
        let now = Instant::now();
        if self.next_look.get().is_some_and(|next| now < next)
            || self.next_look.replace(Some(now + LOOK_EVERY)).is_none()
        {
            return Ok(());
        }
        let time = processor_time();
        let began = self.first_look.get().unwrap_or(time);
        self.first_look.set(Some(began));
        let nanos = self.limit.get().saturating_mul(NANOS_PER_INSTRUCTION);
        let limit = Duration::from_nanos(nanos).max(MIN_TIME);
        if time - began <= limit {
            return Ok(());
        }
        Err(format!(
            "one call took more than the {} s that `sim.limit.lua.instructions` allows; \
             is this an endless loop?",
            limit.as_secs()
        ))
    }

    /// Returns whether the script may go on.
    fn tick(&self, place: impl FnOnce() -> Option<Place>) -> bool {
        let mut overrun = self.overrun.borrow_mut();
        if overrun.is_none() {
            let verdict = self.spend(INSTRUCTIONS_PER_TICK as u64).and_then(|()| self.check_time());
            *overrun = verdict.err().map(|reason| Overrun { place: place(), reason });
        }
        overrun.is_none()
    }
}

fn processor_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

unsafe fn set_hook(state: *mut ffi::lua_State, period: c_int) {
    // SAFETY: the caller passes a live state.
    unsafe { ffi::lua_sethook(state, Some(hook), ffi::LUA_MASKCOUNT, period) }
}

/// Not one of `mlua`'s hooks, which cost more and cannot tell where the script is.
unsafe extern "C-unwind" fn hook(state: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    // SAFETY: Lua passes the running state, with free stack slots. `lua_error` jumps out of this
    // frame, which holds nothing to drop.
    unsafe {
        if !METER.with(|meter| meter.tick(|| current_place(state))) {
            // From here on every instruction fails, so no `pcall` or `__close` gets any further.
            set_hook(state, 1);
            ffi::lua_pushlightuserdata(state, std::ptr::null_mut());
            ffi::lua_error(state);
        }
    }
}

/// The line of the innermost call that is in a script.
unsafe fn current_place(state: *mut ffi::lua_State) -> Option<Place> {
    // Finding a level takes as many steps as its number.
    const LEVELS: c_int = 1000;
    // SAFETY: the caller passes a live state. All zeros is a valid `lua_Debug`, and after
    // `lua_getinfo` its `short_src` ends in a zero.
    unsafe {
        let mut frame: ffi::lua_Debug = std::mem::zeroed();
        for level in 0..LEVELS {
            if ffi::lua_getstack(state, level, &mut frame) == 0 {
                break;
            }
            ffi::lua_getinfo(state, c"Sl".as_ptr(), &mut frame);
            let chunk = CStr::from_ptr(frame.short_src.as_ptr()).to_string_lossy();
            if let Some(place) = Place::new(&chunk, frame.currentline.unsigned_abs()) {
                return Some(place);
            }
        }
    }
    None
}
