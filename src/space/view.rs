//! A space that is ready for queries, and the quantities that belong to it.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use super::diameter::{self, Bounds};
use super::ordering::{self, Colouring, Order};
use super::tail::Tail;
use super::{Geometry, InverseCdf, Law, Lookup, Measure, Space};
use crate::Result;
use crate::law::weighted_sum;
use crate::random::Key;
use crate::runtime::{Context, cached, lock, memory};

/// The work, in nanoseconds, up to which the mean distance is found exactly.
const EXACT_MEAN_BUDGET: f64 = 1e8;

/// The most points for which a law of real distances is cheap to list.
const LISTED_LAW_LIMIT: usize = 128;

/// A way to draw along a [canonical order](ordering). Spaces may share the numbers fed to it.
pub struct Canonical {
    pub cdf: InverseCdf,
    /// Whether the order is proved to be the same for every listing, up to an isometry.
    pub is_invariant: bool,
}

/// The fastest form of a [`Space`], on one stream, for the length of one call.
///
/// What is exact is kept on the space, and so is what stream 0 estimates. Every other stream draws
/// its own estimates, so that their errors show in error bars and cannot bias a test.
pub struct View<'a> {
    space: &'a Space,
    geometry: Arc<dyn Geometry>,
    stream: u64,
    diameter: OnceLock<Bounds>,
    mean: OnceLock<f64>,
    requests: AtomicUsize,
}

impl<'a> View<'a> {
    pub(super) fn new(space: &'a Space, geometry: Arc<dyn Geometry>, stream: u64) -> Self {
        Self {
            space,
            geometry,
            stream,
            diameter: OnceLock::new(),
            mean: OnceLock::new(),
            requests: 0.into(),
        }
    }

    /// The stream that it is sampled on.
    pub fn stream(&self) -> u64 {
        self.stream
    }

    /// How many times this has been called before, which numbers the samples of one sampling.
    pub fn next_request(&self) -> usize {
        self.requests.fetch_add(1, Relaxed)
    }

    /// The space.
    pub fn space(&self) -> &'a Space {
        self.space
    }

    /// Its geometry, or the table that stands in for it.
    pub fn geometry(&self) -> &dyn Geometry {
        &*self.geometry
    }

    /// Its measure.
    pub fn measure(&self) -> &'a Measure {
        &self.space.measure
    }

    /// Whether its distances rest on no estimate.
    pub fn is_exact(&self, context: &Context) -> Result<bool> {
        Ok(self.geometry.gap(context)?.is_none_or(|gap| gap.is_exact || gap.share == 0.0))
    }

    /// The largest distance between two points that have mass.
    pub fn diameter(&self, context: &Context) -> Result<Bounds> {
        diameter::check_size(self.geometry())?;
        let find = |effort| match self.geometry.diameter(self.measure(), effort, context)? {
            Some(bounds) => Ok(bounds),
            None => diameter::of_points(self.geometry(), self.measure(), effort, context),
        };
        let compute = || {
            // A table has no ties to break, and is slow to hash.
            let content =
                if self.is_stored() { Key(0) } else { self.space.fingerprint(context)? };
            let finite = diameter::on_stream(&self.space.diameter, self.stream, content, find)?;
            let gap = self.geometry.gap(context)?.filter(|gap| gap.share > 0.0);
            let (distance, shortfall) = gap.map_or((0.0, 0.0), |gap| (gap.distance, gap.shortfall));
            Ok(Bounds {
                low: finite.low.max(distance),
                high: finite.high.max(distance + shortfall),
            })
        };
        cached(&self.diameter, compute).copied()
    }

    /// Whether [`mean`](Self::mean) is exact.
    pub fn has_exact_mean(&self) -> bool {
        let cost = self.geometry.point_count() as f64 * self.geometry.row_cost();
        cost <= EXACT_MEAN_BUDGET || self.is_stored()
    }

    /// The mean distance between two independent points, or the `estimate` if that is too dear.
    pub fn mean(&self, context: &Context, estimate: impl FnOnce() -> Result<f64>) -> Result<f64> {
        if !self.has_exact_mean() {
            let cell = if self.stream == 0 { &self.space.mean } else { &self.mean };
            return cached(cell, estimate).copied();
        }
        let compute = || {
            if let Some(law) = self.histogram(context)? {
                return Ok(average(&law.values, &law.masses));
            }
            let means = self.row_averages(context, |distance| distance)?;
            Ok(average(&means, &self.measure().masses()?))
        };
        cached(&self.space.mean, compute).copied()
    }

    /// The distances from one point to all.
    pub fn row(&self, source: u32, context: &Context) -> Result<Vec<f64>> {
        let found =
            Mutex::new(memory::reserved(self.geometry.point_count(), "a row of distances")?);
        self.geometry.rows(&[source], context, &|_, row| lock(&found).extend(row))?;
        Ok(std::mem::take(&mut lock(&found)))
    }

    /// Its remote points.
    pub fn tail(&self, context: &Context) -> Result<&'a Tail> {
        cached(&self.space.tail, || Tail::new(self, context))
    }

    fn is_stored(&self) -> bool {
        self.geometry.as_lookup().is_some_and(Lookup::is_stored)
    }

    /// For each point, the mean of `f` of its distance to a random point.
    pub(super) fn row_averages(
        &self,
        context: &Context,
        f: impl Fn(f64) -> f64 + Sync,
    ) -> Result<Vec<f64>> {
        let masses = self.measure().masses()?;
        let total: f64 = masses.iter().sum();
        let averages = Mutex::new(vec![0.0; masses.len()]);
        let sources: Vec<_> = (0..masses.len() as u32).collect();
        self.geometry.rows(&sources, context, &|point, row| {
            let average = weighted_sum(row, &masses, &f) / total;
            lock(&averages)[point] = average;
        })?;
        Ok(std::mem::take(&mut lock(&averages)))
    }

    /// Draws along the points as the caller listed them. Its numbers must be this space's own.
    pub fn listed_cdf(&self) -> Result<&'a InverseCdf> {
        cached(&self.space.listed_cdf, || InverseCdf::new(self.measure(), None))
    }

    /// Draws along the canonical order, if the space is small enough to have one.
    pub fn canonical_cdf(&self, context: &Context) -> Result<Option<&'a InverseCdf>> {
        Ok(self.canonical(context)?.map(|canonical| &canonical.cdf))
    }

    /// Whether it has a canonical order that is proved not to depend on the listing.
    pub fn has_invariant_order(&self, context: &Context) -> Result<bool> {
        Ok(self.canonical(context)?.is_some_and(|canonical| canonical.is_invariant))
    }

    fn canonical(&self, context: &Context) -> Result<Option<&'a Canonical>> {
        let compute = || self.coloured_order(Colouring::default(), context);
        cached(&self.space.canonical, compute).map(Option::as_ref)
    }

    /// The canonical order of points that carry features, if the space is small enough.
    pub fn coloured_order(
        &self,
        colouring: Colouring,
        context: &Context,
    ) -> Result<Option<Canonical>> {
        let Some(lookup) = self.geometry.as_lookup().filter(|lookup| lookup.can_order()) else {
            return Ok(None);
        };
        let Order { points, is_invariant } = ordering::canonical(self, lookup, colouring, context)?;
        Ok(Some(Canonical { cdf: InverseCdf::new(self.measure(), Some(points))?, is_invariant }))
    }

    /// Whether [`cheap_law`](Self::cheap_law) gives a law.
    pub fn has_cheap_law(&self, context: &Context) -> Result<bool> {
        let is_short = self.measure().support_len() <= LISTED_LAW_LIMIT;
        Ok((is_short && self.geometry.as_lookup().is_some()) || self.histogram(context)?.is_some())
    }

    /// The exact law of the distance between two independent points, if it is cheap.
    pub fn cheap_law(&self, context: &Context) -> Result<Option<Cow<'a, Law>>> {
        if let Some(histogram) = self.histogram(context)? {
            return Ok(Some(Cow::Borrowed(histogram)));
        }
        if !self.has_cheap_law(context)? {
            return Ok(None);
        }
        let (support, measure) = (self.measure().support()?, self.measure());
        let count = support.len() * (support.len() - 1) / 2;
        let mut law = Law {
            values: memory::zeroed(count + 1, "a law")?,
            masses: Vec::with_capacity(count + 1),
        };
        if count > 0 {
            self.geometry.tuples(&support, support.len(), &mut law.values[..count], context)?;
        }
        let masses: Vec<_> = support.iter().map(|&point| measure.mass(point)).collect();
        for (later, own) in masses.iter().enumerate() {
            law.masses.extend(masses[..later].iter().map(|other| own * other));
        }
        law.masses.push(masses.iter().map(|mass| mass * mass / 2.0).sum());
        Ok(Some(Cow::Owned(law)))
    }

    fn histogram(&self, context: &Context) -> Result<Option<&'a Law>> {
        let lookup = self.geometry.as_lookup();
        let count = || lookup.map_or(Ok(None), |lookup| lookup.histogram(self.measure(), context));
        cached(&self.space.histogram, count).map(Option::as_ref)
    }
}

fn average(values: &[f64], masses: &[f64]) -> f64 {
    weighted_sum(values, masses, |value| value) / masses.iter().sum::<f64>()
}
