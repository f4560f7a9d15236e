//! The replies that a program has given, so that nothing is asked twice.
//!
//! They form a tree: the line that lanesim says leads from one reply to the next.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::reply::{Ending, Reply};
use crate::prefs::ProgramLimits as Limits;

/// When it is full it starts anew, which costs only time. It stays small enough for the processor's
/// cache, unless calls do come again.
const SMALL_BYTES: usize = 2 << 20;
const LARGE_BYTES: usize = 48 << 20;
const MAX_FAILURES: usize = 256;

/// A place in the tree.
#[derive(Clone, Copy, Default)]
pub(super) struct Node(u64);

/// A line that is said at a node. A reply may tell of a limit, so those belong to it.
pub(super) struct Key(Vec<u8>);

impl Key {
    pub fn new(node: Node, limits: Limits, line: &str) -> Self {
        let [node, millis, mib] = [node.0, limits.millis, limits.mib].map(u64::to_le_bytes);
        Self([&node, &millis, &mib, line.as_bytes()].concat())
    }
}

#[derive(Default)]
pub(super) struct Memo {
    replies: FxHashMap<Vec<u8>, (Node, Arc<Reply>)>,
    nodes: u64,
    bytes: usize,
    /// How often a reply was found while it was small.
    hits: AtomicUsize,
    is_large: bool,
    /// Calls that went wrong, by the number and the hash of their lines. They outlast the replies,
    /// because a search must find a failure again, and the program may not repeat it.
    failures: VecDeque<(usize, u64, String)>,
}

impl Memo {
    pub fn get(&self, key: &Key) -> Option<(Node, Arc<Reply>)> {
        let found = self.replies.get(&key.0).cloned();
        if found.is_some() && !self.is_large {
            self.hits.fetch_add(1, Relaxed);
        }
        found
    }

    /// Returns the reply that is kept, which is an earlier one if there is any.
    pub fn add(&mut self, key: Key, reply: Reply) -> (Node, Arc<Reply>) {
        if self.bytes > SMALL_BYTES && !self.is_large {
            // A reply from a batch is found once in any case.
            self.is_large = std::mem::take(self.hits.get_mut()) > self.replies.len() * 9 / 8;
        }
        if self.bytes > if self.is_large { LARGE_BYTES } else { SMALL_BYTES } {
            // The interface counts on what was prefetched, and on what it takes to set a run up.
            self.replies.retain(|_, (_, reply)| {
                Arc::strong_count(reply) > 1 || matches!(reply.ending, Some(Ending::Survives(_)))
            });
            self.bytes = 0;
        }
        self.bytes += 200 + key.0.len() + 2 * reply.text.len() + 300 * reply.actions.len();
        self.nodes += 1;
        self.replies.entry(key.0).or_insert_with(|| (Node(self.nodes), reply.into())).clone()
    }

    pub fn failure(&self, limits: Limits, said: &[String]) -> Option<String> {
        let mut alike = self.failures.iter().filter(|(count, ..)| *count == said.len()).peekable();
        let wanted = alike.peek().map(|_| hash(limits, said))?;
        alike.find(|(_, hash, _)| *hash == wanted).map(|(.., reason)| reason.clone())
    }

    pub fn add_failure(&mut self, limits: Limits, said: &[String], reason: &str) {
        self.failures.push_front((said.len(), hash(limits, said), reason.to_owned()));
        self.failures.truncate(MAX_FAILURES);
    }
}

fn hash(limits: Limits, said: &[String]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((limits.millis, limits.mib, said))
}
