//! The inner loops on one core, at every SIMD level that the CPU has.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use dmw::kernels::points::{Norm, pair_count};
use dmw::kernels::project::{Batches, project};
use dmw::kernels::tile::Shape;
use dmw::kernels::{Level, levels, narrow, norms, quantiles, sort, width};
use dmw::random::Key;
use dmw::runtime::{Scratch, unwatched};
use dmw::sample::{Sample, Sampling};
use dmw::space::{Geometry, Points, Space, Table};

fn noise(len: usize) -> Vec<f32> {
    Key(0).uniforms(0).take(len).map(|bits| (bits >> 40) as f32 / (1 << 24) as f32).collect()
}

fn id(level: Level, size: impl std::fmt::Display) -> BenchmarkId {
    BenchmarkId::new(format!("{level:?}").split('(').next().unwrap_or_default(), size)
}

/// Cycles a second, to hold the other rates against: each link of this chain takes one.
fn clock(criterion: &mut Criterion) {
    const STEPS: u64 = 1 << 16;
    let mut group = criterion.benchmark_group("clock");
    group.throughput(Throughput::Elements(2 * STEPS));
    let (a, b) = black_box((0x9e37_79b9_u64, 0x7f4a_7c15));
    group.bench_function("cycles", |bench| {
        bench.iter(|| (0..STEPS).fold(black_box(1_u64), |x, _| x.wrapping_add(a) ^ b))
    });
}

/// A network does the same work on any input, so one tile is sorted again and again.
fn sorting(criterion: &mut Criterion) {
    let (mut group, mut scratch) = (criterion.benchmark_group("sort"), Scratch::default());
    for count in [128, 2048, 3000, 32_768, 262_144] {
        for level in levels() {
            let shape = Shape::side_by_side(level, count);
            let tile = scratch.take(shape.size(), "a tile").unwrap();
            group.throughput(Throughput::Elements((count * shape.lists()) as u64));
            group.bench_function(id(level, count), |b| {
                b.iter(|| sort::sort(shape, black_box(tile), &|| Ok(())))
            });
        }
        let values = noise(count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("sort_unstable", count), |b| {
            b.iter(|| black_box(values.clone()).sort_unstable_by(f32::total_cmp));
        });
    }
}

fn projection(criterion: &mut Criterion) {
    let (mut group, mut scratch) = (criterion.benchmark_group("project"), Scratch::default());
    for stride in [3, 6, 16].map(pair_count) {
        let columns = noise(2048 * stride);
        let batches = Batches { columns: columns.as_chunks().0, stride };
        for level in levels() {
            let (shape, directions) =
                (Shape::side_by_side(level, 2048), noise(width(level) * stride));
            let tile = scratch.take(shape.size(), "a tile").unwrap();
            group.throughput(Throughput::Elements((shape.size() * stride) as u64));
            group.bench_function(id(level, stride), |b| {
                b.iter(|| project(shape, batches, &directions, black_box(tile)))
            });
        }
    }
}

/// From distance vectors of order 4 to 32 block means, with wide keys and with narrow ones.
fn block_means(criterion: &mut Criterion) {
    let (mut group, mut scratch) = (criterion.benchmark_group("block means"), Scratch::default());
    let (count, stride, blocks) = (2048, pair_count(4), 32);
    let columns = noise(count * stride);
    let batches = Batches { columns: columns.as_chunks().0, stride };
    for level in levels() {
        let (shape, directions) = (Shape::side_by_side(level, count), noise(width(level) * stride));
        let tile = scratch.take(shape.size(), "a tile").unwrap();
        let mut out = vec![0.0; 2 * shape.lists() * blocks];
        group.throughput(Throughput::Elements(2 * shape.size() as u64));
        group.bench_function(id(level, "wide"), |b| {
            b.iter(|| {
                out.chunks_mut(shape.lists() * blocks).try_for_each(|out| {
                    project(shape, batches, &directions, tile);
                    quantiles::block_means(shape, tile, blocks, 1.0, out, &|| Ok(()))
                })
            })
        });
        let sample = narrow::Roundable::new(level, batches, count, stride, blocks).unwrap();
        let projections = narrow::Projections { level, sample, directions: [&directions; 2] };
        group.bench_function(id(level, "narrow"), |b| {
            b.iter(|| narrow::block_means(projections, tile, blocks, 1.0, &mut out))
        });
    }
}

fn norm_tiles(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("norms");
    let values = noise(96 * 1024);
    let vectors: Vec<_> = values.chunks(1024).collect();
    let ((xs, ys), mut out) = (vectors.split_at(64), vec![0.0; 64 * 32]);
    group.throughput(Throughput::Elements(64 * 32 * 1024));
    for p in [1.0, 2.0, 1.5, 1.7] {
        for level in levels() {
            group.bench_function(id(level, p), |b| {
                b.iter(|| norms::distances(level, xs, ys, p, black_box(&mut out)))
            });
        }
    }
}

fn sampling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sample");
    group.throughput(Throughput::Elements(2048 * 15));
    unwatched(1, |context| {
        let points =
            Points::new(noise(3000).into_iter().map(f64::from).collect(), 3, Norm::Euclidean)?;
        let table = Table::from_square(&points.matrix(context)?, 1000, context)?;
        for (name, space) in [
            ("points", Space::new(Arc::new(points), None)?),
            ("table", Space::new(Arc::new(table), None)?),
        ] {
            let view = space.on_stream(0).view(context)?;
            for (kind, balanced) in [("iid", false), ("balanced", true)] {
                let sampling = Sampling { balanced, seed: 0, stream: 0 };
                group.bench_function(BenchmarkId::new(name, kind), |b| {
                    b.iter(|| Sample::draw(&view, sampling, 2048, 6, 1.0, context))
                });
            }
        }
        Ok(())
    })
    .unwrap();
}

criterion_group!(benches, clock, sorting, projection, block_means, norm_tiles, sampling);
criterion_main!(benches);
