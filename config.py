"""Every setting of ESR Desk. Each is read from the variable `ESR_` plus its name in capitals."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FilePath, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

DEFAULT_DATA_DIR = Path("~/.local/share/esr-desk")
DEFAULT_DEMO_DIR = Path("~/.local/share/esr-desk-demo")

Names = Annotated[tuple[str, ...], NoDecode]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ESR_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = DEFAULT_DATA_DIR
    database_url: str | None = Field(default=None, repr=False)
    # Links are built on this address, never on a request's Host header.
    base_url: str = Field(default="http://127.0.0.1:8000", pattern=r"^https?://[^/\s]+/?$")

    # A PKCS#12 file, with which letters are signed.
    signing_certificate: FilePath | None = None
    signing_passphrase: SecretStr | None = None

    computation_seconds: int = Field(default=1800, gt=0)
    computation_megabytes: int = Field(default=4096, gt=0)
    # The pretrained models that teams may choose from, and the encoder that juries use.
    models: Names = ()
    encoder: str | None = None

    @field_validator("models", mode="before")
    @classmethod
    def _split_at_commas(cls, names: object) -> object:
        if isinstance(names, str):
            return tuple(name.strip() for name in names.split(",") if name.strip())
        return names

    @field_validator("data_dir")
    @classmethod
    def _make_absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data_dir / 'esr.sqlite3'}"

    @property
    def is_demo(self) -> bool:
        return self.demo_marker.exists()

    @property
    def demo_marker(self) -> Path:
        return self.data_dir / "this-is-a-demo"

    def link(self, path: str) -> str:
        return self.base_url.rstrip("/") + path
