//! The core of `dmw`: Distance-Matrix Wasserstein between metric measure spaces.
//!
//! ```text
//! Space  --Method-->  sketch  --compare-->  distances
//! ```
//!
//! Each module below imports only from those listed before it.

mod error;

pub mod random;
pub mod runtime;

pub mod kernels;
pub mod law;

pub mod graph;
pub mod text;

pub mod space;

pub mod sample;

pub mod sketch;

pub mod bound;
pub mod compare;
pub mod permutation;
pub mod transport;

#[cfg(feature = "python")]
mod bindings;

#[cfg(test)]
mod testing;

pub use error::{Error, Result};
