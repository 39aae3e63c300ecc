//! Passages, lexical and vector search, and ranking for rutter.
