//! The stand-in as the application's proxy. It refuses every host that the user has not allowed, so
//! that a client with an address of its own cannot take prompts and keys off the machine.

use std::error::Error;
use std::net::SocketAddr;
use std::str::FromStr;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{HOST, PROXY_AUTHORIZATION};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode, Uri};
use axum::response::Response;
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use wildmatch::WildMatch;

use crate::refusal::Refusal;

const CONNECTING_TIME: Duration = Duration::from_secs(30);

type Failure = Box<dyn Error + Send + Sync>;

/// `HOST` or `HOST:PORT`, where `*` stands for any part of a name.
#[derive(Clone)]
pub struct AllowedHost {
    name: WildMatch,
    port: Option<u16>,
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_whole = |own: &Authority| own.host() == text || own.port_u16().is_some();
        let authority = (text.parse().ok())
            .filter(|own| is_whole(own) && !own.host().is_empty() && !text.contains(['@', ',']))
            .ok_or("write one host, as in example.com, *.example.com or example.com:8443")?;
        Ok(Self {
            name: WildMatch::new(&host_name(authority.host())),
            port: authority.port_u16(),
        })
    }
}

fn host_name(written: &str) -> String {
    written.trim_end_matches('.').to_ascii_lowercase()
}

/// The host and port that a URI leads to. A tunnel's URI has no scheme, and is taken for HTTPS.
fn destination(uri: &Uri) -> (String, u16) {
    let usual = if uri.scheme_str() == Some("http") {
        80
    } else {
        443
    };
    let host = host_name(uri.host().unwrap_or_default());
    (host, uri.port_u16().unwrap_or(usual))
}

pub struct Proxy {
    /// Where the stand-in listens.
    pub address: SocketAddr,
    pub allowed: Vec<AllowedHost>,
    /// The user's own proxy settings, which the command no longer sees.
    pub upstream: Matcher,
}

impl Proxy {
    /// Whether `uri` names another server. A client that ignores `NO_PROXY` names the stand-in itself.
    pub(super) fn is_other(&self, uri: &Uri) -> bool {
        let own = (self.address.ip().to_string(), self.address.port());
        uri.host().is_some() && destination(uri) != own
    }

    /// Passes a tunnel or a plain request on, if its host is allowed.
    pub(super) async fn relay(&self, request: Request) -> Result<Response, Refusal> {
        let (host, port) = destination(request.uri());
        let is_it =
            |own: &AllowedHost| own.name.matches(&host) && own.port.is_none_or(|own| own == port);
        let refusal = |status, message| Refusal {
            status,
            ..Refusal::invalid(None, message)
        };
        if self.is_other(request.uri()) && !self.allowed.iter().any(is_it) {
            return Err(refusal(
                403,
                format!(
                    "schemaprobe capture refused a connection to {host}:{port}; `--allow-host {host}` would send it there for real, uncaptured"
                ),
            ));
        }
        self.forward(request).await.map_err(|error| {
            refusal(
                502,
                format!("schemaprobe capture cannot reach {host}:{port}: {error}"),
            )
        })
    }

    async fn forward(&self, mut request: Request) -> Result<Response, Failure> {
        let uri = request.uri().clone();
        let (host, port) = destination(&uri);
        let is_tunnel = request.method() == Method::CONNECT;
        let scheme = uri.scheme_str().unwrap_or("https");
        let upstream = (self
            .upstream
            .intercept(&format!("{scheme}://{host}:{port}").parse()?))
        .filter(|_| self.is_other(&uri));
        let client = upgrade::on(&mut request);
        let headers = request.headers_mut();
        headers.remove(PROXY_AUTHORIZATION);
        // A server that hosts several names must not be asked for one that was not allowed.
        let named = uri
            .port()
            .map_or(host.clone(), |port| format!("{host}:{port}"));
        headers.insert(HOST, named.parse()?);

        let stream = match upstream {
            Some(proxy) if proxy.uri().scheme_str() == Some("http") => {
                headers.extend(
                    proxy
                        .basic_auth()
                        .map(|login| (PROXY_AUTHORIZATION, login.clone())),
                );
                let connected = connect(proxy.uri()).await;
                connected.map_err(|error| format!("your proxy did not answer: {error}"))?
            }
            Some(_) => return Err("the address of your proxy must begin with http://".into()),
            None if is_tunnel => {
                let server = connect(&uri).await?;
                tokio::spawn(join(client, server));
                return Ok(Response::default());
            }
            None if scheme == "http" => {
                *request.uri_mut() = uri
                    .path_and_query()
                    .map_or("/", |own| own.as_str())
                    .parse()?;
                connect(&uri).await?
            }
            None => return Err("the client must ask for a tunnel to use HTTPS".into()),
        };
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection.with_upgrades());
        let mut response = sender.send_request(request).await?;
        let status = response.status();
        if is_tunnel && !status.is_success() {
            return Err(format!("your proxy answered {status}").into());
        }
        if is_tunnel || status == StatusCode::SWITCHING_PROTOCOLS {
            let server = upgrade::on(&mut response).await?;
            tokio::spawn(join(client, TokioIo::new(server)));
        }
        Ok(response.map(Body::new))
    }
}

async fn connect(uri: &Uri) -> Result<TcpStream, Failure> {
    let (host, port) = destination(uri);
    let connecting = TcpStream::connect((host.trim_matches(['[', ']']), port));
    Ok(tokio::time::timeout(CONNECTING_TIME, connecting).await??)
}

/// Copies bytes both ways, until either side closes.
async fn join(
    client: OnUpgrade,
    mut server: impl tokio::io::AsyncRead + tokio::io::AsyncWrite + Unpin,
) -> Result<(), Failure> {
    tokio::io::copy_bidirectional(&mut TokioIo::new(client.await?), &mut server).await?;
    Ok(())
}
