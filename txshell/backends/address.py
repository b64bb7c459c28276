"""The URL that `--connect` is given."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, unquote_to_bytes, urlsplit

from txshell.errors import UserError
from txshell.i18n import msg

REPLY_SECONDS = 15.0  # for a command that is not meant to block

_REDIS_PORT = 6379
_SETTINGS = ("db", "socket_timeout", "ssl_ca_certs")  # named as redis-py names them


@dataclass(frozen=True, slots=True)
class Address:
    host: str = ""
    port: int = _REDIS_PORT
    socket_path: str = ""  # instead of the host and the port
    tls: bool = False
    trusted_certificates: str | None = None
    database: int = 0
    reply_seconds: float = REPLY_SECONDS
    user: bytes = b""
    password: bytes | None = field(default=None, repr=False)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.socket_path or f"{host}:{self.port}"


def parse_url(url: str) -> Address:
    try:
        return _parse(url)
    except ValueError:
        # A malformed URL is never repeated: there is no telling which part is the password.
        raise UserError(
            msg(
                "`--connect` takes redis://[user:password@]host:port/db, or rediss://..., or"
                " unix:///path. After `?` it knows {settings}. In a password, write / ? # as"
                " %2F %3F %23.",
                settings=", ".join(_SETTINGS),
            )
        ) from None


def _parse(url: str) -> Address:
    parts = urlsplit(url)
    settings = dict(parse_qsl(parts.query, strict_parsing=True))
    is_unix = parts.scheme == "unix"
    has_place = parts.path and not parts.hostname if is_unix else parts.hostname
    if parts.scheme not in ("redis", "rediss", "unix") or not has_place:
        raise ValueError("no scheme or no place")
    if parts.fragment or settings.keys() - _SETTINGS:
        raise ValueError("unknown parts")
    database = int(settings.get("db") or ("" if is_unix else parts.path.strip("/")) or 0)
    reply_seconds = float(settings.get("socket_timeout", REPLY_SECONDS))
    if database < 0 or not 0 < reply_seconds < 10**6:
        raise ValueError("out of range")
    # As in redis-cli, a lone word before the @ is the password.
    user, password = parts.username or "", parts.password
    if password is None:
        user, password = "", parts.username
    return Address(
        host=parts.hostname or "",
        port=_REDIS_PORT if parts.port is None else parts.port,
        socket_path=unquote(parts.path) if is_unix else "",
        tls=parts.scheme == "rediss",
        trusted_certificates=settings.get("ssl_ca_certs"),
        database=database,
        reply_seconds=reply_seconds,
        user=unquote_to_bytes(user),
        password=unquote_to_bytes(password or "") if user or password else None,
    )
