//! The window's reference to the policy is drawn from this schema.

use std::{env, fs};

use schemars::generate::SchemaSettings;
use watchbill_core::model::policy::Policy;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/estate/policy.schema.json");

#[test]
fn the_windows_schema_is_current() {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    let schema = format!("{:#}\n", settings.into_generator().root_schema_for::<Policy>().as_value());
    if env::var_os("UPDATE_BINDINGS").is_some() {
        fs::write(FILE, &schema).unwrap();
    }
    assert!(
        fs::read_to_string(FILE).is_ok_and(|kept| kept == schema),
        "{FILE} is stale. Run `make bindings`."
    );
}
