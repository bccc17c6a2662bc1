# This file connects your code to the grader. Your work goes in rotation.py.
from grader import serve
from rotation import rotate

serve(lambda c: rotate(c.redis, c["prefix"], c["old_id"], c["new_id"]))
