//! The maximum mean discrepancy between groups, and its law when the groups are permuted.

use rand::seq::SliceRandom;

use crate::Result;
use crate::kernels::Level;
use crate::kernels::groups::{GROUPINGS, within_sums};
use crate::random::Key;
use crate::runtime::{Context, memory};

const WHAT: &str = "the permutation test";

/// The rough nanoseconds that one pair of items adds to one statistic.
const PAIR_COST: f64 = 0.3;

/// The statistic for the given `groups`, then for each of `resamples` permutations within `strata`.
///
/// `gaps` is one minus the kernel, over the strict lower triangle row by row. Groups and strata are
/// numbered from 0. With two groups the statistic is the biased MMD²; with more it is the mean of
/// that over all pairs of groups, weighted by the product of their sizes.
pub fn mmd_statistics(
    gaps: &[f64],
    groups: &[u32],
    strata: &[u32],
    resamples: usize,
    seed: u64,
    context: &Context,
) -> Result<Vec<f64>> {
    let count = groups.len() as f64;
    let mut sizes = vec![0.0; groups.iter().max().map_or(0, |&last| last as usize + 1)];
    groups.iter().for_each(|&group| sizes[group as usize] += 1.0);
    let weights: Vec<_> = sizes.iter().map(|size| 1.0 / size).collect();
    let pairs_across = (count * count - sizes.iter().map(|size| size * size).sum::<f64>()) / 2.0;
    let total: f64 = gaps.iter().sum();

    let mut items: Vec<_> = (0..groups.len()).collect();
    items.sort_by_key(|&item| strata[item]);
    let mut statistics = memory::zeroed(resamples + 1, WHAT)?;
    let work = PAIR_COST * gaps.len() as f64 * statistics.len() as f64;
    let scratch = || Ok((vec![[0.0; GROUPINGS]; groups.len()], Vec::new()));
    let batches = statistics.chunks_mut(GROUPINGS).enumerate();
    context.for_each_with(work, batches, scratch, |(groupings, shuffled), (batch, out), _| {
        let mut rng = Key(seed).named("permutations").with(batch as u64).rng();
        for stratum in items.chunk_by(|&a, &b| strata[a] == strata[b]) {
            shuffled.clear();
            shuffled.extend(stratum.iter().map(|&item| groups[item]));
            #[expect(clippy::needless_range_loop, reason = "`lane` indexes the inner arrays")]
            for lane in 0..GROUPINGS {
                let is_observed = batch == 0 && lane == 0;
                if !is_observed {
                    shuffled.shuffle(&mut rng);
                }
                for (&item, &group) in stratum.iter().zip(&*shuffled) {
                    groupings[item][lane] = group.into();
                }
            }
        }
        let sums = within_sums(Level::new(), gaps, groupings, &weights);
        for (statistic, within) in out.iter_mut().zip(sums) {
            *statistic = 2.0 * (total - count * within) / pairs_across;
        }
        Ok(())
    })?;
    Ok(statistics)
}
