//! The kinds of system that the algorithms are claimed for, each as the faults that it has.

use crate::lanes::Faults;

/// Asynchronous but reliable: every message arrives once, however late.
pub const RELIABLE: Faults = Faults::DELAY.union(Faults::DRIFT).union(Faults::FREEZE);

/// Every message arrives, perhaps more than once.
pub const AT_LEAST_ONCE: Faults = RELIABLE.union(Faults::DUPLICATE);

/// No message arrives twice, and no process forgets what it has had, so messages can be counted.
pub const AT_MOST_ONCE: Faults = Faults::all().difference(Faults::DUPLICATE.union(Faults::REBOOT));

/// A message arrives if it is repeated often enough.
pub const FAIR_LOSS: Faults = AT_LEAST_ONCE.union(Faults::LOSS).union(Faults::PARTITION);

/// All that a live process sends arrives within its round.
pub const SYNCHRONOUS: Faults = Faults::CRASH.union(Faults::DUPLICATE).union(Faults::DRIFT);
