# This file connects your code to the grader. Your work goes in logout.py.
from grader import serve
from logout import logout

serve(lambda c: logout(c.redis, c["prefix"], c["id"]))
