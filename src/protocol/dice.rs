//! Random numbers that are the same on every platform and in every release.

use std::ops::RangeInclusive;

use super::choices::{Choices, Draw};

/// The state of dice that follow [`Choices`]. A stream comes by it once in 2^64 draws, and nobody
/// picks it as a seed.
const CHOOSING: u64 = 0x9d2c_5680_7a3c_51e9;
/// How many seeds are tried for one that gives certain outcomes.
const MAX_SEEDS: u64 = 1 << 26;

/// A stream of SplitMix64 numbers.
///
/// It is written out here because each packet seeds one, which must cost no call, and because `rand`
/// may change how it maps ranges.
#[derive(Clone)]
pub struct Dice(u64);

impl Dice {
    /// The stream for `seed`.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    #[inline(always)]
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, factor: u64| (bits ^ bits >> shift).wrapping_mul(factor);
        mix(mix(mix(self.0, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
    }

    /// An independent stream, named by two numbers. This one stays as it is.
    #[inline(always)]
    pub fn fork(&self, first: u64, second: u64) -> Self {
        Family(self.clone().bits()).member(first, second)
    }

    #[inline(always)]
    pub(crate) fn family(&self) -> Family {
        Family(self.clone().next())
    }

    /// Like [`below`](Self::below), for the engine's own dice, which never follow [`Choices`].
    #[inline(always)]
    pub(crate) fn roll(&mut self, count: u128) -> u64 {
        ((u128::from(self.next()) * count) >> 64) as u64
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        if self.is_choosing() {
            return Self::choose(Draw::Unbounded);
        }
        self.next()
    }

    /// One of `0..count`, or 0 if that is empty.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.scaled(count as u128) as usize
    }

    /// A number in `range`, or its start if it is empty.
    #[inline]
    pub fn within(&mut self, range: RangeInclusive<i64>) -> i64 {
        let (low, high) = range.into_inner();
        low.wrapping_add(self.scaled(u128::from(high.max(low).abs_diff(low)) + 1) as i64)
    }

    /// Like [`within`](Self::within), for a number whose value decides nothing, such as a timeout.
    /// `explore` then tries only the highest.
    #[inline]
    pub fn arbitrary(&mut self, range: RangeInclusive<i64>) -> i64 {
        if self.is_choosing() && Choices::next(Draw::Arbitrary).is_some() {
            return *range.end().max(range.start());
        }
        self.within(range)
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with a chance of `percent`: never for 0, always for 100.
    #[inline]
    pub fn chance(&mut self, percent: f64) -> bool {
        if self.is_choosing() {
            return Self::choose(Draw::Chance(percent)) == 1;
        }
        self.fraction() < percent / 100.0
    }

    /// One of `items`, if there are any.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    #[inline]
    fn scaled(&mut self, count: u128) -> u64 {
        if self.is_choosing() {
            return Self::choose(Draw::Below(count));
        }
        self.roll(count)
    }
}

/// For a search that tries every outcome.
impl Dice {
    /// Dice that take their outcomes from the [`Choices`] that are being followed.
    pub(crate) fn choosing() -> Self {
        Self::new(CHOOSING)
    }

    /// A seed whose stream gives these outcomes, unless they are too unlikely.
    pub(crate) fn seed_for(choices: &[(Draw, u64)]) -> Option<u64> {
        (0..MAX_SEEDS).find(|seed| {
            let mut dice = Self::new(*seed);
            choices
                .iter()
                .all(|&(draw, wanted)| dice.draw(draw) == wanted || draw == Draw::Arbitrary)
        })
    }

    #[inline(always)]
    fn is_choosing(&self) -> bool {
        self.0 == CHOOSING
    }

    #[cold]
    #[inline(never)]
    fn choose(draw: Draw) -> u64 {
        Choices::next(draw).unwrap_or_else(|| Self::new(!Choices::count()).draw(draw))
    }

    fn draw(&mut self, draw: Draw) -> u64 {
        match draw {
            Draw::Below(count) => self.scaled(count),
            Draw::Chance(percent) => self.chance(percent).into(),
            Draw::Arbitrary | Draw::Unbounded => self.bits(),
        }
    }
}

/// The streams that [fork](Dice::fork) from one, with their common part worked out.
#[derive(Clone, Copy)]
pub(crate) struct Family(u64);

impl Family {
    #[inline(always)]
    pub fn member(self, first: u64, second: u64) -> Dice {
        // These take small numbers far apart, from each other and from the steps of SplitMix64.
        let first = first.wrapping_mul(0xd134_2543_de82_ef95);
        let second = second.wrapping_mul(0xaf25_1af3_b0f0_25b5);
        Dice::new(self.0.wrapping_add(first).wrapping_add(second))
    }
}

#[test]
fn it_is_splitmix64() {
    use rand::{Rng, SeedableRng};

    let (mut own, mut known) = (Dice::new(7), rand_xoshiro::SplitMix64::seed_from_u64(7));
    assert_eq!([(); 9].map(|()| own.bits()), [(); 9].map(|()| known.next_u64()));
}
