//! What points carry besides their distances, and its refinement over a graph's neighbourhoods.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::Result;
use crate::error::{ensure, spelled};
use crate::graph::Graph;
use crate::random::Key;
use crate::runtime::{Context, memory};
use crate::space::{Measure, stretch};

const WHAT: &str = "the refined features";

/// The columns that colours are hashed to.
pub const COLOUR_COLUMNS: usize = 1 << 24;

/// How far from 0, in units of its scale, all of an attribute may lie, and any of it.
const RANGE: (f64, f64) = (1e4, 1e30);

/// The labels and attributes of one space's points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features<'a> {
    /// A number for each point, equal where the labels are. Without them, degrees serve.
    pub labels: Option<&'a [u64]>,
    /// A row for each point, or nothing.
    pub attributes: &'a [f64],
}

impl Features<'_> {
    /// Each point's Weisfeiler–Lehman colour after each number of rounds, from 0 to `depth`.
    /// A space with no `graph` is one with no edges.
    pub(super) fn colours(
        &self,
        graph: Option<&Graph>,
        (len, depth): (usize, usize),
        context: &Context,
    ) -> Result<Vec<Vec<u64>>> {
        let first = |point: usize| match self.labels {
            Some(labels) => Key(0).with(labels[point]).0,
            None => Key(1).with(neighbours(graph, point).len() as u64).0,
        };
        let mut rounds = vec![memory::collected((0..len).map(first), WHAT)?];
        for round in 0..depth {
            rounds.push(refined(graph, &rounds[round], context)?);
        }
        Ok(rounds)
    }

    /// A hash for each point, equal only where all the refined features are.
    pub(super) fn marks<'a>(
        &self,
        graph: Option<&Graph>,
        colours: &'a [Vec<u64>],
        context: &Context,
    ) -> Result<Cow<'a, [u64]>> {
        if self.attributes.is_empty() {
            return Ok(Cow::Borrowed(&colours[colours.len() - 1]));
        }
        let rows = self.attributes.chunks(self.attributes.len() / colours[0].len());
        let first = rows.zip(&colours[0]).map(|(row, &colour)| Key(colour).hashing(row).0);
        let first = memory::collected(first, WHAT)?;
        (1..colours.len())
            .try_fold(first, |marks, _| refined(graph, &marks, context))
            .map(Cow::Owned)
    }

    /// For each of `points`, its attributes over their `scales` after each number of rounds.
    /// A round moves a point's attributes halfway to the mean of its neighbours'.
    pub(super) fn smoothed(
        &self,
        graph: Option<&Graph>,
        (scales, depth): (&[f64], usize),
        points: &[u32],
        context: &Context,
    ) -> Result<Vec<f32>> {
        let (width, mut current) = (scales.len(), Cow::Borrowed(self.attributes));
        if width == 0 {
            return Ok(Vec::new());
        }
        self.check_range(scales)?;
        let mut out = memory::zeroed(points.len() * (depth + 1) * width, WHAT)?;
        for round in 0..=depth {
            if let Some(graph) = graph.filter(|_| round > 0) {
                current = Cow::Owned(averaged(graph, &current, context)?);
            }
            for (&point, row) in points.iter().zip(out.chunks_mut((depth + 1) * width)) {
                let values = current[point as usize * width..].iter().zip(scales);
                for (slot, (value, scale)) in row[round * width..].iter_mut().zip(values) {
                    *slot = (value / scale) as f32;
                }
            }
        }
        Ok(out)
    }

    /// Sketches are `f32`, so beside a large offset they would lose all the detail.
    fn check_range(&self, scales: &[f64]) -> Result<()> {
        for (column, scale) in scales.iter().enumerate() {
            let sizes = self.attributes[column..].iter().step_by(scales.len()).map(|a| a.abs());
            let (least, most) = sizes
                .fold((f64::MAX, 0.0_f64), |(low, high), size| (low.min(size), high.max(size)));
            ensure!(
                least / scale <= RANGE.0 && most / scale <= RANGE.1,
                "column {column} of attributes reaches {}, too far from 0 for its attribute_scale \
                 of {}; subtract one offset from that column in all spaces, or raise the scale",
                spelled(most),
                spelled(*scale),
            );
        }
        Ok(())
    }
}

/// The laws of the colours of all rounds, as rising columns and masses that add up to `total`.
pub(super) fn histogram(
    colours: &[Vec<u64>],
    measure: &Measure,
    total: f64,
    context: &Context,
) -> Result<Vec<(i32, f32)>> {
    let mut masses =
        HashMap::<i32, f64>::with_capacity((colours.len() * colours[0].len()).min(4096));
    for round in colours {
        for (point, &colour) in round.iter().enumerate() {
            context.check_at(point)?;
            let column = stretch(colour, COLOUR_COLUMNS) as i32;
            *masses.entry(column).or_default() += measure.mass(point as u32);
        }
    }
    let mut entries = memory::collected(masses.into_iter(), WHAT)?;
    entries.sort_unstable_by_key(|&(column, _)| column);
    let factor = total / entries.iter().map(|(_, mass)| mass).sum::<f64>();
    let scaled = entries.into_iter().map(|(column, mass)| (column, (mass * factor) as f32));
    Ok(scaled.filter(|&(_, mass)| mass > 0.0).collect())
}

fn neighbours(graph: Option<&Graph>, point: usize) -> &[u32] {
    graph.map_or(&[], |graph| graph.neighbours(point as u32))
}

/// One round. Colours are random numbers, so their sum stands for their multiset.
fn refined(graph: Option<&Graph>, colours: &[u64], context: &Context) -> Result<Vec<u64>> {
    let mut next = memory::reserved(colours.len(), WHAT)?;
    for (point, &own) in colours.iter().enumerate() {
        context.check_at(point)?;
        let around = neighbours(graph, point).iter().map(|&other| colours[other as usize]);
        next.push(Key(own).with(around.fold(0, u64::wrapping_add)).0);
    }
    Ok(next)
}

fn averaged(graph: &Graph, attributes: &[f64], context: &Context) -> Result<Vec<f64>> {
    let width = attributes.len() / graph.node_count();
    let mut next = memory::collected(attributes.iter().copied(), WHAT)?;
    for (point, row) in next.chunks_mut(width).enumerate() {
        context.check_at(point)?;
        let (around, own) = (graph.neighbours(point as u32), &attributes[point * width..]);
        let share = 0.5 / around.len() as f64;
        for &other in around {
            let pairs = attributes[other as usize * width..].iter().zip(own);
            row.iter_mut().zip(pairs).for_each(|(slot, (a, b))| *slot += share * a - share * b);
        }
    }
    Ok(next)
}
