//! A space that is ready for queries, and the quantities that belong to it.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use super::ordering::{self, Colouring};
use super::{Geometry, InverseCdf, Law, Lookup, Measure, Space, diameter};
use crate::Result;
use crate::runtime::{Context, cached, lock, memory};

/// The work, in nanoseconds, up to which the mean distance is found exactly.
const EXACT_MEAN_BUDGET: f64 = 1e8;

/// The most points for which a law of real distances is cheap to list.
const LISTED_LAW_LIMIT: usize = 128;

/// Holds on to the fastest form of a [`Space`] for the length of one call.
pub struct View<'a> {
    space: &'a Space,
    geometry: Arc<dyn Geometry>,
    stream: u64,
}

impl<'a> View<'a> {
    pub(super) fn new(space: &'a Space, geometry: Arc<dyn Geometry>, stream: u64) -> Self {
        Self { space, geometry, stream }
    }

    /// The stream that it is sampled on.
    pub fn stream(&self) -> u64 {
        self.stream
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

    /// The largest distance, or past a budget an estimate that is at least half of it.
    pub fn diameter(&self, context: &Context) -> Result<f64> {
        let compute = || match self.geometry.diameter(context)? {
            Some(diameter) => Ok(diameter),
            None => diameter::of_points(self.geometry(), context),
        };
        cached(&self.space.diameter, compute).copied()
    }

    /// Whether it is small enough to have a [canonical order](ordering).
    pub fn is_ordered(&self) -> bool {
        self.geometry.as_lookup().is_some_and(Lookup::can_order)
    }

    /// The mean distance between two independent points, or the `estimate` if that is too dear.
    pub fn mean(&self, context: &Context, estimate: impl FnOnce() -> Result<f64>) -> Result<f64> {
        let compute = || {
            let cost = self.geometry.point_count() as f64 * self.geometry.row_cost();
            if cost > EXACT_MEAN_BUDGET && !self.geometry.as_lookup().is_some_and(Lookup::is_stored)
            {
                return estimate();
            }
            Ok(match self.histogram(context)? {
                Some(law) => average(&law.values, &law.masses, |distance| distance),
                None => {
                    let means = self.row_averages(context, |distance| distance)?;
                    average(&means, &self.measure().masses()?, |mean| mean)
                }
            })
        };
        cached(&self.space.mean, compute).copied()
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

    /// Draws along the [canonical order](ordering), if the space is small enough to have one.
    /// Spaces may share the numbers that they feed to it.
    pub fn canonical_cdf(&self, context: &Context) -> Result<Option<&'a InverseCdf>> {
        let compute = || self.coloured_cdf(Colouring::default(), context);
        cached(&self.space.canonical_cdf, compute).map(Option::as_ref)
    }

    /// [`canonical_cdf`](Self::canonical_cdf) for points that carry features.
    pub fn coloured_cdf(
        &self,
        colouring: Colouring,
        context: &Context,
    ) -> Result<Option<InverseCdf>> {
        let Some(lookup) = self.geometry.as_lookup().filter(|lookup| lookup.can_order()) else {
            return Ok(None);
        };
        let sequence = ordering::canonical(self, lookup, colouring, context)?;
        InverseCdf::new(self.measure(), Some(sequence)).map(Some)
    }

    /// The exact law of the distance between two independent points, if it is cheap.
    pub fn cheap_law(&self, context: &Context) -> Result<Option<Cow<'a, Law>>> {
        if let Some(histogram) = self.histogram(context)? {
            return Ok(Some(Cow::Borrowed(histogram)));
        }
        if self.geometry.as_lookup().is_none() || self.measure().support_len() > LISTED_LAW_LIMIT {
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

fn average(values: &[f64], masses: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    weighted_sum(values, masses, f) / masses.iter().sum::<f64>()
}

/// Σ mass · f(value), in eight independent sums so that it vectorises.
fn weighted_sum(values: &[f64], masses: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    let ((values, last_values), (masses, last_masses)) =
        (values.as_chunks::<8>(), masses.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (values, masses) in values.iter().zip(masses) {
        sums = std::array::from_fn(|lane| sums[lane] + masses[lane] * f(values[lane]));
    }
    let rest = last_values.iter().zip(last_masses).map(|(&value, mass)| mass * f(value));
    sums.into_iter().chain(rest).sum()
}
