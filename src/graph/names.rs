//! From integer node names to indices.

use hashbrown::HashMap;

use crate::Result;
use crate::runtime::{Context, memory};

const WHAT: &str = "the node names";

/// The distinct values of `ends` in increasing order, and the position of each end among them.
pub fn index_nodes(ends: &[i64], context: &Context) -> Result<(Vec<i64>, Vec<u32>)> {
    let (low, high) = ends.iter().fold((i64::MAX, i64::MIN), |(l, h), &e| (l.min(e), h.max(e)));
    let span = high.abs_diff(low);
    // The bitmap is used where it is no larger than the result, at 32 bits for each end.
    if span / 32 < ends.len() as u64 {
        by_bitmap(ends, low, span as usize, context)
    } else {
        by_hashing(ends, context)
    }
}

/// Indexes names that lie close together. A name's index is its rank in a bitmap: the count of
/// names before its word, plus the set bits below it in that word.
fn by_bitmap(
    ends: &[i64],
    low: i64,
    span: usize,
    context: &Context,
) -> Result<(Vec<i64>, Vec<u32>)> {
    let place = |end: i64| (end.abs_diff(low) as usize / 64, end.abs_diff(low) % 64);
    let mut words = memory::zeroed::<u64>(span / 64 + 1, WHAT)?;
    for (word, bit) in ends.iter().copied().map(place) {
        words[word] |= 1 << bit;
    }
    let count = words.iter().map(|word| word.count_ones() as usize).sum();
    let (mut names, mut before) = (memory::reserved(count, WHAT)?, Vec::new());
    for (index, mut bits) in words.iter().copied().enumerate() {
        before.push(names.len() as u32);
        while bits != 0 {
            names.push(low + (64 * index + bits.trailing_zeros() as usize) as i64);
            bits &= bits - 1;
        }
    }
    // Consecutive names need no look-up.
    let indices = if count == span + 1 {
        translate(ends, context, |end| (end - low) as u32)
    } else {
        translate(ends, context, |end| {
            let (word, bit) = place(end);
            before[word] + (words[word] & !(u64::MAX << bit)).count_ones()
        })
    };
    Ok((names, indices?))
}

fn by_hashing(ends: &[i64], context: &Context) -> Result<(Vec<i64>, Vec<u32>)> {
    let mut positions = HashMap::new();
    for (step, &end) in ends.iter().enumerate() {
        context.check_at(step)?;
        positions.insert(end, 0);
    }
    let mut names = memory::collected(positions.keys().copied(), WHAT)?;
    names.sort_unstable();
    positions.extend(names.iter().copied().zip(0..));
    Ok((names, translate(ends, context, |end| positions[&end])?))
}

/// The `index` of each end, computed on all threads.
fn translate(
    ends: &[i64],
    context: &Context,
    index: impl Fn(i64) -> u32 + Sync,
) -> Result<Vec<u32>> {
    /// A look-up is cheap, so a unit of work takes many: about a millisecond's worth.
    const BATCH: usize = 1 << 19;
    const LOOKUP_COST: f64 = 2.0;
    let mut indices = memory::zeroed(ends.len(), WHAT)?;
    let batches = indices.chunks_mut(BATCH).zip(ends.chunks(BATCH));
    context.for_each(LOOKUP_COST * ends.len() as f64, batches, |(indices, ends), _| {
        indices.iter_mut().zip(ends).for_each(|(slot, &end)| *slot = index(end));
        Ok(())
    })?;
    Ok(indices)
}
