//! The built-in algorithms, one file each. They use only the public API of [`lanes`](crate::lanes).

mod basic_multicast;
mod berkeley;
mod broadcast;
mod cristian;
mod dummy;
mod group;
mod internal_sync;
mod one_phase_commit;
mod ping_pong;
mod raft;
mod relay;
mod reliable_multicast;
mod round;
mod two_phase_commit;

use crate::lanes::Registry;

/// All built-in protocols.
pub fn registry() -> Registry {
    Registry::from_iter([
        dummy::definition(),
        ping_pong::definition(),
        broadcast::definition(),
        relay::definition(),
        internal_sync::definition(),
        cristian::definition(),
        berkeley::definition(),
        basic_multicast::definition(),
        reliable_multicast::definition(),
        one_phase_commit::definition(),
        two_phase_commit::definition(),
        raft::definition(),
    ])
}
