"""Which network addresses may be dialled."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from occam_crawler.urls.hosts import covering_domain, is_address, is_localhost, parse_host
from occam_crawler.urls.parsing import host_of, port_of

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible, translated and NAT64.
_CARRY_IPV4 = [
    IPv6Network(f"{net}/96") for net in ("::ffff:0:0", "::", "::ffff:0:0:0", "64:ff9b::")
]
# Not public, though some Python versions say that they are.
_NOT_PUBLIC = [ip_network(net) for net in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20")]
# All of IPv6 that IANA gives out. What it reserves next, as it did 5f00::/16, is mostly outside.
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_WEB_PORTS = (80, 443)
"""A seed on one of them may redirect to the other."""


def is_public(address: str) -> bool:
    """Say whether an address is on the open internet, seeing through IPv4 wrapped in IPv6."""
    ip = _unwrapped(address)
    if ip.version == 6 and ip not in _GLOBAL_UNICAST:
        return False
    return ip.is_global and not ip.is_multicast and not any(ip in net for net in _NOT_PUBLIC)


class AddressRules:
    """Permits public addresses, and the private hosts and ranges that the user named."""

    def __init__(self, allow_private: Iterable[str] = ()) -> None:
        """Raise ValueError for an entry that is neither a host nor a CIDR range."""
        self._hosts: set[str] = set()
        self._seeds: dict[int, set[str]] = {}
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in allow_private:
            if "/" in entry or is_address(entry):
                self._networks.append(ip_network(entry, strict=False))
            else:
                self._hosts.add(parse_host(entry))

    def trust_seed(self, url: str) -> None:
        """Permit a seed's host and port, if the way it is written shows that it is private."""
        host, port = host_of(url), port_of(url)
        if is_address(host) or is_localhost(host):
            for each in _WEB_PORTS if port in _WEB_PORTS else [port]:
                self._seeds.setdefault(each, set()).add(host)

    def permits(self, host: str, port: int, address: str) -> bool:
        """Say whether `address`, which `host` resolved to, may be dialled on a port."""
        return (
            covering_domain(host, self._hosts) is not None
            or covering_domain(host, self._seeds.get(port, ())) is not None
            or is_public(address)
            or any(_unwrapped(address) in network for network in self._networks)
        )


def _unwrapped(address: str) -> IPv4Address | IPv6Address:
    ip = ip_address(address)
    if isinstance(ip, IPv4Address) or ip.is_loopback:
        return ip
    if any(ip in network for network in _CARRY_IPV4):
        return IPv4Address(ip.packed[-4:])
    return ip.sixtofour or ip
