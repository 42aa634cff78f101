"""Which addresses belong to the public internet. Pure: nothing here resolves or connects."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Address = IPv4Address | IPv6Address

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# What `is_global` says of these depends on Python's version, or is True.
_NOT_PUBLIC = [
    ip_network("192.0.0.0/24"),  # Protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("2001::/23"),  # Protocol assignments, Teredo among them
    ip_network("3fff::/20"),  # Documentation
]


def literal_address(host: str) -> Address | None:
    """Also in the forms that only the C library reads, such as `2130706433` and `0x7f.1`."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host.removesuffix(".")))
    return None


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.scope_id:
            return False
        if (carried := _carried_ipv4(address)) is not None:
            return is_public(carried)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in one for one in _NOT_PUBLIC)


def _carried_ipv4(address: IPv6Address) -> IPv4Address | None:
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.sixtofour if address.ipv4_mapped is None else address.ipv4_mapped
