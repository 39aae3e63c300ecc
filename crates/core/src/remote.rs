//! One spelling for a git remote, so that every clone names a project alike.

/// `host/owner/name` in lower case, with no scheme, credentials, port or `.git`. A remote that is
/// a folder keeps its path.
pub fn normalise(url: &str) -> String {
    let url = url.trim().replace('\\', "/");
    let (has_scheme, rest) =
        url.split_once("://").map_or((false, url.as_str()), |(_, rest)| (true, rest));
    if rest.starts_with(['/', '.']) || rest.as_bytes().get(1) == Some(&b':') && !rest.contains('@')
    {
        return without_suffix(rest).to_owned();
    }
    // A password may hold any character, so everything up to the last `@` goes.
    let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let separators: &[char] = if has_scheme { &['/'] } else { &['/', ':'] };
    let (authority, path) = rest.split_once(separators).unwrap_or((rest, ""));
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.chars().all(|c| c.is_ascii_digit()) => host,
        _ => authority,
    };
    without_suffix(&format!("{host}/{}", path.trim_start_matches('/')).to_lowercase()).to_owned()
}

fn without_suffix(remote: &str) -> &str {
    let remote = remote.trim_end_matches('/');
    remote.strip_suffix(".git").unwrap_or(remote).trim_end_matches('/')
}

/// Whether a normalised remote is a folder, which means nothing on another machine.
pub fn is_local(remote: &str) -> bool {
    remote.starts_with(['/', '.']) || remote.as_bytes().get(1) == Some(&b':')
}
