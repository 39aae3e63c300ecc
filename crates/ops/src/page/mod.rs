//! What the web page needs beyond the commands. These operations are not on the command line.

mod citations;
mod digest;
mod health;
mod html;
mod image;
mod note;
mod proposal;
mod rendering;
mod text;
mod today;

use schemars::JsonSchema;
use serde::Serialize;

use crate::operation::Reply;
use crate::{Operation, Screen};

pub(crate) const OPERATIONS: &[Operation] = &[
    Operation::of::<today::Today>(),
    Operation::of::<health::Health>(),
    Operation::of::<note::Open>(),
    Operation::of::<text::Text>(),
    Operation::of::<digest::Digest>(),
    Operation::of::<proposal::Preview>(),
    Operation::of::<proposal::Edit>(),
];

/// A reply that has no form as text.
#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Data<T>(T);

impl<T: Serialize + JsonSchema + 'static> Reply for Data<T> {
    fn render(&self, _: &Screen) -> String {
        String::new()
    }
}
