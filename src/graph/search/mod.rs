//! Shortest-path searches. [`Paths`](super::Paths) chooses among them.
//!
//! | search | finds | wins on |
//! |---|---|---|
//! | [`Bidirectional`] | the hops between two nodes | small worlds |
//! | [`Balls`] | the weighted distances within a tuple | small worlds |
//! | [`Search`] | one row | any graph, when few rows are needed |
//! | [`BitParallelSearch`] | 64 rows of hops | shallow graphs |
//! | [`BellmanFord`] | 8 or 16 weighted rows | shallow graphs |
//! | [`Phast`] | 8 or 16 rows | graphs with a cheap hierarchy |
//! | [`Waves`] | 8 to 32 rows | lattices, meshes and neighbour graphs |
//!
//! A *row* holds the distances from one source to every node. A graph is *shallow* if all nodes of
//! a component are few hops apart.

mod balls;
mod bidirectional;
mod bit_parallel;
mod labels;
mod single_source;
mod sweep;
mod waves;

pub(super) use balls::Balls;
pub(super) use bidirectional::Bidirectional;
pub use bit_parallel::UNREACHED;
pub(super) use bit_parallel::{BitParallelSearch, WIDTH};
pub(super) use labels::{BatchSearch, Lengths, Transposer};
pub use single_source::Search;
pub(super) use sweep::{BellmanFord, Phast};
pub(super) use waves::Waves;

pub(super) const WHAT: &str = "a graph search";

/// The nodes whose lists are prefetched together. They must still be in cache when they are read.
pub(super) const PREFETCH_BATCH: usize = 256;
