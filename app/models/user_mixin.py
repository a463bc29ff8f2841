"""Flask-Security's mixin, imported without the OAuth support that we do not use.

That support loads Authlib wherever it is installed, which slows every start by a fifth of a second.
"""

import sys

_OPTIONAL = "authlib.integrations.flask_client"

sys.modules.setdefault(_OPTIONAL, None)  # type: ignore[arg-type]
from flask_security import UserMixin  # noqa: E402

if sys.modules[_OPTIONAL] is None:
    del sys.modules[_OPTIONAL]

__all__ = ["UserMixin"]
