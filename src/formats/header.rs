//! The pieces of an exported C header.

use core::fmt::Display;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use super::libsvm::Legend;
use crate::error::{ErrorKind, Result, require};
use crate::learn::{Affine, Scaling};
use crate::numeric::random::mix;

const LINE_WIDTH: usize = 110;

pub(crate) struct Header {
    name: String,
    precision: Precision,
    text: String,
}

impl Header {
    pub(crate) fn new(kind: &str, name: &str, precision: Precision) -> Result<Self> {
        let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let cause = c"the name must start with a letter, and hold only letters, digits and underscores";
        require(is_word, ErrorKind::Argument, cause)?;
        let is_ours = name.split('_').next().is_some_and(|first| first.eq_ignore_ascii_case("cutplane"));
        require(!is_ours, ErrorKind::Argument, c"names that start with cutplane are the library's own")?;
        let guard = name.to_ascii_uppercase() + "_MODEL_H";
        let text = format!(
            "/* A {kind} model, written by `cutplane export`. Pass &{name}_model to a cutplane_predict function.\n \
             * Features count from 0 here. The {name}_test_ arrays hold an input and the trainer's answer to it. */\n\
             #ifndef {guard}\n#define {guard}\n\n#include \"cutplane.h\"\n\n"
        );
        let mut header = Self { name: name.into(), precision, text };
        let (real, suffix) = header.types();
        header.text += &format!("typedef {real} {name}_real;\n");
        header.define("PRECISION(name)", format_args!("name##_{suffix}"));
        Ok(header)
    }

    pub(crate) fn finish(self) -> String {
        self.text + "\n#endif\n"
    }

    /// Defines the macro `NAME_WHAT`.
    pub fn define(&mut self, what: &str, value: impl Display) {
        self.text += &format!("#define {}_{what} {value}\n", self.name.to_ascii_uppercase());
    }

    /// Writes the array `name_what` of type `element`, and returns its name. C has no empty arrays, so
    /// one is left out, and its name is `NULL`.
    pub fn integers(&mut self, element: &str, what: &str, items: impl IntoIterator<Item: Display>) -> String {
        let mut items = items.into_iter().map(|item| format!(" {item},")).peekable();
        if items.peek().is_none() {
            return "NULL".into();
        }
        let array = format!("{}_{what}", self.name);
        self.text += &format!("static {element} const {array}[] = {{");
        let mut column = LINE_WIDTH;
        for item in items {
            if column + item.len() > LINE_WIDTH {
                (self.text, column) = (core::mem::take(&mut self.text) + "\n   ", 3);
            }
            column += item.len();
            self.text += &item;
        }
        self.text += "\n};\n";
        array
    }

    /// The same for numbers in the header's precision.
    pub fn reals(&mut self, what: &str, values: impl IntoIterator<Item = f64>) -> Result<String> {
        let literals = values.into_iter().map(|value| self.real(value)).collect::<Result<Vec<_>>>()?;
        Ok(self.integers(self.types().0, what, literals))
    }

    /// One number in the header's precision.
    pub fn real(&self, value: f64) -> Result<String> {
        let cause = c"a number of this model is too large for float; export it in double precision";
        require(self.rounded(value).is_finite(), ErrorKind::Argument, cause)?;
        Ok(match self.precision {
            Precision::Single => format!("{:?}f", value as f32),
            Precision::Double => format!("{value:?}"),
        })
    }

    /// Writes the weights, the bias, the means and the factors. Returns their names, and that scaling.
    pub fn affine(&mut self, affine: Affine) -> Result<([String; 4], Option<Scaling>)> {
        let (bias, scaling) = match self.precision {
            Precision::Single => affine.centred(),
            Precision::Double => (affine.bias.to_vec(), affine.scaling.cloned()),
        };
        let names = [
            self.reals("weights", affine.weights.iter().flatten().copied())?,
            self.reals("bias", bias)?,
            self.reals("means", scaling.iter().flat_map(|scaling| &scaling.means).copied())?,
            self.reals("factors", scaling.iter().flat_map(|scaling| &scaling.factors).copied())?,
        ];
        Ok((names, scaling))
    }

    /// Writes `name_model`, a `structure` in the header's precision, with `fields` after its size.
    pub fn model(&mut self, structure: &str, fields: &[String]) {
        let (structure, fields) = (format!("{structure}_{}", self.types().1), fields.join(", "));
        self.text += &format!(
            "static {structure} const {}_model = {{\n    sizeof({structure}), {fields},\n}};\n",
            self.name
        );
    }

    /// Writes and returns `count` made-up features, as dense rows. Once scaled, they lie from 0 to 1.
    pub fn test_features(&mut self, count: usize, scaling: Option<&Scaling>) -> Result<Vec<f64>> {
        let mut values: Vec<_> = (0..count as u64).map(|place| (mix(0, place) % 17) as f64 / 16.0).collect();
        let scales = scaling.iter().flat_map(|scaling| scaling.means.iter().zip(&scaling.factors).cycle());
        for (value, (&mean, &factor)) in values.iter_mut().zip(scales) {
            *value = self.rounded(if factor == 0.0 { mean } else { mean + *value / factor });
        }
        self.reals("test_features", values.iter().copied()).map(|_| values)
    }

    pub(crate) fn classes(&mut self, classes: &[f64], legend: &Legend) {
        self.define("CLASSES", classes.len());
        self.integers("double", "classes", classes.iter().map(|class| format!("{class:?}")));
        self.integers(
            "char const *",
            "class_names",
            classes.iter().map(|&class| literal(&legend.name(class))),
        );
    }

    fn rounded(&self, value: f64) -> f64 {
        if self.precision == Precision::Single { f64::from(value as f32) } else { value }
    }

    fn types(&self) -> (&'static str, &'static str) {
        if self.precision == Precision::Single { ("float", "f32") } else { ("double", "f64") }
    }
}

/// A string literal that holds `text` and can mean nothing else, even inside a comment. An octal
/// escape ends after three digits, where a hexadecimal one would swallow what follows.
fn literal(text: &str) -> String {
    let spell = |byte: u8| match byte.is_ascii_alphanumeric() || b" +-._".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(spell).collect::<String>())
}

/// The type of the numbers in a header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// `float`, for the `_f32` functions.
    Single,
    /// `double`, for the `_f64` functions. The scores are then the desktop's.
    Double,
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn a_literal_can_end_neither_itself_nor_a_comment() {
        assert_eq!(literal("a\"*/\\7é"), r#""a\042\052\057\1347\303\251""#);
    }
}
