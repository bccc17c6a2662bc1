# This file connects your code to the grader. Your work goes in vault.py.
from grader import serve
from vault import store_token

serve(lambda c: store_token(c.redis, c["prefix"], c["id"], c["token"], c.duration("lifetime_ms")))
