//! Probability measures on points, and drawing from them.

use crate::Result;
use crate::error::{ensure, ensure_non_negative};
use crate::kernels::gather::indices_below;
use crate::kernels::{BATCH, Level};
use crate::runtime::memory;

const WHAT: &str = "the measure";

/// How much each point weighs. Masses are relative: the largest is 1.
pub struct Measure {
    len: usize,
    /// `None` if all are equal.
    masses: Option<Vec<f64>>,
}

impl Measure {
    /// The measure on `len` points with the given masses, or else the uniform one.
    pub fn new(len: usize, masses: Option<&[f64]>) -> Result<Self> {
        let Some(masses) = masses else { return Ok(Self { len, masses: None }) };
        ensure!(masses.len() == len, "measure has {} masses for {len} points", masses.len());
        ensure_non_negative(masses, "masses", |point| format!("measure[{point}]"))?;
        let (least, most) = crate::law::range(masses);
        ensure!(most > 0.0, "measure is zero everywhere; some point must have mass");
        let relative = || memory::collected(masses.iter().map(|mass| mass / most + 0.0), WHAT);
        Ok(Self { len, masses: (least < most).then(relative).transpose()? })
    }

    /// The masses, unless they are all equal.
    pub fn uneven(&self) -> Option<&[f64]> {
        self.masses.as_deref()
    }

    /// The mass of one point.
    pub fn mass(&self, point: u32) -> f64 {
        self.uneven().map_or(1.0, |masses| masses[point as usize])
    }

    /// The mass of every point.
    pub fn masses(&self) -> Result<Vec<f64>> {
        memory::collected((0..self.len as u32).map(|point| self.mass(point)), WHAT)
    }

    /// The sum of the masses.
    pub fn total(&self) -> f64 {
        self.uneven().map_or(self.len as f64, |masses| masses.iter().sum())
    }

    /// The share of the mass that is held by points with less than `share` each.
    pub fn share_lighter_than(&self, share: f64) -> f64 {
        let (total, limit) = (self.total(), share * self.total());
        match self.uneven() {
            Some(masses) => masses.iter().filter(|&&mass| mass < limit).sum::<f64>() / total,
            None => f64::from(1.0 < limit),
        }
    }

    /// The number of points that have mass.
    pub fn support_len(&self) -> usize {
        self.uneven().map_or(self.len, |masses| masses.iter().filter(|&&mass| mass > 0.0).count())
    }

    /// The points that have mass.
    pub fn support(&self) -> Result<Vec<u32>> {
        let mut points = memory::collected(0..self.len as u32, WHAT)?;
        points.retain(|&point| self.mass(point) > 0.0);
        Ok(points)
    }
}

/// Turns uniform numbers into points: the inverse distribution function along a sequence of points.
pub struct InverseCdf {
    len: usize,
    /// `None` stands for `0..len`.
    sequence: Option<Vec<u32>>,
    /// For uneven masses: the last uniform number that belongs to each position,
    ends: Vec<u64>,
    /// and where to start looking for each of `len` equal stretches of numbers.
    guide: Vec<u32>,
}

impl InverseCdf {
    /// Draws by `measure` along `sequence`, which lists its support, or along the points as given.
    pub fn new(measure: &Measure, sequence: Option<Vec<u32>>) -> Result<Self> {
        if measure.uneven().is_none() {
            return Ok(Self { len: measure.len, sequence, ends: Vec::new(), guide: Vec::new() });
        }
        let sequence = sequence.map_or_else(|| measure.support(), Ok)?;
        let (len, masses) = (sequence.len(), sequence.iter().map(|&point| measure.mass(point)));
        let (total, mut below) = (masses.clone().sum::<f64>(), 0.0);
        let end = |mass| {
            below += mass;
            (below / total * u64::MAX as f64) as u64
        };
        let ends = memory::collected(masses.map(end), WHAT)?;
        let mut guide = memory::reserved(len, WHAT)?;
        for (&end, position) in ends.iter().zip(0..) {
            guide.resize(index_below(end, len) + 1, position);
        }
        Ok(Self { len, sequence: Some(sequence), ends, guide })
    }

    /// The sequence, unless it is just the points as given.
    pub fn sequence(&self) -> Option<&[u32]> {
        self.sequence.as_deref()
    }

    /// The point at a fraction `uniform` / 2⁶⁴ of the total mass.
    pub fn pick(&self, uniform: u64) -> u32 {
        let position = self.refine(index_below(uniform, self.len) as u32, uniform);
        self.sequence.as_ref().map_or(position, |sequence| sequence[position as usize])
    }

    /// [`pick`](Self::pick) for each of a batch of numbers.
    #[inline]
    pub fn pick_all(&self, uniforms: impl Iterator<Item = u64> + Clone, picks: &mut [u32; BATCH]) {
        indices_below(Level::new(), uniforms.clone(), self.len as u32, picks);
        if !self.guide.is_empty() {
            for (pick, uniform) in picks.iter_mut().zip(uniforms) {
                *pick = self.refine(*pick, uniform);
            }
        }
        if let Some(sequence) = &self.sequence {
            picks.iter_mut().for_each(|pick| *pick = sequence[*pick as usize]);
        }
    }

    /// The position that a number belongs to, given which of `len` equal stretches it lies in.
    #[inline]
    fn refine(&self, stretch: u32, uniform: u64) -> u32 {
        let Some(&(mut position)) = self.guide.get(stretch as usize) else { return stretch };
        // The first step is taken about half the time, so it does not branch.
        position += u32::from(self.ends[position as usize] < uniform);
        while self.ends[position as usize] < uniform {
            position += 1;
        }
        position
    }
}

/// A uniform integer below `count`, from a uniform fraction of 2⁶⁴.
#[inline]
pub fn index_below(uniform: u64, count: usize) -> usize {
    ((u128::from(uniform) * count as u128) >> 64) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_picked_in_proportion_to_their_masses() {
        let cdf = InverseCdf::new(&Measure::new(3, Some(&[1.0, 0.0, 3.0])).unwrap(), None).unwrap();
        assert_eq!([0, u64::MAX / 5, u64::MAX / 3, u64::MAX].map(|u| cdf.pick(u)), [0, 0, 2, 2]);
    }
}
