//! A cloud of points with coordinates.

use super::Measure;
use super::geometry::{Geometry, Lookup, look_up_block, look_up_rows, look_up_tuples, visit_rows};
use crate::Result;
use crate::error::{ensure, ensure_magnitude};
use crate::graph::RowVisitor;
use crate::kernels::Level;
use crate::kernels::points::{self, Axes, Norm, Query};
use crate::law::greater;
use crate::random::Key;
use crate::runtime::Context;

/// The most points that get a canonical order. Past it, ordering takes longer than many sketches.
const ORDER_POINT_LIMIT: usize = 1 << 17;

/// The same for their coordinates in all, which each halving of the curve reads again.
const ORDER_COORDINATE_LIMIT: usize = 1 << 24;

/// The most points for which all pairs are read to rank them, under a norm that is not Euclidean.
const EXACT_SPREAD_LIMIT: usize = 512;

/// The most dimensions in which many distances at once beat one distance with many lanes.
const AXIS_LIMIT: usize = 64;

/// Distances are computed from the coordinates when they are needed, and never stored.
pub struct Points {
    coordinates: Vec<f64>,
    dimension: usize,
    norm: Norm,
}

impl Points {
    /// Takes over finite points, one after another. [`Norm::Angle`] needs unit vectors.
    pub fn new(coordinates: Vec<f64>, dimension: usize, norm: Norm) -> Result<Self> {
        ensure!(!coordinates.is_empty(), "points is empty; a space needs at least one point");
        let len = coordinates.len() / dimension;
        ensure!(len <= u32::MAX as usize, "there are {len} points; the limit is {}", u32::MAX);
        ensure_magnitude(extent(coordinates.chunks_exact(dimension)), "the extent of the points")?;
        Ok(Self { coordinates, dimension, norm })
    }

    fn point(&self, index: u32) -> &[f64] {
        &self.coordinates[index as usize * self.dimension..][..self.dimension]
    }

    pub(crate) fn coordinates(&self) -> &[f64] {
        &self.coordinates
    }

    pub(crate) fn norm(&self) -> Norm {
        self.norm
    }
}

/// The most by which any coordinate differs from that of the first point.
fn extent<'a>(mut points: impl Iterator<Item = &'a [f64]>) -> f64 {
    let first = points.next().unwrap_or_default();
    points.fold(0.0, |most, point| {
        point.iter().zip(first).map(|(a, b)| (a - b).abs()).fold(most, greater)
    })
}

impl Geometry for Points {
    fn point_count(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    fn fingerprint(&self, _: &Context) -> Result<Key> {
        Ok(Key(self.dimension as u64).with(self.norm as u64).hashing(&self.coordinates))
    }

    fn row_cost(&self) -> f64 {
        // In nanoseconds: an arc tangent or a square root, and four coordinates at a time.
        let finish = if self.norm == Norm::Angle { 15.0 } else { 1.5 };
        self.point_count() as f64 * (finish + 0.25 * self.dimension as f64)
    }

    fn tuples(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        look_up_tuples(self, points, order, out, context)
    }

    fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        look_up_rows(self, sources, context, visit)
    }

    fn block(
        &self,
        sources: &[u32],
        targets: &[u32],
        context: &Context,
        visit: RowVisitor,
    ) -> Result<()> {
        if self.norm != Norm::Euclidean || self.dimension > AXIS_LIMIT {
            return look_up_block(self, sources, targets, context, visit);
        }
        let extent = 2.0 * extent(sources.iter().chain(targets).map(|&index| self.point(index)));
        let axes =
            Axes::new(targets.iter().map(|&index| self.point(index)), self.dimension, extent);
        visit_rows(self, sources, targets.len(), context, visit, |source, row| {
            axes.row(Level::new(), self.point(source), row);
        })
    }

    fn as_lookup(&self) -> Option<&dyn Lookup> {
        Some(self)
    }
}

impl Lookup for Points {
    fn answer(&self, query: Query, out: &mut [f64]) {
        points::distances(Level::new(), &self.coordinates, self.dimension, self.norm, query, out);
    }

    fn can_order(&self) -> bool {
        self.point_count() <= ORDER_POINT_LIMIT && self.coordinates.len() <= ORDER_COORDINATE_LIMIT
    }

    /// The mean squared Euclidean distance is the squared distance to the centroid plus its mean.
    ///
    /// It also serves large clouds under the other norms, since every isometry of those is a
    /// Euclidean one. Small clouds pay for the true value, and so agree with their own matrices.
    fn spreads(&self, measure: &Measure) -> Option<Vec<f64>> {
        if self.norm != Norm::Euclidean && self.point_count() <= EXACT_SPREAD_LIMIT {
            return None;
        }
        let points = || self.coordinates.chunks_exact(self.dimension);
        let masses = || (0..self.point_count() as u32).map(|point| measure.mass(point));
        // Measuring from one of the points keeps a large offset out of the sums.
        let (origin, total) = (&self.coordinates[..self.dimension], masses().sum::<f64>());
        let mut centroid = vec![0.0; self.dimension];
        for (point, mass) in points().zip(masses()) {
            for ((sum, x), origin) in centroid.iter_mut().zip(point).zip(origin) {
                *sum += mass / total * (x - origin);
            }
        }
        let squared_radius = |point: &[f64]| {
            let gaps =
                point.iter().zip(origin).zip(&centroid).map(|((x, origin), c)| x - origin - c);
            gaps.map(|gap| gap * gap).sum::<f64>()
        };
        let radii: Vec<_> = points().map(squared_radius).collect();
        let mean =
            radii.iter().zip(masses()).map(|(radius, mass)| radius * mass).sum::<f64>() / total;
        Some(radii.into_iter().map(|radius| radius + mean).collect())
    }
}
