# This file connects your code to the grader. Your work goes in keepalive.py.
from grader import serve
from keepalive import authenticate

serve(lambda c: authenticate(c.redis, c["prefix"], c["id"], c["now_ms"], c.duration("idle_ms")))
