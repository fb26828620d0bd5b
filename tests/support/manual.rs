//! The fenced code blocks of the README and of every page under `docs/`.

use std::path::Path;

pub struct Block {
    /// From the top of the repository.
    pub page: String,
    pub line: usize,
    /// What follows the opening fence.
    pub language: String,
    pub code: String,
}

pub fn blocks() -> Vec<Block> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = vec![root.join("README.md"), root.join("docs")];
    let mut found = Vec::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            let page = path.strip_prefix(root).unwrap().to_str().unwrap();
            found.extend(blocks_of(page, &std::fs::read_to_string(&path).unwrap()));
        }
    }
    found
}

fn blocks_of(page: &str, text: &str) -> Vec<Block> {
    let mut found = Vec::new();
    let mut lines = text.lines().zip(1..);
    while let Some((fence, line)) = lines.next() {
        if let Some(language) = fence.trim().strip_prefix("```") {
            let inside = lines.by_ref().map(|(code, _)| code).take_while(|code| code.trim() != "```");
            let code = inside.flat_map(|code| [code, "\n"]).collect();
            found.push(Block { page: page.into(), line, language: language.into(), code });
        }
    }
    found
}
