//! The generator that all components share.

use super::error::Result;
use super::java::strict_log;
use super::memory::reserve;

const MULTIPLIER: u64 = 0x5_DEEC_E66D;
const INCREMENT: u64 = 11;

/// The 48-bit generator specified for `java.util.Random`, so that a seed gives PeerSim's draws.
#[derive(Clone, Debug, Default)]
pub struct Rng {
    /// Only the low 48 bits count. The others never reach them, so they are not masked off.
    state: u64,
    /// Gaussians are drawn in pairs.
    spare_gaussian: Option<f64>,
}

impl Rng {
    /// Starts from `seed`.
    pub fn new(seed: i64) -> Self {
        Self { state: seed as u64 ^ MULTIPLIER, spare_gaussian: None }
    }

    #[inline]
    pub(super) fn bits(&mut self, count: u32) -> u32 {
        self.state = self.state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        (self.state >> 16) as u32 >> (32 - count)
    }

    #[inline]
    pub(super) fn skip(&mut self, draws: usize) {
        (0..draws).for_each(|_| _ = self.bits(1));
    }

    /// The draws that lead from here to `later`, if they are few.
    pub(super) fn draws_until(mut self, later: &Self) -> Option<usize> {
        (0..16).find(|_| (self.state == later.state, self.skip(1)).0)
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

    /// The same with 24 bits, as `nextFloat()`.
    #[inline]
    pub fn float32(&mut self) -> f32 {
        self.bits(24) as f32 / (1 << 24) as f32
    }

    /// Any 32-bit number, as `nextInt()`.
    #[inline]
    pub fn int(&mut self) -> i32 {
        self.bits(32) as i32
    }

    /// Any 64-bit number, as `nextLong()`.
    #[inline]
    pub fn long(&mut self) -> i64 {
        let high = i64::from(self.int()) << 32;
        high.wrapping_add(self.int().into())
    }

    /// A number from 0 to `bound - 1`, as PeerSim's `nextLong(bound)`.
    ///
    /// # Panics
    /// Unless `bound` is at least 1.
    #[inline]
    pub fn long_below(&mut self, bound: i64) -> i64 {
        assert!(bound > 0, "cannot draw a number below {bound}");
        if bound & (bound - 1) == 0 {
            return self.long() & (bound - 1);
        }
        loop {
            let drawn = self.long() as u64 >> 1;
            let rest = drawn % bound as u64;
            if drawn - rest + bound as u64 <= 1 << 63 {
                return rest as i64;
            }
        }
    }

    /// Fills `bytes`, as `nextBytes(bytes)`.
    pub fn bytes(&mut self, bytes: &mut [u8]) {
        for four in bytes.chunks_mut(4) {
            four.copy_from_slice(&self.int().to_le_bytes()[..four.len()]);
        }
    }

    /// A normal number with mean 0 and deviation 1, as `nextGaussian()`: the polar method.
    pub fn gaussian(&mut self) -> f64 {
        while self.spare_gaussian.is_none() {
            let (x, y) = (2.0 * self.float() - 1.0, 2.0 * self.float() - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                let scale = (-2.0 * strict_log(square) / square).sqrt();
                self.spare_gaussian = Some(y * scale);
                return x * scale;
            }
        }
        self.spare_gaussian.take().unwrap_or_default()
    }

    /// A Poisson number, as PeerSim's `nextPoisson(mean)`. It takes one draw more than its value.
    ///
    /// # Panics
    /// Unless `mean` is 0 to 700, above which the method never ends.
    pub fn poisson(&mut self, mean: f64) -> usize {
        assert!((0.0..=700.0).contains(&mean), "cannot draw a Poisson number with mean {mean}");
        let (limit, mut product) = (libm::exp(-mean), 1.0);
        let is_above_limit = |_: &usize| {
            product *= self.float();
            product >= limit
        };
        (0..).take_while(is_above_limit).count()
    }

    /// Puts `items` into a random order, as `Collections.shuffle`.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|at| items.swap(at, self.below(at + 1)));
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
    pub fn restart(&mut self, count: usize) -> Result {
        if self.indices.len() != count {
            self.indices.clear();
            reserve(&mut self.indices, count)?;
            self.indices.extend(0..count as u32);
        }
        self.unused = count;
        Ok(())
    }

    pub fn next(&mut self, rng: &mut Rng) -> Option<usize> {
        let last = self.unused.checked_sub(1)?;
        self.indices.swap(rng.below(self.unused), last);
        self.unused = last;
        Some(self.indices[last] as usize)
    }
}
