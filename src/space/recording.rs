//! Samples that are kept, so that later samplings can be drawn from them without any search.

use std::sync::{Arc, Mutex};

use crate::runtime::lock;

/// Tuples of points, and their unscaled distance vectors.
#[derive(Clone)]
pub struct Tuples {
    /// The tuples, one after another.
    pub points: Vec<u32>,
    /// Their distance vectors, likewise.
    pub distances: Vec<f64>,
}

/// The samples that the first sampling of a space asked for, in their order, each with the number of
/// points in a tuple. A method asks for its samples in the same order on every stream.
#[derive(Default)]
pub struct Recording(Mutex<Vec<(usize, Arc<Tuples>)>>);

impl Recording {
    /// The sample of the given request, if it was recorded and is of this order.
    pub fn get(&self, request: usize, order: usize) -> Option<Arc<Tuples>> {
        let samples = lock(&self.0);
        samples.get(request).filter(|sample| sample.0 == order).map(|sample| sample.1.clone())
    }

    /// Keeps a sample, if its request is the next one to be recorded.
    pub fn keep(&self, request: usize, order: usize, tuples: &Tuples) {
        let mut samples = lock(&self.0);
        if samples.len() == request {
            samples.push((order, Arc::new(tuples.clone())));
        }
    }
}
