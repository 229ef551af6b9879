//! The tap's certificates, and the trust store that a subject is given.
//!
//! The trust stores and their authority are files in `trust/`, because a library that writes PKCS#12 would add more than
//! 50 crates to each sink's test. That authority's key is therefore public, and only a subject under test is told to
//! trust it. Every other key is made at run time.

use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
    KeyUsagePurpose,
};
use sinkcheck_reference::connection::{Tls, crypto_provider};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use crate::system::files::{TempDir, temp_dir};

#[cfg(test)]
mod tests;

const NAME: &str = "sinkcheck test authority";
const AUTHORITY_KEY: &[u8] = include_bytes!("trust/authority.key");
const ONE_PEM: &[u8] = include_bytes!("trust/one.pem");
const ONE_STORE: &[u8] = include_bytes!("trust/one.p12");
const MANY_PEM: &[u8] = include_bytes!("trust/many.pem");
const MANY_STORE: &[u8] = include_bytes!("trust/many.p12");

type Authority = CertifiedIssuer<'static, KeyPair>;
type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The certificate that the tap shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Identity {
    /// From the authority in the trust store, for 127.0.0.1 and localhost.
    Trusted,
    /// For the same names, from an authority that nobody knows.
    Untrusted,
    /// From the authority in the trust store, for another host.
    WrongHost,
    /// As `Trusted`, and the client must show a certificate from that authority too.
    Mutual,
    /// As `Trusted`, but it ran out years ago.
    Expired,
    /// As `Trusted`, but its time has not begun.
    NotYetValid,
    /// As `Trusted`, through an intermediate authority.
    Chain,
    /// As `Chain`, but the intermediate authority has expired.
    ExpiredChain,
    /// As `Platform`, but it has expired.
    ExpiredPlatform,
    /// As `Platform`, for another host.
    WrongHostPlatform,
    /// From an authority that is among the platform's, and not in the trust store.
    Platform,
}

/// The authority that is added to the platform's for a subject. Its key never leaves this process.
fn platform_authority() -> Result<&'static Authority> {
    static AUTHORITY: LazyLock<std::result::Result<Authority, String>> = LazyLock::new(|| {
        let authority = authority("sinkcheck platform authority").map_err(|error| error.to_string())?;
        Tls::add_platform_authority(authority.der());
        Ok(authority)
    });
    Ok(AUTHORITY.as_ref().map_err(String::clone)?)
}

/// A file of the platform's authorities and one more. With them all, an adapter can still download what it needs.
pub(crate) struct PlatformStore(TempDir);

impl PlatformStore {
    pub(crate) fn new() -> Result<Self> {
        let mut pem = platform_authority()?.pem();
        for certificate in rustls_native_certs::load_native_certs().certs {
            let lines = Vec::from_iter(certificate.chunks(48).map(|line| STANDARD.encode(line))).join("\n");
            pem += &format!("-----BEGIN CERTIFICATE-----\n{lines}\n-----END CERTIFICATE-----\n");
        }
        let store = Self(temp_dir("platform")?);
        std::fs::write(store.path(), pem)?;
        Ok(store)
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("authorities.pem")
    }

    /// The variables that name it to an adapter.
    pub(crate) fn env(&self) -> Vec<(&'static str, PathBuf)> {
        let for_node = Some("NODE_EXTRA_CA_CERTS").filter(|name| std::env::var_os(name).is_none());
        ["SSL_CERT_FILE"].into_iter().chain(for_node).map(|name| (name, self.path())).collect()
    }
}

/// An authority, and its trust store in a folder that is removed on drop.
pub(crate) struct Certificates {
    authority: Issuer<'static, KeyPair>,
    /// A name that the tap has besides those of loopback.
    host: Option<String>,
    folder: TempDir,
}

impl Certificates {
    /// The password protects nothing: the store holds only public certificates.
    pub(crate) const STORE_PASSWORD: &str = "trust-store-password";

    pub(crate) fn new(host: Option<String>) -> Result<Self> {
        let folder = temp_dir("tls")?;
        let issuer = Issuer::new(authority_params(NAME), KeyPair::try_from(AUTHORITY_KEY)?);
        let certificates = Self { authority: issuer, host, folder };
        std::fs::write(certificates.store_path(), ONE_STORE)?;
        std::fs::write(certificates.pem_path(), ONE_PEM)?;
        std::fs::write(certificates.other_pem_path(), authority("another authority")?.pem())?;
        let key = new_key()?;
        let client =
            leaf(&["client.invalid"], ExtendedKeyUsagePurpose::ClientAuth)?.signed_by(&key, &certificates.authority)?;
        std::fs::write(certificates.client_path(), client.pem() + &key.serialize_pem())?;
        Ok(certificates)
    }

    /// The authority as a PKCS#12 trust store that a JVM opens.
    pub(crate) fn store_path(&self) -> PathBuf {
        self.folder.path().join("trust.p12")
    }

    pub(crate) fn pem_path(&self) -> PathBuf {
        self.folder.path().join("trust.pem")
    }

    /// The same two files with more authorities, some of our name and with another key, as after a rotation. In the PEM text ours is first, since the protocol once promised only it.
    pub(crate) fn larger_store(&self) -> Result<(PathBuf, PathBuf)> {
        let (store, pem) = (self.folder.path().join("many.p12"), self.folder.path().join("many.pem"));
        if !pem.exists() {
            std::fs::write(&store, MANY_STORE)?;
            std::fs::write(&pem, MANY_PEM)?;
        }
        Ok((store, pem))
    }

    /// Files with the names of a store, which hold only `content`.
    pub(crate) fn broken_store(&self, content: &str) -> Result<(PathBuf, PathBuf)> {
        let [store, pem] =
            ["p12", "pem"].map(|kind| self.folder.path().join(format!("broken-{}.{kind}", content.len())));
        if !pem.exists() {
            std::fs::write(&store, content)?;
            std::fs::write(&pem, content)?;
        }
        Ok((store, pem))
    }

    /// An authority that has signed nothing.
    pub(crate) fn other_pem_path(&self) -> PathBuf {
        self.folder.path().join("other.pem")
    }

    /// A client's certificate from the authority, and its key, as PEM.
    pub(crate) fn client_path(&self) -> PathBuf {
        self.folder.path().join("client.pem")
    }

    pub(crate) fn acceptor(&self, identity: Identity) -> Result<TlsAcceptor> {
        let own = Vec::from_iter(["localhost", "127.0.0.1"].into_iter().chain(self.host.as_deref()));
        let is_for_another_host = matches!(identity, Identity::WrongHost | Identity::WrongHostPlatform);
        let names = if is_for_another_host { &["other.invalid"] } else { &own[..] };
        let mut params = leaf(names, ExtendedKeyUsagePurpose::ServerAuth)?;
        let mut chain = Vec::new();
        let key = new_key()?;
        let long_ago = rcgen::date_time_ymd(2020, 1, 1);
        match identity {
            Identity::Expired | Identity::ExpiredPlatform => params.not_after = long_ago,
            Identity::NotYetValid => params.not_before = rcgen::date_time_ymd(2200, 1, 1),
            _ => {}
        }
        let certificate = match identity {
            Identity::Untrusted => params.signed_by(&key, &*authority("unknown authority")?)?,
            Identity::Platform | Identity::ExpiredPlatform | Identity::WrongHostPlatform => {
                params.signed_by(&key, platform_authority()?)?
            }
            Identity::Chain | Identity::ExpiredChain => {
                let mut own = authority_params("intermediate authority");
                own.use_authority_key_identifier_extension = true;
                if identity == Identity::ExpiredChain {
                    own.not_after = long_ago;
                }
                let intermediate = CertifiedIssuer::signed_by(own, new_key()?, &self.authority)?;
                chain.push(intermediate.der().clone());
                params.signed_by(&key, &intermediate)?
            }
            Identity::Trusted | Identity::WrongHost | Identity::Mutual | Identity::Expired | Identity::NotYetValid => {
                params.signed_by(&key, &self.authority)?
            }
        };
        chain.insert(0, certificate.into());
        let provider = crypto_provider()?;
        let clients = if identity == Identity::Mutual {
            let mut roots = RootCertStore::empty();
            roots.add(CertificateDer::from_pem_slice(ONE_PEM)?)?;
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build()?
        } else {
            WebPkiClientVerifier::no_client_auth()
        };
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(clients)
            .with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
        Ok(Arc::new(config).into())
    }
}

/// On the curve that is quickest, since sweeps make hundreds of handshakes.
fn new_key() -> Result<KeyPair> {
    Ok(KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?)
}

fn leaf(names: &[&str], purpose: ExtendedKeyUsagePurpose) -> Result<CertificateParams> {
    let mut params = CertificateParams::new(names.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>())?;
    params.distinguished_name.push(DnType::CommonName, names[0]);
    // Python, from 3.13, refuses a certificate that lacks these.
    params.use_authority_key_identifier_extension = true;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![purpose];
    Ok(params)
}

fn authority(name: &str) -> Result<Authority> {
    Ok(CertifiedIssuer::self_signed(authority_params(name), new_key()?)?)
}

fn authority_params(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    params
}
