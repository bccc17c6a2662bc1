"""Answers the requests of `rehearse grade`: one JSON object a line on stdin, and
one back on stdout. Whatever else you print is shown as your log. You need not
change this file."""

import json
import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry


@dataclass(frozen=True)
class Call:
    """One request. call["id"] is its argument of that name."""

    redis: Redis
    op: str
    args: dict[str, Any]

    def __getitem__(self, name: str) -> Any:
        return self.args[name]

    def duration(self, name: str) -> timedelta:
        """Returns an argument that is a number of milliseconds."""
        return timedelta(milliseconds=self.args[name])


def serve(handle: Callable[[Call], object]) -> None:
    """Passes each request to handle, until stdin closes."""
    if "REDIS_URL" not in os.environ:
        sys.exit("REDIS_URL is not set: start this program with `rehearse grade`")
    # A command that is sent again may run twice, and the grader keeps the time.
    redis = Redis.from_url(os.environ["REDIS_URL"], decode_responses=True, retry=Retry(NoBackoff(), 0), socket_timeout=None)

    for line in sys.stdin:
        request = json.loads(line)
        try:
            result = None if request["op"] == "hello" else handle(Call(redis, request["op"], request["args"]))
            answer = json.dumps({"reply": request["call"], "result": result})
        except Exception as error:
            trace = "".join(traceback.format_tb(error.__traceback__))
            answer = json.dumps({"reply": request["call"], "error": f"{type(error).__name__}: {error}\n{trace}"})
        # The first line break ends any line that you left unfinished.
        print(f"\n{answer}", flush=True)
