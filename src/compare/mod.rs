//! Distances between many sketches.
//!
//! Every function here gives a pair the same bits, whatever else is in the call.

mod matrix;
mod nearest;

pub use matrix::{Cell, cdist, pdist};
pub use nearest::nearest;

use crate::Result;
use crate::kernels::{Level, norms};
use crate::runtime::Context;
use crate::sketch::Layout;

const WHAT: &str = "the distances between sketches";

/// The rows and the columns of a block, whose slices stay in the L2 cache together.
const BLOCK: (usize, usize) = (64, 32);

/// The rows of a block of vectors this wide. Long vectors get fewer, so that a check for Ctrl-C is
/// never far off.
fn block_height(width: usize) -> usize {
    ((1 << 20) / width).next_multiple_of(4).clamp(4, BLOCK.0)
}

/// Adds the distance from each of `xs` to each of `ys` to its cell of `out`, row after row.
fn add_distances(
    xs: &[&[f32]],
    ys: &[&[f32]],
    layout: &Layout,
    out: &mut [f64],
    context: &Context,
) -> Result<()> {
    let (mut terms, mut x, mut y) = (Vec::new(), Vec::new(), Vec::new());
    for (left, some) in (0..).step_by(BLOCK.1).zip(ys.chunks(BLOCK.1)) {
        terms.resize(xs.len() * some.len(), 0.0);
        for run in layout.ranges() {
            context.check()?;
            for (parts, vectors) in [(&mut x, xs), (&mut y, some)] {
                parts.clear();
                parts.extend(vectors.iter().map(|vector| &vector[run.clone()]));
            }
            norms::distances(Level::new(), &x, &y, layout.p, &mut terms);
            for (row, terms) in out.chunks_mut(ys.len()).zip(terms.chunks(some.len())) {
                row[left..].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
        }
    }
    Ok(())
}
