//! The documented profiles are embedded, so a new file among them must rebuild the library.

fn main() {
    println!("cargo::rerun-if-changed=profiles/documented");
}
