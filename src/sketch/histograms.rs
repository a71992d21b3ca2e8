//! ℓ₁ distances between sparse histograms, through an inverted index.

use std::ops::Range;

use hashbrown::HashMap;

use super::Rows;
use crate::Result;
use crate::runtime::memory;

/// The entries of a few histograms, by column. Another histogram then meets only the entries that
/// it shares a column with.
pub struct Index {
    entries: Vec<Posting>,
    runs: HashMap<i32, Range<usize>>,
    totals: Vec<f64>,
}

struct Posting {
    column: i32,
    row: u32,
    mass: f32,
}

impl Index {
    /// Indexes the histograms of some `rows`.
    pub fn new(sketches: Rows, rows: Range<usize>) -> Result<Self> {
        let len = rows.clone().map(|row| sketches.histogram(row).size_hint().0).sum();
        let (mut entries, mut totals) = (memory::reserved(len, "the colours")?, Vec::new());
        for (row, own) in rows.zip(0..) {
            entries.extend(sketches.histogram(row).map(|(column, mass)| Posting {
                column,
                row: own,
                mass,
            }));
            totals.push(sketches.histogram(row).fold(0.0, |sum, (_, mass)| sum + f64::from(mass)));
        }
        entries.sort_unstable_by_key(|entry| entry.column);
        let mut end = 0;
        let runs = entries.chunk_by(|a, b| a.column == b.column).map(|run| {
            end += run.len();
            (run[0].column, end - run.len()..end)
        });
        Ok(Self { runs: runs.collect(), entries, totals })
    }

    /// Writes the distance from one histogram to each indexed one.
    ///
    /// That is what each has beyond their overlap. All three sums add `f32` masses in an `f64` and
    /// in the order of the columns, so equal histograms cancel exactly and near ones lose nothing.
    pub fn distances(&self, histogram: impl Iterator<Item = (i32, f32)>, out: &mut [f64]) {
        let mut total = 0.0;
        out.fill(0.0);
        for (column, mass) in histogram {
            total += f64::from(mass);
            for &Posting { row, mass: other, .. } in
                &self.entries[self.runs.get(&column).cloned().unwrap_or(0..0)]
            {
                out[row as usize] += f64::from(if other < mass { other } else { mass });
            }
        }
        for (overlap, other) in out.iter_mut().zip(&self.totals) {
            *overlap = (total - *overlap) + (other - *overlap);
        }
    }
}
