//! [`Sliced`] on a finite number of tuples.

use super::Sliced;
use super::tiles::{self, Job};
use crate::Result;
use crate::kernels::points::pair_count;
use crate::kernels::quantiles::{block_means, grain, into_values};
use crate::kernels::{LANES, Level, norms};
use crate::law::PowerSum;
use crate::runtime::Context;
use crate::space::{OnStream, View, on_both};

/// Where the block means of one tile go, and what they are multiplied by.
struct Means<'a> {
    out: &'a mut [f32],
    blocks: usize,
    factor: f64,
}

impl Sliced {
    /// Splits off the share of the progress bar that drawing takes.
    fn drawing<'a>(view: &View, context: &Context<'a>) -> Context<'a> {
        context.part(if view.geometry().as_lookup().is_some() { 0.05 } else { 0.98 })
    }

    pub(super) fn write_sampled(
        &self,
        view: &View,
        count: usize,
        out: &mut [f32],
        context: &Context,
    ) -> Result<()> {
        let samples =
            self.sampler.draw(view, count, self.blocks_at(2), &Self::drawing(view, context))?;
        let mut jobs = Vec::new();
        for (scale, segment) in self.segments(out) {
            let (order, blocks) = (scale.order, self.blocks_at(scale.order));
            let (sample, factor) = (samples.of_order(order), scale.factor(blocks, self.options.p));
            let grain = grain(sample.count(), blocks);
            for (directions, out) in
                scale.directions.tiles().zip(segment.chunks_mut(LANES * blocks))
            {
                jobs.push(Job {
                    samples: [sample],
                    order,
                    directions,
                    grain,
                    output: Means { out, blocks, factor },
                });
            }
        }
        tiles::run(jobs, context, |Means { out, blocks, factor }, [tile]| {
            block_means(Level::new(), tile, blocks, factor, out);
        })
    }

    pub(super) fn terms_sampled(
        &self,
        pair: [OnStream; 2],
        count: usize,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let views =
            on_both(pair, |_| 0.0, &context.part(0.02), |side, context| pair[side].view(context))?;
        // Drawing and looking up take about 3 ns a distance.
        let drawing = 3.0 * (count * pair_count(self.sampler.highest_order())) as f64;
        let samples = on_both(
            pair,
            |_| drawing,
            &Self::drawing(&views[0], context),
            |side, context| self.sampler.draw(&views[side], count, count, context),
        )?;

        let mut norms: Vec<_> =
            self.scales.iter().map(|scale| vec![0.0; scale.directions.tiles().len()]).collect();
        let mut jobs = Vec::new();
        for (scale, norms) in self.scales.iter().zip(&mut norms) {
            let (order, samples) =
                (scale.order, samples.each_ref().map(|side| side.of_order(scale.order)));
            for (directions, output) in scale.directions.tiles().zip(norms) {
                jobs.push(Job { samples, order, directions, grain: 1, output });
            }
        }
        let (p, level) = (self.options.p, Level::new());
        tiles::run(jobs, context, |norm, [x, y]| {
            *norm = norms::distance(level, into_values(level, x), into_values(level, y), p);
        })?;

        let term = |(scale, norms): (&super::Scale, Vec<f64>)| {
            let mut total = PowerSum::new(p);
            norms.into_iter().for_each(|norm| total.add(norm, 1.0));
            scale.factor(count, p) * total.root()
        };
        Ok(self.scales.iter().zip(norms).map(term).collect())
    }
}
