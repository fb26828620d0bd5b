//! Tells the core when the processor has Arm's DSP instructions, which no stable `cfg` does. With the
//! `gen-header` feature, it also writes `cutplane.h` to `OUT_DIR`. `.ci/header` uses it.

#[cfg(feature = "gen-header")]
#[path = "src/ffi/generate/mod.rs"]
mod generate;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(arm_dsp)");
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("thumbv7em")) {
        println!("cargo::rustc-cfg=arm_dsp");
    }
    #[cfg(feature = "gen-header")]
    {
        println!("cargo::rerun-if-changed=src/ffi");
        let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
        let header = generate::header("src/ffi/outline.h".as_ref(), &folder);
        std::fs::write(folder.join("cutplane.h"), header).expect("OUT_DIR is writable");
    }
}
