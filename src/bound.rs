//! A certified lower bound on the Gromov–Wasserstein distance.

use std::sync::Mutex;

use crate::Result;
use crate::error::ensure;
use crate::law::{self, Atom, PowerSum};
use crate::runtime::{Context, lock, memory};
use crate::sample::Normalize;
use crate::sketch::exact_profile;
use crate::space::{EXACT_GAP_LIMIT, Space, on_both};

/// The most points in a space. All their distances are held and sorted, and none is an estimate.
const POINT_LIMIT: usize = EXACT_GAP_LIMIT;

/// Above the rounding error in a position along a quantile function, as a share of the mass.
const MASS_SLACK: f64 = 64.0 * f64::EPSILON;

/// Above the rounding error in a distance or a block mean, as a share of the diameter. The largest
/// is a block mean's: `POINT_LIMIT` roundings, magnified by the 32 blocks, twice.
const VALUE_SLACK: f64 = 1e-10;

/// What the bound needs of one space, normalised.
struct Summary {
    distances: Vec<Atom>,
    profile: Vec<f64>,
    diameter: f64,
}

/// The larger of the exact order-2 distance and the exact profile distance, less a margin for
/// rounding. Neither exceeds GWₚ, and nothing here is sampled or estimated.
pub fn gw_lower_bound(
    pair: [&Space; 2],
    p: f64,
    normalize: Normalize,
    context: &Context,
) -> Result<f64> {
    let len = |space: &Space| space.geometry().point_count();
    for (side, space) in pair.into_iter().enumerate() {
        check_size(len(space)).map_err(|error| error.in_item(side))?;
    }
    // Listing and sorting take about 30 ns a distance.
    let work = |space: &Space| 30.0 * len(space).pow(2) as f64;
    let [x, y] = on_both(
        pair.map(|space| space.on_stream(0)),
        work,
        &context.part(0.9),
        |side, context| Summary::new(pair[side], normalize, context),
    )?;
    let mut profile = PowerSum::new(p);
    for (a, b) in x.profile.iter().zip(&y.profile) {
        profile.add((a - b).abs(), 1.0 / x.profile.len() as f64);
    }
    let best = profile.root().max(law::wasserstein(&x.distances, &y.distances, p, MASS_SLACK));
    Ok((best - VALUE_SLACK * (x.diameter + y.diameter)).max(0.0))
}

fn check_size(len: usize) -> Result<()> {
    ensure!(
        len <= POINT_LIMIT,
        "it has {len} points, and gw_lower_bound is limited to {POINT_LIMIT}; \
         distance(x, y, Profile(p=p)) estimates the profile bound at any size"
    );
    Ok(())
}

impl Summary {
    fn new(space: &Space, normalize: Normalize, context: &Context) -> Result<Self> {
        let view = space.on_stream(0).view(&context.part(0.1))?;
        let mut profile = exact_profile(&view, 32, &context.part(0.3))?;

        // Each pair once, and each point with itself at half its mass.
        let masses = view.measure().masses()?;
        let len = masses.len();
        let mut distances =
            memory::filled(len * (len + 1) / 2, Atom::default(), "the law of distances")?;
        let (shared, all) = (Mutex::new(&mut distances), (0..len as u32).collect::<Vec<_>>());
        view.geometry().rows(&all, &context.part(0.3), &|point, row| {
            let mut distances = lock(&shared);
            let atoms = &mut distances[point * (point + 1) / 2..][..=point];
            for ((atom, &value), other) in atoms.iter_mut().zip(row).zip(&masses) {
                *atom = Atom { value, mass: masses[point] * other };
            }
            atoms[point].mass /= 2.0;
        })?;
        law::sort(&mut distances);

        let diameter =
            distances.iter().rfind(|atom| atom.mass > 0.0).map_or(0.0, |atom| atom.value);
        let size = match normalize {
            Normalize::No => 1.0,
            Normalize::Diameter => diameter,
            Normalize::Mean => profile.iter().sum::<f64>() / profile.len() as f64,
        };
        let size = if size.is_normal() { size } else { 1.0 };
        distances.iter_mut().for_each(|atom| atom.value /= size);
        profile.iter_mut().for_each(|entry| *entry /= size);
        Ok(Self { distances, profile, diameter: diameter / size })
    }
}
