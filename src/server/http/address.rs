//! Finds the client's IP address, using `X-Forwarded-For` only from trusted proxies.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Once;

use axum::http::HeaderMap;
use tracing::warn;

use crate::server::Settings;

/// The IP address at the other end of the TCP connection, which may be a proxy.
#[derive(Debug, Clone, Copy)]
pub struct PeerAddress(pub IpAddr);

pub fn is_trusted(settings: &Settings, address: IpAddr) -> bool {
    settings.trusted_proxies.iter().any(|proxy| proxy.to_canonical() == address)
}

/// The client's address. Reads `X-Forwarded-For` from the right for as long as the entries were written by
/// trusted proxies. Entries further left could be forged by the client.
pub fn origin(settings: &Settings, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let hops = headers
        .get_all("x-forwarded-for")
        .iter()
        .flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
    let mut address = peer;
    for hop in hops.rev() {
        if !is_trusted(settings, address) {
            if address == peer && peer.is_loopback() {
                static HINT: Once = Once::new();
                HINT.call_once(|| {
                    warn!(
                        "all visitors through the proxy share its limits; add {peer} to serve.trusted_proxies"
                    )
                });
            }
            break;
        }
        let hop = str::from_utf8(hop).unwrap_or_default().trim();
        let Ok(hop) = hop.parse().or_else(|_| hop.parse().map(|with_port: SocketAddr| with_port.ip())) else {
            break;
        };
        address = IpAddr::to_canonical(&hop);
    }
    address
}

/// The key for per-address limits: an IPv4 address, or the /64 of an IPv6 address, since one subscriber has a
/// whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
