from datetime import timedelta

import pytest

from app.models.accounts import Scope
from app.workflow.accounts.tokens import create_token, tokens_of
from tests.support.client import ApiClient


@pytest.fixture
def api_of(app):
    """A client of the API with a new token of someone's, by default with every scope."""

    def with_token(user, *scopes, life=timedelta(days=1)):
        name = f"Token {len(tokens_of(user))}"
        return ApiClient(app, create_token(user, name, scopes or set(Scope), life))

    return with_token
