# This file connects your code to the grader. Your work goes in sudo.py.
from grader import serve
from sudo import grant_sudo

serve(lambda c: grant_sudo(c.redis, c["prefix"], c["id"], c.duration("window_ms")))
