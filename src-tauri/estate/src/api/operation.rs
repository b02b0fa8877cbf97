//! What an entry in the table is, and what is made from it.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use specta::datatype::DataType;
use watchbill_core::{Code, Error, Result, model::event::Topic};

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

/// How an operation crosses to other hosts. With none, it goes to the host of the ids in its request, and is done
/// there at most once.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mark {
    /// It does no harm to run it twice, or to lose it.
    Reads,
    /// Its request need hold no id, so the page gives a `host` with it.
    AnyHost,
    /// A list that needs no request. Each host sends its own whenever one of these topics changes it.
    Spans(&'static [Topic]),
    /// It is done here, and sent to each host that can be reached.
    EveryHost,
}

pub struct Operation {
    pub name: &'static str,
    pub authority: Authority,
    pub marks: &'static [Mark],
    pub(super) fields: &'static [Field],
    /// Reads a response as its type, and writes it again.
    pub reread_response: fn(&str) -> serde_json::Result<String>,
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

impl Operation {
    pub fn only_reads(&self) -> bool {
        self.marks.contains(&Mark::Reads) || self.spans().is_some()
    }

    /// The topics after which its response may differ, if it spans hosts.
    pub fn spans(&self) -> Option<&'static [Topic]> {
        self.marks.iter().find_map(|mark| if let Mark::Spans(topics) = mark { Some(*topics) } else { None })
    }

    /// The request as it is once it has been read as its types, and written again.
    pub fn reread_request(&self, mut request: Value) -> Result<Value> {
        let field = |(name, reread): &Field| {
            let (key, value) = take(&mut request, name);
            Ok((key, reread(value).map_err(|cause| unreadable(name, &cause))?))
        };
        self.fields.iter().map(field).collect()
    }
}

/// A field's name in Rust, and what reads it as its type and writes it again.
pub type Field = (&'static str, fn(Value) -> serde_json::Result<Value>);

/// Gives the field's key too. One that is left out is null.
fn take(request: &mut Value, name: &str) -> (String, Value) {
    let mut words = name.split('_');
    let mut key = words.next().unwrap_or_default().to_owned();
    key.extend(words.map(|word| word[..1].to_uppercase() + &word[1..]));
    let value = request.get_mut(&key).map(Value::take).unwrap_or_default();
    (key, value)
}

fn unreadable(name: &str, cause: &serde_json::Error) -> Error {
    Code::Invalid
        .because(format!("The request's `{name}` can't be read: {cause}."), "Mend it, and send it again.")
}

pub(super) fn field<T: DeserializeOwned>(request: &mut Value, name: &str) -> Result<T> {
    serde_json::from_value(take(request, name).1).map_err(|cause| unreadable(name, &cause))
}

// The bounds of these are what make every request and response serialise both ways.

pub(super) fn reread_field<T: Serialize + DeserializeOwned>(value: Value) -> serde_json::Result<Value> {
    serde_json::to_value(serde_json::from_value::<T>(value)?)
}

pub(super) fn reread<T: Serialize + DeserializeOwned>(json: &str) -> serde_json::Result<String> {
    serde_json::to_string(&serde_json::from_str::<T>(json)?)
}

pub(super) fn response<T: Serialize + DeserializeOwned>(response: Result<T>) -> Result<String> {
    let json = serde_json::to_string(&response?).map_err(Error::internal)?;
    // So each test of the window shows that its screens would be the same from another host. Digits are left out,
    // since serde_json can read a fraction's last one differently.
    let shape = |json: &str| json.replace(|it: char| it.is_ascii_digit(), "");
    debug_assert_eq!(reread::<T>(&json).ok().as_deref().map(shape), Some(shape(&json)));
    Ok(json)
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
        $least:ident $(($act:literal))? $name:ident($($field:ident: $type:ty),*) -> $response:ty $([$($mark:expr),*])?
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

        /// Each operation's name and types, for two programs to tell whether they have the same table.
        pub const SHAPES: &str = concat!($($(stringify!($name($($field: $type),*) -> $response),)*)*);

        pub const OPERATIONS: &[super::Operation] = &[$($(super::Operation {
            name: stringify!($name),
            authority: super::Authority::$least $(($act))?,
            is_for_page: operations!(@is_for $offer),
            #[cfg(debug_assertions)]
            signature: operations!(@signature $offer, $($field: $type),* => $response),
            marks: &[$($($mark),*)?],
            fields: &[$((stringify!($field), super::operation::reread_field::<$type>)),*],
            reread_response: super::operation::reread::<$response>,
            #[allow(unused_mut, unused_variables)]
            call: |client, mut request| {
                $(let $field = super::operation::field(&mut request, stringify!($field))?;)*
                super::operation::response(client.$name($($field),*))
            },
        },)*)*];
    };
}

pub(super) use operations;
