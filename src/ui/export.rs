//! The graph as one HTML file, which needs neither the server nor a network.
#![expect(clippy::disallowed_methods, reason = "it writes the file that the user has named")]

use std::path::Path;

use rutter_ops::{Cause, Environment, Error};
use serde_json::json;

use super::{api, assets, secret};

const STYLES: [&str; 2] = ["/styles/base.css", "/styles/graph.css"];
/// Each comes after those that it imports.
const MODULES: [&str; 5] =
    ["/dom.js", "/format.js", "/graph/layout.js", "/graph/drawing.js", "/graph/explorer.js"];

pub fn write(environment: &Environment, file: &Path) -> Result<(), Error> {
    // With `<` escaped, no title can end the script element.
    let data =
        api::call(environment, "graph export", json!({}))?.to_string().replace('<', "\\u003c");
    let asset = |path| assets::find(path).map_or("", |(_, text)| text);
    let lines = MODULES.into_iter().flat_map(|module| asset(module).split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let (nonce, styles) = (secret()?, STYLES.map(asset).concat());
    let (library, licences) = (asset("/vendor/force-graph.min.js"), asset("/vendor/LICENSES.txt"));
    let library_styles = assets::LIBRARY_STYLES.trim();
    let page = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}' {library_styles}">
<title>Graph · rutter</title>
<style nonce="{nonce}">{styles}</style>
<body class="exported">
<script type="application/json" id="graph">{data}</script>
<script type="text/plain" id="licences">{licences}</script>
<script nonce="{nonce}">{library}</script>
<script nonce="{nonce}" type="module">{script}
explore(document.body, JSON.parse(document.getElementById("graph").textContent), {{}});
</script>
</body>
</html>
"#
    );
    std::fs::write(file, page)
        .map_err(|error| Cause::Io.error(format!("cannot write {}: {error}", file.display())))
}
