//! The data that rutter works on: notes, links, references, plans and remarks. This crate never does
//! I/O, and knows nothing of vaults, hosts or indexes.

pub mod budget;
pub mod caution;
pub mod citation;
pub mod command;
pub mod date;
pub mod decode;
pub mod failure;
pub mod finding;
pub mod frontmatter;
pub mod hash;
pub mod note;
pub mod pages;
pub mod path;
pub mod plan;
pub mod prompt;
pub mod quotation;
pub mod reference;
pub mod region;
pub mod remarks;
pub mod remote;
pub mod resolve;
pub mod row;
pub mod secrets;
pub mod symptom;
pub mod text;
