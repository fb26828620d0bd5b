//! Another Rust archive, with its own copy of the runtime, and a panic that has to unwind.

/// Returns `index + 1` if it is below 3, and otherwise catches the panic and returns 0.
#[unsafe(no_mangle)]
pub extern "C" fn other_successor(index: usize) -> usize {
    std::panic::set_hook(Box::new(|_| {}));
    std::panic::catch_unwind(|| vec![1, 2, 3][index]).unwrap_or(0)
}
