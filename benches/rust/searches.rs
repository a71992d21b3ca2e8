//! Each search strategy on one core, on the kinds of graph where it wins and where it loses.

mod inputs;

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use dmw::graph::{Paths, Strategy};
use dmw::random::Key;
use dmw::runtime::unwatched;

const NODES: u32 = 22_500;

fn searches(criterion: &mut Criterion) {
    let points: Vec<_> = Key(2).uniforms(0).take(384).map(|bits| bits as u32 % NODES).collect();
    let mut out = vec![0.0; points.len() / 6 * 15];
    for (name, edges) in [
        ("small world", inputs::preferential(NODES, 5)),
        ("grid", inputs::lattice(&[150, 150])),
        ("tree", inputs::preferential(NODES, 1)),
    ] {
        let random: Vec<_> = Key(1).uniforms(0).take(edges.len()).map(|bits| bits as f64).collect();
        for (kind, lengths) in [("hops", None), ("lengths", Some(&random[..]))] {
            let mut group = criterion.benchmark_group(format!("{name}, {kind}"));
            group
                .sample_size(10)
                .bench_function("build", |b| b.iter(|| inputs::graph(&edges, lengths)));
            unwatched(1, |context| {
                let paths = Paths::new(inputs::graph(&edges, lengths), context)?;
                for strategy in [Strategy::Meet, Strategy::Climb, Strategy::Rows] {
                    let id = BenchmarkId::new("64 tuples", format!("{strategy:?}"));
                    group.bench_function(id, |b| {
                        b.iter(|| paths.tuples_by(strategy, &points, 6, &mut out, context))
                    });
                }
                let visit = |_, row: &[f64]| _ = black_box(row);
                group.bench_function("384 rows", |b| {
                    b.iter(|| paths.rows(&points, context, &visit))
                });
                group.bench_function("a block of 384 by 384", |b| {
                    b.iter(|| paths.block(&points, &points, context, &visit))
                });
                Ok(())
            })
            .unwrap();
        }
    }
}

criterion_group!(benches, searches);
criterion_main!(benches);
