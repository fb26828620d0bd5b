//! Tells the core when the processor has Arm's DSP instructions, which no stable `cfg` does. With the
//! `gen-header` feature, it also writes `cutplane.h` to `OUT_DIR`. `.ci/header` uses it.

#[cfg(feature = "gen-header")]
#[path = "src/ffi/generate/mod.rs"]
mod generate;

/// ARMv7E-M always has them. In ARMv8-M they are an option, which the flags of rustc turn on.
fn has_arm_dsp() -> bool {
    let [target, flags] =
        ["TARGET", "CARGO_ENCODED_RUSTFLAGS"].map(|name| std::env::var(name).unwrap_or_default());
    let with_dsp = ["cortex-m33", "cortex-m35p", "cortex-m55", "cortex-m85", "+dsp"];
    let is_on = with_dsp.iter().any(|name| flags.contains(name)) && !flags.contains("-dsp");
    target.starts_with("thumbv7em") || (target.starts_with("thumbv8m.main") && is_on)
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(arm_dsp)");
    if has_arm_dsp() {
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
