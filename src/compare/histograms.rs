//! ℓ₁ distances between sparse histograms, through an inverted index.

use std::ops::Range;

use hashbrown::HashMap;

use crate::Result;
use crate::runtime::memory;
use crate::sketch::Rows;

/// The entries of a few histograms, by column. Another histogram then meets only the entries that
/// it shares a column with.
pub struct Index {
    /// A column, a row and a mass.
    entries: Vec<(i32, u32, f32)>,
    runs: HashMap<i32, Range<usize>>,
    totals: Vec<f64>,
}

impl Index {
    /// Indexes the histograms of some `rows`.
    pub fn new(sketches: Rows, rows: Range<usize>) -> Result<Self> {
        let len = rows.clone().map(|row| sketches.histogram(row).size_hint().0).sum();
        let (mut entries, mut totals) = (memory::reserved(len, "the colours")?, Vec::new());
        for (row, own) in rows.zip(0..) {
            entries.extend(sketches.histogram(row).map(|(column, mass)| (column, own, mass)));
            totals.push(sketches.histogram(row).fold(0.0, |sum, (_, mass)| sum + f64::from(mass)));
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        let mut end = 0;
        let runs = entries.chunk_by(|a, b| a.0 == b.0).map(|run| {
            end += run.len();
            (run[0].0, end - run.len()..end)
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
            for &(_, row, other) in &self.entries[self.runs.get(&column).cloned().unwrap_or(0..0)] {
                out[row as usize] += f64::from(if other < mass { other } else { mass });
            }
        }
        for (overlap, other) in out.iter_mut().zip(&self.totals) {
            *overlap = (total - *overlap) + (other - *overlap);
        }
    }
}
