//! Embeds texts for `tools/benchmark_encoder.py`.
//!
//! `embed MODELS NAME QUERY` prints the vector of a query. Without one, each line of input is a
//! JSON array of passages, and is answered by a line with their vectors and the seconds they took.

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;

use rutter_encoder::{Embedder, Store};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [models, name, query @ ..] = arguments.as_slice() else {
        return Err("usage: embed MODELS NAME [QUERY]".into());
    };
    let embedder = Embedder::open(&Store::new(models).fetch(name, &|_, _| {})?)?;
    if let [query] = query {
        return Ok(writeln!(io::stdout(), "{}", json!(embedder.embed_query(query)?))?);
    }
    for line in io::stdin().lines() {
        let passages: Vec<String> = serde_json::from_str(&line?)?;
        let passages: Vec<&str> = passages.iter().map(String::as_str).collect();
        let started = Instant::now();
        let vectors = embedder.embed_passages(&passages)?;
        let seconds = started.elapsed().as_secs_f64();
        let reply = json!({"seconds": seconds, "vectors": vectors}).to_string();
        writeln!(io::stdout(), "{reply}")?;
    }
    Ok(())
}
