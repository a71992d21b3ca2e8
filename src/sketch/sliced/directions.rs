//! The directions that distance vectors are projected on.

use rand_distr::{Distribution, StandardNormal};

use crate::Result;
use crate::kernels::points::pair_count;
use crate::kernels::{Level, level_for, width};
use crate::law::PowerSum;
use crate::random::Key;
use crate::runtime::{Context, memory};

const WHAT: &str = "the directions";

/// How directions are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectionLaw {
    /// Unit vectors, in stacked orthonormal frames.
    Orthogonal,
    /// Independent unit vectors.
    Sphere,
    /// Independent vectors on the unit sphere of the dual of the averaged ℓₚ norm.
    Dual,
}

/// The directions of one order, with entries in the order of the distance vectors.
pub struct Directions {
    pairs: usize,
    rows: Vec<f64>,
    level: Level,
    /// The same in tiles as wide as the level's registers, entry by entry. Spare lanes are zero.
    packed: Vec<f32>,
}

impl Directions {
    /// Order 2 has the single direction 1, whatever `count` is: −1 gives the same distances.
    pub fn new(
        law: DirectionLaw,
        count: usize,
        order: usize,
        p: f64,
        seed: u64,
        context: &Context,
    ) -> Result<Self> {
        let pairs = pair_count(order);
        let mut rows = vec![1.0];
        if pairs > 1 {
            let mut rng = Key(seed).named("directions").with(order as u64).rng();
            rows = memory::collected(
                (0..count * pairs).map(|_| StandardNormal.sample(&mut rng)),
                WHAT,
            )?;
            match law {
                DirectionLaw::Orthogonal => {
                    rows.chunks_mut(pairs * pairs)
                        .try_for_each(|frame| orthonormalize(frame, pairs, context))?;
                }
                DirectionLaw::Sphere => rows.chunks_mut(pairs).for_each(make_unit),
                DirectionLaw::Dual => rows.chunks_mut(pairs).for_each(|row| make_dual(row, p)),
            }
        }
        let count = rows.len() / pairs;
        let level = level_for(count);
        let width = width(level);
        let mut packed = memory::zeroed(count.next_multiple_of(width) * pairs, WHAT)?;
        for (index, row) in rows.chunks(pairs).enumerate() {
            let tile = &mut packed[index / width * width * pairs..];
            for (entries, &value) in tile.chunks_mut(width).zip(row) {
                entries[index % width] = value as f32;
            }
        }
        Ok(Self { pairs, rows, level, packed })
    }

    /// Each direction.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Send {
        self.rows.chunks(self.pairs)
    }

    /// Each tile of directions.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.packed.chunks(self.pairs * width(self.level))
    }

    /// The instruction set that the tiles are laid out for.
    pub fn level(&self) -> Level {
        self.level
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn make_unit(row: &mut [f64]) {
    let length = dot(row, row).sqrt();
    row.iter_mut().for_each(|entry| *entry /= length);
}

/// Scales to N^(1/p) ‖θ‖_q = 1, which makes the projection 1-Lipschitz (Proposition 5.14).
fn make_dual(row: &mut [f64], p: f64) {
    // At p = 1 this is q = ∞, for which the sum's root is its largest term.
    let mut norm = PowerSum::new(p / (p - 1.0));
    row.iter().for_each(|entry| norm.add(entry.abs(), 1.0));
    let length = (row.len() as f64).powf(p.recip()) * norm.root();
    row.iter_mut().for_each(|entry| *entry /= length);
}

/// Modified Gram–Schmidt. Gaussian rows come out as a uniformly random frame.
fn orthonormalize(frame: &mut [f64], len: usize, context: &Context) -> Result<()> {
    for start in (0..frame.len()).step_by(len) {
        context.check()?;
        let (done, rest) = frame.split_at_mut(start);
        let row = &mut rest[..len];
        for earlier in done.chunks(len) {
            let overlap = dot(row, earlier);
            row.iter_mut().zip(earlier).for_each(|(entry, other)| *entry -= overlap * other);
        }
        make_unit(row);
    }
    Ok(())
}
