//! From a query to cited lines: parse, narrow, score by words and by meaning, fuse, cite.

mod bm25;
mod cite;
mod corpus;
mod digest;
mod excerpt;
mod fuse;
mod query;
mod related;
mod shortlist;
mod spelling;
mod standout;
mod when;
mod widen;

pub use crate::terms::is_stop_word;
pub use cite::{Citation, Limit};
pub use corpus::{Corpus, Opened};
pub use fuse::{Parts, Ranking};
pub use query::Query;
pub use shortlist::Meaning;
pub use when::Order;
