//! Holds the protocols' states to their limit on memory.
//!
//! Weighing all states takes long, so now and then one process is weighed, and all only if so many
//! like it would be too much. When that happens depends on the steps alone, as the run does.

use super::run::Run;
use crate::value::{Data, Value};

/// The fewest steps between two weighings.
pub(super) const FIRST_WEIGHING: u64 = 1 << 16;

impl Run {
    /// Weighs one process, and all if need be. Returns after how many steps to do so again.
    pub fn weigh(&mut self, index: usize) -> u64 {
        let (count, mib) = (self.world.processes.len(), self.world.system.settings.max_state_mib);
        let weight = |index| self.hosts.iter().map(move |host| weight_of(host.state(index)));
        let (limit, mut weighed) = (mib << 20, weight(index).sum::<u64>());
        if weighed * count as u64 > limit {
            weighed = 0;
            let mut all = (0..count).flat_map(weight);
            while let Some(more) = all.next().filter(|_| weighed <= limit) {
                weighed += more;
            }
        }
        if weighed > limit {
            let reason = format!("the states reached the limit of {mib} MiB (`sim.limit.states`)");
            self.world.engine.queue.halt(None, reason);
        }
        (4 * weighed).min(limit / 256).max(FIRST_WEIGHING)
    }
}

fn weight_of(state: &dyn Data) -> u64 {
    state.bytes().map_or_else(|| bytes(&state.value()), |bytes| bytes as u64)
}

/// About what a value takes in the state that it was read from.
fn bytes(value: &Value) -> u64 {
    match value {
        Value::Text(text) => 8 + text.len() as u64,
        Value::List(items) => 8 + items.iter().map(bytes).sum::<u64>(),
        Value::Map(all) => 8 + all.iter().map(|(key, item)| bytes(key) + bytes(item)).sum::<u64>(),
        Value::Record(record) => 8 + record.fields.iter().map(|(_, it)| bytes(it)).sum::<u64>(),
        _ => 8,
    }
}
