//! The HTTP transport. It follows no redirect, so a key goes only where the config says.

use std::error::Error;
use std::net::IpAddr;
use std::time::SystemTime;

use bytes::BytesMut;
use reqwest::{Client, Url, redirect};

use super::target::Transport;
use crate::provider::{ApiKey, Endpoint, ErrorClass, Failure, HttpResponse};

const MAX_REPLY_MIB: usize = 32;

pub fn transport(endpoint: &Endpoint, key: Option<&ApiKey>) -> reqwest::Result<Transport> {
    let url = endpoint.url().clone();
    let mut builder = Client::builder()
        .redirect(redirect::Policy::none())
        .user_agent(concat!("schemaprobe/", env!("CARGO_PKG_VERSION")))
        .default_headers(endpoint.headers(key));
    if is_loopback(&url) {
        builder = builder.no_proxy();
    }
    let client = builder.build()?;
    Ok(Box::new(move |body| {
        Box::pin(send(client.post(url.clone()).body(body)))
    }))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        // Servers print 0.0.0.0 as their address, and people paste it.
        Ok(ip) => ip.to_canonical().is_loopback() || ip.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

async fn send(request: reqwest::RequestBuilder) -> Result<HttpResponse, Failure> {
    let mut response = request.send().await.map_err(failure)?;
    let mut body = BytesMut::new();
    while let Some(chunk) = response.chunk().await.map_err(failure)? {
        if body.len() + chunk.len() > MAX_REPLY_MIB << 20 {
            return Err(Failure::new(
                ErrorClass::Unreadable,
                format!("the reply is over the limit of {MAX_REPLY_MIB} MiB"),
            ));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(HttpResponse {
        status: response.status().as_u16(),
        headers: std::mem::take(response.headers_mut()),
        body: body.freeze(),
        received: SystemTime::now(),
    })
}

fn failure(error: reqwest::Error) -> Failure {
    let (class, what) = match error.is_connect() {
        true => (ErrorClass::Unreachable, "no connection"),
        false => (ErrorClass::Dropped, "the connection closed early"),
    };
    // The URL may hold a secret in its query.
    let error = error.without_url();
    let root = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last();
    Failure::new(class, format!("{what}: {}", root.unwrap_or(&error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_this_machine_is_loopback() {
        let is_local = |host: &str| is_loopback(&format!("http://{host}:8080").parse().unwrap());
        let names = ["LOCALHOST", "localhost.", "llm.localhost"];
        let addresses = ["127.0.0.2", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"];
        assert!(names.into_iter().chain(addresses).all(is_local));
        let others = ["localhost.example.com", "notlocalhost", "192.0.2.1"];
        assert!(!others.into_iter().any(is_local));
    }
}
