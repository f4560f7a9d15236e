//! The generator that all components share.

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const INCREMENT: u64 = 11;

/// The 48-bit generator specified for `java.util.Random`, so that a seed gives PeerSim's draws.
#[derive(Clone, Debug)]
pub struct Rng {
    /// Only the low 48 bits count. The others never reach them, so they are not masked off.
    state: u64,
}

impl Rng {
    /// Starts from `seed`.
    pub fn new(seed: i64) -> Self {
        Self { state: seed as u64 ^ MULTIPLIER }
    }

    #[inline]
    fn bits(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        (self.state >> 16) as u32 >> (32 - count)
    }

    /// A number from 0 to `bound - 1`, as Java's `nextInt(bound)`.
    ///
    /// # Panics
    /// Unless `bound` is 1 to 2^31.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        assert!((1..=1 << 31).contains(&bound), "cannot draw a number below {bound}");
        let bound = bound as u32;
        if bound & (bound - 1) == 0 {
            return ((u64::from(self.bits(31)) * u64::from(bound)) >> 31) as usize;
        }
        loop {
            let drawn = self.bits(31);
            let rest = drawn % bound;
            // The last, partial run of `bound` numbers would favour the small ones.
            if drawn - rest + bound <= 1 << 31 {
                return rest as usize;
            }
        }
    }

    /// One of `items`, with a single draw. If there are none, nothing is drawn.
    #[inline]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        if items.is_empty() { None } else { Some(&items[self.below(items.len())]) }
    }

    /// A fair coin, as `nextBoolean()`.
    #[inline]
    pub fn coin(&mut self) -> bool {
        self.bits(1) == 1
    }

    /// A number from 0 up to but not including 1, as `nextDouble()`.
    pub fn float(&mut self) -> f64 {
        let high = u64::from(self.bits(26)) << 27;
        (high + u64::from(self.bits(27))) as f64 / (1u64 << 53) as f64
    }

    /// Any 64-bit number, as `nextLong()`.
    pub fn long(&mut self) -> i64 {
        let high = i64::from(self.bits(32)) << 32;
        high.wrapping_add(i64::from(self.bits(32) as i32))
    }
}

/// Draws indices without replacement. Each round starts from the order that the last one left.
#[derive(Default)]
pub(super) struct Sampler {
    indices: Vec<u32>,
    unused: usize,
}

impl Sampler {
    /// Starts a round over `0..count`.
    pub fn restart(&mut self, count: usize) {
        if self.indices.len() != count {
            self.indices = (0..count as u32).collect();
        }
        self.unused = count;
    }

    pub fn next(&mut self, rng: &mut Rng) -> Option<usize> {
        let last = self.unused.checked_sub(1)?;
        self.indices.swap(rng.below(self.unused), last);
        self.unused = last;
        Some(self.indices[last] as usize)
    }
}
