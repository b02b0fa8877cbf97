//! What an entry in the table is, and what is made from it.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use specta::datatype::DataType;
use watchbill_core::{Code, Error, Result};

use super::Client;

/// The least that a caller must be.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Authority {
    /// Anyone.
    Session,
    /// The owner, in a terminal or the window. The words complete "Only the owner can …".
    Owner(&'static str),
    Window,
}

pub struct Operation {
    pub name: &'static str,
    pub authority: Authority,
    /// Whether the window's page may call it.
    pub is_for_page: bool,
    /// `None` for one that the page is not offered.
    #[cfg(debug_assertions)]
    pub signature: Option<fn(&mut specta::Types) -> Signature>,
    /// Takes the request as an object, with its fields in camelCase, and gives the response's JSON.
    pub call: fn(&Client, Value) -> Result<String>,
}

/// What the TypeScript bindings are made from.
pub struct Signature {
    pub request: Vec<(&'static str, DataType)>,
    pub response: DataType,
}

/// Its bounds are what make every request and response serialise both ways.
pub(super) fn over_json<Request: Serialize + DeserializeOwned, Response: Serialize + DeserializeOwned>(
    request: Value,
    call: impl FnOnce(Request) -> Result<Response>,
) -> Result<String> {
    let invalid = |cause| {
        Code::Invalid.because(format!("The request can't be read: {cause}."), "Mend it, and send it again.")
    };
    serde_json::to_string(&call(serde_json::from_value(request).map_err(invalid)?)?).map_err(Error::internal)
}

/// Makes a method on [`Client`] and a row of `OPERATIONS` from each entry. A body that names a second parameter gets
/// the open estate in it.
macro_rules! operations {
    (@signature page, $($field:ident: $type:ty),* => $response:ty) => {
        Some(|types| super::Signature {
            request: vec![$((stringify!($field), <$type as specta::Type>::definition(types))),*],
            response: <Result<$response> as specta::Type>::definition(types),
        })
    };
    (@signature programs, $($rest:tt)*) => {
        None
    };
    (@is_for page) => {
        true
    };
    (@is_for programs) => {
        false
    };
    ($($offer:ident {$(
        $(#[$doc:meta])*
        $least:ident $(($act:literal))? $name:ident($($field:ident: $type:ty),*) -> $response:ty
            = |$client:pat_param $(, $estate:ident)?| $body:expr;
    )*})*) => {
        impl Client<'_> {$($(
            $(#[$doc])*
            pub fn $name(&self, $($field: $type),*) -> Result<$response> {
                self.run(super::Authority::$least $(($act))?, || {
                    let $client = self;
                    $(let $estate = self.estate()?;)?
                    $body
                })
            }
        )*)*}

        /// Apart from `OPERATIONS`, so that a program which calls none as JSON does not carry the code for that.
        const AUTHORITIES: &[(&str, super::Authority)] = &[$($((stringify!($name), super::Authority::$least $(($act))?),)*)*];

        pub const OPERATIONS: &[super::Operation] = &[$($(super::Operation {
            name: stringify!($name),
            authority: super::Authority::$least $(($act))?,
            is_for_page: operations!(@is_for $offer),
            #[cfg(debug_assertions)]
            signature: operations!(@signature $offer, $($field: $type),* => $response),
            call: |client, request| {
                #[derive(serde::Serialize, serde::Deserialize)]
                #[serde(rename_all = "camelCase")]
                struct Request { $($field: $type),* }
                super::operation::over_json(request, |Request { $($field),* }| client.$name($($field),*))
            },
        },)*)*];
    };
}

pub(super) use operations;
