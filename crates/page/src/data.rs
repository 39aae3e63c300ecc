//! The reply type of the page's operations.

use rutter_context::{Reply, Screen};
use schemars::JsonSchema;
use serde::Serialize;

/// A reply that has no form as text.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
pub(crate) struct Data<T>(pub T);

impl<T: Serialize + JsonSchema + 'static> Reply for Data<T> {
    fn render(&self, _: &Screen) -> String {
        String::new()
    }
}
