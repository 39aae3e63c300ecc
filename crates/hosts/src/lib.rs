//! Adapters between rutter and agent hosts.
