# This file connects your code to the grader. Your work goes in cap.py.
from grader import serve
from cap import validate

serve(lambda c: validate(c.redis, c["prefix"], c["id"], c["now_ms"], c["idle_ms"], c["absolute_ms"]))
