//! Checks the files in `trust/`. With `SINKCHECK_NEW_AUTHORITY=1`, the test writes new ones for the next build.

use std::path::Path;

use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};

use super::*;

#[test]
fn each_trust_store_holds_the_authorities_of_its_pem_file() {
    if std::env::var_os("SINKCHECK_NEW_AUTHORITY").is_some() {
        write_files().unwrap();
    }
    let ours = CertificateDer::from_pem_slice(ONE_PEM).unwrap().to_vec();
    assert_eq!(in_store(ONE_STORE), std::slice::from_ref(&ours));

    let mut many = Vec::from_iter(CertificateDer::pem_slice_iter(MANY_PEM).map(|found| found.unwrap().to_vec()));
    assert_eq!(many.len(), 21);
    assert_eq!(many[0], ours);
    many.swap(0, PLACE_IN_STORE);
    assert_eq!(in_store(MANY_STORE), many);
}

/// In the larger store, our authority is neither the first nor the last.
const PLACE_IN_STORE: usize = 17;

fn in_store(store: &[u8]) -> Vec<Vec<u8>> {
    let store = KeyStore::from_pkcs12(store, Certificates::STORE_PASSWORD, Pkcs12ImportPolicy::Raw).unwrap();
    let certificates = store.entries().map(|(name, entry)| match entry {
        KeyStoreEntry::Certificate(certificate) => certificate.as_der().to_vec(),
        _ => panic!("{name} is not a certificate"),
    });
    certificates.collect()
}

fn write_files() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tap/trust");
    let mut all = vec![authority(NAME)?];
    std::fs::write(folder.join("authority.key"), all[0].key().serialize_der())?;
    std::fs::write(folder.join("one.pem"), all[0].pem())?;
    std::fs::write(folder.join("one.p12"), pkcs12(&all)?)?;

    for number in 1..=20 {
        let name = if number % 2 == 0 { format!("other authority {number}") } else { NAME.into() };
        all.push(authority(&name)?);
    }
    std::fs::write(folder.join("many.pem"), String::from_iter(all.iter().map(Authority::pem)))?;
    all.swap(0, PLACE_IN_STORE);
    std::fs::write(folder.join("many.p12"), pkcs12(&all)?)?;
    Ok(())
}

fn pkcs12(authorities: &[Authority]) -> Result<Vec<u8>> {
    let mut store = KeyStore::new();
    for (number, authority) in authorities.iter().enumerate() {
        let certificate = p12_keystore::Certificate::from_der(authority.der())?;
        store.add_entry(&format!("sinkcheck-{number:02}"), KeyStoreEntry::Certificate(certificate));
    }
    Ok(store.writer(Certificates::STORE_PASSWORD).encryption_iterations(1024).mac_iterations(1024).write()?)
}
