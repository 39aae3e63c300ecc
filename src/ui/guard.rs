//! Who may ask: a program on this machine that has the token, and no other site's page.

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName};

/// Checks each request's host, origin and token.
pub struct Guard {
    pub port: u16,
    pub token: String,
}

impl Guard {
    /// Checks the Host header against DNS rebinding, and Origin against other sites' pages.
    pub fn is_local(&self, headers: &HeaderMap) -> bool {
        let Some(host) = text(headers, HOST) else { return false };
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        ["127.0.0.1", "localhost"].contains(&name)
            && port == self.port.to_string()
            && headers.get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
    }

    pub fn has_token(&self, headers: &HeaderMap) -> bool {
        let given = text(headers, AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
        // Every byte is compared, so that the time taken says nothing about the token.
        given.is_some_and(|given| {
            let pairs = given.bytes().zip(self.token.bytes());
            given.len() == self.token.len() && pairs.fold(0, |all, (a, b)| all | a ^ b) == 0
        })
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
