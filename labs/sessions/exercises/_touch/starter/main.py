# This file connects your code to the grader. Your work goes in touch.py.
from grader import serve
from touch import touch

serve(lambda c: touch(c.redis, c["prefix"], c["id"], c.duration("idle_ms")))
