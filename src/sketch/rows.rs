//! Many sketches, stored one after another.

use super::Written;
use crate::Result;
use crate::runtime::memory;

/// One column of a histogram, and its mass.
#[derive(Clone, Copy)]
pub struct Entry {
    pub column: i32,
    pub mass: f32,
}

/// A list of sketches, whose arrays are those of [`Rows`].
pub struct Sketches {
    pub dense: Vec<f32>,
    pub starts: Vec<i64>,
    pub columns: Vec<i32>,
    pub masses: Vec<f32>,
    /// See [`Written::is_invariant`].
    pub is_invariant: Vec<bool>,
}

impl Sketches {
    /// Gathers what a method wrote for each space.
    pub(super) fn new(
        dense: Vec<f32>,
        written: Vec<Written>,
        has_histograms: bool,
    ) -> Result<Self> {
        let entries = written.iter().map(|one| one.histogram.len()).sum();
        let mut sketches = Self {
            dense,
            starts: Vec::new(),
            columns: memory::reserved(entries, "the sketches")?,
            masses: memory::reserved(entries, "the sketches")?,
            is_invariant: written.iter().map(|one| one.is_invariant).collect(),
        };
        if has_histograms {
            sketches.starts.push(0);
            for Written { histogram, .. } in written {
                sketches.columns.extend(histogram.iter().map(|entry| entry.column));
                sketches.masses.extend(histogram.iter().map(|entry| entry.mass));
                sketches.starts.push(sketches.columns.len() as i64);
            }
        }
        Ok(sketches)
    }

    pub(super) fn rows(&self) -> Rows<'_> {
        Rows {
            dense: &self.dense,
            starts: &self.starts,
            columns: &self.columns,
            masses: &self.masses,
        }
    }
}

/// A borrowed list of sketches: a dense vector each, and perhaps a histogram. The histograms are
/// in compressed sparse row form.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rows<'a> {
    /// The vectors.
    pub dense: &'a [f32],
    /// Where each histogram starts, and where the last one ends; or empty if there are none.
    pub starts: &'a [i64],
    /// The column of each entry, rising within a histogram.
    pub columns: &'a [i32],
    /// The value of each entry, which is not negative.
    pub masses: &'a [f32],
}

impl<'a> Rows<'a> {
    /// Sketches that have no histograms.
    #[cfg(test)]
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
