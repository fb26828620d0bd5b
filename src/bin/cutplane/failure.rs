//! The two ways in which the command fails.

/// Any failure that ends the command with exit code 1.
pub type Fallible<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Ends the command for options that do not go together.
pub fn misuse(cause: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{cause}\n")).exit()
}
