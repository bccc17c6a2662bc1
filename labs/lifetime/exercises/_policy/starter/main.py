# This file connects your code to the grader. Your work goes in policy.py.
from grader import serve
from policy import evaluate

serve(lambda c: evaluate(c["created_ms"], c["last_activity_ms"], c["now_ms"], c["idle_ms"], c["absolute_ms"]))
