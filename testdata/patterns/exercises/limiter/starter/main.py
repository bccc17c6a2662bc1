from grader import serve
from limiter import allow

serve(lambda c: allow(c.redis, c["prefix"] + c["user"], c["limit"], c["window_ms"], c["now_ms"]))
