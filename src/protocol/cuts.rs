//! Which links are cut. A whole link costs nothing.

use rustc_hash::FxHashSet;

use super::dice::Dice;

/// Processes are given by their index.
#[derive(Clone, Default)]
pub(crate) struct Cuts {
    /// For each process, a hash of its groups in all partitions so far. Empty if there were none.
    sides: Vec<usize>,
    one_way: FxHashSet<(usize, usize)>,
}

impl Cuts {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sides.is_empty() && self.one_way.is_empty()
    }

    pub fn cut(&mut self, from: usize, to: usize) {
        self.one_way.insert((from, to));
    }

    /// Cuts the links between processes whose `group` differs. Earlier cuts stay.
    pub fn partition(&mut self, mut group: Vec<usize>) {
        for (group, side) in group.iter_mut().zip(&self.sides) {
            *group = Dice::new(*side as u64).fork(*group as u64, 0).bits() as usize;
        }
        self.sides = group;
    }

    #[inline]
    pub fn blocks(&self, from: usize, to: usize) -> bool {
        !self.is_empty()
            && (self.sides.get(from) != self.sides.get(to) || self.one_way.contains(&(from, to)))
    }

    /// Whether a link is cut in either direction.
    pub fn is_down(&self, a: usize, b: usize) -> bool {
        self.blocks(a, b) || self.blocks(b, a)
    }
}
