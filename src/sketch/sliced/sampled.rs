//! [`Sliced`] on a finite number of tuples.

use super::tiles::{self, Job};
use super::{Scale, Sliced};
use crate::Result;
use crate::kernels::narrow::{self, Projections};
use crate::kernels::points::pair_count;
use crate::kernels::quantiles::block_means;
use crate::kernels::sort::sort;
use crate::kernels::tile::Shape;
use crate::kernels::{Level, norms, width};
use crate::law::PowerSum;
use crate::runtime::{Context, Scratch};
use crate::sample::Sample;
use crate::space::{OnStream, View, on_both};

/// Where the block means of some directions go, and what they are multiplied by.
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
        let (mut narrow_jobs, mut wide_jobs, mut narrow_work) = (Vec::new(), Vec::new(), 0.0);
        for (scale, mut segment) in self.segments(out) {
            let (order, blocks) = (scale.order, self.blocks_at(scale.order));
            let (sample, factor) = (samples.of_order(order), scale.factor(blocks, self.options.p));
            let level = scale.directions.level();
            let mut means_of_next = |lists: usize| {
                let out = segment.split_off_mut(..segment.len().min(lists * blocks));
                Means { out: out.unwrap_or_default(), blocks, factor }
            };
            let mut tiles = &scale.directions.tiles().collect::<Vec<_>>()[..];
            if let Some(rounding) = rounding(sample, order, blocks) {
                let pairs;
                (pairs, tiles) = tiles.as_chunks();
                for &directions in pairs {
                    let projections = Projections { level, sample: rounding, directions };
                    narrow_jobs.push((projections, means_of_next(2 * width(level))));
                    narrow_work += tiles::work(count, order);
                }
            }
            let folded = Shape::folded(Level::new(), sample.count(), blocks).filter(|_| order == 2);
            let shape = folded.unwrap_or(Shape::side_by_side(level, sample.count()));
            for &directions in tiles {
                let output = means_of_next(shape.lists());
                wide_jobs.push(Job { samples: [sample], order, directions, shape, output });
            }
        }

        let share = narrow_jobs.len() as f64 / (narrow_jobs.len() + wide_jobs.len()) as f64;
        context.part(share).for_each_with(
            narrow_work,
            narrow_jobs.into_iter(),
            || Ok(Scratch::default()),
            |scratch, (projections, Means { out, blocks, factor }), _| {
                let scratch = scratch.take(projections.scratch_len(), "the projected values")?;
                narrow::block_means(projections, scratch, blocks, factor, out)
            },
        )?;
        tiles::run(wide_jobs, context, |job, [tile], context| {
            let Means { out, blocks, factor } = job.output;
            block_means(job.shape, tile, blocks, factor, out, &|| context.check())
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
            let shape = Shape::side_by_side(scale.directions.level(), count);
            for (directions, output) in scale.directions.tiles().zip(norms) {
                jobs.push(Job { samples, order, directions, shape, output });
            }
        }
        let p = self.options.p;
        tiles::run(jobs, context, |Job { shape, output, .. }, [x, y], context| {
            let sorting = 2.0 * tiles::work(count, 2);
            context.for_each(sorting, [&mut *x, &mut *y].into_iter(), |tile, context| {
                sort(shape, tile, &|| context.check())
            })?;
            let used = count * shape.lists();
            *output = norms::distance(Level::new(), &x[..used], &y[..used], p);
            Ok(())
        })?;

        let term = |(scale, norms): (&Scale, Vec<f64>)| {
            let mut total = PowerSum::new(p);
            norms.into_iter().for_each(|norm| total.add(norm, 1.0));
            scale.factor(count, p) * total.root()
        };
        Ok(self.scales.iter().zip(norms).map(term).collect())
    }
}

/// The sample, if its projections at this order may be rounded to narrow keys.
fn rounding<'a>(sample: &'a Sample, order: usize, blocks: usize) -> Option<narrow::Roundable<'a>> {
    let batches = sample.stored().filter(|_| order > 2)?;
    narrow::Roundable::new(Level::new(), batches, sample.count(), pair_count(order), blocks)
}
