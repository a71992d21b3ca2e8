//! All the distances between two lists of sketches, or within one.

use super::{ENTRY_COST, TILE_ROWS, add_distances, block_height};
use crate::Result;
use crate::runtime::Context;
use crate::sketch::{Index, Layout, Rows};

/// The columns in one unit of work. This bounds a thread's scratch, and cuts up long rows.
const SPAN: usize = 1024;

/// The rows are cut into about this many bands for each thread, so that uneven bands even out.
const BANDS_PER_THREAD: usize = 4;

/// A type that distances can be written as.
pub trait Cell: Send {
    /// The nearest value.
    fn of(distance: f64) -> Self;
}

impl Cell for f64 {
    fn of(distance: f64) -> Self {
        distance
    }
}

impl Cell for f32 {
    fn of(distance: f64) -> Self {
        distance as Self
    }
}

/// Writes the distances from each of `xs` to each of `ys`, row after row.
pub fn cdist(
    [xs, ys]: [Rows; 2],
    layout: &Layout,
    out: &mut [impl Cell],
    context: &Context,
) -> Result<()> {
    let columns = ys.dense.len() / layout.width();
    assert_eq!(out.len(), xs.dense.len() / layout.width() * columns);
    fill(xs, ys, layout, out.chunks_mut(columns.max(1)).collect(), context)
}

/// Writes the distances between all pairs of sketches, in the order of SciPy's `pdist`.
pub fn pdist(
    sketches: Rows,
    layout: &Layout,
    mut out: &mut [impl Cell],
    context: &Context,
) -> Result<()> {
    let count = sketches.dense.len() / layout.width();
    assert_eq!(out.len(), count * count.saturating_sub(1) / 2);
    let rows = (1..count).rev().map(|len| out.split_off_mut(..len).unwrap_or_default());
    fill(sketches, sketches, layout, rows.collect(), context)
}

/// A few rows of the result from `top` on, over the span of columns before `end`. The rows of
/// `pdist` get shorter, and a short row holds the last columns of the span.
struct Panel<'a, T> {
    top: usize,
    end: usize,
    rows: Vec<&'a mut [T]>,
}

/// Writes to `out[i]` the distances from row `i` of `xs` to as many of the last of `ys` as fit.
fn fill<T: Cell>(
    xs: Rows,
    ys: Rows,
    layout: &Layout,
    mut out: Vec<&mut [T]>,
    context: &Context,
) -> Result<()> {
    let width = layout.width();
    let work = ENTRY_COST * width as f64 * out.iter().map(|row| row.len() as f64).sum::<f64>();
    let band = out.len() / (BANDS_PER_THREAD * context.workers());
    let height = band.next_multiple_of(TILE_ROWS).clamp(TILE_ROWS, block_height(width));
    let mut panels = Vec::new();
    for (index, rows) in out.chunks_mut(height).enumerate() {
        let mut end = ys.dense.len() / width;
        while !rows[0].is_empty() {
            let parts = rows.iter_mut().map(|row| {
                let start = row.len().saturating_sub(SPAN);
                row.split_off_mut(start..).unwrap_or_default()
            });
            panels.push(Panel { top: index * height, end, rows: parts.collect() });
            end = end.saturating_sub(SPAN);
        }
    }
    let scratch = || Ok(Vec::new());
    context.for_each_with(work, panels.into_iter(), scratch, |sums, panel, context| {
        let Panel { top, end, rows } = panel;
        let (height, span) = (rows.len(), rows[0].len());
        sums.clear();
        sums.resize(height * span, 0.0);
        if !xs.starts.is_empty() {
            let (index, mut found) = (Index::new(xs, top..top + height)?, vec![0.0; height]);
            for column in 0..span {
                context.check_every(64, column)?;
                index.distances(ys.histogram(end - span + column), &mut found);
                sums[column..].iter_mut().step_by(span).zip(&found).for_each(|(sum, &d)| *sum = d);
            }
        }
        let x: Vec<_> = xs.dense.chunks(width).skip(top).take(height).collect();
        let y: Vec<_> = ys.dense.chunks(width).skip(end - span).take(span).collect();
        add_distances(&x, &y, layout, sums, context)?;
        for (row, sums) in rows.into_iter().zip(sums.chunks(span)) {
            let wanted = &sums[span - row.len()..];
            row.iter_mut().zip(wanted).for_each(|(cell, &sum)| *cell = T::of(sum));
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::unwatched;

    #[test]
    fn pdist_adds_up_the_segments_of_each_pair() {
        let layout = Layout { p: 2.0, segments: vec![2, 1] };
        let (vectors, mut out) = ([0.0, 0.0, 0.0, 3.0, 4.0, 1.0, 0.0, 0.0, 2.0], [0.0; 3]);
        unwatched(1, |context| pdist(Rows::dense(&vectors), &layout, &mut out, context)).unwrap();
        assert_eq!(out, [6.0, 2.0, 6.0]);
    }
}
