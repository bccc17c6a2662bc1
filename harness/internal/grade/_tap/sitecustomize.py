import os
import sys

_folder = os.environ["REHEARSE_TAP"]
_drawn = open(os.path.join(_folder, "drawn"), "ab", buffering=0)
_real = os.urandom
_feed = _rest = b""


def _urandom(size: int, flags: int = 0) -> bytes:
    global _feed, _rest
    with open(os.path.join(_folder, "feed"), "rb") as file:
        latest = file.read()
    if latest != _feed:
        _feed, _rest = latest, latest.partition(b"\n")[2]
    given, _rest = (_rest + _real(size))[:size], _rest[size:]
    _drawn.write(given)
    return given


os.urandom = os.getrandom = _urandom
if "random" in sys.modules:  # it keeps the function under a name of its own
    sys.modules["random"]._urandom = _urandom
