//! Which address a request comes from, as far as proxies can be believed.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Once;

use axum::http::HeaderMap;
use tracing::warn;

use crate::server::Settings;

/// The other end of a connection, which may be a proxy.
#[derive(Debug, Clone, Copy)]
pub struct Peer(pub IpAddr);

pub fn is_trusted(settings: &Settings, address: IpAddr) -> bool {
    settings.trusted_proxies.iter().any(|proxy| proxy.to_canonical() == address)
}

/// Follows `X-Forwarded-For` from the right for as long as trusted proxies wrote it. Anything further
/// left is the client's own word.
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

/// The address that limits apply to. One IPv6 subscriber has a whole /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
