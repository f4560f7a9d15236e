//! The built-in algorithms, one file each. They use only the public API of [`lanes`](crate::lanes).

mod basic_multicast;
mod berkeley;
mod broadcast;
mod bully;
mod byzantine_generals;
mod causal_broadcast;
mod chandy_lamport;
mod chang_roberts;
mod chord;
mod cole_vishkin;
mod cristian;
mod depth_first;
mod dijkstra_scholten;
mod distance_vector;
mod dummy;
mod echo;
mod floodset;
mod ghs;
mod hirschberg_sinclair;
mod internal_sync;
mod luby_mis;
mod maekawa;
mod one_phase_commit;
mod or_set;
mod paxos;
mod pbft;
mod ping_pong;
mod quorum_register;
mod raft;
mod relay;
mod reliable_multicast;
mod ricart_agrawala;
mod self_stabilising_ring;
mod swim;
mod three_phase_commit;
mod token_ring;
mod total_order_multicast;
mod two_pc;
mod two_phase_commit;

// What several algorithms share.
mod election;
mod faults;
mod group;
mod linearizable;
mod mutex;
mod properties;
mod round;
mod wave;

#[cfg(test)]
mod bug;
#[cfg(test)]
pub(crate) mod tests;

use crate::lanes::{Definition, Registry};

/// All built-in protocols.
pub fn registry() -> Registry {
    let all = [
        dummy::definition(),
        ping_pong::definition(),
        broadcast::definition(),
        relay::definition(),
        internal_sync::definition(),
        cristian::definition(),
        berkeley::definition(),
        basic_multicast::definition(),
        reliable_multicast::definition(),
        causal_broadcast::definition(),
        total_order_multicast::definition(),
        one_phase_commit::definition(),
        two_pc::definition(),
        two_phase_commit::definition(),
        three_phase_commit::definition(),
        bully::definition(),
        chang_roberts::definition(),
        hirschberg_sinclair::definition(),
        token_ring::definition(),
        ricart_agrawala::definition(),
        maekawa::definition(),
        chandy_lamport::definition(),
        echo::definition(),
        depth_first::definition(),
        ghs::definition(),
        dijkstra_scholten::definition(),
        distance_vector::definition(),
        luby_mis::definition(),
        cole_vishkin::definition(),
        self_stabilising_ring::definition(),
        floodset::definition(),
        paxos::definition(),
        raft::definition(),
        quorum_register::definition(),
        or_set::definition(),
        swim::definition(),
        chord::definition(),
        byzantine_generals::definition(),
        pbft::definition(),
    ];
    all.into_iter().map(Definition::ignores_vector_time).collect()
}
