//! The error of a whole input, with the place where reading stopped.

/// Why reading stopped.
#[derive(Debug, thiserror::Error)]
pub(crate) enum InputError {
    #[error("line {line}, column {column}: {cause}")]
    At { line: u64, column: usize, cause: String },
    #[error("{0}")]
    Read(#[from] std::io::Error),
}
