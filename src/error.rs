//! The one error type.

/// Why a computation was refused or stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad input, or a request past a stated limit. The message names the cause.
    #[error("{0}")]
    Invalid(String),
    /// An allocation that the machine cannot make.
    #[error("not enough memory for {what} ({:.3e} bytes)", bytes)]
    Memory {
        /// What the memory was for.
        what: &'static str,
        /// How much was asked for.
        bytes: f64,
    },
    /// Another thread of the same call failed, and its error is the one to report.
    #[error("stopped")]
    Stopped,
    /// Raised by the caller's own code (an oracle or a monitor), and handed back untouched.
    #[error(transparent)]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
    /// A failure in one space of a batch.
    #[error("spaces[{index}]: {source}")]
    Item {
        /// The space's position in the batch.
        index: usize,
        /// What went wrong with it.
        source: Box<Error>,
    },
}

impl Error {
    /// Blames the space at `index`, unless the failure has nothing to do with it.
    pub fn in_item(self, index: usize) -> Self {
        match self {
            Self::Invalid(_) | Self::Memory { .. } => Self::Item { index, source: self.into() },
            other => other,
        }
    }
}

/// A result that fails with [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// A number as Python would print it.
pub(crate) fn spelled(value: f64) -> String {
    format!("{value:?}").to_lowercase()
}

/// Checks that every value is finite and non-negative. `name` spells out a bad one's position.
pub(crate) fn ensure_non_negative(
    values: &[f64],
    plural: &str,
    name: impl Fn(usize) -> String,
) -> Result<()> {
    // Nearly always one pass on the bits settles it, and that vectorises. Adding 1 to the exponent
    // of an infinity or a NaN carries into the sign.
    let signs =
        values.iter().fold(0, |all, v| all | v.to_bits() | v.to_bits().wrapping_add(1 << 52));
    if signs >> 63 == 0 {
        return Ok(());
    }
    match values.iter().position(|value| !(0.0..f64::INFINITY).contains(value)) {
        None => Ok(()),
        Some(index) => Err(Error::Invalid(format!(
            "{} is {}; {plural} must be finite and non-negative",
            name(index),
            spelled(values[index]),
        ))),
    }
}

/// Checks that the largest input leaves room in an `f64` for squares and long sums.
pub(crate) fn ensure_magnitude(largest: f64, what: &str) -> Result<()> {
    ensure!(
        largest == 0.0 || (1e-100..=1e100).contains(&largest),
        "{what} is {largest:e}, outside the supported range of 1e-100 to 1e100; change the unit"
    );
    Ok(())
}
