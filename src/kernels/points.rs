//! Distances between points, for a batch of pairs.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// The number of pairs in a tuple of `order` points.
pub const fn pair_count(order: usize) -> usize {
    order * (order - 1) / 2
}

/// Where the pair `i < j` stands in a distance vector. The pairs of the first `k` points come
/// first, so the vector of every lower order is a prefix.
pub const fn pair_index(i: usize, j: usize) -> usize {
    pair_count(j) + i
}

/// The pairs of a tuple, in the order of [`pair_index`].
pub fn pairs(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (1..order).flat_map(|j| (0..j).map(move |i| (i, j)))
}

/// The positions in a distance vector of the pairs as `numpy.triu_indices` lists them.
pub fn row_major(order: usize) -> impl Iterator<Item = usize> {
    (0..order).flat_map(move |i| (i + 1..order).map(move |j| pair_index(i, j)))
}

/// A batch of pairs of points.
#[derive(Clone, Copy)]
pub enum Query<'a> {
    /// Every pair within each tuple.
    Tuples {
        /// The tuples, one after another.
        points: &'a [u32],
        /// The points in a tuple.
        order: usize,
    },
    /// From each point of one list to its counterpart in another.
    Pairs(&'a [u32], &'a [u32]),
    /// From one point to each of some others.
    From(u32, &'a [u32]),
    /// From one point to all.
    Row(u32),
}

impl Query<'_> {
    /// Writes `distance` of each pair to `out`.
    #[inline(always)]
    pub fn answer(self, out: &mut [f64], mut distance: impl FnMut(usize, usize) -> f64) {
        match self {
            Self::Tuples { points, order } => {
                let vectors = out.chunks_exact_mut(pair_count(order));
                for (tuple, mut vector) in points.chunks_exact(order).zip(vectors) {
                    for j in 1..order {
                        let run;
                        (run, vector) = vector.split_at_mut(j);
                        for (slot, &point) in run.iter_mut().zip(tuple) {
                            *slot = distance(tuple[j] as usize, point as usize);
                        }
                    }
                }
            }
            Self::Pairs(sources, targets) => {
                for ((slot, &source), &target) in out.iter_mut().zip(sources).zip(targets) {
                    *slot = distance(source as usize, target as usize);
                }
            }
            Self::From(source, targets) => {
                for (slot, &target) in out.iter_mut().zip(targets) {
                    *slot = distance(source as usize, target as usize);
                }
            }
            Self::Row(source) => {
                for (target, slot) in out.iter_mut().enumerate() {
                    *slot = distance(source as usize, target);
                }
            }
        }
    }
}

/// How coordinates turn into a distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Norm {
    /// The ℓ₂ distance.
    Euclidean,
    /// The ℓ₁ distance.
    Cityblock,
    /// The largest difference in any coordinate.
    Chebyshev,
    /// The angle between two unit vectors.
    Angle,
}

/// Answers `query` for points stored one after another, `dimension` coordinates each.
pub fn distances(
    level: Level,
    coordinates: &[f64],
    dimension: usize,
    norm: Norm,
    query: Query,
    out: &mut [f64],
) {
    dispatch!(level, simd => answer(simd, coordinates, dimension, norm, query, out));
}

#[simd]
fn answer<S: Simd>(
    simd: S,
    coordinates: &[f64],
    dimension: usize,
    norm: Norm,
    query: Query,
    out: &mut [f64],
) {
    let point = |index: usize| &coordinates[index * dimension..][..dimension];
    match (norm, dimension) {
        (Norm::Euclidean, 2) => squares_in::<2>(coordinates, query, out),
        (Norm::Euclidean, 3) => squares_in::<3>(coordinates, query, out),
        _ => query.answer(
            out,
            #[inline(always)]
            |a, b| {
                let (a, b) = (point(a), point(b));
                match norm {
                    Norm::Euclidean => fold::<S, SQUARES>(simd, a, b, -1.0),
                    Norm::Cityblock => fold::<S, SUM>(simd, a, b, -1.0),
                    Norm::Chebyshev => fold::<S, LARGEST>(simd, a, b, -1.0),
                    Norm::Angle => {
                        fold::<S, SQUARES>(simd, a, b, -1.0) / fold::<S, SQUARES>(simd, a, b, 1.0)
                    }
                }
            },
        ),
    }
    // The roots are taken in a separate pass, which the compiler can vectorise.
    match norm {
        Norm::Euclidean => out.iter_mut().for_each(|square| *square = square.sqrt()),
        // Unlike the arc cosine of a dot product, this is accurate near 0 and near π.
        Norm::Angle => out.iter_mut().for_each(|ratio| *ratio = 2.0 * ratio.sqrt().atan()),
        Norm::Cityblock | Norm::Chebyshev => {}
    }
}

/// Points that are stored axis after axis, so that the distances to many are found at once.
pub struct Axes {
    /// For each run of points, each of its coordinates.
    runs: Vec<[f64; Self::RUN]>,
    /// A power of two, in whose terms squared distances fit an `f32`.
    unit: f64,
}

impl Axes {
    /// The distances found together, which stay in registers.
    const RUN: usize = 32;

    /// No coordinate of a point or of a source may differ from another by more than `extent`.
    pub fn new<'a>(
        points: impl ExactSizeIterator<Item = &'a [f64]>,
        dimension: usize,
        extent: f64,
    ) -> Self {
        let mut runs = vec![[0.0; Self::RUN]; points.len().div_ceil(Self::RUN) * dimension];
        for (index, point) in points.enumerate() {
            for (run, &coordinate) in runs[index / Self::RUN * dimension..].iter_mut().zip(point) {
                run[index % Self::RUN] = coordinate;
            }
        }
        // The largest square comes close to 2¹²⁰, which leaves the most room below it.
        let bound = extent.max(1e-100) * (dimension as f64).sqrt();
        let unit = (bound.log2().ceil() - 60.0).exp2();
        Self { runs, unit }
    }

    /// Writes the Euclidean distances from `source`, in single precision.
    pub fn row(&self, level: Level, source: &[f64], out: &mut [f64]) {
        dispatch!(level, simd => row_by_axes(simd, self, source, out));
    }
}

#[simd]
fn row_by_axes<S: Simd>(simd: S, axes: &Axes, source: &[f64], out: &mut [f64]) {
    let (unit, scale, half) = (axes.unit, axes.unit.powi(-2), S::f64s::LEN);
    let mut last = [0.0; Axes::RUN];
    let (body, rest) = out.as_chunks_mut::<{ Axes::RUN }>();
    for (out, runs) in body.iter_mut().chain([&mut last]).zip(axes.runs.chunks_exact(source.len()))
    {
        let mut squares = [0.0; Axes::RUN];
        for (run, &own) in runs.iter().zip(source) {
            for (squares, run) in squares.chunks_exact_mut(half).zip(run.chunks_exact(half)) {
                let gaps = S::f64s::from_slice(simd, run) - own;
                gaps.mul_add(gaps, S::f64s::from_slice(simd, squares)).store_slice(squares);
            }
        }
        for (out, squares) in out.chunks_exact_mut(2 * half).zip(squares.chunks_exact(2 * half)) {
            let low = S::f64s::from_slice(simd, &squares[..half]) * scale;
            let high = S::f64s::from_slice(simd, &squares[half..]) * scale;
            let (low, high) = low.narrow(high).sqrt().widen();
            (low * unit).store_slice(&mut out[..half]);
            (high * unit).store_slice(&mut out[half..]);
        }
    }
    rest.copy_from_slice(&last[..rest.len()]);
}

/// Squared Euclidean distances, in a dimension known at compile time.
#[inline(always)]
fn squares_in<const DIMENSION: usize>(coordinates: &[f64], query: Query, out: &mut [f64]) {
    let points = coordinates.as_chunks::<DIMENSION>().0;
    query.answer(
        out,
        #[inline(always)]
        |a, b| points[a].iter().zip(&points[b]).map(|(a, b)| (a - b) * (a - b)).sum(),
    );
}

// These are the reductions of `fold`. They are integers because an enum cannot be a const generic.
const SQUARES: u8 = 0;
const SUM: u8 = 1;
const LARGEST: u8 = 2;

/// Reduces the magnitudes of the entries of `a + sign·b`.
#[inline(always)]
fn fold<S: Simd, const HOW: u8>(simd: S, a: &[f64], b: &[f64], sign: f64) -> f64 {
    let ((a_body, a_rest), (b_body, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut total = 0.0;
    if !a_body.is_empty() {
        let mut totals = f64x8::splat(simd, 0.0);
        for (a, b) in a_body.iter().zip(b_body) {
            let entries = f64x8::load_array_ref(simd, a) + f64x8::load_array_ref(simd, b) * sign;
            totals = match HOW {
                SQUARES => totals + entries * entries,
                SUM => totals + entries.abs(),
                _ => totals.max(entries.abs()),
            };
        }
        total = if HOW == LARGEST { totals.reduce_max() } else { totals.reduce_sum() };
    }
    for (a, b) in a_rest.iter().zip(b_rest) {
        let entry = a + b * sign;
        total = match HOW {
            SQUARES => total + entry * entry,
            SUM => total + entry.abs(),
            _ => entry.abs().max(total),
        };
    }
    total
}
