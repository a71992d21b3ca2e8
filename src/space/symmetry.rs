//! How far a matrix may be from symmetric, and copying one triangle of it over the other.

use crate::Result;
use crate::error::ensure;
use crate::runtime::Context;

/// The relative error that is put down to rounding. It covers matrices computed in `f32`.
const TOLERANCE: f64 = 1e-5;

/// A band of this many rows is read along its length, and meets a few cache lines of each other row.
pub(super) const BAND: usize = 32;

/// The rule for one matrix. An error is relative to the entry itself and to a typical entry, since
/// an entry near zero may be the difference of larger numbers.
#[derive(Clone, Copy)]
pub(super) struct Symmetry {
    slack: f64,
}

impl Symmetry {
    /// The rule for a matrix from which `entries` were picked.
    pub fn from_sample(entries: impl Iterator<Item = f64>) -> Self {
        let (mut total, mut count) = (0.0, 0);
        for entry in entries.filter(|entry| entry.is_finite()) {
            total += entry.abs();
            count += 1;
        }
        Self { slack: TOLERANCE * total / f64::from(count.max(1)) }
    }

    /// The rule for a `len` × `len` matrix, from two entries of each row.
    pub fn of_matrix(matrix: &[f64], len: usize) -> Self {
        let of_row = |row: usize| [(row + 1) % len, row / 2].map(|at| matrix[row * len + at]);
        Self::from_sample((0..len).flat_map(of_row))
    }

    /// Whether an entry is zero up to rounding.
    pub fn is_zero(self, entry: f64) -> bool {
        entry.abs() <= self.slack
    }

    /// Checks the entry at `[i, j]` against the one at `[j, i]`. `name` spells out a position.
    #[inline]
    pub fn check(
        self,
        [i, j]: [usize; 2],
        [there, back]: [f64; 2],
        name: impl Fn(usize, usize) -> String,
    ) -> Result<()> {
        ensure!(
            (there - back).abs() <= self.slack + TOLERANCE * there.abs(),
            "{} is {there:?} but {} is {back:?}; the matrix must be symmetric",
            name(i, j),
            name(j, i),
        );
        Ok(())
    }
}

/// Checks that a finite matrix is symmetric, and replaces each entry by its mean with its mirror.
pub fn symmetrize(cells: &mut [f64], len: usize, context: &Context) -> Result<()> {
    let symmetry = Symmetry::of_matrix(cells, len);
    for_each_pair(cells, len, context, |position, upper, lower| {
        symmetry.check(position, [*upper, *lower], |i, j| format!("matrix[{i}, {j}]"))?;
        *upper = *upper / 2.0 + *lower / 2.0;
        *lower = *upper;
        Ok(())
    })
}

/// Copies the upper triangle over the lower.
pub(super) fn mirror(cells: &mut [f64], len: usize, context: &Context) -> Result<()> {
    for_each_pair(cells, len, context, |_, upper, lower| {
        *lower = *upper;
        Ok(())
    })
}

/// Visits each entry above the diagonal, with its position and its mirror image.
fn for_each_pair(
    cells: &mut [f64],
    len: usize,
    context: &Context,
    visit: impl Fn([usize; 2], &mut f64, &mut f64) -> Result<()>,
) -> Result<()> {
    for top in (0..len).step_by(BAND) {
        context.check()?;
        for column in top + 1..len {
            let (above, below) = cells.split_at_mut(column * len);
            let rows = above[top * len..].chunks_exact_mut(len).zip(top..);
            for (lower, (cells, row)) in below[top..column.min(top + BAND)].iter_mut().zip(rows) {
                visit([row, column], &mut cells[column], lower)?;
            }
        }
    }
    Ok(())
}
