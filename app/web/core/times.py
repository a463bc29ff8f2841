"""A date and time typed in a round's zone."""

from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from wtforms import DateTimeLocalField
from wtforms.form import BaseForm

from app.errors import InputError
from app.web.core.fields import check_year


class LocalTimeField(DateTimeLocalField):
    """Give it a datetime that is already in the round's zone, and read it with `instant`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, format=["%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M"], **kwargs)

    def process_data(self, value: datetime | None) -> None:
        # As it will come back from the page, so that it does not then look changed.
        self.data: Any = value and value.replace(second=0, microsecond=0, tzinfo=None)

    def pre_validate(self, form: BaseForm) -> None:
        check_year(self.data)

    def instant(self, zone: ZoneInfo) -> datetime:
        """Of a time that the clocks pass twice, the later, which favours whoever is due."""
        instant: datetime = self.data.replace(tzinfo=zone, fold=1).astimezone(UTC)
        if instant.astimezone(zone).replace(tzinfo=None) != self.data:
            message = f"The clocks go forward in {zone.key} then, so that time does not exist."
            raise InputError(message, field=self.name)
        return instant
