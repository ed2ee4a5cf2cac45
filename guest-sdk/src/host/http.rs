//! A request and its response, for [`Host::fetch`](crate::Host::fetch).

use crate::{Result, Value};

/// An HTTP request.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct HttpRequest {
    /// Such as `GET`.
    pub method: String,
    /// An `http` or `https` URL.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// At most 8 MB.
    pub body: Vec<u8>,
}

impl HttpRequest {
    /// A `GET`.
    pub fn get(url: impl Into<String>) -> Self {
        Self { method: "GET".to_owned(), url: url.into(), headers: Vec::new(), body: Vec::new() }
    }

    /// A `POST` of JSON.
    pub fn post(url: impl Into<String>, json: &Value) -> Self {
        Self { method: "POST".to_owned(), body: json.to_string().into_bytes(), ..Self::get(url) }
            .header("content-type", "application/json")
    }

    /// Adds a header.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// The part of the URL that an `http` grant names, such as `https://hooks.example.com`.
    pub fn origin(&self) -> Result<String> {
        let (secure, authority, _) = self.parts()?;
        Ok(format!("{}://{authority}", if secure { "https" } else { "http" }))
    }

    /// Whether it is `https`, the host and port, and the path and query.
    pub(crate) fn parts(&self) -> Result<(bool, &str, &str)> {
        let url = self.url.trim().split('#').next().unwrap_or_default();
        let (scheme, rest) = url.split_once("://").unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        match scheme.to_ascii_lowercase().as_str() {
            scheme @ ("http" | "https") if !authority.is_empty() && !authority.contains('@') => {
                Ok((scheme == "https", authority, path))
            }
            _ => Err("the URL must start with http:// or https:// and a host, with no user name".into()),
        }
    }
}

/// An HTTP response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HttpResponse {
    /// Such as 200.
    pub status: u16,
    /// At most 8 MB.
    pub body: Vec<u8>,
}
