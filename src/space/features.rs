//! What points carry besides their distances.

/// The labels and the attributes of one space's points. Either may be missing.
#[derive(Clone, Debug, Default)]
pub struct Features {
    /// A number for each point, equal where the labels are.
    pub labels: Option<Vec<u64>>,
    /// A row for each point, or nothing.
    pub attributes: Vec<f64>,
}
