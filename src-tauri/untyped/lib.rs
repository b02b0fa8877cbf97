//! Only a test writes the window's bindings, so a release leaves out the code that describes each type to them.

use proc_macro::TokenStream;

#[proc_macro_derive(Type, attributes(specta))]
pub fn nothing(_: TokenStream) -> TokenStream {
    TokenStream::new()
}
