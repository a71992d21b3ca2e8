//! Shortest-path searches. [`Paths`](super::Paths) chooses among them.
//!
//! | search | finds | wins on |
//! |---|---|---|
//! | [`Bidirectional`] | the hops between two nodes | small worlds |
//! | [`Balls`] | the weighted distances within a tuple | small worlds |
//! | [`Search`] | one row | any graph, when few rows are needed |
//! | [`BucketSearch`] | one weighted row | deep graphs whose lengths are of one scale |
//! | [`BitParallelSearch`] | 64 rows of hops | shallow graphs |
//! | [`Sweep`] | 8 rows | graphs with a hierarchy, and shallow weighted graphs |
//!
//! A *row* holds the distances from one source to every node. A graph is *shallow* if all nodes of
//! a component are few hops apart.

mod balls;
mod bidirectional;
mod bit_parallel;
mod buckets;
mod single_source;
mod sweep;

pub(super) use balls::Balls;
pub(super) use bidirectional::Bidirectional;
pub use bit_parallel::UNREACHED;
pub(super) use bit_parallel::{BitParallelSearch, WIDTH};
pub(super) use buckets::BucketSearch;
pub use single_source::Search;
pub(super) use sweep::Sweep;

pub(super) const WHAT: &str = "a graph search";

/// The nodes whose lists are prefetched together. They must still be in cache when they are read.
const PREFETCH_BATCH: usize = 256;
