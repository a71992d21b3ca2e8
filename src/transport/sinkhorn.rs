//! Entropic transport by Sinkhorn's algorithm.
//!
//! The plan is `row_factor[i] · kernel[i][j] · column_factor[j]`. The kernel is `f32`, and is
//! rebuilt from `f64` potentials whenever a factor strays, so nothing overflows or vanishes. The
//! regularisation is lowered in stages, and slow stages are over-relaxed.

use crate::Result;
use crate::error::ensure;
use crate::kernels::Level;
use crate::kernels::transport::{Chunk, exponentiate, sinkhorn_pass};
use crate::law::{lesser, range};
use crate::runtime::{Context, memory};

const WHAT: &str = "Sinkhorn's kernel";

/// The mass that may be misplaced in a converged plan, and in that of an earlier stage.
const TOLERANCE: (f64, f64) = (1e-5, 3e-2);

const MAX_ITERATIONS: usize = 50_000;

/// The rows in one unit of work. Fixed, so that sums do not depend on the number of threads.
const BAND: usize = 64;

/// A column this light is left alone: `f32` cannot see it, and it cannot move the cost.
const NEGLIGIBLE: f64 = 1e-15;

/// The transport cost of the entropic plan whose regularisation is `epsilon` times the mean cost.
/// `masses` are those of the rows and of the columns, and each sum to 1.
pub fn entropic_cost(
    costs: &[f64],
    masses: [&[f64]; 2],
    epsilon: f64,
    context: &Context,
) -> Result<f64> {
    let mut solver = Solver::new(costs, masses)?;
    if solver.mean_cost == 0.0 {
        return Ok(0.0);
    }
    let error = solver.anneal(epsilon, TOLERANCE.0, MAX_ITERATIONS, context)?;
    ensure!(
        error <= TOLERANCE.0,
        "Sinkhorn's algorithm did not converge in {MAX_ITERATIONS} iterations at epsilon={epsilon:e} \
         ({error:.1e} of the mass is misplaced); raise epsilon, or pass None for the exact solver"
    );
    Ok(solver.transport_cost())
}

/// Nearly optimal column potentials for an assignment, and the regularisation that they belong to.
pub(super) fn rough_potentials(costs: &[f64], context: &Context) -> Result<(Vec<f64>, f64)> {
    let len = costs.len().isqrt();
    let masses = vec![1.0 / len as f64; len];
    let mut solver = Solver::new(costs, [&masses; 2])?;
    if solver.mean_cost > 0.0 {
        solver.anneal(0.0075, TOLERANCE.1, 100, context)?;
        solver.absorb();
    }
    Ok((solver.potentials, solver.regularisation))
}

struct Solver<'a> {
    costs: &'a [f64],
    masses: [&'a [f64]; 2],
    mean_cost: f64,
    regularisation: f64,
    /// Of the columns. Those of the rows are implied, since each row of the kernel sums to 1.
    potentials: Vec<f64>,
    kernel: Vec<Chunk>,
    row_factors: Vec<f32>,
    column_factors: Vec<Chunk>,
}

impl<'a> Solver<'a> {
    fn new(costs: &'a [f64], masses: [&'a [f64]; 2]) -> Result<Self> {
        let ([rows, columns], chunks) = (masses.map(<[_]>::len), masses[1].len().div_ceil(16));
        let row_mean =
            |row: &[f64]| row.iter().zip(masses[1]).map(|(cost, mass)| cost * mass).sum::<f64>();
        Ok(Self {
            costs,
            masses,
            mean_cost: costs
                .chunks(columns)
                .zip(masses[0])
                .map(|(row, mass)| mass * row_mean(row))
                .sum(),
            regularisation: 0.0,
            potentials: vec![0.0; columns],
            kernel: memory::zeroed(rows * chunks, WHAT)?,
            row_factors: vec![0.0; rows],
            column_factors: vec![[1.0; 16]; chunks],
        })
    }

    /// Works down to `epsilon`, and returns the mass that is misplaced there.
    fn anneal(
        &mut self,
        epsilon: f64,
        tolerance: f64,
        iterations: usize,
        context: &Context,
    ) -> Result<f64> {
        let mut stage = epsilon.max(0.03);
        loop {
            self.absorb();
            self.regularisation = (stage * self.mean_cost).max(f64::MIN_POSITIVE);
            if stage == epsilon {
                return self.iterate(tolerance, iterations, context);
            }
            self.iterate(TOLERANCE.1, 100, context)?;
            stage = epsilon.max(stage / 4.0);
        }
    }

    /// Moves the column factors into the potentials.
    fn absorb(&mut self) {
        for (potential, factor) in
            self.potentials.iter_mut().zip(self.column_factors.as_flattened_mut())
        {
            *potential += self.regularisation * f64::from(std::mem::replace(factor, 1.0)).ln();
        }
    }

    fn rebuild(&mut self, context: &Context) -> Result<()> {
        self.absorb();
        let (columns, chunks, sharpness) =
            (self.potentials.len(), self.column_factors.len(), self.regularisation.recip());
        let offset = |(potential, mass): (&f64, &f64)| potential + self.regularisation * mass.ln();
        let offsets: Vec<_> = self.potentials.iter().zip(self.masses[1]).map(offset).collect();
        let bands = self.kernel.chunks_mut(BAND * chunks).zip(self.costs.chunks(BAND * columns));
        context.for_each(2.0 * self.costs.len() as f64, bands, |(kernel, costs), _| {
            let mut reduced = vec![0.0; columns];
            for (row, costs) in kernel.chunks_mut(chunks).zip(costs.chunks(columns)) {
                reduced
                    .iter_mut()
                    .zip(costs)
                    .zip(&offsets)
                    .for_each(|((slot, cost), offset)| *slot = cost - offset);
                let (least, (entries, padding)) =
                    (range(&reduced).0, row.as_flattened_mut().split_at_mut(columns));
                entries.iter_mut().zip(&reduced).for_each(|(entry, cost)| {
                    *entry = -lesser((cost - least) * sharpness, 99.0) as f32
                });
                padding.fill(-99.0);
                let scale = exponentiate(Level::new(), row).recip();
                row.as_flattened_mut().iter_mut().for_each(|entry| *entry *= scale);
            }
            Ok(())
        })?;
        self.row_factors
            .iter_mut()
            .zip(self.masses[0])
            .for_each(|(factor, &mass)| *factor = mass as f32);
        Ok(())
    }

    fn iterate(&mut self, tolerance: f64, iterations: usize, context: &Context) -> Result<f64> {
        let (chunks, mut is_stale, mut error) = (self.column_factors.len(), true, f64::INFINITY);
        for iteration in 0..iterations {
            if is_stale {
                self.rebuild(context)?;
            }
            // Over-relaxation would only slow down a stage that converges quickly.
            let is_slow = iteration >= 10;
            let bands = self
                .kernel
                .chunks(BAND * chunks)
                .zip(self.row_factors.chunks_mut(BAND))
                .zip(self.masses[0].chunks(BAND));
            let parts = context.map(
                0.2 * self.costs.len() as f64,
                bands,
                |((rows, factors), masses), _| {
                    let (mut sums, mut error) = (vec![[0.0; 16]; chunks], 0.0);
                    sinkhorn_pass(
                        Level::new(),
                        rows,
                        &self.column_factors,
                        &mut sums,
                        &mut |row, product| {
                            factors[row] =
                                rescaled(factors[row], product.into(), masses[row], is_slow);
                            error +=
                                (f64::from(factors[row]) * f64::from(product) - masses[row]).abs();
                            factors[row]
                        },
                    );
                    Ok((sums, error))
                },
            )?;

            let mut sums = vec![0.0; self.potentials.len()];
            for (part, _) in &parts {
                sums.iter_mut()
                    .zip(part.as_flattened())
                    .for_each(|(sum, &term)| *sum += f64::from(term));
            }
            let (factors, masses) = (self.column_factors.as_flattened_mut(), self.masses[1]);
            let misplaced =
                (0..sums.len()).map(|j| (f64::from(factors[j]) * sums[j] - masses[j]).abs());
            error = misplaced.chain(parts.iter().map(|part| part.1)).sum();
            if error <= tolerance {
                break;
            }
            for ((factor, &sum), &mass) in factors.iter_mut().zip(&sums).zip(masses) {
                *factor = rescaled(*factor, sum, mass, is_slow).clamp(1e-6, 1e6);
            }
            is_stale = factors.iter().any(|factor| !(1e-5..1e5).contains(factor));
        }
        Ok(error)
    }

    fn transport_cost(&self) -> f64 {
        let rows = self
            .kernel
            .chunks(self.column_factors.len())
            .zip(self.costs.chunks(self.potentials.len()));
        let of_row = |(kernel, costs): (&[Chunk], &[f64])| {
            let plan = kernel.as_flattened().iter().zip(self.column_factors.as_flattened());
            plan.zip(costs)
                .map(|((entry, factor), cost)| f64::from(entry * factor) * cost)
                .sum::<f64>()
        };
        rows.map(of_row)
            .zip(&self.row_factors)
            .map(|(cost, &factor)| cost * f64::from(factor))
            .sum()
    }
}

/// The factor that gives a row or a column its `mass`, or, if `is_slow`, one a step beyond it.
/// Near the solution, the power 1.75 still raises the dual objective.
fn rescaled(factor: f32, product: f64, mass: f64, is_slow: bool) -> f32 {
    if mass < NEGLIGIBLE {
        return factor;
    }
    let exact = mass / product;
    let ratio = exact / f64::from(factor);
    let overshoots = is_slow && (0.6..1.6).contains(&ratio);
    (if overshoots { exact * (ratio * ratio.sqrt()).sqrt() } else { exact }) as f32
}
