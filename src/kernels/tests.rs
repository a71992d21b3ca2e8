//! Every kernel against plain scalar code, at every SIMD level that the CPU has.

use proptest::prelude::*;

use super::points::{Norm, Query};
use super::*;
use crate::random::Key;

fn noise(seed: u64, len: usize) -> Vec<f32> {
    Key(seed).uniforms(0).take(len).map(|bits| (bits as i64 >> 52) as f32 / 2048.0).collect()
}

/// Vectors of `len` entries, rearranged into batches of columns.
fn columns_of(vectors: &[f32], len: usize) -> Vec<Column> {
    let column = |batch: &[f32], entry| {
        std::array::from_fn(|tuple| *batch.get(tuple * len + entry).unwrap_or(&0.0))
    };
    vectors
        .chunks(BATCH * len)
        .flat_map(|batch| (0..len).map(move |entry| column(batch, entry)))
        .collect()
}

/// A tile that holds `values`, row after row.
fn tile_of(level: Level, values: &[f32]) -> Vec<Row> {
    let identity: [_; LANES] = std::array::from_fn(|i| std::array::from_fn(|j| f32::from(i == j)));
    let mut tile = vec![Row::zeroed(); sort::tile_len(values.len() / LANES)];
    project::project(level, &columns_of(values, LANES), LANES, &identity, &mut tile);
    tile
}

fn sorted_column(values: &[f32], lane: usize) -> Vec<f32> {
    let mut column: Vec<_> = values.iter().skip(lane).step_by(LANES).copied().collect();
    column.sort_by(f32::total_cmp);
    column
}

#[test]
fn every_pattern_of_sixteen_zeros_and_ones_is_sorted() {
    for first in (0..1u32 << 16).step_by(LANES) {
        let row = |bit| Row(std::array::from_fn(|lane| ((first + lane as u32) >> bit & 1) as i32));
        let mut tile: Vec<_> = (0..sort::tile_len(16)).map(|bit| row(bit % 16)).collect();
        sort::sort(Level::new(), &mut tile, 16, 1, &|| Ok(())).unwrap();
        assert!((0..LANES).all(|lane| tile.iter().map(|row| row.0[lane]).is_sorted()));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    #[test]
    fn columns_come_out_sorted(seed: u64, count in prop_oneof![1..300usize, 1000..9000usize, Just(4096)]) {
        let values = noise(seed, count * LANES);
        for level in levels() {
            let mut tile = tile_of(level, &values);
            sort::sort(level, &mut tile, count, 1, &|| Ok(())).unwrap();
            let sorted = quantiles::into_values(level, &mut tile[..count]);
            for lane in 0..LANES {
                let column: Vec<_> = sorted.iter().skip(lane).step_by(LANES).copied().collect();
                prop_assert_eq!(column, sorted_column(&values, lane));
            }
        }
    }

    #[test]
    fn shifted_rows_add_both_ends(seed: u64, count in 1..100u32) {
        let (offsets, distances) = (noise(seed, 10 * LANES), noise(!seed, count as usize));
        let (first, second) = offsets.as_chunks::<LANES>().0.split_at(3);
        let pairs: Vec<_> = (0..count).map(|pair| [pair % 3, pair % 7]).collect();
        for level in levels() {
            let mut tile = vec![Row::zeroed(); pairs.len()];
            project::shift(level, &distances, &pairs, [first, second], &mut tile);
            for (index, &value) in quantiles::into_values(level, &mut tile).iter().enumerate() {
                let (pair, lane) = (index / LANES, index % LANES);
                prop_assert_eq!(value, first[pair % 3][lane] + second[pair % 7][lane] + distances[pair]);
            }
        }
    }

    #[test]
    fn block_means_split_rows(
        seed: u64,
        (count, blocks) in prop_oneof![(1..200usize, 1..50usize), (1..40usize).prop_map(|n| (64 * n, n)), Just((1536, 4))],
    ) {
        let values = noise(seed, count * LANES);
        for level in levels() {
            let (mut tile, mut means) = (tile_of(level, &values), vec![0.0; 3 * blocks]);
            sort::sort(level, &mut tile, count, quantiles::grain(count, blocks), &|| Ok(())).unwrap();
            quantiles::block_means(level, &tile[..count], blocks, 2.0, &mut means);
            for (index, &mean) in means.iter().enumerate() {
                let (column, start) = (sorted_column(&values, index / blocks), index % blocks * count);
                let sum: f64 = (start..start + count).map(|unit| f64::from(column[unit / blocks])).sum();
                prop_assert!((f64::from(mean) - 2.0 * sum / count as f64).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn projections_are_dot_products(seed: u64, count in 1..200usize, len in 1..40usize, unused in 0..3usize) {
        let (vectors, directions) = (noise(seed, count * (len + unused)), noise(!seed, len * LANES));
        let directions = directions.as_chunks::<LANES>().0;
        for level in levels() {
            let mut tile = vec![Row::zeroed(); sort::tile_len(count)];
            project::project(level, &columns_of(&vectors, len + unused), len + unused, directions, &mut tile);
            for (index, value) in quantiles::into_values(level, &mut tile[..count]).iter().enumerate() {
                let vector = &vectors[index / LANES * (len + unused)..];
                let dot: f32 = directions.iter().zip(vector).map(|(d, x)| d[index % LANES] * x).sum();
                prop_assert!((value - dot).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn norms_hold_at_any_scale(
        seed: u64,
        (rows, columns, len) in (1..7usize, 1..6usize, prop_oneof![1..40usize, 1020..2100usize]),
        p in prop_oneof![Just(1.0), Just(1.5), Just(2.0), Just(3.0), 1.0..9.0, Just(300.0)],
        scale in prop::sample::select(vec![1e-33f32, 1e-20, 1.0, 1e37]),
    ) {
        let values: Vec<_> = noise(seed, (rows + columns) * len).iter().map(|x| x * scale).collect();
        let vectors: Vec<_> = values.chunks(len).collect();
        let (xs, ys) = vectors.split_at(rows);
        for level in levels() {
            let mut out = vec![0.0; rows * columns];
            norms::distances(level, xs, ys, p, &mut out);
            for (index, &found) in out.iter().enumerate() {
                let (x, y) = (xs[index / columns], ys[index % columns]);
                let gaps: Vec<_> = x.iter().zip(y).map(|(a, b)| f64::from(a - b).abs()).collect();
                let top = gaps.iter().copied().fold(1e-300, f64::max);
                let exact = top * gaps.iter().map(|gap| (gap / top).powf(p)).sum::<f64>().powf(1.0 / p);
                prop_assert!((found - exact).abs() <= 2e-6 * exact, "{found} against {exact}");
                prop_assert_eq!(found, norms::distance(level, y, x, p));
                prop_assert_eq!(norms::distance(level, x, x, p), 0.0);
            }
        }
    }

    #[test]
    fn scrambling_agrees_across_levels(seed: u64) {
        let offsets = std::array::from_fn(|index| (seed >> (index % 32)) as u32);
        let scrambled = |level| {
            let mut points = [0; BATCH];
            scramble::scramble(level, 5, &offsets, seed, &mut points);
            points
        };
        for level in levels() {
            prop_assert_eq!(scrambled(level), scrambled(Level::baseline()));
        }
    }

    #[test]
    fn only_masked_bytes_are_filled(mask: u64) {
        for level in levels() {
            let mut rows = [[7; 64]; 2];
            masked::fill_masked(level, &[(1, mask)], 3, &mut rows);
            prop_assert_eq!(rows, [[7; 64], std::array::from_fn(|bit| if mask >> bit & 1 == 1 { 3 } else { 7 })]);
        }
    }

    #[test]
    fn transport_kernels_follow_their_definitions(seed: u64, p in prop::sample::select(vec![1.0, 1.5, 2.0, 2.5, 3.0])) {
        let values = noise(seed, 96);
        let reals: Vec<_> = values.iter().copied().map(f64::from).collect();
        let (rows, factors) = values.as_chunks::<16>().0.split_at(4);
        for level in levels() {
            let mut costs = [0.0; 47];
            transport::cost_row(level, &reals[..2], &reals[2..], p, &mut costs);
            let exact = ((reals[0] - reals[7]).abs().powf(p) + (reals[1] - reals[54]).abs().powf(p)) / 2.0;
            prop_assert!((costs[5] - exact).abs() < 1e-14);

            let mut sums = [[0.0; 16]; 2];
            transport::sinkhorn_pass(level, rows, factors, &mut sums, &mut |_, product| product);
            let product = |row: usize| (0..32).map(|j| values[32 * row + j] * values[64 + j]).sum::<f32>();
            prop_assert!((sums[1][3] - product(0) * values[19] - product(1) * values[51]).abs() < 1e-5);

            let exponents = rows[0].map(|x| -70.0 * x.abs());
            let mut powers = [exponents];
            transport::exponentiate(level, &mut powers);
            for (power, x) in powers[0].iter().zip(exponents) {
                prop_assert!((power - x.exp()).abs() <= 1e-5 * x.exp() + 1.3e-24);
            }
        }
    }

    #[test]
    fn within_sums_count_pairs_that_share_a_group(seed: u64) {
        let lower: Vec<_> = noise(seed, points::pair_count(170)).into_iter().map(f64::from).collect();
        let labels: Vec<_> = Key(seed).uniforms(0).take(170 * 16).map(|bits| (bits % 3) as f64).collect();
        let (labels, weights) = (labels.as_chunks().0, [1.0, 0.5, 4.0]);
        let exact: [f64; groups::GROUPINGS] = std::array::from_fn(|lane| {
            let shared = points::pairs(170).zip(&lower).filter(|((i, j), _)| labels[*i][lane] == labels[*j][lane]);
            shared.map(|((i, _), entry)| entry * weights[labels[i][lane] as usize]).sum()
        });
        for level in levels() {
            prop_assert_eq!(groups::within_sums(level, &lower, labels, &weights), exact);
        }
    }

    #[test]
    fn point_distances_follow_their_definitions(seed: u64, dimension in 2..30usize) {
        let mut coordinates: Vec<_> = noise(seed, 2 * dimension).into_iter().map(f64::from).collect();
        for point in coordinates.chunks_mut(dimension) {
            let length = point.iter().map(|x| x * x).sum::<f64>().sqrt();
            point.iter_mut().for_each(|x| *x /= length);
        }
        let (a, b) = coordinates.split_at(dimension);
        let gaps = || a.iter().zip(b).map(|(a, b)| (a - b).abs());
        for (norm, exact) in [
            (Norm::Euclidean, gaps().map(|gap| gap * gap).sum::<f64>().sqrt()),
            (Norm::Cityblock, gaps().sum()),
            (Norm::Chebyshev, gaps().fold(0.0, f64::max)),
            (Norm::Angle, a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>().acos()),
        ] {
            for level in levels() {
                let mut row = [1.0; 2];
                points::distances(level, &coordinates, dimension, norm, Query::Row(0), &mut row);
                prop_assert!(row[0] == 0.0 && (row[1] - exact).abs() < 1e-9);
            }
        }
    }
}
