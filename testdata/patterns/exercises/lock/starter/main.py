from grader import Call, serve
from lock import acquire, release


def handle(c: Call) -> object:
    key = c["prefix"] + c["name"]
    if c.op == "acquire":
        return acquire(c.redis, key, c.duration("lease_ms"))
    return release(c.redis, key, c["token"])


serve(handle)
