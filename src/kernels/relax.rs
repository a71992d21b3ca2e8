//! One pass of shortest-path relaxation, for eight sources at once.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::LANES;

/// Arcs in compressed sparse row form.
#[derive(Clone, Copy)]
pub struct Arcs<'a> {
    /// Where each node's arcs start, and last of all their number.
    pub offsets: &'a [u32],
    /// Where each arc leads.
    pub heads: &'a [u32],
    /// How long each arc is.
    pub lengths: &'a [f64],
}

/// Relaxes the arcs of each of `nodes` in turn: its distance falls to that of an arc's head plus
/// the arc's length, if that is less. Returns whether any distance fell.
pub fn relax(
    level: Level,
    arcs: Arcs,
    nodes: Range<usize>,
    distances: &mut [[f64; LANES]],
) -> bool {
    dispatch!(level, simd => relax_all(simd, arcs, nodes, distances))
}

#[simd]
fn relax_all<S: Simd>(
    simd: S,
    arcs: Arcs,
    nodes: Range<usize>,
    distances: &mut [[f64; LANES]],
) -> bool {
    let mut has_changed = false;
    for node in nodes {
        let own = arcs.offsets[node] as usize..arcs.offsets[node + 1] as usize;
        let before = f64x8::load_array_ref(simd, &distances[node]);
        let mut best = before;
        for (&head, &length) in arcs.heads[own.clone()].iter().zip(&arcs.lengths[own]) {
            best = best.min(f64x8::load_array_ref(simd, &distances[head as usize]) + length);
        }
        has_changed |= best.simd_lt(before).any_true();
        distances[node] = best.to_array();
    }
    has_changed
}
