//! Metric measure spaces: a [`Geometry`] and a [`Measure`].

pub mod diameter;
mod geometry;
mod measure;
mod network;
mod oracle;
pub mod ordering;
mod points;
mod symmetry;
mod table;
mod view;

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

pub use geometry::{Geometry, Lookup, RowVisitor, pair_cost};
pub use measure::{Measure, Urn, stretch};
pub use network::Network;
pub use oracle::{Callback, Oracle};
pub use points::Points;
pub use symmetry::symmetrize;
pub use table::Table;
pub use view::View;

use crate::Result;
use crate::graph::Graph;
use crate::random::Key;
use crate::runtime::{Context, Task, cached};

/// The memory that all spaces together may hold in tables built for them. Past it, a table lasts
/// for one call.
const KEPT_TABLE_BUDGET: usize = 256 << 20;

static KEPT_TABLE_BYTES: AtomicUsize = AtomicUsize::new(0);

/// A space, and what has been worked out about it so far. It never changes in any visible way.
pub struct Space {
    geometry: Arc<dyn Geometry>,
    measure: Measure,
    table: OnceLock<KeptTable>,
    fingerprint: OnceLock<Key>,
    diameter: OnceLock<f64>,
    mean: OnceLock<f64>,
    is_ordered: OnceLock<()>,
    listed_urn: OnceLock<Urn>,
    canonical_urn: OnceLock<Option<Urn>>,
    histogram: OnceLock<Option<Law>>,
}

/// A weighted law on the line, in no particular order.
#[derive(Clone, Default)]
pub struct Law {
    /// Where the atoms are.
    pub values: Vec<f64>,
    /// Their relative masses.
    pub masses: Vec<f64>,
}

struct KeptTable(Arc<Table>);

impl KeptTable {
    fn within_budget(table: &Arc<Table>) -> Option<Self> {
        let claim =
            |held: usize| Some(held + table.bytes()).filter(|&sum| sum <= KEPT_TABLE_BUDGET);
        KEPT_TABLE_BYTES.fetch_update(Relaxed, Relaxed, claim).ok().map(|_| Self(table.clone()))
    }
}

impl Drop for KeptTable {
    fn drop(&mut self) {
        KEPT_TABLE_BYTES.fetch_sub(self.0.bytes(), Relaxed);
    }
}

impl Space {
    /// Puts `masses`, or else the uniform measure, on a geometry.
    pub fn new(geometry: impl Geometry, masses: Option<&[f64]>) -> Result<Self> {
        Ok(Self {
            measure: Measure::new(geometry.point_count(), masses)?,
            geometry: Arc::new(geometry),
            table: OnceLock::new(),
            fingerprint: OnceLock::new(),
            diameter: OnceLock::new(),
            mean: OnceLock::new(),
            is_ordered: OnceLock::new(),
            listed_urn: OnceLock::new(),
            canonical_urn: OnceLock::new(),
            histogram: OnceLock::new(),
        })
    }

    /// The geometry as it was given.
    pub fn geometry(&self) -> &dyn Geometry {
        &*self.geometry
    }

    /// The graph whose paths give the distances, if there is one.
    pub fn graph(&self) -> Option<&Graph> {
        let network: Option<&Network> = (self.geometry() as &dyn Any).downcast_ref();
        network.map(|network| network.paths().graph())
    }

    /// The measure.
    pub fn measure(&self) -> &Measure {
        &self.measure
    }

    /// Readies the space for many queries, by tabulating it if it is small and slow.
    pub fn view(&self, context: &Context) -> Result<View<'_>> {
        if let Some(kept) = self.table.get() {
            return Ok(View::new(self, kept.0.clone()));
        }
        let Some(table) = self.geometry.tabulate(context)?.map(Arc::new) else {
            return Ok(View::new(self, self.geometry.clone()));
        };
        if let Some(kept) = KeptTable::within_budget(&table) {
            self.table.get_or_init(|| kept);
        }
        Ok(View::new(self, table))
    }

    /// The largest distance between two points, with or without mass. See [`Geometry::diameter`].
    pub fn diameter(&self, context: &Context) -> Result<f64> {
        self.diameter
            .get()
            .map_or_else(|| self.view(context)?.diameter(context), |&known| Ok(known))
    }

    /// Whether it has been given a canonical order.
    pub fn is_ordered(&self) -> bool {
        self.is_ordered.get().is_some()
    }

    /// A hash of the geometry and the measure.
    pub fn fingerprint(&self, context: &Context) -> Result<Key> {
        let masses = self.measure.uneven().unwrap_or_default();
        cached(&self.fingerprint, || Ok(self.geometry.fingerprint(context)?.hashing(masses)))
            .copied()
    }

    /// The rough cost in nanoseconds of whatever the space needs before it can be sampled.
    fn setup_work(&self) -> f64 {
        let is_fast = self.table.get().is_some() || self.geometry.as_lookup().is_some();
        let is_known = self.canonical_urn.get().is_some() || self.fingerprint.get().is_some();
        let rows = if is_fast && is_known { 0 } else { self.geometry.point_count().min(300) };
        rows as f64 * self.geometry.row_cost()
    }
}

/// The results of `body` on each space and the item beside it, scheduled by cost. `work` is the
/// cost of a space once it is ready. An error names the position of its space.
pub fn map_spaces<'a, T: Send, U: Send>(
    jobs: impl Iterator<Item = (&'a Space, T)>,
    work: impl Fn(&Space) -> f64,
    context: &Context,
    body: impl Fn(&'a Space, T, &Context) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let tasks = jobs.enumerate().map(|(index, (space, item))| Task {
        item: (index, space, item),
        work: work(space) + space.setup_work(),
        pinned: space.geometry.is_foreign(),
    });
    context.schedule(tasks.collect(), |(index, space, item), context| {
        body(space, item, context).map_err(|error| error.in_item(index))
    })
}
