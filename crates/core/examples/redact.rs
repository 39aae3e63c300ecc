//! Redacts each JSON string on standard input, one to a line, for `tools/score_secrets.py`.

use std::io::{self, BufRead, Write};

use rutter_core::secrets;

fn main() -> io::Result<()> {
    let mut output = io::BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().lines() {
        let text: String = serde_json::from_str(&line?)?;
        let flagged = secrets::unmistakable(&text).count();
        writeln!(output, "{}", serde_json::json!([secrets::redact(&text), flagged]))?;
    }
    output.flush()
}
