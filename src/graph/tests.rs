//! Every search against Floyd–Warshall, on graphs with loops and zero, parallel and tied edges.

use std::sync::Mutex;

use proptest::prelude::*;

use super::search::BucketSearch;
use super::{Graph, Paths, Strategy as Way, UNREACHED, index_nodes};
use crate::kernels::points::pairs;
use crate::runtime::unwatched;

type Edges = Vec<([u32; 2], f64)>;

/// Lengths are multiples of 1/16, so every sum is exact in any order.
fn graphs() -> impl Strategy<Value = (usize, Edges)> {
    (1..70u32, 0..4u32, 1..4usize).prop_flat_map(|(nodes, kind, density)| {
        let lengths = match kind {
            0 => 16..17,
            1 => 0..3,
            _ => 0..200,
        };
        let edge = ([0..nodes, 0..nodes], lengths.prop_map(|n| f64::from(n) / 16.0));
        (Just(nodes as usize), prop::collection::vec(edge, 0..density * nodes as usize))
    })
}

fn floyd_warshall(nodes: usize, edges: &Edges) -> Vec<Vec<f64>> {
    let mut table = vec![vec![f64::INFINITY; nodes]; nodes];
    (0..nodes).for_each(|node| table[node][node] = 0.0);
    for &([a, b], length) in edges {
        let (a, b) = (a as usize, b as usize);
        table[a][b] = table[a][b].min(length);
        table[b][a] = table[a][b];
    }
    for via in 0..nodes {
        for (a, b) in (0..nodes * nodes).map(|cell| (cell / nodes, cell % nodes)) {
            table[a][b] = table[a][b].min(table[a][via] + table[via][b]);
        }
    }
    table
}

fn paths_of(nodes: usize, edges: &Edges, workers: usize) -> Paths {
    let (ends, lengths): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
    unwatched(workers, |c| Paths::new(Graph::new(nodes, &ends, Some(&lengths), c)?, c)).unwrap()
}

proptest! {
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn every_strategy_is_exact((nodes, edges) in graphs(), draws in prop::collection::vec(any::<u32>(), 200)) {
        let (truth, paths) = (floyd_warshall(nodes, &edges), paths_of(nodes, &edges, 1));
        let points: Vec<_> = draws.iter().map(|draw| draw % nodes as u32).collect();
        let expected: Vec<_> = points
            .chunks(5)
            .flat_map(|tuple| pairs(5).map(|(i, j)| truth[tuple[i] as usize][tuple[j] as usize]))
            .map(|distance| distance / paths.graph().unit())
            .collect();
        for way in [Way::Meet, Way::Climb, Way::Rows] {
            let mut found = vec![-1.0; expected.len()];
            unwatched(2, |context| paths.tuples_by(way, &points, 5, &mut found, context)).unwrap();
            prop_assert_eq!(&found, &expected, "{:?}", way);
        }
    }

    #[test]
    fn buckets_are_exact_or_give_up((nodes, edges) in graphs()) {
        let (truth, paths) = (floyd_warshall(nodes, &edges), paths_of(nodes, &edges, 1));
        prop_assume!(paths.graph().is_weighted());
        let mut search = BucketSearch::new(paths.graph()).unwrap();
        for (source, truth) in (0..).zip(&truth) {
            let found = unwatched(1, |context| Ok(search.run(source, context)?.map(<[_]>::to_vec)));
            prop_assert!(found.unwrap().is_none_or(|found| found == *truth));
        }
    }

    /// The three counts reach plain, bit-parallel and swept searches.
    #[test]
    fn rows_are_exact((nodes, edges) in graphs(), count in prop::sample::select(vec![3, 70, 301])) {
        let (truth, paths) = (floyd_warshall(nodes, &edges), paths_of(nodes, &edges, 1));
        let sources: Vec<_> = (0..count).map(|source| source * 7 % nodes as u32).collect();
        let rows = Mutex::new(vec![Vec::new(); sources.len()]);
        let keep = |position: usize, row: &[f64]| {
            rows.lock().unwrap()[position] = row.iter().map(|d| d * paths.graph().unit()).collect();
        };
        unwatched(2, |context| paths.rows(&sources, context, &keep)).unwrap();
        for (row, &source) in rows.into_inner().unwrap().iter().zip(&sources) {
            prop_assert_eq!(row, &truth[source as usize]);
        }
        if let Some(table) = unwatched(2, |context| paths.hop_table(context)).unwrap() {
            let hops = truth.concat().into_iter().map(|d| d / paths.graph().unit());
            prop_assert!(hops.map(|hops| hops.min(UNREACHED.into()) as u8).eq(table));
        }
    }

    #[test]
    fn the_bottleneck_is_the_shortest_length_that_keeps_the_components((nodes, edges) in graphs()) {
        let paths = paths_of(nodes, &edges, 1);
        let count = |limit: f64| {
            let short = edges.iter().copied().filter(|&(_, length)| length <= limit).collect();
            paths_of(nodes, &short, 1).components().sizes().len()
        };
        match unwatched(1, |context| paths.graph().bottleneck(context)).unwrap() {
            Some(longest) => prop_assert!(count(longest) == count(1e9) && count(longest - 0.01) > count(1e9)),
            None => prop_assert_eq!(count(1e9), nodes),
        }
    }
}

#[test]
fn a_graph_is_the_same_on_any_number_of_threads() {
    let draws = crate::random::Key(1).uniforms(0).take(120_000);
    let edge =
        |bits: u64| ([(bits % 900) as u32, ((bits >> 20) % 500) as u32], (bits >> 60) as f64);
    let edges: Edges = draws.map(edge).collect();
    let [one, four] = [1, 4].map(|workers| paths_of(1000, &edges, workers).graph().fingerprint());
    assert_eq!(one, four);
}

#[test]
fn loops_and_parallel_edges_are_dropped() {
    let edges = [[0, 1], [1, 0], [1, 2], [2, 2]];
    let path = unwatched(1, |context| Graph::new(3, &edges, None, context)).unwrap();
    assert_eq!((path.neighbours(1), path.arc_count()), (&[0, 2][..], 4));
}

#[test]
fn names_are_indexed_in_increasing_order() {
    // These reach consecutive names, the bitmap and the hash map.
    for high in [-1, 70, i64::MAX] {
        let indexed = unwatched(1, |context| index_nodes(&[high, -2, high], context));
        assert_eq!(indexed.unwrap(), (vec![-2, high], vec![1, 0, 1]));
    }
}
