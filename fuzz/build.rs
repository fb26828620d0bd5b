//! Compiles the sequences of C calls, against the real header. Only fuzzing links them.
//! Paths start from the manifest, in `.crate/`.

use std::env::var_os;

fn main() {
    println!("cargo::rerun-if-changed=../calls");
    println!("cargo::rerun-if-changed=../../include/cutplane.h");
    #[cfg(feature = "calls")]
    if var_os("CARGO_CFG_FUZZING").is_some() {
        let mut build = cc::Build::new();
        build
            .compiler("clang")
            .flag("-fsanitize=fuzzer-no-link")
            .include("../../include")
            .std("gnu11")
            .opt_level(1);
        for (real, suffix) in [("float", "f32"), ("double", "f64")] {
            let files =
                ["graph", "chain", "chain_steps", "project", "allocation", "assign", "bundle", "predict"]
                    .map(|name| format!("../calls/{name}.c"));
            let folder = std::path::Path::new(&var_os("OUT_DIR").unwrap()).join(suffix);
            build
                .clone()
                .define("REAL", real)
                .define("SUFFIX", suffix)
                .files(files)
                .out_dir(folder)
                .compile(suffix);
        }
        let files = ["grid", "stereo", "input", "train_kernel", "train_linear", "train_structured"];
        build.files(files.map(|name| format!("../calls/{name}.c"))).compile("calls");
    }
}
