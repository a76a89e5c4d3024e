//! Addresses to listen on, as people write them.

use std::net::{Ipv4Addr, SocketAddr};

/// Parses an address to listen on. A bare port or `localhost:PORT` means the loopback interface, and a bare
/// IP address gets `default_port`.
pub fn listen_address(text: &str, default_port: u16) -> Option<SocketAddr> {
    let lower = text.trim().to_ascii_lowercase();
    let address = lower.trim_start_matches("http://").trim_end_matches('/');
    let port = address.trim_start_matches("localhost").trim_start_matches(':');
    let host_alone = || address.parse().ok().map(|host| SocketAddr::new(host, default_port));
    let port_alone = || port.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    address.parse().ok().or_else(host_alone).or_else(port_alone)
}
