//! The exact law of the distance vector, by listing every tuple.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::Result;
use crate::error::ensure;
use crate::kernels::points::{pair_count, pairs};
use crate::runtime::{Context, memory};
use crate::space::View;

/// The most distances that all the tuples together may hold.
pub(super) const LIMIT: f64 = (1 << 26) as f64;

/// Calls `visit` with the distance vector, times `scale`, and the relative mass of every tuple of
/// `order` points from the support. The last point changes fastest.
pub fn enumerate(
    view: &View,
    order: usize,
    scale: f64,
    context: &Context,
    mut visit: impl FnMut(&[f64], f64),
) -> Result<()> {
    let len = view.measure().support_len();
    let tuples = (len as f64).powi(order as i32);
    ensure!(
        tuples * pair_count(order) as f64 <= LIMIT,
        "n_samples='all' would list {len}^{order} tuples of {order} points, which is past the \
         limit of {LIMIT} distances; lower the highest order, or give n_samples a number"
    );
    let support = view.measure().support()?;
    let ends = support.iter().flat_map(|&a| support.iter().map(move |&b| [a.min(b), a.max(b)]));
    let (ends, mut table): (Vec<_>, _) =
        (ends.collect(), memory::zeroed(len * len, "a distance table")?);
    view.geometry().tuples(ends.as_flattened(), 2, &mut table, &context.part(0.1))?;
    super::check_range(crate::law::range(&table).1 * scale)?;

    let (pairs, mut tuple) = (pairs(order).collect::<Vec<_>>(), vec![0; order]);
    let mut vector = vec![0.0; pairs.len()];
    for step in 0..tuples as usize {
        context.check_at(step)?;
        for (slot, &(i, j)) in vector.iter_mut().zip(&pairs) {
            *slot = table[tuple[i] * len + tuple[j]] * scale;
        }
        visit(&vector, tuple.iter().map(|&index| view.measure().mass(support[index])).product());
        for index in tuple.iter_mut().rev() {
            *index = (*index + 1) % len;
            if *index > 0 {
                break;
            }
        }
    }
    Ok(())
}

/// Distinct distance vectors and their relative masses.
#[derive(Clone, Default)]
pub struct Population {
    /// The vectors, one after another.
    pub vectors: Vec<f64>,
    /// The mass of each.
    pub masses: Vec<f64>,
}

/// Builds a [`Population`] from vectors that may repeat.
#[derive(Default)]
pub struct Merger {
    pub population: Population,
    hasher: DefaultHashBuilder,
    positions: HashTable<usize>,
}

impl Merger {
    pub fn add(&mut self, vector: &[f64], mass: f64) {
        let Population { vectors, masses } = &mut self.population;
        let hash = |vector: &[f64]| self.hasher.hash_one(bytemuck::cast_slice::<_, u8>(vector));
        let stored = |&position: &usize| &vectors[position * vector.len()..][..vector.len()];
        let entry =
            self.positions.entry(hash(vector), |at| stored(at) == vector, |at| hash(stored(at)));
        let position = *entry.or_insert(masses.len()).get();
        if position == masses.len() {
            vectors.extend_from_slice(vector);
            masses.push(0.0);
        }
        masses[position] += mass;
    }
}

impl Population {
    /// The projection of each vector on `direction`.
    pub fn project(&self, direction: &[f64]) -> impl ExactSizeIterator<Item = f64> {
        let dot = move |vector: &[f64]| vector.iter().zip(direction).map(|(x, y)| x * y).sum();
        self.vectors.chunks_exact(direction.len()).map(dot)
    }
}
