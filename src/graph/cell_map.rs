//! How the [cells](Cells) of a graph lie to each other: a coarse map for planning searches.

use hashbrown::HashMap;

use super::cells::Cells;
use super::{Graph, Link, Search};
use crate::Result;
use crate::law::{lesser, range};
use crate::runtime::Context;

/// The cells in one unit of parallel work, which then takes about a millisecond.
const CELLS_PER_JOB: usize = 64;

/// The cost of reading one arc in search of borders.
const ARC_COST: f64 = 4.0;

pub struct CellMap {
    pub cells: Cells,
    /// The graph whose nodes are the cells. Two that touch are joined by an edge, whose length is
    /// about proportional to the way from one seed to the other.
    pub quotient: Graph,
    /// No two nodes of a component are more hops apart.
    pub hop_bound: usize,
}

impl CellMap {
    pub fn new(graph: &Graph, context: &Context) -> Result<Self> {
        let cells = Cells::new(graph, &context.part(0.7))?;
        let all: Vec<_> = (0..cells.count() as u32).collect();
        let (work, jobs) = (ARC_COST * graph.arc_count() as f64, all.chunks(CELLS_PER_JOB));
        let found = context.map(work, jobs, |some, _| Ok(borders(&cells, some)))?;
        let (edges, mut lengths): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
        let longest = range(&lengths).1.max(f64::MIN_POSITIVE);
        lengths.iter_mut().for_each(|length| *length /= longest);
        let quotient = Graph::new(cells.count(), &edges, Some(&lengths), context)?;
        let cells_on_a_path = 2 * quotient.depth(usize::MAX, context)? + 1;
        Ok(Self { hop_bound: cells_on_a_path * (2 * cells.radius + 1), cells, quotient })
    }

    /// The positions of `sources`, in an order in which each run of `width` lies close together.
    pub fn cluster(&self, sources: &[u32], width: usize, context: &Context) -> Result<Vec<usize>> {
        let cells: Vec<_> = sources.iter().map(|&node| self.cells.of(node) as usize).collect();
        let mut order = Vec::from_iter(0..sources.len());
        self.bisect(&mut order, &cells, width, &mut Search::new(&self.quotient)?, context)?;
        Ok(order)
    }

    /// Splits some positions between two far-apart ones, at a multiple of `width`, and so on.
    fn bisect(
        &self,
        order: &mut [usize],
        cells: &[usize],
        width: usize,
        search: &mut Search,
        context: &Context,
    ) -> Result<()> {
        if order.len() <= width || order.iter().all(|&at| cells[at] == cells[order[0]]) {
            return Ok(());
        }
        context.check()?;
        let mut keyed: Vec<_> = order.iter().map(|&position| (0.0, position)).collect();
        let mut pole = cells[order[0]];
        // The first search only finds a pole. The key is the difference of the next two.
        for weight in [0.0, 1.0, -1.0] {
            let row = search.run(pole as u32, context)?;
            let distance = |position: usize| row[cells[position]].min(f64::MAX);
            keyed.iter_mut().for_each(|(key, position)| *key += weight * distance(*position));
            let farthest = order.iter().max_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
            pole = farthest.map_or(pole, |&position| cells[position]);
        }
        let half = order.len().div_ceil(width) / 2 * width;
        keyed.select_nth_unstable_by(half, |a, b| {
            a.0.total_cmp(&b.0).then(cells[a.1].cmp(&cells[b.1]))
        });
        order.iter_mut().zip(keyed).for_each(|(slot, (_, position))| *slot = position);
        let (near, far) = order.split_at_mut(half);
        self.bisect(near, cells, width, search, context)?;
        self.bisect(far, cells, width, search, context)
    }
}

/// The edges of the quotient from each of `some` cells to later ones, and their lengths.
fn borders(cells: &Cells, some: &[u32]) -> Vec<([u32; 2], f64)> {
    let (mut borders, mut from_seed, mut exits) = (Vec::new(), Vec::new(), HashMap::new());
    for &cell in some {
        let members = cells.members(cell);
        from_seed.clear();
        from_seed.resize(members.len(), f64::INFINITY);
        from_seed[0] = 0.0;
        for (place, node) in members.clone().enumerate() {
            let here = from_seed[place];
            for Link { head, length } in cells.graph.links(node as u32) {
                let head = head as usize;
                if members.contains(&head) {
                    let there = &mut from_seed[head - members.start];
                    *there = lesser(*there, here + length);
                } else if head >= members.end {
                    // The border runs about midway between the seeds.
                    let best = exits.entry(cells.owners[head]).or_insert(f64::INFINITY);
                    *best = lesser(*best, here + length / 2.0);
                }
            }
        }
        borders.extend(exits.drain().map(|(other, reach)| ([cell, other], reach)));
    }
    borders
}
