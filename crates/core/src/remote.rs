//! One spelling for a git remote, so that every clone names a project alike.

/// Hosts that serve SSH, or SSH on port 443, under another name.
const OTHER_NAMES: [(&str, &str); 5] = [
    ("ssh.github.com/", "github.com/"),
    ("www.github.com/", "github.com/"),
    ("altssh.gitlab.com/", "gitlab.com/"),
    ("altssh.bitbucket.org/", "bitbucket.org/"),
    ("ssh.dev.azure.com/v3/", "dev.azure.com/"),
];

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
    let remote = format!("{host}/{}", path.trim_start_matches('/')).to_lowercase();
    let renamed = OTHER_NAMES
        .iter()
        .find_map(|(other, usual)| remote.strip_prefix(other).map(|path| format!("{usual}{path}")));
    // Azure DevOps puts `_git` into its HTTPS addresses only.
    without_suffix(&renamed.unwrap_or(remote).replace("/_git/", "/")).to_owned()
}

fn without_suffix(remote: &str) -> &str {
    let remote = remote.trim_end_matches('/');
    remote.strip_suffix(".git").unwrap_or(remote).trim_end_matches('/')
}

/// Whether a normalised remote is a folder, which means nothing on another machine.
pub fn is_local(remote: &str) -> bool {
    remote.starts_with(['/', '.']) || remote.as_bytes().get(1) == Some(&b':')
}

/// The host of a URL that git reaches by SSH, as it is written.
pub fn ssh_host(url: &str) -> Option<&str> {
    let authority = match url.split_once("://") {
        Some((scheme, rest)) => scheme.contains("ssh").then(|| rest.split('/').next())??,
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?.0,
    };
    authority.rsplit('@').next()?.split(':').next().filter(|host| !host.is_empty())
}
