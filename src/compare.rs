//! Distances between many sketches.

use crate::Result;
use crate::kernels::{Level, norms};
use crate::runtime::{Context, memory};
use crate::sketch::Layout;

const WHAT: &str = "the distances between sketches";

/// The rows and the columns of a block, whose slices stay in the L2 cache together.
const BLOCK: (usize, usize) = (64, 32);

/// The columns in one unit of work.
const SPAN: usize = 1024;

/// The distances from each row of `xs` to each row of `ys`, row after row.
pub fn cdist(xs: &[f32], ys: &[f32], layout: &Layout, context: &Context) -> Result<Vec<f64>> {
    let (rows, columns) = (xs.len() / layout.width(), ys.len() / layout.width());
    let mut out = memory::zeroed(rows.saturating_mul(columns), WHAT)?;
    fill(xs, ys, layout, out.chunks_mut(columns.max(1)).collect(), context)?;
    Ok(out)
}

/// The distances between all pairs of rows, in the order of SciPy's `pdist`.
///
/// ```
/// use dmw::{compare::pdist, runtime, sketch::Layout};
/// let layout = Layout { p: 2.0, segments: vec![2, 1] };
/// let vectors = [0.0, 0.0, 0.0, 3.0, 4.0, 1.0, 0.0, 0.0, 2.0];
/// let distances = runtime::unwatched(1, |context| pdist(&vectors, &layout, context));
/// assert_eq!(distances.unwrap(), [6.0, 2.0, 6.0]);
/// ```
pub fn pdist(vectors: &[f32], layout: &Layout, context: &Context) -> Result<Vec<f64>> {
    let count = vectors.len() / layout.width();
    let mut out = memory::zeroed(count.saturating_mul(count.saturating_sub(1)) / 2, WHAT)?;
    let mut rest = &mut out[..];
    let rows = (1..count).rev().map(|len| rest.split_off_mut(..len).unwrap_or_default());
    fill(vectors, vectors, layout, rows.collect(), context)?;
    Ok(out)
}

/// A few rows of the result, over a span of columns. Each row takes the span's last columns.
struct Panel<'a> {
    top: usize,
    end: usize,
    rows: Vec<&'a mut [f64]>,
}

/// Adds to `out[i]` the distances from row `i` of `xs` to as many of the last rows of `ys` as fit.
fn fill(
    xs: &[f32],
    ys: &[f32],
    layout: &Layout,
    mut out: Vec<&mut [f64]>,
    context: &Context,
) -> Result<()> {
    let width = layout.width();
    let work = 0.05 * width as f64 * out.iter().map(|row| row.len() as f64).sum::<f64>();
    // Long vectors get smaller panels, so that a check for Ctrl-C is never far off.
    let height = (out.len() / (4 * context.workers()))
        .min((1 << 20) / width)
        .next_multiple_of(4)
        .clamp(4, BLOCK.0);
    let mut panels = Vec::new();
    for (index, rows) in out.chunks_mut(height).enumerate() {
        let mut end = ys.len() / width;
        while !rows[0].is_empty() {
            let parts = rows.iter_mut().map(|row| {
                let start = row.len().saturating_sub(SPAN);
                row.split_off_mut(start..).unwrap_or_default()
            });
            panels.push(Panel { top: index * height, end, rows: parts.collect() });
            end = end.saturating_sub(SPAN);
        }
    }
    context.for_each(work, panels.into_iter(), |Panel { top, end, mut rows }, context| {
        let (span, mut block) = (rows[0].len(), [0.0; BLOCK.0 * BLOCK.1]);
        for left in (end - span..end).step_by(BLOCK.1) {
            let columns = left..end.min(left + BLOCK.1);
            for run in layout.ranges() {
                context.check()?;
                let x: Vec<_> =
                    (top..top + rows.len()).map(|row| &xs[row * width..][run.clone()]).collect();
                let y: Vec<_> =
                    columns.clone().map(|row| &ys[row * width..][run.clone()]).collect();
                let block = &mut block[..x.len() * y.len()];
                norms::distances(Level::new(), &x, &y, layout.p, block);
                for (row, terms) in rows.iter_mut().zip(block.chunks(y.len())) {
                    let first = end - row.len();
                    let wanted = terms.iter().skip(first.saturating_sub(left));
                    row.iter_mut()
                        .skip(left.saturating_sub(first))
                        .zip(wanted)
                        .for_each(|(sum, term)| *sum += term);
                }
            }
        }
        Ok(())
    })
}
