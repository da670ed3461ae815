"""Personal links, in the shell and in Python."""

from urllib.parse import urlsplit

import pytest
from browsing import serving, small_study
from calling import Caller

from askless import AsklessError


@pytest.fixture
def study(tmp_path):
    with small_study(tmp_path / "team.study") as study:
        yield study


def token_of(link):
    return link.strip().partition("token=")[2]


def test_a_printed_link_works_on_the_running_server_until_it_is_revoked(askless, study):
    with serving(study, port=None):
        ann = Caller(askless("invite", study.path, "ann").stdout.strip())
        assert ann.get("summary")["rows"] == 40
        askless("invite", study.path, "Ann", "--revoke")
        ann.get("summary", status=403)
    assert askless("invite", study.path).stdout.split()[::4] == ["ann", "revoked"]


def test_a_new_link_ends_the_old_one_and_the_file_keeps_neither(askless, study):
    first = askless("invite", study.path, "Ann  Lee")
    second = askless("invite", study.path, "ann lee")
    assert ["earlier link" in result.stderr for result in (first, second)] == [False, True]
    tokens = [token_of(result.stdout) for result in (first, second)]
    assert [study.invited(token) for token in tokens] == [None, "Ann Lee"]
    assert not any(token.encode() in study.path.read_bytes() for token in tokens)


def test_an_https_address_is_remembered_and_a_local_one_is_not(study):
    assert study.invite("ann", address="Label.Example.org/").startswith("https://label.example.org/?token=")
    assert study.invite("bob", address="localhost:8765").startswith("http://localhost:8765/?token=")
    study.revoke("ann")
    assert urlsplit(study.invite("cy")).netloc == "label.example.org"
    assert study.invitations()["revoked"].to_dict() == {"ann": True, "bob": False, "cy": False}


@pytest.mark.parametrize(
    ("name", "address", "cause"),
    [
        ("ann", "http://label.example.org", "unencrypted"),
        ("ann", "http://localhost.example.org", "unencrypted"),
        ("ann", "https://example.org/askless", "no path"),
        ("ann", "http://localhost@example.org", "not an address"),
        ("", None, "name is empty"),
        ("a\x1b[2J", None, "cannot be a person's name"),
    ],
)
def test_a_bad_invitation_is_refused_with_its_cause(study, name, address, cause):
    with pytest.raises(AsklessError, match=cause):
        study.invite(name, address=address)
    assert study.invitations().empty


def test_revoking_a_mistyped_name_lists_those_invited(study):
    study.invite("ann")
    with pytest.raises(AsklessError, match=r"'anne' has no link.*'ann'"):
        study.revoke("anne")
