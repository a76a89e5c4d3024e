//! A stub for platforms without Unix sockets: the listener gets no requests, and no sockets are found.

use std::io;
use std::path::{Path, PathBuf};

use super::message::{Answer, Request, Responder};

pub struct Listener;

impl Listener {
    pub fn start(_: &Path) -> Self {
        Self
    }

    pub async fn next(&mut self) -> (Request, Responder) {
        std::future::pending().await
    }
}

pub fn sockets(_: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(Vec::new())
}

pub fn ask(_: &Path, _: &Request) -> io::Result<Answer> {
    Err(io::ErrorKind::Unsupported.into())
}
