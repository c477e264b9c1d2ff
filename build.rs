//! The built-in pack is embedded, so a change to it must rebuild the binary.

fn main() {
    println!("cargo::rerun-if-changed=specs");
}
