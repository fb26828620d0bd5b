//! The way into `calls/`, where the sequences are written in C.

// Only C names its symbols.
extern crate cutplane;

/// A sequence, which reads the current input.
pub type Calls = unsafe extern "C" fn();

/// Runs the one of `sequences` that the first byte picks, on the other bytes.
pub fn run(input: &[u8], sequences: &[Calls]) {
    unsafe extern "C" {
        fn run_input(bytes: *const u8, length: usize, calls: Calls);
    }
    if let [first, rest @ ..] = input {
        // SAFETY: the bytes outlast the call, and the fuzzer runs one input at a time.
        unsafe { run_input(rest.as_ptr(), rest.len(), sequences[usize::from(*first) % sequences.len()]) }
    }
}

/// Defines a target that runs the named C functions.
#[macro_export]
macro_rules! calls_target {
    ($($name:ident),*) => {
        unsafe extern "C" {
            $(fn $name();)*
        }
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::calls::run(input, &[$($name),*]));
    };
}
