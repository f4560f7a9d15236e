//! The limit on the work of one call into a script.
//!
//! The interpreter counts instructions, so a script stops at the same place on every machine. But
//! one instruction can take long, as when it joins two huge strings, so processor time is a backstop.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::ptr;
use std::time::{Duration, Instant};

use mlua::ffi::lua_State;
use rustix::time::{ClockId, clock_gettime};

use super::error::{Error, Result};
use super::place::Place;

/// Between two looks at the clock.
const INSTRUCTIONS_PER_TICK: i64 = 1000;
/// Several times what an instruction takes on a slow machine.
const NANOS_PER_INSTRUCTION: u64 = 40;
const MIN_TIME: Duration = Duration::from_secs(2);
/// Reading the processor's time is a system call, so the cheaper wall clock says when to do it.
const LOOK_EVERY: Duration = Duration::from_millis(20);

/// As in `vm/hooks.h`.
#[repr(C)]
struct Meter {
    fuel: i64,
    refuel: Option<unsafe extern "C-unwind" fn(*mut lua_State) -> c_int>,
    max_bytes: usize,
}

unsafe extern "C" {
    fn lanesim_meter(state: *mut lua_State) -> *mut Meter;
    fn lanesim_used_bytes(state: *mut lua_State) -> usize;
}

thread_local! {
    /// A thread runs one call at a time.
    static BUDGET: Budget = const {
        Budget {
            meter: Cell::new(ptr::null_mut()),
            limit: Cell::new(0),
            reserve: Cell::new(0),
            next_look: Cell::new(None),
            first_look: Cell::new(None),
            is_stopped: Cell::new(false),
        }
    };
    static STOP: Cell<Option<Stop>> = const { Cell::new(None) };
    static INTERRUPT: RefCell<Option<Box<dyn FnMut() -> bool>>> = const { RefCell::new(None) };
}

struct Budget {
    /// That of the call which is running, or null.
    meter: Cell<*mut Meter>,
    limit: Cell<u64>,
    /// What is left besides the meter's fuel.
    reserve: Cell<i64>,
    next_look: Cell<Option<Instant>>,
    first_look: Cell<Option<Duration>>,
    is_stopped: Cell<bool>,
}

/// Where and why a call was stopped.
pub(super) struct Stop {
    pub place: Option<Place>,
    pub reason: String,
}

/// Lets the user stop the scripts that this thread runs.
///
/// While one call into a script or a program runs long, `is_wanted` is asked about every 20 ms. If it says yes,
/// the call ends with the error "interrupted". It may read a flag that a signal or a thread sets.
pub fn interrupt_when(is_wanted: impl FnMut() -> bool + 'static) {
    INTERRUPT.set(Some(Box::new(is_wanted)));
}

pub(crate) fn is_interrupted() -> bool {
    INTERRUPT.with_borrow_mut(|wanted| wanted.as_mut().is_some_and(|is_wanted| is_wanted()))
}

/// Runs `call`, which uses the live `state`, within the limits.
#[inline]
pub(super) unsafe fn metered<R>(
    state: *mut lua_State,
    instructions: u64,
    max_bytes: usize,
    call: impl FnOnce() -> R,
) -> R {
    struct Running;
    impl Drop for Running {
        fn drop(&mut self) {
            BUDGET.with(|budget| budget.meter.set(ptr::null_mut()));
        }
    }
    // SAFETY: the meter is a part of the state.
    BUDGET.with(|budget| unsafe {
        let total = instructions.min(1 << 61) as i64;
        // Rust may have gone over the limit on memory, which refuelling looks at.
        let fuel = if lanesim_used_bytes(state) > max_bytes { 0 } else { INSTRUCTIONS_PER_TICK };
        budget.meter.set(lanesim_meter(state));
        *budget.meter.get() = Meter { fuel: fuel.min(total), refuel: Some(refuel), max_bytes };
        budget.limit.set(instructions);
        budget.reserve.set(total - fuel.min(total));
        budget.next_look.set(None);
        budget.is_stopped.set(false);
    });
    let _running = Running;
    call()
}

/// Counts work that Rust does for the script as so many instructions.
#[inline]
pub(crate) fn charge(instructions: usize) -> Result<()> {
    // SAFETY: the pointer is set only while its state runs, and that is waiting for this function.
    BUDGET.with(|budget| match unsafe { budget.meter.get().as_mut() } {
        Some(meter) => {
            meter.fuel -= instructions.min(1 << 40) as i64;
            let is_spent = meter.fuel < 0 && meter.fuel + budget.reserve.get() < 0;
            if is_spent { Err(budget.refusal()) } else { Ok(()) }
        }
        None => Ok(()),
    })
}

/// Ends the running call of the live `state`. The caller must raise an error.
pub(super) unsafe fn stop(state: *mut lua_State, reason: String) {
    if !BUDGET.with(|budget| budget.is_stopped.replace(true)) {
        // SAFETY: the caller passes a live state.
        STOP.set(Some(Stop { place: unsafe { Place::reached(state) }, reason }));
    }
    // From here on every call and loop fails, so no `__close` gets any further.
    // SAFETY: as above.
    unsafe { (*lanesim_meter(state)).fuel = i64::MIN / 2 };
}

/// Why the latest call was [stopped](stop), if it was.
pub(super) fn stopped() -> Option<Stop> {
    STOP.take()
}

/// What the interpreter calls when the meter's fuel has run out.
unsafe extern "C-unwind" fn refuel(state: *mut lua_State) -> c_int {
    // SAFETY: the interpreter passes the running state.
    BUDGET.with(|budget| unsafe {
        let meter = &mut *lanesim_meter(state);
        match budget.check(meter) {
            Ok(()) => {
                let fuel = INSTRUCTIONS_PER_TICK.min(meter.fuel + budget.reserve.get());
                budget.reserve.set(budget.reserve.get() + meter.fuel - fuel);
                meter.fuel = fuel;
                1
            }
            Err(reason) => {
                stop(state, reason);
                0
            }
        }
    })
}

impl Budget {
    #[cold]
    #[inline(never)]
    fn refusal(&self) -> Error {
        Error::runtime(self.spent())
    }

    #[cold]
    fn spent(&self) -> String {
        format!(
            "one call ran more than the limit of {} instructions \
             (`sim.limit.lua.instructions`); is this an endless loop?",
            self.limit.get()
        )
    }

    fn check(&self, meter: &Meter) -> Result<(), String> {
        if self.is_stopped.get() || meter.fuel + self.reserve.get() < 0 {
            return Err(self.spent());
        }
        let now = Instant::now();
        match self.next_look.get() {
            Some(next) if now < next => return Ok(()),
            Some(_) => self.look()?,
            None => self.first_look.set(None),
        }
        self.next_look.set(Some(now + LOOK_EVERY));
        Ok(())
    }

    fn look(&self) -> Result<(), String> {
        if is_interrupted() {
            return Err("interrupted".into());
        }
        let time: Duration = clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default();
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
}
