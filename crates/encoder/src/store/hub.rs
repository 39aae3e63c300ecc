//! HTTP requests to a model hub, with a bound on every wait.

use std::io::{self, Read};
use std::time::Duration;

use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Seconds before each further attempt, unless the hub names a time.
const PAUSES: [u64; 3] = [1, 2, 4];
const LONGEST_PAUSE: u64 = 20;

/// An HTTP client for a model hub.
pub struct Hub {
    agent: Agent,
    /// The value of `Authorization`, which a redirect does not carry on.
    credentials: Option<String>,
}

impl Hub {
    /// A transfer may take any time in all, but fails if nothing arrives for `stall_timeout`.
    pub fn new(stall_timeout: Duration, token: Option<&str>) -> Self {
        // The platform's roots include those of a company proxy, which bundled ones would not.
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .http_status_as_error(false)
            .user_agent(concat!("rutter/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(stall_timeout))
            .timeout_per_write(Some(stall_timeout));
        Self {
            agent: config.build().into(),
            credentials: token.map(|token| format!("Bearer {token}")),
        }
    }

    /// The size of a file, or zero if the hub does not say.
    pub fn size(&self, url: &str) -> Result<u64, Error> {
        let response = self.call(url, || self.agent.head(url))?;
        let length = response.headers().get("content-length");
        Ok(length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0))
    }

    /// Hands a file to `receive` in pieces, from its byte `start` on. A transfer that breaks off is
    /// taken up again, for as long as each attempt brings something new.
    pub fn get(
        &self,
        url: &str,
        mut start: u64,
        receive: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut piece = vec![0; 128 * 1024];
        loop {
            let before = start;
            let response = self.call(url, || match start {
                0 => self.agent.get(url),
                _ => self.agent.get(url).header("Range", format!("bytes={start}-")),
            })?;
            // A mirror may send the whole file all the same.
            let known = if response.status() == StatusCode::PARTIAL_CONTENT { 0 } else { start };
            let mut body = response.into_body().into_reader();
            io::copy(&mut body.by_ref().take(known), &mut io::sink())
                .map_err(|error| failure(url, error.into()))?;
            loop {
                match body.read(&mut piece) {
                    Ok(0) => return Ok(()),
                    Ok(length) => receive(&piece[..length]).map(|()| start += length as u64)?,
                    Err(_) if start > before => break,
                    Err(error) => return Err(failure(url, error.into())),
                }
            }
        }
    }

    /// Asks again if the hub is busy or has failed. One that cannot be reached is given up at once.
    fn call(
        &self,
        url: &str,
        request: impl Fn() -> RequestBuilder<WithoutBody>,
    ) -> Result<Response<Body>, Error> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let request = self
                .credentials
                .iter()
                .fold(request(), |it, value| it.header("Authorization", value));
            let response = request.call().map_err(|error| failure(url, error))?;
            let status = response.status();
            let is_passing = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            let asked =
                response.headers().get("retry-after").and_then(|it| it.to_str().ok()?.parse().ok());
            match pauses.next().map(|usual| asked.unwrap_or(usual)) {
                _ if status.is_success() => return Ok(response),
                Some(seconds) if is_passing && seconds <= LONGEST_PAUSE => {
                    std::thread::sleep(Duration::from_secs(seconds))
                }
                _ => return Err(failure(url, ureq::Error::StatusCode(status.as_u16()))),
            }
        }
    }
}

fn failure(url: &str, error: ureq::Error) -> Error {
    match error {
        // The hub answers 401 for a model that does not exist, so as not to reveal private ones.
        ureq::Error::StatusCode(401 | 404) => Error::NotOnHub(url.to_owned()),
        error => Error::Network { url: url.to_owned(), reason: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::net::TcpListener;
    use std::thread;

    use super::*;

    #[test]
    fn a_stalled_transfer_fails() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        thread::spawn(move || {
            // Each connection is held open until the client gives up.
            for mut stream in listener.incoming().flatten() {
                stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf").unwrap();
                let _ = io::copy(&mut stream, &mut io::sink());
            }
        });
        let error =
            Hub::new(Duration::from_millis(100), None).get(&url, 0, &mut |_| Ok(())).unwrap_err();
        assert!(error.is_network() && error.to_string().contains("timeout"), "{error}");
    }
}
