//! Makes the manual's Rust blocks doctests. `src/lib.rs` includes this file for `cargo test --doc`, and
//! `tests/manual.rs` fails if a page with such a block is missing from it.

macro_rules! pages {
    ($($name:ident: $page:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $page))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    allocation: "docs/allocation.md",
    assignment: "docs/assignment.md",
    bundles: "docs/bundles.md",
    chains: "docs/chains.md",
    choosing: "docs/choosing.md",
    formats: "docs/formats.md",
    graph_methods: "docs/graph-methods.md",
    graphs: "docs/graphs.md",
    grids: "docs/grids.md",
    kernels: "docs/kernels.md",
    linear: "docs/linear.md",
    projection: "docs/projection.md",
    rust: "docs/rust.md",
    segmentation: "docs/segmentation.md",
    stereo: "docs/stereo.md",
    structured: "docs/structured.md",
    training: "docs/training.md",
}
