# This file connects your code to the grader. Your work goes in resurrection.py.
from grader import serve
from resurrection import authenticate

serve(lambda c: authenticate(c.redis, c["prefix"], c["id"], c["now_ms"], c.duration("idle_ms")))
