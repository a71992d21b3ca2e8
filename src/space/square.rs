//! Checks and copies a caller's square matrix of distances, reading it as few times as it can.

use std::sync::OnceLock;

use super::symmetry::{BAND, Symmetry};
use crate::Result;
use crate::error::{ensure, ensure_non_negative, spelled};
use crate::kernels::Level;
use crate::kernels::matrix::{RowSummary, is_mirrored, summarize};
use crate::runtime::{Buffer, Context};

/// A symmetric matrix with a zero diagonal and no negative entry.
pub struct Square {
    pub cells: Buffer<f64>,
    pub rows: Vec<RowSummary>,
}

impl Square {
    /// Takes over a matrix that is known to be valid.
    pub fn trusted(cells: Vec<f64>, len: usize) -> Self {
        Self { rows: summaries(&cells, len), cells: cells.into() }
    }

    /// Checks and copies a `len` × `len` matrix. The upper triangle is the one kept.
    pub fn checked(matrix: &[f64], len: usize, context: &Context) -> Result<Self> {
        let mut cells = Buffer::new(matrix.len(), "a distance table")?;
        let bands = cells.chunks_mut(BAND * len).enumerate();
        let symmetry = OnceLock::new();
        // Failures are gathered, not raised, so that the same entry is always the one named.
        let outcomes = context.map(matrix.len() as f64, bands, |(index, band), _| {
            let top = index * BAND;
            if let Some(rows) = copy_band(matrix, len, top, band) {
                return Ok(Ok(rows));
            }
            let symmetry = *symmetry.get_or_init(|| Symmetry::of_matrix(matrix, len));
            Ok(mend_band(matrix, len, top, symmetry, band).map(|()| summaries(band, len)))
        })?;
        Ok(Self { cells, rows: outcomes.into_iter().collect::<Result<Vec<_>>>()?.concat() })
    }
}

fn summaries(cells: &[f64], len: usize) -> Vec<RowSummary> {
    cells.chunks(len).map(|row| summarize(Level::new(), row, None)).collect()
}

/// Copies the rows of `matrix` from `top` on. Returns their summaries, unless they need mending.
fn copy_band(matrix: &[f64], len: usize, top: usize, band: &mut [f64]) -> Option<Vec<RowSummary>> {
    let (level, rows) = (Level::new(), top..top + band.len() / len);
    let (mut summaries, mut is_flawless) = (Vec::with_capacity(rows.len()), true);
    for (row, cells) in rows.clone().zip(band.chunks_exact_mut(len)) {
        let summary = summarize(level, &matrix[row * len..][..len], Some(cells));
        is_flawless &= summary.is_plain && cells[row] == 0.0;
        summaries.push(summary);
    }
    (is_flawless && is_mirrored(level, matrix, len, rows)).then_some(summaries)
}

/// Puts right what rounding explains in a copy of some rows, and refuses anything else. Each pair
/// gets its upper entry.
fn mend_band(
    matrix: &[f64],
    len: usize,
    top: usize,
    symmetry: Symmetry,
    band: &mut [f64],
) -> Result<()> {
    let name = |row: usize, column: usize| format!("distances[{row}, {column}]");
    for (row, cells) in (top..).zip(band.chunks_exact_mut(len)) {
        // This turns −0 into 0.
        cells.iter_mut().for_each(|cell| *cell += 0.0);
        // Rounding leaves a diagonal on either side of zero, so it is judged separately.
        let diagonal = std::mem::take(&mut cells[row]);
        ensure_non_negative(cells, "distances", |column| name(row, column))?;
        ensure!(
            symmetry.is_zero(diagonal),
            "{} is {}; the diagonal must be zero",
            name(row, row),
            spelled(diagonal)
        );
    }
    let end = top + band.len() / len;
    for column in 0..end {
        let first = top.max(column + 1);
        let uppers = &matrix[column * len..][first..end];
        let rows = &mut band[(first - top) * len..];
        let pairs = rows.chunks_exact(len).zip(uppers);
        if pairs.fold(0, |bits, (row, upper)| bits | (row[column].to_bits() ^ upper.to_bits())) == 0
        {
            continue;
        }
        for ((cells, &upper), row) in rows.chunks_exact_mut(len).zip(uppers).zip(first..) {
            let lower = std::mem::replace(&mut cells[column], upper + 0.0);
            symmetry.check([column, row], [upper, lower], name)?;
        }
    }
    Ok(())
}
