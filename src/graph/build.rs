//! From a list of edges to a [`Graph`].

use std::ops::Range;

use super::Graph;
use crate::error::{ensure, ensure_magnitude, ensure_non_negative};
use crate::runtime::{Context, memory};
use crate::{Result, law};

const WHAT: &str = "the graph";

/// The cost of placing and sorting one arc.
const ARC_COST: f64 = 20.0;

/// Every shard reads the whole list of edges, so a graph gets one more only for this many arcs.
const ARCS_PER_SHARD: usize = 50_000;

/// The adjacency lists of a range of nodes, which one thread fills and sorts.
struct Shard<'a> {
    nodes: Range<u32>,
    /// For each list, its start within this shard before `fill`, and its end afterwards.
    cursors: &'a mut [u32],
    heads: &'a mut [u32],
    lengths: &'a mut [f64],
}

impl Graph {
    /// The graph on `0..nodes`. Loops are ignored, and parallel edges keep the shortest.
    pub fn new(
        nodes: usize,
        edges: &[[u32; 2]],
        lengths: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        validate(nodes, edges, lengths)?;
        let mut offsets = count_arcs(nodes, edges, context)?;
        let arcs = offsets[nodes] as usize;
        let mut heads = memory::zeroed(arcs, WHAT)?;
        let mut arc_lengths = memory::zeroed(if lengths.is_some() { arcs } else { 0 }, WHAT)?;

        let work = ARC_COST * arcs as f64;
        let count = context.workers().min(1 + arcs / ARCS_PER_SHARD);
        let shards = split(&mut offsets, &mut heads, &mut arc_lengths, count);
        let extents = context.map(work, shards.into_iter(), |mut shard, context| {
            shard.fill(edges, lengths, context)?;
            let kept = shard.sort_and_dedup(context)?;
            Ok((shard.nodes, shard.heads.len(), kept))
        })?;

        // Close the gaps that dropped parallel edges left between the shards.
        let (mut read, mut write) = (0, 0);
        for (shard_nodes, size, kept) in extents {
            heads.copy_within(read..read + kept, write);
            if lengths.is_some() {
                arc_lengths.copy_within(read..read + kept, write);
            }
            shard_nodes.for_each(|node| offsets[node as usize] += write as u32);
            (read, write) = (read + size, write + kept);
        }
        // The offsets are now the ends of the lists, and each end is the start of the next list.
        offsets.copy_within(..nodes, 1);
        offsets[0] = 0;
        heads.truncate(write);
        arc_lengths.truncate(write);

        let (shortest, longest) = law::range(&arc_lengths);
        ensure_magnitude(longest.max(0.0), "the longest edge")?;
        let mut unit = 1.0;
        if shortest == longest && longest > 0.0 {
            unit = longest;
            arc_lengths.clear();
        }
        heads.shrink_to_fit();
        arc_lengths.shrink_to_fit();
        Ok(Self { offsets, heads, lengths: arc_lengths, unit })
    }
}

fn validate(nodes: usize, edges: &[[u32; 2]], lengths: Option<&[f64]>) -> Result<()> {
    const LIMIT: usize = i32::MAX as usize;
    ensure!(nodes > 0, "the graph has no nodes; a space needs at least one point");
    ensure!(
        nodes <= LIMIT && edges.len() <= LIMIT,
        "the graph has {nodes} nodes and {} edges; the limit is {LIMIT} of each",
        edges.len()
    );
    if let Some(lengths) = lengths {
        let (found, expected) = (lengths.len(), edges.len());
        ensure!(found == expected, "lengths has {found} values for {expected} edges");
        ensure_non_negative(lengths, "lengths", |edge| format!("lengths[{edge}]"))?;
    }
    Ok(())
}

/// Where each node's list starts, and last of all the number of arcs.
fn count_arcs(nodes: usize, edges: &[[u32; 2]], context: &Context) -> Result<Vec<u32>> {
    let mut offsets = memory::zeroed::<u32>(nodes + 1, WHAT)?;
    for (index, &[a, b]) in edges.iter().enumerate() {
        context.check_at(index)?;
        let last = a.max(b) as usize;
        ensure!(last < nodes, "edges[{index}] names node {last}, but there are {nodes} nodes");
        // A loop adds no arcs. Adding 0 for it keeps this hot loop free of a branch.
        offsets[a as usize] += u32::from(a != b);
        offsets[b as usize] += u32::from(a != b);
    }
    let mut total = 0;
    for offset in &mut offsets {
        (*offset, total) = (total, total + *offset);
    }
    Ok(offsets)
}

/// Cuts the arrays into `count` shards with about as many arcs each.
fn split<'a>(
    mut offsets: &'a mut [u32],
    mut heads: &'a mut [u32],
    mut lengths: &'a mut [f64],
    count: usize,
) -> Vec<Shard<'a>> {
    let (mut first, mut shards) = (0, Vec::new());
    for left in (1..=count).rev() {
        let (start, nodes_left) = (offsets[0], offsets.len() - 1);
        let goal = start + (heads.len() / left) as u32;
        let nodes = offsets[..nodes_left].partition_point(|&offset| offset <= goal);
        let arcs = (offsets[nodes] - start) as usize;
        let cursors = offsets.split_off_mut(..nodes).unwrap_or_default();
        cursors.iter_mut().for_each(|cursor| *cursor -= start);
        shards.push(Shard {
            nodes: first..first + nodes as u32,
            cursors,
            heads: heads.split_off_mut(..arcs).unwrap_or_default(),
            lengths: lengths.split_off_mut(..arcs).unwrap_or_default(),
        });
        first += nodes as u32;
    }
    shards
}

impl Shard<'_> {
    /// Copies the arcs that start in this shard into their lists.
    fn fill(
        &mut self,
        edges: &[[u32; 2]],
        lengths: Option<&[f64]>,
        context: &Context,
    ) -> Result<()> {
        /// The arcs of this many edges fit in the L1 cache.
        const BATCH: usize = 256;
        // Whether an arc belongs to this shard is hard to predict, so arcs are picked out without a
        // branch: each is written to `own`, and `count` advances only if it belongs.
        let mut own = [[0; 3]; 2 * BATCH + 1];
        for (batch, edges) in edges.chunks(BATCH).enumerate() {
            context.check_at(batch)?;
            let mut count = 0;
            for (&[a, b], edge) in edges.iter().zip((batch * BATCH) as u32..) {
                for (tail, head) in [(a, b), (b, a)] {
                    let local = tail.wrapping_sub(self.nodes.start);
                    own[count] = [local, head, edge];
                    count += usize::from(((local as usize) < self.cursors.len()) & (a != b));
                }
            }
            for &[local, head, edge] in &own[..count] {
                let cursor = &mut self.cursors[local as usize];
                self.heads[*cursor as usize] = head;
                if let Some(lengths) = lengths {
                    // Adding zero turns -0.0 into 0.0, whose bits order and hash as they should.
                    self.lengths[*cursor as usize] = lengths[edge as usize] + 0.0;
                }
                *cursor += 1;
            }
        }
        Ok(())
    }

    /// Sorts each list and drops its repeats. Returns how many arcs are left, packed at the front.
    fn sort_and_dedup(&mut self, context: &Context) -> Result<usize> {
        let (mut start, mut kept, mut links) = (0, 0, Vec::new());
        for (node, cursor) in self.cursors.iter_mut().enumerate() {
            context.check_at(node)?;
            let arcs = start..*cursor as usize;
            start = arcs.end;
            if self.lengths.is_empty() {
                self.heads[arcs.clone()].sort_unstable();
                let mut previous = u32::MAX;
                for arc in arcs {
                    let head = self.heads[arc];
                    // This keeps the head unless it is a repeat, without a branch.
                    self.heads[kept] = head;
                    kept += usize::from(head != previous);
                    previous = head;
                }
            } else {
                // Sorting by head and then by length puts the shortest parallel arc first.
                links.clear();
                links.extend(arcs.map(|arc| (self.heads[arc], self.lengths[arc].to_bits())));
                links.sort_unstable();
                links.dedup_by_key(|&mut (head, _)| head);
                links.sort_by_key(|&(_, length)| length);
                for &(head, length) in &links {
                    (self.heads[kept], self.lengths[kept]) = (head, f64::from_bits(length));
                    kept += 1;
                }
            }
            *cursor = kept as u32;
        }
        Ok(kept)
    }
}
