//! A stand-in for the hub on loopback, which serves the same files under every model name.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use rutter_encoder::Store;

use crate::fixtures::{Files, WEIGHTS};

/// What goes wrong when the weights are requested.
#[derive(Clone, Copy)]
pub enum Fault {
    None,
    HangUp,
    Status(u16),
    /// It is busy at first, and then breaks off each transfer after a third of the file.
    Flaky,
}

pub struct Server {
    url: String,
    downloads: Arc<Mutex<Vec<String>>>,
}

impl Server {
    pub fn start(files: Files, fault: Fault) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let downloads = Arc::default();
        let log = Arc::clone(&downloads);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that refuses a file hangs up early.
                let _ = answer(stream, &files, fault, &log);
            }
        });
        Self { url, downloads }
    }

    pub fn store(&self, folder: &Path) -> Store {
        Store::new(folder).with_endpoint(&self.url)
    }

    pub fn downloads_of(&self, file: &str) -> usize {
        self.downloads.lock().unwrap().iter().filter(|name| *name == file).count()
    }
}

fn answer(
    mut stream: TcpStream,
    files: &Files,
    fault: Fault,
    log: &Mutex<Vec<String>>,
) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let (method, rest) = request[0].split_once(' ').unwrap();
    // The path is /owner/model/resolve/revision/file.
    let name = rest.split(' ').next().unwrap().splitn(6, '/').last().unwrap();
    let fault = if name == WEIGHTS { fault } else { Fault::None };
    let header = |name: &str| {
        request.iter().find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.to_owned()))
    };
    let start =
        header("range: bytes=").map(|range| range.trim_end_matches('-').parse::<usize>().unwrap());
    let is_first = method == "GET" && !log.lock().unwrap().iter().any(|earlier| earlier == name);
    let (status, body) = match (fault, files.0.get(name)) {
        (Fault::Status(status), _) => (status, &[][..]),
        (Fault::Flaky, _)
            if is_first || header("authorization: ").as_deref() != Some("bearer made-up") =>
        {
            (429, &[][..])
        }
        (Fault::Flaky, Some(body)) if start.is_some() => (206, &body[start.unwrap()..]),
        (_, Some(body)) => (200, &body[..]),
        (_, None) => (404, &[][..]),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\nRetry-After: 0\r\nConnection: close\r\n\r\n"
    )?;
    if method == "GET" {
        log.lock().unwrap().push(name.to_owned());
        let sent = match fault {
            Fault::HangUp => length / 2,
            Fault::Flaky => length.min(files.0[name].len() / 3 + 1),
            _ => length,
        };
        stream.write_all(&body[..sent])?;
    }
    Ok(())
}
