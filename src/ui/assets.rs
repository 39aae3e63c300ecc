//! The files of `ui/`, built into the binary.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../ui/", $name)))),*] };
}

/// The hashes of the styles that the graph library adds, as a content policy lists them.
pub const LIBRARY_STYLES: &str = include_str!("../../ui/vendor/style-hashes.txt");

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "format.js",
    "keys.js",
    "routes.js",
    "graph/drawing.js",
    "graph/explorer.js",
    "graph/layout.js",
    "parts/citations.js",
    "parts/diff.js",
    "parts/feedback.js",
    "parts/health.js",
    "parts/proposal.js",
    "parts/prose.js",
    "styles/base.css",
    "styles/graph.css",
    "styles/prose.css",
    "styles/views.css",
    "vendor/LICENSES.txt",
    "vendor/force-graph.min.js",
    "views/graph.js",
    "views/inbox.js",
    "views/note.js",
    "views/search.js",
    "views/session.js",
    "views/sessions.js",
    "views/text.js",
    "views/today.js",
];

/// The media type and the text of the file at a URL's path.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, text) = FILES.iter().find(|(name, _)| *name == wanted)?;
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    Some((kind, text))
}
