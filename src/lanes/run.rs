//! The world with the protocols in it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::engine::World;
use super::event::Action;
use super::host::{Call, Host};
use super::setup::Setup;
use crate::protocol::{Life, Role};

pub(super) struct Run {
    pub setup: Setup,
    pub world: World,
    /// One for each of the set-up's protocols, and then one for drawn messages if there are any.
    pub hosts: Vec<Box<dyn Host>>,
    /// The activations that wait for their process to join.
    pub waiting: FxHashMap<usize, Vec<Action>>,
    /// For each event that acts on the whole simulation, how often it has happened.
    pub happened: FxHashMap<u64, i64>,
    /// A process, a protocol of it, and a neighbour whose link that has last heard to be down.
    pub told_down: BTreeSet<(usize, usize, usize)>,
}

impl Run {
    /// Runs a handler for something other than a message.
    pub fn call(&mut self, protocol: usize, index: usize, role: Role, call: Call) {
        // By hand there is one stream, which a Seed event chooses.
        let has_own_dice =
            self.world.system.is_judge(protocol) && !self.world.system.settings.manual;
        let swap_dice = |World { processes, engine, .. }: &mut World| {
            if has_own_dice {
                std::mem::swap(&mut processes[index].dice, &mut engine.judge_dice[index]);
            }
        };
        swap_dice(&mut self.world);
        self.hosts[protocol].call(&mut self.world, index, role, call);
        swap_dice(&mut self.world);
    }

    /// Runs a handler in each role that a process has in a protocol.
    pub fn tell_roles(&mut self, index: usize, protocol: usize, call: impl Fn() -> Call<'static>) {
        for role in self.world.system.roles(index, protocol).iter() {
            // An earlier role may have crashed the process.
            if self.world.processes[index].life == Life::Up {
                self.call(protocol, index, role, call());
            }
        }
    }
}
