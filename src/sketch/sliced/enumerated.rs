//! [`Sliced`] on every tuple, which gives the population value.

use super::{Scale, Sliced};
use crate::Result;
use crate::law::{self, Atom, PowerSum, Summarizer};
use crate::runtime::{Context, memory};
use crate::sample::Population;
use crate::sketch::Method;
use crate::space::{OnStream, View, on_both};

const WHAT: &str = "the projected values";

impl Sliced {
    pub(super) fn write_enumerated(
        &self,
        view: &View,
        out: &mut [f32],
        context: &Context,
    ) -> Result<()> {
        let populations = self.sampler.laws(view, &context.part(0.3))?;
        for ((scale, segment), population) in self.segments(out).zip(populations) {
            let blocks = self.blocks_at(scale.order);
            let factor = scale.factor(blocks, self.options.p);
            let rows = scale.directions.rows().zip(segment.chunks_mut(blocks));
            context.part(0.5).for_each(work(scale, &population), rows, |(direction, out), _| {
                let values = memory::collected(population.project(direction), WHAT)?;
                let mut means = memory::zeroed(blocks, WHAT)?;
                Summarizer::default().block_means(&values, &population.masses, &mut means);
                out.iter_mut().zip(means).for_each(|(slot, mean)| *slot = (mean * factor) as f32);
                Ok(())
            })?;
        }
        Ok(())
    }

    pub(super) fn terms_enumerated(
        &self,
        pair: [OnStream; 2],
        context: &Context,
    ) -> Result<Vec<f64>> {
        let [xs, ys] = on_both(
            pair,
            |space| self.work(space),
            &context.part(0.3),
            |side, context| self.sampler.laws(&pair[side].view(context)?, context),
        )?;
        let p = self.options.p;
        let term = |(scale, (x, y)): (&Scale, (Population, Population))| {
            let work = work(scale, &x) + work(scale, &y);
            let distances =
                context.part(0.5).map(work, scale.directions.rows(), |direction, _| {
                    Ok(law::wasserstein(&sorted(&x, direction)?, &sorted(&y, direction)?, p, 0.0))
                })?;
            let mut total = PowerSum::new(p);
            distances.into_iter().for_each(|distance| total.add(distance, 1.0));
            Ok(scale.factor(1, p) * total.root())
        };
        self.scales.iter().zip(xs.into_iter().zip(ys)).map(term).collect()
    }
}

/// The rough cost in nanoseconds: about 10 for each entry of each vector, on each direction.
fn work(scale: &Scale, population: &Population) -> f64 {
    10.0 * scale.directions.rows().len() as f64 * population.vectors.len() as f64
}

fn sorted(population: &Population, direction: &[f64]) -> Result<Vec<Atom>> {
    let atoms = population.project(direction).zip(&population.masses);
    let mut atoms = memory::collected(atoms.map(|(value, &mass)| Atom { value, mass }), WHAT)?;
    law::sort(&mut atoms);
    Ok(atoms)
}
