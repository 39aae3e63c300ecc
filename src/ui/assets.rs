//! The files of `ui/`, built into the binary.

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../ui/", $name)))),*] };
}

/// The hashes of the styles that the graph library adds, as a content policy lists them.
pub const LIBRARY_STYLES: &str = include_str!("../../ui/vendor/style-hashes.txt");

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "acting.js",
    "api.js",
    "dom.js",
    "focus.js",
    "format.js",
    "keys.js",
    "live.js",
    "main.js",
    "routes.js",
    "settling.js",
    "storage.js",
    "visits.js",
    "wording.js",
    "graph/drawing.js",
    "graph/explorer.js",
    "graph/layout.js",
    "parts/advice.js",
    "parts/changes.js",
    "parts/citations.js",
    "parts/deciding.js",
    "parts/diff.js",
    "parts/drafts.js",
    "parts/editor.js",
    "parts/feedback.js",
    "parts/filters.js",
    "parts/forget.js",
    "parts/health.js",
    "parts/hit.js",
    "parts/muting.js",
    "parts/paging.js",
    "parts/project.js",
    "parts/proposal.js",
    "parts/prose.js",
    "parts/queue.js",
    "parts/stale.js",
    "parts/tasks.js",
    "parts/trial.js",
    "parts/undo.js",
    "styles/base.css",
    "styles/graph.css",
    "styles/prose.css",
    "styles/views.css",
    "views/graph.js",
    "views/health.js",
    "views/history.js",
    "views/inbox.js",
    "views/note.js",
    "views/projects.js",
    "views/recall.js",
    "views/search.js",
    "views/session.js",
    "views/sessions.js",
    "views/text.js",
    "views/today.js",
    "vendor/LICENSES.txt",
    "vendor/force-graph.min.js",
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
