//! A stored matrix of distances.

use bytemuck::Pod;

use super::diameter::{Bounds, Effort};
use super::geometry::{Geometry, Lookup, look_up_rows, look_up_tuples};
use super::square::Square;
use super::symmetry::mirror;
use super::{Law, Measure};
use crate::error::{ensure, ensure_magnitude, ensure_non_negative};
use crate::graph::{RowVisitor, UNREACHED};
use crate::kernels::gather::{Fan, look_up};
use crate::kernels::points::Query;
use crate::kernels::{Column, Level};
use crate::law::{greater, lesser};
use crate::random::Key;
use crate::runtime::{Buffer, Context, memory};
use crate::{Error, Result, law};

const WHAT: &str = "a distance table";

/// All distances, row after row. Small multiples of one length are stored as integers.
pub struct Table {
    len: usize,
    cells: Cells,
    unit: f64,
    /// The one distance that is no such multiple, as that of unreachable pairs seldom is. It is
    /// stored as the greatest integer of its type.
    exception: Option<f64>,
    /// Each row's sum of squares, if the cells are reals and none was ever ∞.
    squares: Option<Vec<f64>>,
}

const _: () = assert!(UNREACHED == u8::MAX);

/// A type that distances are stored as.
trait Cell: Pod + Default + PartialOrd + Into<f64> {
    /// What stands for the exception.
    const MARK: Self;
}

impl Cell for u8 {
    const MARK: Self = Self::MAX;
}

impl Cell for u16 {
    const MARK: Self = Self::MAX;
}

impl Cell for f64 {
    const MARK: Self = Self::INFINITY;
}

enum Cells {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Reals(Buffer<f64>),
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
        Self::new(Square::checked(matrix, len, context)?)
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
        mirror(&mut cells, len, context)?;
        Self::from_symmetric(cells, len)
    }

    /// Takes over a symmetric matrix with a zero diagonal and no negative entry.
    pub(super) fn from_symmetric(cells: Vec<f64>, len: usize) -> Result<Self> {
        Self::new(Square::trusted(cells, len))
    }

    fn new(Square { cells, rows }: Square) -> Result<Self> {
        let (len, mut unit, mut largest) = (rows.len(), f64::INFINITY, 0.0);
        for (point, row) in rows.iter().enumerate() {
            if row.zeros > 1 {
                ensure_coincide(&cells, len, point)?;
            }
            (unit, largest) = (lesser(unit, row.least), greater(largest, row.greatest));
        }
        // Only a graph's table holds ∞, and its edges have been checked.
        if largest.is_finite() {
            ensure_magnitude(largest, "the largest distance")?;
        }
        let unit = if unit.is_finite() { unit } else { 1.0 };
        let multiple = |cell: f64| (cell / unit + 0.5) as u16;
        let (mut exception, mut highest) = (None, 0);
        for &cell in cells.iter() {
            if multiple(cell) < u16::MARK && f64::from(multiple(cell)) * unit == cell {
                highest = highest.max(multiple(cell));
            } else if *exception.get_or_insert(cell) != cell {
                let squares =
                    largest.is_finite().then(|| rows.iter().map(|row| row.squares).collect());
                return Ok(Self {
                    len,
                    cells: Cells::Reals(cells),
                    unit: 1.0,
                    exception: None,
                    squares,
                });
            }
        }
        let codes = cells
            .iter()
            .map(|&cell| if Some(cell) == exception { u16::MARK } else { multiple(cell) });
        let cells = if highest < u16::from(u8::MARK) {
            Cells::Bytes(memory::collected(codes.map(|code| code as u8), WHAT)?)
        } else {
            Cells::Words(memory::collected(codes, WHAT)?)
        };
        Ok(Self { len, cells, unit, exception, squares: None })
    }

    /// Takes over a valid matrix of multiples of `unit`, in which [`UNREACHED`] stands for ∞.
    pub(super) fn from_hops(hops: Vec<u8>, len: usize, unit: f64, has_unreached: bool) -> Self {
        let exception = has_unreached.then_some(f64::INFINITY);
        Self { len, cells: Cells::Bytes(hops), unit, exception, squares: None }
    }

    /// Puts unreachable pairs at `distance`.
    pub(super) fn replace_infinity(&mut self, distance: f64) {
        if let Cells::Reals(cells) = &mut self.cells {
            cells.iter_mut().filter(|cell| cell.is_infinite()).for_each(|cell| *cell = distance);
        } else {
            self.exception = Some(distance);
        }
    }

    /// The memory held.
    pub(super) fn bytes(&self) -> usize {
        with_cells!(self, cells => size_of_val(&cells[..]))
    }

    /// The map from a cell to its distance.
    fn decoder<T: Cell>(&self) -> impl Fn(T) -> f64 + use<T> {
        // Without an exception, a cell that equals the mark is an ordinary one.
        let (unit, marked) = (self.unit, self.exception.unwrap_or(T::MARK.into() * self.unit));
        move |cell| std::hint::select_unpredictable(cell == T::MARK, marked, cell.into() * unit)
    }

    fn answer_from<T: Cell>(&self, cells: &[T], query: Query, out: &mut [f64]) {
        fn answer<T: Cell>(
            cells: &[T],
            len: usize,
            query: Query,
            out: &mut [f64],
            decode: impl Fn(T) -> f64,
        ) {
            if let Query::Row(source) = query {
                let row = &cells[source as usize * len..][..len];
                out.iter_mut().zip(row).for_each(|(slot, &cell)| *slot = decode(cell));
            } else {
                query.answer(out, |a, b| decode(cells[a * len + b]));
            }
        }
        match self.exception {
            None => answer(cells, self.len, query, out, |cell| cell.into() * self.unit),
            Some(_) => answer(cells, self.len, query, out, self.decoder()),
        }
    }

    fn rows_match<T: Pod + PartialEq>(&self, cells: &[T], a: usize, b: usize) -> bool {
        let (low, high) = (a.min(b), a.max(b));
        let (a, b) = (&cells[a * self.len..][..self.len], &cells[b * self.len..][..self.len]);
        [0..low, low + 1..high, high + 1..self.len].into_iter().all(|run| a[run.clone()] == b[run])
    }

    fn count<T: Cell + Ord + Into<usize>>(
        &self,
        cells: &[T],
        masses: &[f64],
        context: &Context,
    ) -> Result<Law> {
        // Neighbouring cells are often equal, and would wait on each other in a single counter.
        const COPIES: usize = 8;
        // The last bin is the exception's.
        let code = |&cell: &T| if cell == T::MARK { T::zeroed() } else { cell };
        let last = cells.iter().map(code).max().map_or(0, Into::<usize>::into) + 1;
        let mut counts = vec![[0.0; COPIES]; last + 1];
        for (index, (row, own)) in cells.chunks_exact(self.len).zip(masses).enumerate() {
            context.check_every(64, index)?;
            let (row, masses) =
                (row[..index].as_chunks::<COPIES>(), masses[..index].as_chunks::<COPIES>());
            let mut add = |row: &[T], masses: &[f64]| {
                for (copy, (&cell, other)) in row.iter().zip(masses).enumerate() {
                    counts[last.min(cell.into())][copy] += own * other;
                }
            };
            row.0.iter().zip(masses.0).for_each(|(row, masses)| add(row, masses));
            add(row.1, masses.1);
            counts[0][0] += own * own / 2.0;
        }
        let value = |bin| self.exception.filter(|_| bin == last).unwrap_or(bin as f64 * self.unit);
        let atoms =
            counts.iter().enumerate().map(|(bin, counts)| (value(bin), counts.iter().sum::<f64>()));
        let (values, masses) = atoms.filter(|&(_, mass)| mass > 0.0).unzip();
        Ok(Law { values, masses })
    }
}

/// Checks that a point is about as far from every other as is the next point at distance 0 from it.
/// Otherwise the zeros stand for something else, such as "no edge" or "not measured".
fn ensure_coincide(matrix: &[f64], len: usize, point: usize) -> Result<()> {
    /// The share of their largest distance by which two such points may differ. It lets through
    /// coarse rounding, and dissimilarities that are nearly metrics.
    const LEEWAY: f64 = 0.2;
    let own = &matrix[point * len..][..len];
    let Some(twin) = (point + 1..len).find(|&other| own[other] == 0.0) else { return Ok(()) };
    let theirs = &matrix[twin * len..][..len];
    let limit = LEEWAY * greater(law::range(own).1, law::range(theirs).1);
    let Some(third) = (0..len).find(|&at| (own[at] - theirs[at]).abs() > limit) else {
        return Ok(());
    };
    Err(Error::Invalid(format!(
        "distances[{point}, {twin}] is 0, so the two points coincide, but they are at {:?} and {:?} \
         from point {third}; if 0 means no edge, give a sparse matrix to Space.from_graph",
        own[third], theirs[third],
    )))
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

    fn diameter(&self, measure: &Measure, _: Effort, context: &Context) -> Result<Option<Bounds>> {
        let (support, mut largest) = (measure.support()?, 0.0);
        let mut row = vec![0.0; support.len()];
        for &point in &support {
            context.check()?;
            let is_whole = support.len() == self.len;
            self.answer(
                if is_whole { Query::Row(point) } else { Query::From(point, &support) },
                &mut row,
            );
            largest = greater(largest, law::range(&row).1);
        }
        Ok(Some(Bounds::exactly(largest)))
    }

    fn as_lookup(&self) -> Option<&dyn Lookup> {
        Some(self)
    }
}

impl Lookup for Table {
    fn answer(&self, query: Query, out: &mut [f64]) {
        with_cells!(self, cells => self.answer_from(cells, query, out));
    }

    fn answer_fan(&self, fan: Fan, out: &mut [Column]) -> f64 {
        let (level, len) = (Level::new(), self.len as u32);
        with_cells!(self, cells => look_up(level, cells, len, self.decoder(), fan, out))
    }

    fn is_stored(&self) -> bool {
        true
    }

    fn can_order(&self) -> bool {
        true
    }

    fn spreads(&self, measure: &Measure) -> Option<Vec<f64>> {
        if measure.uneven().is_some() {
            return None;
        }
        if let Some(squares) = &self.squares {
            return Some(squares.iter().map(|sum| sum / self.len as f64).collect());
        }
        let Cells::Bytes(cells) = &self.cells else { return None };
        let squares =
            |run: &[u8]| run.iter().map(|&cell| u32::from(u16::from(cell).pow(2))).sum::<u32>();
        let sum = |row: &[u8]| row.chunks(1 << 16).map(squares).map(f64::from).sum::<f64>();
        let mean = |row: &[u8]| {
            let Some(exception) = self.exception else {
                return sum(row) * self.unit.powi(2) / self.len as f64;
            };
            let marks = row.iter().filter(|&&cell| cell == u8::MARK).count() as f64;
            let others = sum(row) - marks * f64::from(u8::MARK).powi(2);
            (others * self.unit.powi(2) + marks * exception.powi(2)) / self.len as f64
        };
        Some(cells.chunks(self.len).map(mean).collect())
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
