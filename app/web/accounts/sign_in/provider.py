"""Sending someone to the OpenID provider, and hearing who they are when they come back."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from flask import current_app
from flask.typing import ResponseReturnValue

from app.errors import Refusal
from app.services.application import current_settings
from app.services.database import release_connection
from app.workflow.accounts.claims import Claims, Source, name_in, read_claims, settles_address
lazy from app.services.openid import Client, ProviderError, ProviderUnreachable, naming_failures

log = logging.getLogger(__name__)


def send_to_provider(return_address: str) -> ResponseReturnValue:
    with _explaining_failures():
        return _client().authorize_redirect(return_address)


def receive_claims() -> Claims:
    with _explaining_failures():
        token = _client().authorize_access_token()
        if not (id_token := token.get("userinfo")):
            raise ProviderError("The provider sent no ID token.")
        userinfo: Source = {}
        if not settles_address(id_token):
            userinfo = _ask_userinfo(token)
        elif not name_in(id_token):
            # A name is not worth turning someone away for.
            with suppress(ProviderError), naming_failures():
                userinfo = _ask_userinfo(token)
    return read_claims(id_token, userinfo)


def _ask_userinfo(token: Source) -> Source:
    client = _client()
    return client.userinfo(token=token) if "userinfo_endpoint" in client.server_metadata else {}


def _client() -> Client:
    """It is kept, with the provider's discovery document and keys."""
    if "oidc" not in current_app.extensions:
        current_app.extensions["oidc"] = Client(current_settings())
    client: Client = current_app.extensions["oidc"]
    return client


@contextmanager
def _explaining_failures() -> Iterator[None]:
    name = current_settings().oidc_name
    release_connection()
    try:
        with naming_failures():
            yield
    except ProviderUnreachable as error:
        log.error("Single sign-on failed. %s", error)
        raise Refusal(f"Signing in through {name} is out of reach. Try again shortly.") from error
    except ProviderError as error:
        log.warning("Single sign-on failed. %s", error)
        raise Refusal(f"Signing in through {name} was not completed. Try again.") from error
