//! Makes the header from its outline. This is part of `build.rs`, not of the library.
//!
//! An outline is C. `#include "NAME.h"` stands for another outline, and `#include "NAME.rs"` for what
//! cbindgen makes of that file's declarations, in the file's own order. `source` parses the Rust files,
//! and `declarations` runs cbindgen and lays out its result.

mod declarations;
mod source;

use std::path::Path;

use declarations::Declarations;
use source::Source;

enum Part {
    Line(String),
    Source(Source),
}

pub fn header(outline: &Path, scratch: &Path) -> String {
    let parts = read_outline(outline);
    let rust: String = parts
        .iter()
        .map(|part| match part {
            Part::Line(_) => String::new(),
            Part::Source(source) => source.for_cbindgen(),
        })
        .collect();
    let path = scratch.join("interface.rs");
    std::fs::write(&path, rust).expect("the scratch folder is writable");

    let mut declarations = Declarations::translate(&path);
    let text = parts.iter().map(|part| match part {
        Part::Line(line) => format!("{line}\n"),
        Part::Source(source) => declarations.take(&source.exports()),
    });
    let text = text.collect();
    declarations.assert_all_taken();
    text
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

fn read_outline(path: &Path) -> Vec<Part> {
    let part = |line: &str| match line.strip_prefix("#include \"").and_then(|name| name.strip_suffix('"')) {
        Some(name) if name.ends_with(".rs") => {
            let source = Source::parse(&read(&path.with_file_name(name)));
            vec![Part::Source(source.unwrap_or_else(|cause| panic!("{name} in {}: {cause}", path.display())))]
        }
        Some(name) => read_outline(&path.with_file_name(name)),
        None => vec![Part::Line(line.into())],
    };
    read(path).lines().flat_map(part).collect()
}
