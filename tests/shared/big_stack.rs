//! Included by the tests of the library and of the simulator.

/// Runs `work` with the stack that the deepest input of the tests needs.
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let big = std::thread::Builder::new().stack_size(64 << 20);
    std::thread::scope(|scope| big.spawn_scoped(scope, work).unwrap().join().unwrap())
}
