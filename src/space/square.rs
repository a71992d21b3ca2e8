//! Checks and copies a caller's square matrix of distances, reading it as few times as it can.

use std::mem::MaybeUninit;

use super::symmetry::{BAND, Symmetry};
use crate::Result;
use crate::error::{ensure, ensure_non_negative, spelled};
use crate::kernels::Level;
use crate::kernels::matrix::{RowSummary, is_mirrored, summarize};
use crate::runtime::{Context, memory};

/// A symmetric matrix with a zero diagonal and no negative entry.
pub struct Square {
    pub cells: Vec<f64>,
    pub rows: Vec<RowSummary>,
}

impl Square {
    /// Takes over a matrix that is known to be valid.
    pub fn trusted(cells: Vec<f64>, len: usize) -> Self {
        let rows = cells.chunks(len).map(|row| summarize(Level::new(), row)).collect();
        Self { cells, rows }
    }

    /// Checks and copies a `len` × `len` matrix. The upper triangle is the one kept.
    #[allow(unsafe_code)]
    pub fn checked(matrix: &[f64], len: usize, context: &Context) -> Result<Self> {
        assert_eq!(matrix.len(), len * len);
        // Zeroing the copy first would add a third to the time.
        let mut cells = memory::reserved(matrix.len(), "a distance table")?;
        let mut rows = vec![RowSummary::default(); len];
        let bands = cells.spare_capacity_mut()[..matrix.len()].chunks_mut(BAND * len);
        let bands = bands.zip(rows.chunks_mut(BAND)).enumerate();
        let are_flawless =
            context.part(0.5).map(matrix.len() as f64, bands, |(index, (band, rows)), _| {
                Ok(copy_band(matrix, len, index * BAND, band, rows))
            })?;
        // SAFETY: the bands cover the first `matrix.len()` cells, `copy_band` writes the whole of
        // its band, and `map` succeeds only after every band has had its turn.
        unsafe { cells.set_len(matrix.len()) };
        if !are_flawless.contains(&false) {
            return Ok(Self { cells, rows });
        }

        let symmetry = Symmetry::of_matrix(matrix, len);
        let bands = cells.chunks_mut(BAND * len).zip(rows.chunks_mut(BAND)).enumerate();
        // Failures are gathered, not raised, so that the same entry is always the one named.
        let outcomes = context.map(matrix.len() as f64, bands, |(index, (band, rows)), _| {
            if are_flawless[index] {
                return Ok(Ok(()));
            }
            let outcome = mend_band(matrix, len, index * BAND, symmetry, band);
            for (summary, row) in rows.iter_mut().zip(band.chunks(len)) {
                *summary = summarize(Level::new(), row);
            }
            Ok(outcome)
        })?;
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(Self { cells, rows })
    }
}

/// Copies and summarises the rows of `matrix` from `top` on. Says whether they need no mending.
fn copy_band(
    matrix: &[f64],
    len: usize,
    top: usize,
    band: &mut [MaybeUninit<f64>],
    summaries: &mut [RowSummary],
) -> bool {
    let (level, mut is_flawless) = (Level::new(), true);
    for (index, cells) in band.chunks_exact_mut(len).enumerate() {
        let row = &matrix[(top + index) * len..][..len];
        for (cell, &entry) in cells.iter_mut().zip(row) {
            cell.write(entry);
        }
        summaries[index] = summarize(level, row);
        is_flawless &= summaries[index].is_plain && row[top + index] == 0.0;
    }
    is_flawless && is_mirrored(level, matrix, len, top..top + summaries.len())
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
