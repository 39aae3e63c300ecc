//! `eval`: measures how well search finds, and whether memory helps.

mod recall;
mod sets;

pub(crate) use recall::Recall;
