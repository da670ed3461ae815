"""Making, ending and recognising personal links to the page."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime

import pandas as pd

from askless.errors import AsklessError
from askless.study.addresses import LOOPBACK, checked_address, file_identity, new_token, path_with, port_of
from askless.study.people import person_name
from askless.study.store.invitations import Invitation
from askless.study.store.store import Store
from askless.tables import name_key
from askless.wording import listing


def invite(store: Store, name: str, address: str | None) -> str:
    if not person_name(name):
        raise AsklessError("The name is empty. Give the name under which the person's answers are to be kept.")
    token = new_token()
    with store.writing() as state:
        if address is None:
            own_port = port_of(file_identity(state.settings.uid, store.path))
            address = shared_address(store) or f"http://{LOOPBACK}:{own_port}"
        address = checked_address(address)
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        store.put_invitation(Invitation(_spelling(store, name), _digest(token), address, time))
    return address + path_with(token)


def revoke(store: Store, name: str) -> None:
    with store.writing():
        person = _spelling(store, name)
        by_person = {invitation.person: invitation for invitation in store.invitations()}
        if person not in by_person:
            invited = f"Those invited are {listing(list(by_person))}." if by_person else "Nobody is invited yet."
            raise AsklessError(f"{person!r} has no link to revoke. {invited}")
        store.put_invitation(by_person[person]._replace(digest=None))


def invitations(store: Store) -> pd.DataFrame:
    stored = pd.DataFrame(store.invitations(), columns=list(Invitation._fields))
    return pd.DataFrame(
        {
            "address": stored["address"],
            "time": pd.to_datetime(stored["time"], utc=True),
            "revoked": stored["digest"].isna(),
        }
    ).set_axis(pd.Index(stored["person"], name="by"))


def invited(store: Store, token: str) -> str | None:
    digest = _digest(token)  # The time taken to compare digests says nothing about a token.
    return next((invitation.person for invitation in store.invitations() if invitation.digest == digest), None)


def shared_address(store: Store) -> str | None:
    addresses = [invitation.address for invitation in store.invitations()]
    return next((address for address in reversed(addresses) if address.startswith("https:")), None)


def _spelling(store: Store, name: str) -> str:
    """A name as the study has it, so that "Ann" and "ann" are one person with one link."""
    person = person_name(name)
    invited_as = {name_key(invitation.person): invitation.person for invitation in store.invitations()}
    with store.reading() as state:
        return invited_as.get(name_key(person), state.answers.spelling(person))


def _digest(token: str) -> str:
    """A token is random and long, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
