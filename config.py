"""Every setting of ESR Desk. Each is read from the variable `ESR_` plus its name in capitals."""

import re
import ssl
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
lazy from email.errors import HeaderParseError
lazy from email.headerregistry import Address
lazy from email.utils import unquote

from pydantic import Field, FilePath, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_DATA_DIR = Path("~/.local/share/esr-desk")
DEFAULT_DEMO_DIR = Path("~/.local/share/esr-desk-demo")

Names = Annotated[tuple[str, ...], NoDecode]

_COMPANIONS = (
    ("smtp_host", "mail_from"),
    ("smtp_oauth_token_url", "smtp_user"),
    ("smtp_oauth_token_url", "smtp_oauth_client_id"),
    ("smtp_oauth_token_url", "smtp_oauth_client_secret"),
    ("smtp_oauth_client_id", "smtp_oauth_token_url"),
    ("oidc_issuer", "oidc_client_id"),
    ("oidc_issuer", "oidc_client_secret"),
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ESR_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = DEFAULT_DATA_DIR
    database_url: str | None = Field(default=None, repr=False)
    # Links are built on this address, never on a request's Host header.
    base_url: str = Field(default="http://127.0.0.1:8000", pattern=r"^https?://[^/\s]+/?$")

    # The address of the reverse proxy. Forwarded headers from anywhere else are dropped.
    trusted_proxy: str | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    # A private certificate authority, trusted for mail and single sign-on beside the usual ones.
    ca_file: FilePath | None = None

    # Mail is on once a host is named.
    smtp_host: str | None = None
    smtp_port: int = Field(default=587, gt=0, lt=65536)
    smtp_security: Literal["starttls", "tls", "none"] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr | None = None
    # OAuth 2 client credentials, in place of the password.
    smtp_oauth_token_url: str | None = Field(default=None, pattern=r"^https://\S+$")
    smtp_oauth_client_id: str | None = None
    smtp_oauth_client_secret: SecretStr | None = None
    smtp_oauth_scope: str = "https://outlook.office365.com/.default"
    mail_from: str | None = None
    mail_per_minute: int | None = Field(default=None, gt=0)
    mail_per_day: int | None = Field(default=None, gt=0)

    # People with an address at one of these may register, or get an account by single sign-on.
    allowed_domains: Names = ()
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_name: str = "your institution"
    # Unset, it follows the provider's discovery document.
    oidc_auth_method: Literal["client_secret_basic", "client_secret_post"] | None = None
    # The provider is believed about addresses here, though it sends no `email_verified`.
    oidc_trusted_domains: Names = ()
    # Of the many identity providers behind CILogon, those through which people may sign in.
    oidc_trusted_idps: Names = ()

    # Counted from the end of a proposal.
    purge_tables_after_days: int = Field(default=365, ge=0)

    # A PKCS#12 file, with which letters are signed.
    signing_certificate: FilePath | None = None
    signing_passphrase: SecretStr | None = None

    pdf_seconds: int = Field(default=900, gt=0)
    pdf_megabytes: int = Field(default=2048, gt=0)

    # For each PI: files not yet sent for review, drafts in a round, and computations under way.
    quota_megabytes: int = Field(default=1500, gt=0)
    quota_drafts: int = Field(default=20, gt=0)
    quota_computations: int = Field(default=20, gt=0)

    computation_seconds: int = Field(default=1800, gt=0)
    computation_megabytes: int = Field(default=4096, gt=0)
    # The pretrained models that teams may choose from, and the encoder that juries use.
    models: Names = ()
    encoder: str | None = None

    @field_validator(
        "models", "allowed_domains", "oidc_trusted_domains", "oidc_trusted_idps", mode="before"
    )
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        if isinstance(names, str):
            return tuple(name.strip() for name in names.split(",") if name.strip())
        return names

    @field_validator("mail_from")
    @classmethod
    def _require_one_address(cls, sender: str | None) -> str | None:
        if sender is not None:
            _parse_sender(sender)
        return sender

    @field_validator("data_dir")
    @classmethod
    def _make_absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("ca_file")
    @classmethod
    def _require_certificates(cls, file: Path | None) -> Path | None:
        if file is None:
            return None
        try:
            ssl.create_default_context(cafile=file)
        except ssl.SSLError as error:
            raise ValueError(f"{file} is not a file of certificates in PEM format") from error
        except OSError as error:
            raise ValueError(f"{file} cannot be read: {error.strerror}") from error
        return file.resolve()

    @model_validator(mode="after")
    def _require_what_goes_together(self) -> Self:
        for name, companion in _COMPANIONS:
            if getattr(self, name) and not getattr(self, companion):
                raise ValueError(f"ESR_{name.upper()} needs ESR_{companion.upper()} too")
        return self

    @model_validator(mode="after")
    def _require_idps_of_cilogon(self) -> Self:
        is_cilogon = (urlsplit(self.oidc_issuer or "").hostname or "").endswith("cilogon.org")
        if is_cilogon and self.oidc_trusted_domains and not self.oidc_trusted_idps:
            raise ValueError(
                "with CILogon, ESR_OIDC_TRUSTED_DOMAINS needs ESR_OIDC_TRUSTED_IDPS too, "
                "or any institution in its federation could claim your addresses"
            )
        return self

    @model_validator(mode="after")
    def _require_a_usable_mail_login(self) -> Self:
        if self.smtp_user and not (self.smtp_password or self.smtp_oauth_token_url):
            raise ValueError("ESR_SMTP_USER needs ESR_SMTP_PASSWORD too, or the settings for OAuth")
        if self.smtp_oauth_token_url and self.smtp_security == "none":
            raise ValueError("with ESR_SMTP_SECURITY=none, OAuth's token would not be encrypted")
        return self

    @property
    def sender(self) -> Address:
        return _parse_sender(self.mail_from or "")

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'esr.sqlite3'}"

    @property
    def is_demo(self) -> bool:
        return self.demo_marker.exists()

    @property
    def demo_marker(self) -> Path:
        return self.data_dir / "this-is-a-demo"

    @property
    def is_local(self) -> bool:
        """Whether links work on this machine only."""
        return urlsplit(self.base_url).hostname in ("127.0.0.1", "::1", "localhost")

    def link(self, path: str) -> str:
        return self.base_url.rstrip("/") + path


def _parse_sender(text: str) -> Address:
    """All before the brackets is the name. In a header, a comma there would end the address."""
    named = re.fullmatch(r"([^<>]*)<([^<>]+)>", text.strip())
    name, address = named.groups() if named else ("", text)
    try:
        local, _, domain = address.strip().rpartition("@")
        spec = (local.encode("ascii") + b"@" + domain.encode("idna")).decode()
        return Address(unquote(name.strip()), addr_spec=spec)
    except ValueError, IndexError, AttributeError, HeaderParseError:
        raise ValueError("give one address, as in: Ethics Review <esr@example.org>") from None
