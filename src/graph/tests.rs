//! Every search against Floyd–Warshall, on graphs with loops and zero, parallel and tied edges. On
//! larger graphs, the searches from many sources against those from one.

use std::sync::Mutex;

use proptest::prelude::*;

use super::{Graph, Paths, Search, Strategy as Way, UNREACHED, index_nodes};
use crate::kernels::points::pairs;
use crate::random::Key;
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

/// What [`Paths::block`] finds, as distances.
fn block(paths: &Paths, sources: &[u32], targets: &[u32], workers: usize) -> Vec<Vec<f64>> {
    let rows = Mutex::new(vec![Vec::new(); sources.len()]);
    let keep = |position: usize, row: &[f64]| {
        rows.lock().unwrap()[position] = row.iter().map(|d| d * paths.graph().unit()).collect();
    };
    unwatched(workers, |context| paths.block(sources, targets, context, &keep)).unwrap();
    rows.into_inner().unwrap()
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
        let targets = [nodes as u32 - 1, 0, 0];
        for (row, &source) in block(&paths, &sources, &targets, 2).iter().zip(&sources) {
            prop_assert_eq!(row, &targets.map(|target| truth[source as usize][target as usize]));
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

/// A grid whose edges are as long as `length` says, given their ends and a number from 0 to 1.
fn grid(rows: u32, columns: u32, length: impl Fn([u32; 2], f64) -> f64) -> Edges {
    let nodes = rows * columns;
    let across = (1..nodes).filter(|node| node % columns > 0).map(|node| [node - 1, node]);
    let down = (columns..nodes).map(|node| [node - columns, node]);
    let draws = across.chain(down).zip(Key(3).uniforms(0));
    draws.map(|(ends, bits)| (ends, length(ends, bits as f64 / u64::MAX as f64))).collect()
}

/// Checks the rows of `count` sources against single searches, which the tests above check, and
/// checks that their block is within `tolerance` of them and the same on any number of threads.
fn check_batches(nodes: u32, edges: &Edges, count: usize, tolerance: f64) {
    let paths = paths_of(nodes as usize, edges, 1);
    let draw = |seed| Key(seed).uniforms(0).map(|bits| (bits % u64::from(nodes)) as u32);
    let sources: Vec<_> = draw(1).take(count - 1).chain([0]).collect();
    let targets: Vec<_> = draw(2).take(200).chain([nodes - 1]).collect();
    let found = block(&paths, &sources, &targets, 1);
    assert!(found == block(&paths, &sources, &targets, 3));
    let check = |position: usize, row: &[f64]| {
        let mut search = Search::new(paths.graph()).unwrap();
        let truth = unwatched(1, |context| search.run(sources[position], context)).unwrap();
        assert!(row == truth);
        for (found, &target) in found[position].iter().zip(&targets) {
            let truth = truth[target as usize];
            assert!(*found == truth || (found / truth - 1.0).abs() <= tolerance, "{found} {truth}");
        }
    };
    unwatched(2, |context| paths.rows(&sources, context, &check)).unwrap();
}

#[test]
fn waves_find_lengths_of_every_scale() {
    let lengths: [fn(f64) -> f64; 6] = [
        |_| 1.0,
        |draw| draw * 1e-30,
        |draw| draw * 1e30,
        |draw| (draw * 3.0).floor(),
        |draw| 1e20_f64.powf(draw),
        // These span more magnitudes than an `f32` can hold.
        |draw| if draw < 0.01 { 1e90 } else { draw * 1e-30 },
    ];
    for length in lengths {
        // A path and some isolated nodes lie apart from the grid.
        let mut edges = grid(50, 60, |_, draw| length(draw));
        edges.extend((3001..3200).map(|node| ([node - 1, node], length(0.5))));
        // From 300 sources on, a hierarchy may take over, which adds lengths in another order.
        for count in [16, 299] {
            check_batches(3300, &edges, count, 1e-5);
        }
    }
}

#[test]
fn long_paths_neither_overflow_nor_drift() {
    for nodes in [3_000, 70_000] {
        check_batches(nodes, &grid(1, nodes, |_, _| 1.0), 16, 0.0);
    }
    let uneven = |[tail, _]: [u32; 2], _| if tail == 0 { 1.0 } else { 0.1 };
    check_batches(70_000, &grid(1, 70_000, uneven), 16, 0.0);
}

/// The graph is few hops across, but its shortest paths wind through all of it.
#[test]
fn a_maze_does_not_drift() {
    const SIDE: u32 = 350;
    let wall = |[tail, head]: [u32; 2], _| {
        let door = if (tail / SIDE).is_multiple_of(2) { SIDE - 1 } else { 0 };
        if head == tail + 1 || tail % SIDE == door { 0.1 } else { 1e6 }
    };
    check_batches(SIDE * SIDE, &grid(SIDE, SIDE, wall), 16, 1e-3);
}

/// A far hub makes a path shallow. Bellman–Ford gives up on it, and with a tail so do the waves.
#[test]
fn searches_that_give_up_are_finished_by_dijkstras_algorithm() {
    let scrambled = |node: u32| node * 1237 % 3000;
    for tail in [0, 40] {
        let mut edges: Edges = (1..3000).map(|n| ([scrambled(n - 1), scrambled(n)], 0.1)).collect();
        edges.extend((0..3000).map(|node| ([node, 3000], 1e6)));
        edges.extend((3000..3000 + tail).map(|node| ([node, node + 1], 1.0)));
        check_batches(3001 + tail, &edges, 70, 1e-4);
    }
}

#[test]
fn strips_are_thin_and_squares_are_not() {
    let is_thin = |rows, columns| {
        let paths = paths_of(6400, &grid(rows, columns, |_, _| 1.0), 1);
        unwatched(1, |context| paths.is_thin(context)).unwrap()
    };
    assert!(is_thin(1, 6400) && is_thin(10, 640) && !is_thin(80, 80));
}

#[test]
fn a_graph_is_the_same_on_any_number_of_threads() {
    let draws = Key(1).uniforms(0).take(120_000);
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
