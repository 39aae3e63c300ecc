//! The `work` commands that handle every kind of order, and so must know each.

mod run;
mod show;
mod submit;
mod take;

pub(crate) use run::Run;
pub(crate) use show::Show;
pub(crate) use submit::Submit;
pub(crate) use take::{Abandon, Take};
