//! Where a record lies, and what is worked out about it.

use crate::lanes::Time;

/// A moment of a run, exact to the record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor {
    /// The global time.
    pub time: Time,
    /// How many records have happened: those with a lower index.
    pub records: u64,
}

/// Where a record lies, in each way of counting. It outlives the record.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    /// How many records had happened, this one included.
    pub records: u64,
    pub time: Time,
    pub slot: u64,
}

/// What is worked out about each record. Apart from it, so that scans stay in the cache, and
/// packed, as a sixth of it would be padding.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Note {
    /// Its place when events are spaced by order.
    pub slot: u64,
    pub lane: u32,
    pub link: Link,
}

/// The lane of a record that has none.
pub const NO_LANE: u32 = u32::MAX;

/// A record's part in a message. `back` is how many records ago it was sent. An orphan is the
/// end of a packet whose sending was forgotten before it.
#[derive(Clone, Copy)]
pub enum Link {
    None,
    Send { kind: u8 },
    Receive { kind: u8, back: u32 },
    Lose { kind: u8, back: u32 },
    Orphan { kind: u8 },
}
