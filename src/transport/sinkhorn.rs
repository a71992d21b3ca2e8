//! Entropic transport by Sinkhorn's algorithm.
//!
//! The plan is `row_factor[i] · kernel[i][j] · column_factor[j]`. The kernel is `f32`, and is
//! rebuilt from `f64` potentials whenever a factor strays far from 1, so nothing overflows or
//! vanishes. The regularisation is lowered in stages (ε-scaling), and slow stages are over-relaxed.

use std::ops::Range;

use crate::Result;
use crate::error::ensure;
use crate::kernels::Level;
use crate::kernels::transport::{CHUNK_LEN, Chunk, exponentiate, sinkhorn_pass};
use crate::law::{lesser, range};
use crate::runtime::{Context, memory};

const WHAT: &str = "Sinkhorn's kernel";

/// When to stop iterating at one regularisation.
#[derive(Clone, Copy)]
struct Stop {
    /// The mass that may be misplaced, which is the ℓ₁ error of the plan's marginals.
    tolerance: f64,
    max_iterations: usize,
}

/// A plan whose cost is reported must converge, to a tolerance that `f32` sums can still resolve.
const CONVERGED: Stop = Stop { tolerance: 1e-5, max_iterations: 50_000 };

/// A plan that is only a starting point for the next stage, or for the exact solver, can be rough.
const ROUGH: Stop = Stop { tolerance: 3e-2, max_iterations: 100 };

/// ε-scaling starts here, and divides by `EPSILON_STEP` at each stage. A large ε converges quickly,
/// and each stage starts near its solution. Every ε is a fraction of the mean cost.
const FIRST_EPSILON: f64 = 0.03;
const EPSILON_STEP: f64 = 4.0;

/// The ε of [`rough_potentials`] is that of the second stage, so they cost only two rough stages.
const ROUGH_EPSILON: f64 = FIRST_EPSILON / EPSILON_STEP;

/// Over-relaxation starts after this many iterations. It would slow a stage that converges quickly.
const PLAIN_ITERATIONS: usize = 10;

/// A factor is over-relaxed only if its plain update multiplies it by a ratio in this range. That
/// near the solution, the longer step still raises the dual objective.
const OVER_RELAXED_RATIOS: Range<f64> = 0.6..1.6;

/// The kernel is rebuilt when a column factor leaves this range, long before an `f32` overflows.
const STABLE_FACTORS: Range<f32> = 1e-5..1e5;

/// Column factors are clamped to this wider range, since an empty column would get an infinite one.
const FACTOR_LIMITS: Range<f32> = 1e-6..1e6;

/// Exponents are cut off at minus this, where `exponentiate` already gives 0.
const EXPONENT_CUTOFF: f64 = 99.0;

/// The rough nanoseconds for one entry of the kernel, to rebuild it and in one iteration.
const REBUILD_COST: f64 = 2.0;
const ITERATION_COST: f64 = 0.2;

/// The rows in one unit of work. It is fixed, so that sums do not depend on the number of threads.
const BAND: usize = 64;

/// A column this light is left alone: `f32` cannot see it, and it cannot move the cost.
const NEGLIGIBLE: f64 = 1e-15;

/// The transport cost of the entropic plan whose regularisation is `epsilon` times the mean cost.
/// The masses of the rows sum to 1, as do those of the columns.
pub fn entropic_cost(
    costs: &[f64],
    [row_masses, column_masses]: [&[f64]; 2],
    epsilon: f64,
    context: &Context,
) -> Result<f64> {
    let mut solver = Solver::new(costs, row_masses, column_masses)?;
    if solver.mean_cost == 0.0 {
        return Ok(0.0);
    }
    let error = solver.solve(epsilon, CONVERGED, context)?;
    let Stop { tolerance, max_iterations } = CONVERGED;
    ensure!(
        error <= tolerance,
        "Sinkhorn's algorithm did not converge in {max_iterations} iterations at epsilon={epsilon:e} \
         ({error:.1e} of the mass is misplaced); raise epsilon, or pass None for the exact solver"
    );
    Ok(solver.transport_cost())
}

/// Nearly optimal column potentials for an assignment, and the regularisation that they belong to.
pub(super) fn rough_potentials(costs: &[f64], context: &Context) -> Result<(Vec<f64>, f64)> {
    let len = costs.len().isqrt();
    let masses = vec![1.0 / len as f64; len];
    let mut solver = Solver::new(costs, &masses, &masses)?;
    if solver.mean_cost > 0.0 {
        solver.solve(ROUGH_EPSILON, ROUGH, context)?;
        solver.absorb();
    }
    Ok((solver.potentials, solver.regularisation))
}

struct Solver<'a> {
    costs: &'a [f64],
    row_masses: &'a [f64],
    column_masses: &'a [f64],
    mean_cost: f64,
    regularisation: f64,
    /// The columns' potentials. The rows' are implied, since each row of the kernel sums to 1.
    potentials: Vec<f64>,
    kernel: Vec<Chunk>,
    row_factors: Vec<f32>,
    column_factors: Vec<Chunk>,
}

impl<'a> Solver<'a> {
    fn new(costs: &'a [f64], row_masses: &'a [f64], column_masses: &'a [f64]) -> Result<Self> {
        let (rows, columns) = (row_masses.len(), column_masses.len());
        let chunks = columns.div_ceil(CHUNK_LEN);
        let row_means = costs
            .chunks(columns)
            .map(|row| row.iter().zip(column_masses).map(|(cost, mass)| cost * mass).sum::<f64>());
        Ok(Self {
            costs,
            row_masses,
            column_masses,
            mean_cost: row_means.zip(row_masses).map(|(mean, mass)| mass * mean).sum(),
            regularisation: 0.0,
            potentials: vec![0.0; columns],
            kernel: memory::zeroed(rows * chunks, WHAT)?,
            row_factors: vec![0.0; rows],
            column_factors: vec![[1.0; CHUNK_LEN]; chunks],
        })
    }

    /// Lowers the regularisation in stages to `epsilon`, and returns the mass misplaced there.
    fn solve(&mut self, epsilon: f64, stop: Stop, context: &Context) -> Result<f64> {
        let mut stage = epsilon.max(FIRST_EPSILON);
        loop {
            self.absorb();
            self.regularisation = (stage * self.mean_cost).max(f64::MIN_POSITIVE);
            if stage == epsilon {
                return self.iterate(stop, context);
            }
            self.iterate(ROUGH, context)?;
            stage = epsilon.max(stage / EPSILON_STEP);
        }
    }

    /// Moves the column factors into the potentials.
    fn absorb(&mut self) {
        let factors = self.column_factors.as_flattened_mut();
        for (potential, factor) in self.potentials.iter_mut().zip(factors) {
            *potential += self.regularisation * f64::from(*factor).ln();
            *factor = 1.0;
        }
    }

    /// Computes the kernel from the potentials. Each row is a softmax of its negated reduced costs.
    fn rebuild(&mut self, context: &Context) -> Result<()> {
        self.absorb();
        let (columns, chunks) = (self.potentials.len(), self.column_factors.len());
        let inverse = self.regularisation.recip();
        let offset = |(potential, mass): (&f64, &f64)| potential + self.regularisation * mass.ln();
        let offsets: Vec<_> = self.potentials.iter().zip(self.column_masses).map(offset).collect();
        let bands = self.kernel.chunks_mut(BAND * chunks).zip(self.costs.chunks(BAND * columns));
        context.for_each(REBUILD_COST * self.costs.len() as f64, bands, |(kernel, costs), _| {
            let mut reduced = vec![0.0; columns];
            for (row, costs) in kernel.chunks_mut(chunks).zip(costs.chunks(columns)) {
                for ((slot, cost), offset) in reduced.iter_mut().zip(costs).zip(&offsets) {
                    *slot = cost - offset;
                }
                let (least, _) = range(&reduced);
                let (entries, padding) = row.as_flattened_mut().split_at_mut(columns);
                for (entry, cost) in entries.iter_mut().zip(&reduced) {
                    *entry = -lesser((cost - least) * inverse, EXPONENT_CUTOFF) as f32;
                }
                padding.fill(-EXPONENT_CUTOFF as f32);
                let scale = exponentiate(Level::new(), row).recip();
                row.as_flattened_mut().iter_mut().for_each(|entry| *entry *= scale);
            }
            Ok(())
        })?;
        for (factor, &mass) in self.row_factors.iter_mut().zip(self.row_masses) {
            *factor = mass as f32;
        }
        Ok(())
    }

    /// Updates the rows and the columns in turn, and returns the mass that is still misplaced.
    fn iterate(&mut self, stop: Stop, context: &Context) -> Result<f64> {
        let (mut is_stale, mut error) = (true, f64::INFINITY);
        for iteration in 0..stop.max_iterations {
            if is_stale {
                self.rebuild(context)?;
            }
            let over_relax = iteration >= PLAIN_ITERATIONS;
            let bands = self.update_rows(over_relax, context)?;
            let mut sums = vec![0.0; self.potentials.len()];
            for band in &bands {
                for (sum, &term) in sums.iter_mut().zip(band.column_sums.as_flattened()) {
                    *sum += f64::from(term);
                }
            }
            let (factors, masses) = (self.column_factors.as_flattened_mut(), self.column_masses);
            let misplaced =
                (0..sums.len()).map(|j| (f64::from(factors[j]) * sums[j] - masses[j]).abs());
            error = misplaced.chain(bands.iter().map(|band| band.misplaced)).sum();
            if error <= stop.tolerance {
                break;
            }
            for ((factor, &sum), &mass) in factors.iter_mut().zip(&sums).zip(masses) {
                let updated = rescaled(*factor, sum, mass, over_relax);
                *factor = updated.clamp(FACTOR_LIMITS.start, FACTOR_LIMITS.end);
            }
            is_stale = factors.iter().any(|factor| !STABLE_FACTORS.contains(factor));
        }
        Ok(error)
    }

    fn update_rows(&mut self, over_relax: bool, context: &Context) -> Result<Vec<BandSums>> {
        let chunks = self.column_factors.len();
        let bands = self.kernel.chunks(BAND * chunks).zip(self.row_factors.chunks_mut(BAND));
        let bands = bands.zip(self.row_masses.chunks(BAND));
        let work = ITERATION_COST * self.costs.len() as f64;
        context.map(work, bands, |((rows, factors), masses), _| {
            let (mut column_sums, mut misplaced) = (vec![[0.0; CHUNK_LEN]; chunks], 0.0);
            let mut rescale = |row: usize, product: f32| {
                factors[row] = rescaled(factors[row], product.into(), masses[row], over_relax);
                misplaced += (f64::from(factors[row]) * f64::from(product) - masses[row]).abs();
                factors[row]
            };
            sinkhorn_pass(Level::new(), rows, &self.column_factors, &mut column_sums, &mut rescale);
            Ok(BandSums { column_sums, misplaced })
        })
    }

    fn transport_cost(&self) -> f64 {
        let rows = self.kernel.chunks(self.column_factors.len());
        let row_costs = rows.zip(self.costs.chunks(self.potentials.len())).map(|(row, costs)| {
            let plan = row.as_flattened().iter().zip(self.column_factors.as_flattened());
            let masses = plan.map(|(entry, factor)| f64::from(entry * factor));
            masses.zip(costs).map(|(mass, cost)| mass * cost).sum::<f64>()
        });
        row_costs.zip(&self.row_factors).map(|(cost, &factor)| cost * f64::from(factor)).sum()
    }
}

/// What one band of rows adds to each column, and the error of its own marginals.
struct BandSums {
    column_sums: Vec<Chunk>,
    misplaced: f64,
}

/// The factor that gives a row or a column its `mass`. Over-relaxation goes further, and multiplies
/// the old factor by the plain ratio to the power 1.75, which takes only two square roots.
fn rescaled(factor: f32, product: f64, mass: f64, over_relax: bool) -> f32 {
    if mass < NEGLIGIBLE {
        return factor;
    }
    let exact = mass / product;
    let ratio = exact / f64::from(factor);
    let overshoots = over_relax && OVER_RELAXED_RATIOS.contains(&ratio);
    (if overshoots { exact * (ratio * ratio.sqrt()).sqrt() } else { exact }) as f32
}
