//! A stored matrix of distances.

use bytemuck::Pod;

use super::geometry::{Geometry, Lookup, RowVisitor, look_up_rows, look_up_tuples};
use super::{Law, Measure};
use crate::error::{ensure, ensure_magnitude, ensure_non_negative, spelled};
use crate::kernels::points::Query;
use crate::law::{greater, lesser};
use crate::random::Key;
use crate::runtime::{Context, memory};
use crate::{Result, law};

const WHAT: &str = "a distance table";

/// How far a matrix may be from symmetric and hollow, relative to its entries.
pub(super) const TOLERANCE: f64 = 1e-6;

/// All distances, row after row. Small multiples of one length are stored as integers.
pub struct Table {
    len: usize,
    cells: Cells,
    unit: f64,
}

enum Cells {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Reals(Vec<f64>),
}

/// Runs `$body` with `$cells` bound to the stored vector, whatever its type.
macro_rules! with_cells {
    ($table:expr, $cells:ident => $body:expr) => {
        match &$table.cells {
            Cells::Bytes($cells) => $body,
            Cells::Words($cells) => $body,
            Cells::Reals($cells) => $body,
        }
    };
}

impl Table {
    /// Checks and copies a `len` × `len` matrix. The upper triangle is the one kept.
    pub fn from_square(matrix: &[f64], len: usize, context: &Context) -> Result<Self> {
        ensure!(len > 0, "distances is empty; a space needs at least one point");
        let name = |cell: usize| format!("distances[{}, {}]", cell / len, cell % len);
        let mut cells = memory::reserved(matrix.len(), WHAT)?;
        let (mut total, mut diagonal) = (0.0, Vec::new());
        for (index, row) in matrix.chunks_exact(len).enumerate() {
            context.check()?;
            cells.extend(row.iter().map(|value| value + 0.0));
            // Rounding leaves a diagonal on either side of zero, so it is judged separately.
            diagonal.push(std::mem::take(&mut cells[index * len + index]));
            let row = &cells[index * len..];
            ensure_non_negative(row, "distances", |column| name(index * len + column))?;
            total += row[(index + 1) % len] + row[index / 2];
        }
        let slack = TOLERANCE * total / (2 * len) as f64;
        for (index, value) in diagonal.into_iter().enumerate() {
            ensure!(
                value.abs() <= slack,
                "{} is {}; the diagonal must be zero",
                name(index * len + index),
                spelled(value),
            );
        }
        mirror(&mut cells, len, context, |cell, upper, lower| {
            ensure!(
                (upper - lower).abs() <= slack + TOLERANCE * upper,
                "{} is {upper:?} but {} is {lower:?}; the matrix must be symmetric",
                name(cell),
                name(cell % len * len + cell / len),
            );
            Ok(())
        })?;
        Self::from_symmetric(cells, len)
    }

    /// Checks and expands the upper triangle of a matrix, as SciPy's `pdist` lists it.
    pub fn from_condensed(mut condensed: &[f64], context: &Context) -> Result<Self> {
        let (count, len) = (condensed.len(), (2 * condensed.len()).isqrt() + 1);
        ensure!(
            len * (len - 1) / 2 == count,
            "distances has {count} entries, but a condensed matrix of n points has n(n-1)/2"
        );
        ensure_non_negative(condensed, "distances", |index| format!("distances[{index}]"))?;
        let mut cells = memory::reserved(len * len, WHAT)?;
        for row in 0..len {
            cells.resize(row * len + row + 1, 0.0);
            let upper = condensed.split_off(..len - row - 1).unwrap_or_default();
            cells.extend(upper.iter().map(|value| value + 0.0));
        }
        mirror(&mut cells, len, context, |_, _, _| Ok(()))?;
        Self::from_symmetric(cells, len)
    }

    /// Takes over a matrix that is known to be valid.
    pub(super) fn from_symmetric(cells: Vec<f64>, len: usize) -> Result<Self> {
        let (mut unit, mut largest) = (f64::MAX, 0.0);
        for (row, cells) in cells.chunks_exact(len).enumerate() {
            let (mut low, high) = law::range(&cells[row + 1..]);
            if low == 0.0 {
                low = cells.iter().copied().filter(|&cell| cell > 0.0).fold(f64::MAX, lesser);
            }
            (unit, largest) = (lesser(unit, low), greater(largest, high));
        }
        ensure_magnitude(largest, "the largest distance")?;
        let multiple = |cell: &f64| (cell / unit + 0.5) as u16;
        if !cells.iter().all(|cell| f64::from(multiple(cell)) * unit == *cell) {
            return Ok(Self { len, cells: Cells::Reals(cells), unit: 1.0 });
        }
        let multiples = cells.iter().map(multiple);
        let cells = match u8::try_from(multiple(&largest)) {
            Ok(_) => Cells::Bytes(memory::collected(multiples.map(|cell| cell as u8), WHAT)?),
            Err(_) => Cells::Words(memory::collected(multiples, WHAT)?),
        };
        Ok(Self { len, cells, unit: lesser(unit, largest) })
    }

    /// Takes over a valid matrix of multiples of `unit`.
    pub(super) fn from_hops(hops: Vec<u8>, len: usize, unit: f64) -> Self {
        Self { len, cells: Cells::Bytes(hops), unit }
    }

    /// The memory held.
    pub(super) fn bytes(&self) -> usize {
        with_cells!(self, cells => size_of_val(&cells[..]))
    }

    fn answer_from<T: Copy + Into<f64>>(&self, cells: &[T], query: Query, out: &mut [f64]) {
        let (len, unit) = (self.len, self.unit);
        if let Query::Row(source) = query {
            let row = &cells[source as usize * len..][..len];
            out.iter_mut().zip(row).for_each(|(slot, &cell)| *slot = cell.into() * unit);
        } else {
            query.answer(out, |a, b| cells[a * len + b].into() * unit);
        }
    }

    fn rows_match<T: Pod + PartialEq>(&self, cells: &[T], a: usize, b: usize) -> bool {
        let (low, high) = (a.min(b), a.max(b));
        let (a, b) = (&cells[a * self.len..][..self.len], &cells[b * self.len..][..self.len]);
        [0..low, low + 1..high, high + 1..self.len].into_iter().all(|run| a[run.clone()] == b[run])
    }

    fn count<T: Copy + Ord + Into<usize>>(
        &self,
        cells: &[T],
        masses: &[f64],
        context: &Context,
    ) -> Result<Law> {
        // Neighbouring cells are often equal, and would wait on each other in a single counter.
        const COPIES: usize = 8;
        let bins = cells.iter().copied().max().map_or(0, Into::into) + 1;
        let mut counts = vec![[0.0; COPIES]; bins];
        for (index, (row, own)) in cells.chunks_exact(self.len).zip(masses).enumerate() {
            context.check_at(64 * index + 63)?;
            let (row, masses) =
                (row[..index].as_chunks::<COPIES>(), masses[..index].as_chunks::<COPIES>());
            let mut add = |row: &[T], masses: &[f64]| {
                for (copy, (&cell, other)) in row.iter().zip(masses).enumerate() {
                    counts[cell.into()][copy] += own * other;
                }
            };
            row.0.iter().zip(masses.0).for_each(|(row, masses)| add(row, masses));
            add(row.1, masses.1);
            counts[0][0] += own * own / 2.0;
        }
        let atoms = counts
            .iter()
            .enumerate()
            .map(|(bin, counts)| (bin as f64 * self.unit, counts.iter().sum::<f64>()));
        let (values, masses) = atoms.filter(|&(_, mass)| mass > 0.0).unzip();
        Ok(Law { values, masses })
    }
}

/// Copies the upper triangle over the lower. `inspect` first sees any values that may differ,
/// and the position of the upper one.
pub(super) fn mirror(
    cells: &mut [f64],
    len: usize,
    context: &Context,
    inspect: impl Fn(usize, f64, f64) -> Result<()>,
) -> Result<()> {
    // A band of rows is read along its length, and meets a few cache lines of each later row.
    const BAND: usize = 32;
    for top in (0..len).step_by(BAND) {
        context.check()?;
        for column in top + 1..len {
            let (above, below) = cells.split_at_mut(column * len);
            let uppers = above[top * len..].chunks_exact(len).map(|row| row[column]);
            let lowers = &mut below[top..column.min(top + BAND)];
            let pairs = lowers.iter().zip(uppers.clone());
            if pairs.fold(0, |bits, (lower, upper)| bits | (lower.to_bits() ^ upper.to_bits())) != 0
            {
                for ((lower, upper), row) in lowers.iter_mut().zip(uppers).zip(top..) {
                    inspect(row * len + column, upper, *lower)?;
                    *lower = upper;
                }
            }
        }
    }
    Ok(())
}

impl Geometry for Table {
    fn point_count(&self) -> usize {
        self.len
    }

    fn fingerprint(&self, _: &Context) -> Result<Key> {
        Ok(with_cells!(self, cells => Key(self.unit.to_bits()).hashing(cells)))
    }

    fn row_cost(&self) -> f64 {
        self.len as f64
    }

    fn tuples(
        &self,
        points: &[u32],
        order: usize,
        out: &mut [f64],
        context: &Context,
    ) -> Result<()> {
        look_up_tuples(self, points, order, out, context)
    }

    fn rows(&self, sources: &[u32], context: &Context, visit: RowVisitor) -> Result<()> {
        look_up_rows(self, sources, context, visit)
    }

    fn diameter(&self, _: &Context) -> Result<f64> {
        Ok(self.unit
            * match &self.cells {
                Cells::Bytes(cells) => cells.iter().copied().max().map_or(0.0, f64::from),
                Cells::Words(cells) => cells.iter().copied().max().map_or(0.0, f64::from),
                Cells::Reals(cells) => law::range(cells).1,
            })
    }

    fn as_lookup(&self) -> Option<&dyn Lookup> {
        Some(self)
    }
}

impl Lookup for Table {
    fn answer(&self, query: Query, out: &mut [f64]) {
        with_cells!(self, cells => self.answer_from(cells, query, out));
    }

    fn can_order(&self) -> bool {
        true
    }

    fn spreads(&self, measure: &Measure) -> Option<Vec<f64>> {
        let (Cells::Bytes(cells), None) = (&self.cells, measure.uneven()) else { return None };
        let squares =
            |run: &[u8]| run.iter().map(|&cell| u32::from(u16::from(cell).pow(2))).sum::<u32>();
        let sum = |row: &[u8]| row.chunks(1 << 16).map(squares).map(f64::from).sum::<f64>();
        Some(
            cells
                .chunks(self.len)
                .map(|row| sum(row) * self.unit.powi(2) / self.len as f64)
                .collect(),
        )
    }

    fn are_twins(&self, a: u32, b: u32) -> bool {
        with_cells!(self, cells => self.rows_match(cells, a as usize, b as usize))
    }

    fn histogram(&self, measure: &Measure, context: &Context) -> Result<Option<Law>> {
        match &self.cells {
            Cells::Bytes(cells) => self.count(cells, &measure.masses()?, context).map(Some),
            Cells::Words(cells) => self.count(cells, &measure.masses()?, context).map(Some),
            Cells::Reals(_) => Ok(None),
        }
    }
}
