//! `rutter ui`: a web page over the operations, served on the loopback address.

mod api;
mod assets;
mod export;
mod guard;
mod server;

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use clap::{ArgMatches, Command, arg, value_parser};
use rutter_ops::{Answer, Cause, Environment, Error, Exit};
use serde_json::{Value, json};

use crate::output;
use guard::Guard;

/// The same on each run, if it is free, so that bookmarks hold.
const USUAL_PORT: u16 = 7887;

#[cfg(test)]
pub use api::ROUTES;

pub fn command() -> Command {
    let port =
        format!("The port; 0 for any free one [default: {USUAL_PORT}, or any if that is taken]");
    let export = arg!(--export <FILE> "Serve nothing, and write the graph as one HTML file");
    Command::new("ui")
        .about("See and steer what is remembered, in your browser")
        .after_help(
            "Only this machine can connect, and only with the token in the printed address.",
        )
        .arg(arg!(--port <N>).value_parser(value_parser!(u16)).help(port))
        .arg(export.value_parser(value_parser!(PathBuf)).conflicts_with("port"))
}

pub fn run(environment: &Environment, arguments: &ArgMatches) -> Result<Exit, Error> {
    let environment = Environment { progress: None, ..environment.clone() };
    let tell = |json: Value, text: String| {
        let answer = Answer { json, text, notices: Vec::new(), exit: Exit::Done };
        output::answer(&answer, arguments.get_flag("json"))
    };
    if let Some(file) = arguments.get_one::<PathBuf>("export") {
        export::write(&environment, file)?;
        let file = file.display().to_string();
        return tell(json!({"file": file}), format!("Wrote the graph to {file}.\n"));
    }
    // A vault that cannot be opened is better reported here than in the browser.
    api::call(&environment, "status", json!({}))?;
    let listener = listen(arguments.get_one("port").copied())?;
    let port = listener.local_addr().map_err(failure)?.port();
    let token = secret()?;
    let url = format!("http://127.0.0.1:{port}/#token={token}");
    tell(
        json!({"url": url, "port": port, "token": token}),
        format!("Open this address in your browser; Ctrl-C stops the server.\n\n  {url}\n\n"),
    )?;
    server::serve(listener, Guard { port, token }, environment).map_err(failure)?;
    Ok(Exit::Done)
}

fn listen(port: Option<u16>) -> Result<TcpListener, Error> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    match port {
        Some(port) => bind(port).map_err(|error| {
            failure(format!("cannot listen on port {port}: {error}"))
                .hint("choose another with --port, or any free one with --port 0")
        }),
        None => bind(USUAL_PORT).or_else(|_| bind(0)).map_err(failure),
    }
}

fn secret() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(failure)?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

fn failure(error: impl ToString) -> Error {
    Cause::Ui.error(error)
}
