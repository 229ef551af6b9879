//! The cryptography behind TLS.
//!
//! rustls picks a program's default provider from its features `ring` and `aws-lc-rs`, and panics unless exactly one is
//! on. If we turned one on, a user's sink would panic only in its tests, or only outside them. Graviola is a provider
//! in a crate of its own, so it needs neither. We pass it to each configuration, and install no default.

use std::sync::Arc;

use tokio_rustls::rustls::crypto::CryptoProvider;

use super::Error;

/// The provider for every TLS client and server of this project.
#[cfg(all(not(feature = "ring"), any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn crypto_provider() -> Result<Arc<CryptoProvider>, Error> {
    if !graviola::util::is_cpu_supported() {
        let cause = "this processor lacks instructions that TLS needs; build sinkcheck with its feature `ring`";
        return Err(Error::Setting(cause.into()));
    }
    Ok(Arc::new(rustls_graviola::default_provider()))
}

/// The provider for every TLS client and server of this project.
#[cfg(any(feature = "ring", not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but runs on every processor")]
pub fn crypto_provider() -> Result<Arc<CryptoProvider>, Error> {
    Ok(Arc::new(tokio_rustls::rustls::crypto::ring::default_provider()))
}
