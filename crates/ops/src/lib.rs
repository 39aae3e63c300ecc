//! The operations of rutter: each a request and a reply.
