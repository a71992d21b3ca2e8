//! What the searches from many sources share: lengths as labels, and labels as rows of distances.

use std::borrow::Cow;

use super::WHAT;
use crate::Result;
use crate::graph::Graph;
use crate::kernels::Level;
use crate::kernels::relax::{Arcs, Label, Line, widen};
use crate::law::range;
use crate::runtime::{Context, memory};

/// A search from as many sources at once as its labels have lanes.
pub trait BatchSearch: Send {
    type Label: Label;

    /// Whether [`run`](Self::run) can return `None`.
    const MAY_GIVE_UP: bool;

    /// The labels of all nodes, in the search's own numbering, or `None` if the graph turns out to
    /// suit Dijkstra's algorithm better.
    fn run(&mut self, sources: &[u32], context: &Context) -> Result<Option<&[Line]>>;
}

/// The lengths of some arcs, as labels.
pub struct Lengths<'a, T: Label> {
    values: Cow<'a, [T]>,
    /// The length that a label of 1 stands for.
    pub unit: f64,
}

impl<'a> Lengths<'a, f64> {
    pub fn exact(lengths: &'a [f64]) -> Self {
        Self { values: lengths.into(), unit: 1.0 }
    }
}

impl Lengths<'_, f32> {
    /// The lengths in single precision, unless they span more magnitudes than that can hold.
    pub fn rounded(lengths: &[f64]) -> Result<Option<Self>> {
        /// The longest arc comes out near 2 to this power, so that 2³¹ of them cannot overflow.
        const EXPONENT: i32 = 90;
        let longest = range(lengths).1;
        let exponent = if longest > 0.0 { longest.log2() as i32 } else { 0 };
        // A power of two adds no rounding of its own.
        let scale = 2.0_f64.powi(EXPONENT - exponent);
        let mut underflows = false;
        let round = |&length: &f64| {
            underflows |= (length > 0.0) & (length * scale < f32::MIN_POSITIVE.into());
            (length * scale) as f32
        };
        let values = memory::collected(lengths.iter().map(round), WHAT)?;
        Ok((!underflows).then(|| Self { values: values.into(), unit: scale.recip() }))
    }
}

impl<T: Label> Lengths<'_, T> {
    /// A length of 1 for each arc of a graph.
    pub fn hops(graph: &Graph) -> Result<Self> {
        let values = memory::filled(graph.arc_count(), T::rounding(1.0), WHAT)?;
        Ok(Self { values: values.into(), unit: 1.0 })
    }

    /// The arcs that have these lengths.
    pub fn along<'b>(&'b self, offsets: &'b [u32], heads: &'b [u32]) -> Arcs<'b, T> {
        Arcs { offsets, heads, lengths: &self.values }
    }
}

/// The 8-byte words in a line.
const WORDS: usize = size_of::<Line>() / size_of::<u64>();

/// Turns the lines of some targets into a row of distances for each lane.
pub struct Transposer<'a> {
    targets: &'a [u32],
    /// The first word of every target's line, then the second of each, and so on. Reading a lane
    /// from these moves an eighth of the memory that reading it from the lines would.
    words: Vec<u64>,
    row: Vec<f64>,
}

impl<'a> Transposer<'a> {
    pub fn new(targets: &'a [u32]) -> Result<Self> {
        let words = memory::zeroed(WORDS * targets.len(), WHAT)?;
        Ok(Self { targets, words, row: memory::zeroed(targets.len(), WHAT)? })
    }

    /// Copies the targets' labels out of `lines`.
    pub fn read(&mut self, lines: &[Line]) {
        /// This many lines stay in the L1 cache while each word is copied out.
        const TILE: usize = 64;
        let (len, mut tile) = (self.targets.len(), [[0; WORDS]; TILE]);
        for first in (0..len).step_by(TILE) {
            for (slot, &target) in tile.iter_mut().zip(&self.targets[first..]) {
                *slot = bytemuck::cast(lines[target as usize]);
            }
            for (word, column) in (0..WORDS).zip(self.words.chunks_exact_mut(len)) {
                column[first..].iter_mut().zip(&tile).for_each(|(slot, line)| *slot = line[word]);
            }
        }
    }

    /// The distances in one lane, where a label of 1 stands for `unit`.
    pub fn row<T: Label>(&mut self, lane: usize, unit: f64) -> &[f64] {
        let (len, per_word) = (self.targets.len(), T::LANES / WORDS);
        let words = &self.words[lane / per_word * len..][..len];
        if per_word == 1 && unit == 1.0 {
            return bytemuck::cast_slice(words);
        }
        widen::<T>(Level::new(), words, lane % per_word, unit, &mut self.row);
        &self.row
    }
}
