# This file connects your code to the grader. Your work goes in order.py.
from grader import serve
from order import validate

serve(lambda c: validate(c.redis, c["prefix"], c["id"], c["now_ms"], c["idle_ms"]))
