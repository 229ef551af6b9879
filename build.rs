//! `include_dir!` does not notice a file that is added or removed, so Cargo is told to watch the folders.

fn main() {
    for folder in ["features", "golden", "docs/contracts"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
