# This file connects your code to the grader. Your work goes in create.py.
from grader import serve
from create import create

serve(lambda c: create(c.redis, c["prefix"], c["id"], c["fields"], c.duration("idle_ms")))
