from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.originals.addresses import is_public, literal_address

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254
    172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 203.0.113.9 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a9fe:a9fe
    64:ff9b:1::808:808 100::1 2001::1 2001:db8::1 2002:c0a8:101::1 3fff::1 fc00::1 fd00:ec2::254 fe80::1
    fe80::1%eth0 2606:2800:21f::1%eth0 fec0::1 ff02::1 ff0e::1
"""
PUBLIC = "93.184.215.14 100.128.0.1 172.32.0.1 2606:2800:21f::1 64:ff9b::5db8:d70e ::ffff:93.184.215.14"


@pytest.mark.parametrize("address", NOT_PUBLIC.split() + PUBLIC.split())
def test_only_the_open_internet_is_public(address):
    assert is_public(ip_address(address)) == (address in PUBLIC.split())


@pytest.mark.parametrize("host", ["2130706433", "0x7f000001", "0177.0.0.1", "127.1", "0x7f.1", "127.0.0.1."])
def test_an_address_is_read_in_every_numeric_form(host):
    assert literal_address(host) == IPv4Address("127.0.0.1")


@pytest.mark.parametrize("host", ["example.org", "1.2.3.4.example", "cafe", ""])
def test_a_name_is_no_address(host):
    assert literal_address(host) is None


@given(st.ip_addresses(v=4))
def test_an_address_inside_an_ipv6_one_is_judged_as_itself(address):
    number = int(address)
    wrapped = [0xFFFF << 32 | number, 0x64FF9B << 96 | number, 0x2002 << 112 | number << 80 | 1]

    assert {is_public(IPv6Address(one)) for one in wrapped} == {is_public(address)}
