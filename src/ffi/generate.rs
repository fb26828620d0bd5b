//! Makes the header from its outline. This is part of `build.rs`, not of the library.
//!
//! An outline is C. `#include "NAME.h"` stands for another outline, and `#include "NAME.rs"` for what
//! cbindgen makes of that file's declarations, in the file's own order.

use std::collections::BTreeMap;
use std::path::Path;

const WIDTH: usize = 110;
/// What cbindgen adds to the name of a generic struct, and `symbol!` to that of a function.
const ENDINGS: [&str; 6] = ["_u8", "_u16", "_i16", "_u32", "_f32", "_f64"];

enum Part {
    Line(String),
    Source(String),
}

pub fn header(outline: &Path, scratch: &Path) -> String {
    let parts = read_outline(outline);
    let mut declarations = translate(&parts, scratch);
    let text = parts.iter().map(|part| match part {
        Part::Line(line) => format!("{line}\n"),
        Part::Source(source) => arrange(source, &mut declarations),
    });
    let text = text.collect();
    assert!(declarations.is_empty(), "these have no place in the header: {:?}", declarations.keys());
    text
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|cause| panic!("{}: {cause}", path.display()))
}

fn read_outline(path: &Path) -> Vec<Part> {
    let part = |line: &str| match line.strip_prefix("#include \"").and_then(|name| name.strip_suffix('"')) {
        Some(name) if name.ends_with(".rs") => vec![Part::Source(read(&path.with_file_name(name)))],
        Some(name) => read_outline(&path.with_file_name(name)),
        None => vec![Part::Line(line.into())],
    };
    read(path).lines().flat_map(part).collect()
}

/// Runs cbindgen, and returns each declaration with its comment, by name.
fn translate(parts: &[Part], scratch: &Path) -> BTreeMap<String, String> {
    let mut rust = String::new();
    for part in parts {
        let Part::Source(source) = part else { continue };
        let floats: &[_] = if source.contains("symbol!(") { &["f32", "f64"] } else { &["f64"] };
        for float in floats {
            let lines = source.lines().map(|line| {
                let named = line.split_once("symbol!(").map(|(start, name)| start.to_owned() + name);
                named.map_or(line.into(), |line| line.replace("\")", &format!("_{float}\""))) + "\n"
            });
            rust += &format!("mod part {{\n{}}}\n", lines.collect::<String>().replace("Float", float));
        }
    }
    let path = scratch.join("interface.rs");
    std::fs::write(&path, rust).expect("the scratch folder is writable");

    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        no_includes: true,
        usize_is_size_t: true,
        style: cbindgen::Style::Both,
        documentation_style: cbindgen::DocumentationStyle::C99,
        line_length: usize::MAX,
        tab_width: 4,
        ..Default::default()
    };
    let bindings = cbindgen::Builder::new().with_config(config).with_src(path).generate();
    let mut text = Vec::new();
    bindings.expect("src/ffi should translate to C").write(&mut text);
    let text = String::from_utf8(text).expect("the sources are UTF-8");
    // Only the line that defines a struct needs its tag.
    let text = text
        .replace("struct cutplane_", "cutplane_")
        .replace("typedef cutplane_", "typedef struct cutplane_");
    text.trim().split("\n\n").map(|block| (name_in_c(block).into(), block.into())).collect()
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn is_ours(word: &&str) -> bool {
    word.to_lowercase().starts_with("cutplane_")
}

fn is_code(line: &&str) -> bool {
    !line.trim_start().starts_with("//")
}

fn name_in_c(declaration: &str) -> &str {
    let line = declaration.lines().find(is_code).expect("a comment comes with a declaration");
    let name = match line.split_once('(') {
        Some((start, _)) if !line.starts_with("typedef") => words(start).filter(is_ours).last(),
        _ => words(line).find(is_ours),
    };
    name.unwrap_or_else(|| panic!("a name lacks our prefix: {line}"))
}

fn name_in_rust(line: &str) -> Option<&str> {
    let mut rest = words(line).skip_while(|word| !["const", "struct", "type", "fn", "symbol"].contains(word));
    rest.nth(1).filter(|word| is_ours(word) && line.starts_with(['p', '#']))
}

/// Takes out the declarations of `source`, and spaces them as it does. Those that differ only in their
/// ending share one comment. A type that is used before its turn is brought forward.
fn arrange(source: &str, declarations: &mut BTreeMap<String, String>) -> String {
    let mut text = String::new();
    let mut is_apart = false;
    for line in source.lines() {
        is_apart |= line.is_empty();
        let Some(name) = name_in_rust(line) else { continue };
        let found: Vec<_> = match declarations.remove(name) {
            Some(only) => vec![only],
            None => ENDINGS.iter().filter_map(|end| declarations.remove(&format!("{name}{end}"))).collect(),
        };
        let Some((first, others)) = found.split_first() else { continue };
        if std::mem::take(&mut is_apart) && !text.is_empty() {
            text.push('\n');
        }
        for word in first.lines().filter(is_code).flat_map(words) {
            text.extend(declarations.remove(word).map(|later_type| later_type + "\n\n"));
        }
        let others = others.iter().flat_map(|other| other.lines().filter(is_code));
        text.extend(first.lines().chain(others).map(wrap));
    }
    text
}

/// Fills lines with arguments. cbindgen would give each a line of its own.
fn wrap(line: &str) -> String {
    let Some(open) = line.rfind('(').filter(|_| is_code(&line)) else { return format!("{line}\n") };
    let mut lines = vec![String::new()];
    for piece in line.split_inclusive(", ") {
        match lines.last_mut() {
            Some(last) if last.is_empty() || last.len() + piece.trim_end().len() <= WIDTH => *last += piece,
            _ => lines.push(" ".repeat(open + 1) + piece),
        }
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}
