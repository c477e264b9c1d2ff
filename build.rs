//! The built-in pack and the documented profiles are embedded, so a change must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=specs");
    println!("cargo::rerun-if-changed=documented");
}
