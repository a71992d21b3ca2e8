//! Seeded streams that can be entered at any position, so that batching never changes a draw.

use bytemuck::Pod;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use sobol_burley::parts::{owen_scramble_rev, sobol_rev};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The name of a random stream. Keys derived from different labels or data are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub u64);

impl Key {
    /// The key for one purpose.
    pub fn named(self, label: &str) -> Self {
        self.hashing(label.as_bytes())
    }

    /// The key for one number.
    pub fn with(self, number: u64) -> Self {
        self.hashing(&[number])
    }

    /// The key for some data.
    pub fn hashing<T: Pod>(self, data: &[T]) -> Self {
        Self(xxh3_64_with_seed(bytemuck::cast_slice(data), self.0))
    }

    /// A general-purpose generator.
    pub fn rng(self) -> impl Rng {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }

    /// Independent uniform fractions of 2⁶⁴, from position `first` on.
    pub fn uniforms(self, first: usize) -> impl Iterator<Item = u64> {
        // SplitMix64 adds this to its state at each step, which makes a jump one multiplication.
        const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        let state = self.0.wrapping_add(STEP.wrapping_mul(first as u64));
        let mut rng = SplitMix64::from_seed(state.to_le_bytes());
        std::iter::repeat_with(move || rng.next_u64())
    }
}

/// One coordinate of an Owen-scrambled Sobol sequence.
///
/// Each point is uniform, and coordinates with different keys are independent of one another. The
/// direction numbers cover 2¹⁶ points; each later run of that many is scrambled afresh.
pub struct Sobol {
    key: Key,
    /// What changes in the bit-reversed point when the lowest `n + 1` bits of its index flip.
    steps: [u32; Self::BITS],
    dimension: u32,
}

impl Sobol {
    const BITS: usize = 16;

    /// Coordinate number `dimension`, which is below 256.
    pub fn new(key: Key, dimension: usize) -> Self {
        let dimension = dimension as u32;
        let steps = std::array::from_fn(|n| sobol_rev(!(u32::MAX >> (n + 1)), dimension));
        Self { key, steps, dimension }
    }

    /// The points, as fractions of 2⁶⁴, from position `first` on.
    pub fn uniforms(&self, first: usize) -> impl Iterator<Item = u64> {
        let scramble_of = |index: usize| self.key.with((index >> Self::BITS) as u64).0;
        let mut scramble = scramble_of(first);
        let mut point = sobol_rev((first as u32).reverse_bits(), self.dimension);
        (first + 1..).map(move |next| {
            // The hash is not quite uniform by itself; a digital shift makes it so.
            let digits = owen_scramble_rev(point, scramble as u32) ^ (scramble >> 32) as u32;
            match self.steps.get(next.trailing_zeros() as usize) {
                Some(step) => point ^= step,
                None => (point, scramble) = (0, scramble_of(next)),
            }
            u64::from(digits.reverse_bits()) << 32 | 1 << 31
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_can_be_entered_anywhere() {
        let sobol = Sobol::new(Key(3), 5);
        for first in [1, 77, 65_530, 131_072] {
            assert!(Key(3).uniforms(0).skip(first).take(20).eq(Key(3).uniforms(first).take(20)));
            assert!(sobol.uniforms(0).skip(first).take(20).eq(sobol.uniforms(first).take(20)));
        }
    }

    #[test]
    fn the_first_two_sobol_coordinates_fill_a_grid() {
        let [x, y] = [0, 1].map(|dimension| Sobol::new(Key(9).with(dimension), dimension as usize));
        for first in [0, 1 << 16] {
            let points = x.uniforms(first).zip(y.uniforms(first)).take(1024);
            let mut cells: Vec<_> = points.map(|(x, y)| (x >> 59) * 32 + (y >> 59)).collect();
            cells.sort_unstable();
            assert!(cells.into_iter().eq(0..1024));
        }
    }
}
