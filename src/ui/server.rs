//! HTTP: the page's files, and `POST /api/<operation>`.

use std::io;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use rutter_ops::{Cause, Environment, Error, Exit};
use serde_json::{Value, json};

use super::guard::Guard;
use super::{api, assets};

const REQUEST_BYTES: usize = 2 << 20;

struct Server {
    guard: Guard,
    environment: Environment,
    policy: String,
}

pub fn serve(
    listener: std::net::TcpListener,
    guard: Guard,
    environment: Environment,
) -> io::Result<()> {
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self' {}; img-src 'self' data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        assets::LIBRARY_STYLES.trim()
    );
    let server = Arc::new(Server { guard, environment, policy });
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let router = Router::new().fallback(respond).with_state(server);
        axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
    })
}

async fn respond(State(server): State<Arc<Server>>, request: Request) -> Response {
    let response = route(&server, request).await;
    let headers = [
        ("content-security-policy", server.policy.as_str()),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        ("x-dns-prefetch-control", "off"),
        ("referrer-policy", "same-origin"),
        ("cache-control", "no-store"),
    ];
    (headers, response).into_response()
}

async fn route(server: &Server, request: Request) -> Response {
    let (head, body) = request.into_parts();
    if !server.guard.is_local(&head.headers) {
        return refuse(StatusCode::FORBIDDEN, "origin", "only this server's own page may ask");
    }
    let Some(operation) = head.uri.path().strip_prefix("/api/") else {
        return match assets::find(head.uri.path()) {
            Some((kind, text)) if [Method::GET, Method::HEAD].contains(&head.method) => {
                ([(CONTENT_TYPE, kind)], text).into_response()
            }
            _ => refuse(StatusCode::NOT_FOUND, "no-route", "there is no such page"),
        };
    };
    if !server.guard.has_token(&head.headers) {
        refuse(StatusCode::UNAUTHORIZED, "token", "send the token that `rutter ui` printed")
    } else if head.method != Method::POST {
        refuse(StatusCode::METHOD_NOT_ALLOWED, "usage", "use POST")
    } else {
        run(server.environment.clone(), operation.replace('/', " "), body).await
    }
}

async fn run(environment: Environment, operation: String, body: Body) -> Response {
    let Ok(bytes) = to_bytes(body, REQUEST_BYTES).await else {
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, "usage", "a request may have 2 MiB at most");
    };
    let outcome = tokio::task::spawn_blocking(move || {
        let request = if bytes.is_empty() { Ok(json!({})) } else { serde_json::from_slice(&bytes) };
        api::call(&environment, &operation, request.map_err(Error::usage)?)
    });
    match outcome.await.unwrap_or_else(|error| Err(Cause::Internal.error(error))) {
        Ok(answer) => reply(StatusCode::OK, &answer),
        Err(error) => reply(status_of(&error), &json!({"error": error})),
    }
}

fn status_of(error: &Error) -> StatusCode {
    match (error.cause, error.exit()) {
        (Cause::NotFound | Cause::NoRoute, _) => StatusCode::NOT_FOUND,
        (_, Exit::Usage) => StatusCode::BAD_REQUEST,
        (_, Exit::Objection) => StatusCode::CONFLICT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

fn refuse(status: StatusCode, code: &'static str, message: &str) -> Response {
    reply(status, &json!({"error": {"code": code, "message": message, "hint": null}}))
}

fn reply(status: StatusCode, json: &Value) -> Response {
    (status, [(CONTENT_TYPE, "application/json")], json.to_string()).into_response()
}
