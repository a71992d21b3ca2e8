//! Low-discrepancy numbers.

use sobol_burley::parts::sobol_rev;

use crate::kernels::scramble::scramble;
use crate::kernels::{BATCH, Level};
use crate::random::Key;

/// The direction numbers cover this many points. Each later run is scrambled afresh.
const RUN: usize = 1 << 16;

/// One coordinate of an Owen-scrambled Sobol sequence.
///
/// Each point is uniform, and coordinates with different keys are independent of one another.
pub struct Sobol {
    key: Key,
    dimension: u32,
    /// The first batch, unscrambled. The sequence is linear, so any other is this one shifted.
    offsets: [u32; BATCH],
}

impl Sobol {
    /// Coordinate number `dimension`, which is below 256.
    pub fn new(key: Key, dimension: usize) -> Self {
        let dimension = dimension as u32;
        let mut offsets = [0; BATCH];
        for bit in (0..BATCH.ilog2()).map(|place| 1 << place) {
            let shift = sobol_rev((bit as u32).reverse_bits(), dimension);
            (0..bit).for_each(|index| offsets[bit + index] = offsets[index] ^ shift);
        }
        Self { key, dimension, offsets }
    }

    /// The points of one batch, as fractions of 2⁶⁴.
    #[inline]
    pub fn batch(&self, batch: usize) -> [u64; BATCH] {
        let (run, first) = (batch * BATCH / RUN, (batch * BATCH % RUN) as u32);
        let (base, mut points) = (sobol_rev(first.reverse_bits(), self.dimension), [0; BATCH]);
        scramble(Level::new(), base, &self.offsets, self.key.with(run as u64).0, &mut points);
        points
    }

    /// All the points.
    pub fn uniforms(&self) -> impl Iterator<Item = u64> {
        (0..).flat_map(|batch| self.batch(batch))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_two_coordinates_fill_a_grid_in_every_run() {
        let [x, y] = [0, 1].map(|dimension| Sobol::new(Key(9).with(dimension), dimension as usize));
        for first in [0, 3072, RUN] {
            let points = x.uniforms().zip(y.uniforms()).skip(first).take(1024);
            let mut cells: Vec<_> = points.map(|(x, y)| (x >> 59) * 32 + (y >> 59)).collect();
            cells.sort_unstable();
            assert!(cells.into_iter().eq(0..1024));
        }
        assert_ne!(x.batch(0), x.batch(RUN / BATCH));
    }
}
