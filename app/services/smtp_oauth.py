"""Getting a token for the mail server, by OAuth 2 client credentials. Import this lazily."""

from authlib.integrations.requests_client import OAuthError
from requests import RequestException

from app.services.openid import new_session
from config import Settings

_TIMEOUT_SECONDS = 10


class TokenError(Exception):
    """Its message is fit for an admin to read."""


def fetch_token(settings: Settings) -> str:
    assert settings.smtp_oauth_client_secret
    try:
        with new_session(
            settings,
            client_id=settings.smtp_oauth_client_id,
            client_secret=settings.smtp_oauth_client_secret.get_secret_value(),
            scope=settings.smtp_oauth_scope,
            token_endpoint_auth_method="client_secret_post",
            default_timeout=_TIMEOUT_SECONDS,
        ) as session:
            url = settings.smtp_oauth_token_url
            return str(session.fetch_token(url, grant_type="client_credentials")["access_token"])
    except OAuthError as error:
        answer = " ".join(f"{error.error} {error.description}".split())
        raise TokenError(f"ESR_SMTP_OAUTH_TOKEN_URL refused the client: {answer:.500}") from error
    except RequestException as error:
        raise TokenError(f"ESR_SMTP_OAUTH_TOKEN_URL gave no usable answer: {error}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise TokenError("ESR_SMTP_OAUTH_TOKEN_URL answered with no token.") from error
