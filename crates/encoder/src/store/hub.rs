//! HTTP requests to a model hub, with a bound on every wait.

use std::io::Read;
use std::time::Duration;

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// An HTTP client for a model hub.
pub struct Hub {
    agent: Agent,
}

impl Hub {
    /// A transfer may take any time in all, but fails if nothing arrives for `stall_timeout`.
    pub fn new(stall_timeout: Duration) -> Self {
        // The platform's roots include those of a company proxy, which bundled ones would not.
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .user_agent(concat!("rutter/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(CONNECT_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(stall_timeout))
            .timeout_per_write(Some(stall_timeout));
        Self { agent: config.build().into() }
    }

    /// The size of a file, or zero if the hub does not say.
    pub fn size(&self, url: &str) -> Result<u64, Error> {
        let response = self.agent.head(url).call().map_err(|error| failure(url, error))?;
        let length = response.headers().get("content-length");
        Ok(length.and_then(|length| length.to_str().ok()?.parse().ok()).unwrap_or(0))
    }

    /// Hands a file to `receive` in pieces.
    pub fn get(
        &self,
        url: &str,
        receive: &mut dyn FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let response = self.agent.get(url).call().map_err(|error| failure(url, error))?;
        let mut body = response.into_body().into_reader();
        let mut piece = vec![0; 128 * 1024];
        loop {
            match body.read(&mut piece).map_err(|error| failure(url, error.into()))? {
                0 => return Ok(()),
                length => receive(&piece[..length])?,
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
    use std::{io, thread};

    use super::*;

    #[test]
    fn a_stalled_transfer_fails() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/file", listener.local_addr().unwrap());
        thread::spawn(move || {
            let (mut stream, _) = listener.accept()?;
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")?;
            // Holds the connection open until the client gives up.
            io::copy(&mut stream, &mut io::sink())
        });
        let error = Hub::new(Duration::from_millis(100)).get(&url, &mut |_| Ok(())).unwrap_err();
        assert!(error.is_network() && error.to_string().contains("timeout"), "{error}");
    }
}
