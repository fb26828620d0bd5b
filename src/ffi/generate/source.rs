//! A Rust file of the C interface, parsed.

use quote::quote;
use syn::fold::{self, Fold};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, Item, LitStr, MetaNameValue, Type, parse_quote};

pub struct Source(syn::File);

/// An item that may have a declaration in the header.
pub struct Export {
    /// Its name in C, without the ending for a precision or an element type.
    pub name: String,
    /// Whether anything, such as a blank line, separates it from the export before it.
    pub is_apart: bool,
}

impl Source {
    pub fn parse(text: &str) -> syn::Result<Self> {
        syn::parse_file(text).map(Self)
    }

    pub fn exports(&self) -> Vec<Export> {
        let mut last_line = 0;
        let exports = self.0.items.iter().filter_map(|item| {
            let name = name_in_c(item)?;
            let is_apart = item.span().start().line > last_line + 1;
            last_line = item.span().end().line;
            Some(Export { name, is_apart })
        });
        exports.collect()
    }

    /// The file as a module, once for each precision that it is compiled for. cbindgen expands no macros.
    pub fn for_cbindgen(&self) -> String {
        let is_generic =
            |item: &Item| matches!(item, Item::Fn(call) if call.attrs.iter().find_map(symbol).is_some());
        let floats: &[_] = if self.0.items.iter().any(is_generic) { &["f32", "f64"] } else { &["f64"] };
        let modules = floats.iter().map(|float| {
            let items = Precision(float).fold_file(self.0.clone()).items;
            quote!(mod part { #(#items)* }).to_string() + "\n"
        });
        modules.collect()
    }
}

fn name_in_c(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(constant) => constant.ident.to_string(),
        Item::Struct(fields) => fields.ident.to_string(),
        Item::Type(alias) => alias.ident.to_string(),
        Item::Fn(call) => call.attrs.iter().find_map(symbol).unwrap_or_else(|| call.sig.ident.to_string()),
        _ => return None,
    };
    name.to_lowercase().starts_with("cutplane_").then_some(name)
}

/// The name in `#[unsafe(export_name = symbol!("name"))]`.
fn symbol(attribute: &Attribute) -> Option<String> {
    let setting: MetaNameValue = attribute.parse_args().ok()?;
    match setting.value {
        Expr::Macro(call) if call.mac.path.is_ident("symbol") => {
            Some(call.mac.parse_body::<LitStr>().expect("symbol! takes a string").value())
        }
        _ => None,
    }
}

/// Does to a syntax tree what `precision!` does in the library.
struct Precision<'a>(&'a str);

impl Fold for Precision<'_> {
    fn fold_attribute(&mut self, attribute: Attribute) -> Attribute {
        let Some(name) = symbol(&attribute) else { return attribute };
        let name = format!("{name}_{}", self.0);
        parse_quote!(#[unsafe(export_name = #name)])
    }

    fn fold_type(&mut self, written: Type) -> Type {
        match &written {
            Type::Path(named) if named.path.is_ident("Float") => {
                let float = Ident::new(self.0, named.span());
                parse_quote!(#float)
            }
            _ => fold::fold_type(self, written),
        }
    }
}
