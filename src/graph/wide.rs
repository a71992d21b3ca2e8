//! Breadth-first search from 64 sources at once, one bit each.
//!
//! A node is visited once for each distinct distance that the sources have to it, so this wins
//! where the diameter is small. Distances must stay below [`UNREACHED`].

use super::Graph;
use crate::Result;
use crate::runtime::{Context, memory};

const WHAT: &str = "a graph search";

/// How many sources are searched at once.
pub const WIDTH: usize = 64;

/// The hop count that stands for "unreachable".
pub const UNREACHED: u8 = u8::MAX;

/// Each bit of the index, as a byte of its own.
const BYTES_OF_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits = 0;
    while bits < 256 {
        let (mut bytes, mut bit) = ([0; 8], 0);
        while bit < 8 {
            bytes[bit] = (bits >> bit & 1) as u8;
            bit += 1;
        }
        table[bits] = u64::from_ne_bytes(bytes);
        bits += 1;
    }
    table
};

pub struct WideSearch<'a> {
    graph: &'a Graph,
    seen: Vec<u64>,
    arriving: Vec<u64>,
    /// The nodes with `arriving` bits. One more slot is scratch.
    touched: Vec<u32>,
    frontier: Vec<(u32, u64)>,
    hops: Vec<[u64; WIDTH / 8]>,
}

impl<'a> WideSearch<'a> {
    pub fn new(graph: &'a Graph) -> Result<Self> {
        let nodes = graph.node_count();
        Ok(Self {
            graph,
            seen: memory::zeroed(nodes, WHAT)?,
            arriving: memory::zeroed(nodes, WHAT)?,
            touched: memory::zeroed(nodes + 1, WHAT)?,
            frontier: memory::reserved(nodes, WHAT)?,
            hops: memory::zeroed(nodes, WHAT)?,
        })
    }

    /// For every node, its hops from each of `sources`.
    pub fn run(&mut self, sources: &[u32], context: &Context) -> Result<&[[u8; WIDTH]]> {
        self.seen.fill(0);
        self.hops.fill([0; WIDTH / 8]);
        self.frontier.clear();
        for (lane, &source) in sources.iter().enumerate() {
            self.seen[source as usize] |= 1 << lane;
            self.frontier.push((source, 1 << lane));
        }
        let mut level = 0;
        while !self.frontier.is_empty() {
            level += 1;
            self.advance(level, context)?;
        }
        let in_use = u64::MAX >> (WIDTH - sources.len());
        for (hops, &seen) in self.hops.iter_mut().zip(&self.seen) {
            if seen != in_use {
                record(hops, !seen, UNREACHED);
            }
        }
        Ok(bytemuck::cast_slice(&self.hops))
    }

    fn advance(&mut self, level: u8, context: &Context) -> Result<()> {
        let (arriving, touched, mut count) = (&mut self.arriving[..], &mut self.touched[..], 0);
        for (step, (node, bits)) in self.frontier.drain(..).enumerate() {
            context.check_at(step)?;
            for &head in self.graph.neighbours(node) {
                touched[count] = head;
                count += usize::from(arriving[head as usize] == 0);
                arriving[head as usize] |= bits;
            }
        }
        let mut settle = |node: u32| {
            let index = node as usize;
            let bits = std::mem::take(&mut arriving[index]) & !self.seen[index];
            if bits != 0 {
                self.seen[index] |= bits;
                self.frontier.push((node, bits));
                record(&mut self.hops[index], bits, level);
            }
        };
        // A big level is taken in node order, which makes this pass and the next one sequential.
        if count > self.graph.node_count() / 4 {
            self.graph.nodes().for_each(settle);
        } else {
            touched[..count].iter().for_each(|&node| settle(node));
        }
        Ok(())
    }
}

/// Writes `level` to the lanes in `bits`, which must still hold zero.
#[inline]
fn record(hops: &mut [u64; WIDTH / 8], bits: u64, level: u8) {
    for (word, byte) in hops.iter_mut().zip(bits.to_le_bytes()) {
        *word |= BYTES_OF_BITS[usize::from(byte)] * u64::from(level);
    }
}
