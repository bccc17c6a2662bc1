# This file connects your code to the grader. Your work goes in ids.py.
from grader import serve
from ids import new_id

serve(lambda c: [new_id(c["user_id"]) for _ in range(c["count"])])
