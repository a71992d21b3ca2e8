//! Many sketches, stored one after another.

/// A sparse row of non-negative entries for each sketch, in compressed sparse row form.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histograms {
    /// Where each row starts, and where the last one ends.
    pub starts: Vec<i64>,
    /// The column of each entry, rising within a row.
    pub columns: Vec<i32>,
    /// The value of each entry.
    pub masses: Vec<f32>,
}

/// A borrowed list of sketches: a dense vector each, and perhaps a row of [`Histograms`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Rows<'a> {
    /// The vectors.
    pub dense: &'a [f32],
    /// As in [`Histograms`], or empty if there are none.
    pub starts: &'a [i64],
    /// As in [`Histograms`].
    pub columns: &'a [i32],
    /// As in [`Histograms`].
    pub masses: &'a [f32],
}

impl<'a> Rows<'a> {
    /// Sketches that have no histograms.
    pub fn dense(dense: &'a [f32]) -> Self {
        Self { dense, ..Self::default() }
    }

    /// The columns and the masses of one sketch's histogram.
    pub fn histogram(&self, row: usize) -> impl Iterator<Item = (i32, f32)> + use<'a> {
        let entries = match self.starts.get(row..row + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        };
        self.columns[entries.clone()].iter().copied().zip(self.masses[entries].iter().copied())
    }
}
