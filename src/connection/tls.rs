//! Which certificates a TLS connection trusts.

use std::io::ErrorKind;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use tokio_rustls::rustls::server::ParsedCertificate;
use tokio_rustls::rustls::{self, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::{Error, Transport, crypto_provider};

static PLATFORM: LazyLock<Mutex<Arc<RootCertStore>>> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Mutex::new(roots.into())
});

/// Which certificates a TLS connection trusts.
#[derive(Clone, Debug)]
pub struct Tls {
    /// If this is `None`, any certificate is accepted.
    roots: Option<Arc<RootCertStore>>,
    check_host_name: bool,
    identity: Option<Arc<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)>>,
}

impl Tls {
    /// Trusts the platform's authorities, which `SSL_CERT_FILE` can replace.
    pub fn platform() -> Self {
        let roots = PLATFORM.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Self { roots: Some(roots), check_host_name: true, identity: None }
    }

    /// What `SSL_CERT_FILE` does for an adapter's process, the harness does here for a subject in its own.
    #[doc(hidden)]
    pub fn add_platform_authority(der: &[u8]) {
        let mut roots = PLATFORM.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut roots).add_parsable_certificates([CertificateDer::from(der)]);
    }

    /// Accepts any certificate.
    pub fn unverified() -> Self {
        Self { roots: None, check_host_name: false, identity: None }
    }

    /// Trusts the authorities in a PEM text.
    pub fn from_pem(pem: &[u8]) -> Result<Self, Error> {
        let certificates = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        Self::trusting_some(certificates.map_err(|error| Error::Setting(format!("bad PEM certificate: {error}")))?)
    }

    /// Trusts the authorities in a PKCS#12 trust store. Without the default feature `pkcs12`, this is an error.
    pub fn from_pkcs12(store: &[u8], password: &str) -> Result<Self, Error> {
        let certificates = pkcs12_certificates(store, password)
            .map_err(|cause| Error::Setting(format!("cannot open the PKCS#12 trust store: {cause}")))?;
        Self::trusting_some(certificates)
    }

    /// Accepts a certificate from a trusted authority without checking its host name.
    pub fn for_any_host(self) -> Self {
        Self { check_host_name: false, ..self }
    }

    /// Sets the client certificate, for a server that asks for one. The PEM text holds the chain and the private key.
    pub fn with_identity(self, pem: &[u8]) -> Result<Self, Error> {
        let chain = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>().unwrap_or_default();
        // The parser's errors quote the text, which here is a secret.
        match PrivateKeyDer::from_pem_slice(pem) {
            Ok(key) if !chain.is_empty() => Ok(Self { identity: Some(Arc::new((chain, key))), ..self }),
            _ => Err(Error::Setting("a client certificate needs its chain and its private key, as PEM".into())),
        }
    }

    fn trusting_some(certificates: Vec<CertificateDer<'static>>) -> Result<Self, Error> {
        if certificates.is_empty() {
            return Err(Error::Setting("the trust store holds no certificate".into()));
        }
        Ok(Self::trusting(certificates))
    }

    fn trusting(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates);
        Self { roots: Some(Arc::new(roots)), check_host_name: true, identity: None }
    }

    pub(super) async fn secure(&self, host: &str, stream: TcpStream) -> Result<Box<dyn Transport>, Error> {
        let name = ServerName::try_from(host.to_owned()).map_err(|error| Error::Setting(format!("{host}: {error}")))?;
        let provider = crypto_provider()?;
        let verifier = Verifier { tls: self.clone(), algorithms: provider.signature_verification_algorithms };
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| Error::Tls(error.to_string()))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let config = match self.identity.as_deref() {
            Some((chain, key)) => config
                .with_client_auth_cert(chain.clone(), key.clone_key())
                .map_err(|error| Error::Setting(format!("bad client certificate: {error}")))?,
            None => config.with_no_client_auth(),
        };
        match TlsConnector::from(Arc::new(config)).connect(name, stream).await {
            Ok(stream) => Ok(Box::new(stream)),
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(Error::Tls(error.to_string())),
            Err(error) => Err(Error::Lost(format!("the connection was lost during the TLS handshake: {error}"))),
        }
    }
}

#[cfg(feature = "pkcs12")]
fn pkcs12_certificates(store: &[u8], password: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};

    let store = KeyStore::from_pkcs12(store, password, Pkcs12ImportPolicy::Raw).map_err(|error| error.to_string())?;
    let certificates = store.entries().filter_map(|(_, entry)| match entry {
        KeyStoreEntry::Certificate(certificate) => Some(certificate.as_der().to_vec().into()),
        _ => None,
    });
    Ok(certificates.collect())
}

#[cfg(not(feature = "pkcs12"))]
fn pkcs12_certificates(_store: &[u8], _password: &str) -> Result<Vec<CertificateDer<'static>>, String> {
    Err("sinkcheck-reference was built without its feature `pkcs12`".into())
}

/// rustls's own checks, each of which a setting can turn off.
#[derive(Debug)]
struct Verifier {
    tls: Tls,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(roots) = &self.tls.roots {
            let certificate = ParsedCertificate::try_from(end_entity)?;
            verify_server_cert_signed_by_trust_anchor(&certificate, roots, intermediates, now, self.algorithms.all)?;
            if self.tls.check_host_name {
                verify_server_name(&certificate, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
