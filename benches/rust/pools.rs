//! The error of tuples drawn from pools, against that of independent tuples.
//!
//! Pools are forced on graphs small enough to know the truth. The error is the mean gap between the
//! block means of projected distance vectors and those of 262,144 independent tuples.

mod inputs;

use std::sync::Arc;

use dmw::graph::Paths;
use dmw::kernels::points::pair_count;
use dmw::random::Key;
use dmw::runtime::{self, Context};
use dmw::sample::{self, Sampling, pools};
use dmw::space::{Geometry, Network, Space, Table, Unreachable};

const ORDERS: [usize; 4] = [2, 3, 4, 6];
const SEEDS: u64 = 40;

/// For each order, 32 block means along each of 16 fixed directions.
fn summary(vectors: &[f64]) -> [Vec<f64>; 4] {
    ORDERS.map(|order| {
        let along = |direction: u64| {
            let uniforms = Key(direction).uniforms(0).take(pair_count(order));
            let direction: Vec<_> =
                uniforms.map(|bits| bits as i64 as f64 / i64::MAX as f64).collect();
            let dot = |vector: &[f64]| vector.iter().zip(&direction).map(|(x, y)| x * y).sum();
            let mut values: Vec<f64> = vectors.chunks(pair_count(6)).map(dot).collect();
            values.sort_unstable_by(f64::total_cmp);
            let blocks = values.chunks(values.len() / 32);
            blocks.map(|block| block.iter().sum::<f64>() / block.len() as f64).collect::<Vec<_>>()
        };
        (0..16).flat_map(along).collect()
    })
}

fn error_ratios(space: &Space, count: usize, context: &Context) -> dmw::Result<[f64; 4]> {
    let view = space.on_stream(0).view(context)?;
    let sampling = |seed| Sampling { balanced: false, seed, stream: 0 };
    let truth = summary(&sample::tuples(&view, sampling(SEEDS), 1 << 18, 6, context)?.distances);
    let mut errors = [[0.0; 4]; 2];
    for seed in 0..SEEDS {
        for (draw, errors) in [pools::tuples, sample::tuples].iter().zip(&mut errors) {
            let found = summary(&draw(&view, sampling(seed), count, 6, context)?.distances);
            for (error, (found, truth)) in errors.iter_mut().zip(found.iter().zip(&truth)) {
                *error += found.iter().zip(truth).map(|(a, b)| (a - b).abs()).sum::<f64>();
            }
        }
    }
    Ok(std::array::from_fn(|order| errors[0][order] / errors[1][order]))
}

fn main() -> dmw::Result<()> {
    let tailed = (4000..4040).map(|node| [node - 1, node]);
    let remote = (4032..4044).map(|node| [node - 1, node]);
    let graphs = [
        ("square grid", inputs::lattice(&[64, 64])),
        ("cubic grid", inputs::lattice(&[16, 16, 16])),
        ("4-D grid", inputs::lattice(&[8, 8, 8, 8])),
        ("6-D grid", inputs::lattice(&[4; 6])),
        ("path", inputs::lattice(&[4000])),
        ("tree", inputs::preferential(4000, 1)),
        ("preferential attachment", inputs::preferential(4000, 3)),
        ("the same with a tail", inputs::preferential(4000, 3).into_iter().chain(tailed).collect()),
        ("grid, 0.3% of it remote", inputs::lattice(&[64, 63]).into_iter().chain(remote).collect()),
        ("200 paths", inputs::lattice(&[4000]).into_iter().filter(|[_, b]| b % 20 > 0).collect()),
    ];
    println!("error of pooled tuples over independent ones, at orders {ORDERS:?} (target 1.5)");
    runtime::unwatched(runtime::default_workers(), |context| {
        for (name, edges) in graphs {
            let length =
                |&[_, b]: &[u32; 2]| if name.ends_with("remote") && b >= 4032 { 50.0 } else { 1.0 };
            let lengths: Vec<_> = edges.iter().map(length).collect();
            let paths = Paths::new(inputs::graph(&edges, Some(&lengths)), context)?;
            let table = Network::new(Arc::new(paths), Unreachable::Far, None)?.matrix(context)?;
            let space = Space::new(
                Arc::new(Table::from_square(&table, table.len().isqrt(), context)?),
                None,
            )?;
            for count in [256, 2048] {
                println!("{name:<24} K={count:<5} {:.2?}", error_ratios(&space, count, context)?);
            }
        }
        Ok(())
    })
}
