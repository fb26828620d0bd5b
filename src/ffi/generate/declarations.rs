//! cbindgen's C declarations, and their layout in the header.

use std::collections::BTreeMap;
use std::path::Path;

use super::source::Export;

const WIDTH: usize = 110;
/// What cbindgen adds to the name of a generic struct, and `symbol!` to that of a function.
const ENDINGS: [&str; 6] = ["_u8", "_u16", "_i16", "_u32", "_f32", "_f64"];

/// Each declaration that has no place in the header yet, with its comment, by name.
pub struct Declarations(BTreeMap<String, String>);

impl Declarations {
    pub fn translate(path: &Path) -> Self {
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
        let blocks =
            text.trim().split("\n\n").map(|block| block.lines().map(without_tags).collect::<String>());
        Self(blocks.map(|block| (name(&block).into(), block)).collect())
    }

    /// Takes out the declarations of one file, and spaces them as it does. Those that differ only in their
    /// ending share one comment. A type that is used before its definition is brought forward.
    pub fn take(&mut self, exports: &[Export]) -> String {
        let mut text = String::new();
        let mut needs_space = false;
        for Export { name, is_apart } in exports {
            needs_space |= is_apart;
            let found: Vec<_> = match self.0.remove(name) {
                Some(only) => vec![only],
                None => ENDINGS.iter().filter_map(|end| self.0.remove(&format!("{name}{end}"))).collect(),
            };
            let Some((first, others)) = found.split_first() else { continue };
            if std::mem::take(&mut needs_space) && !text.is_empty() {
                text.push('\n');
            }
            for word in first.lines().filter(is_code).flat_map(words) {
                text.extend(self.0.remove(word).map(|later_type| later_type + "\n"));
            }
            let others = others.iter().flat_map(|other| other.lines().filter(is_code));
            text.extend(first.lines().chain(others).map(wrap));
        }
        text
    }

    pub fn assert_all_taken(&self) {
        assert!(self.0.is_empty(), "these have no place in the header: {:?}", self.0.keys());
    }
}

/// cbindgen writes `struct` before every use of a tagged type, and has no option to write it only in the
/// type's definition.
fn without_tags(line: &str) -> String {
    let is_use = is_code(&line) && !line.starts_with("typedef struct ");
    (if is_use { line.replace("struct cutplane_", "cutplane_") } else { line.into() }) + "\n"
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

fn name(declaration: &str) -> &str {
    let line = declaration.lines().find(is_code).expect("a comment comes with a declaration");
    let name = match line.split_once('(') {
        Some((start, _)) if !line.starts_with("typedef") => words(start).filter(is_ours).last(),
        _ => words(line).find(is_ours),
    };
    name.unwrap_or_else(|| panic!("a name lacks our prefix: {line}"))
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
