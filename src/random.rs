//! Seeded streams that can be entered at any position, so that batching never changes a draw.

use bytemuck::Pod;
use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The name of a random stream. Keys derived from different labels or data are independent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub u64);

impl Key {
    /// Derives the key for the purpose that `label` names.
    pub fn named(self, label: &str) -> Self {
        self.hashing(label.as_bytes())
    }

    /// Derives a key from a number, such as the position of a batch.
    pub fn with(self, number: u64) -> Self {
        self.hashing(&[number])
    }

    /// Derives a key from the bytes of `data`.
    pub fn hashing<T: Pod>(self, data: &[T]) -> Self {
        Self(xxh3_64_with_seed(bytemuck::cast_slice(data), self.0))
    }

    /// A general-purpose generator.
    pub fn rng(self) -> impl Rng {
        Xoshiro256PlusPlus::seed_from_u64(self.0)
    }

    /// Independent uniform fractions of 2⁶⁴, from position `first` on.
    #[inline]
    pub fn uniforms(self, first: usize) -> impl Iterator<Item = u64> + Clone {
        // SplitMix64 adds this to its state at each step, which makes a jump one multiplication.
        const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
        let state = self.0.wrapping_add(STEP.wrapping_mul(first as u64));
        let mut rng = SplitMix64::from_seed(state.to_le_bytes());
        std::iter::repeat_with(move || rng.next_u64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_can_be_entered_anywhere() {
        assert!(Key(3).uniforms(0).skip(77).take(20).eq(Key(3).uniforms(77).take(20)));
    }
}
