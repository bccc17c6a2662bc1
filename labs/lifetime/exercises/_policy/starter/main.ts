// This file connects your code to the grader. Your work goes in policy.ts.
import { serve } from '../../grader/grader.ts';
import { evaluate } from './policy.ts';

serve((_, a) => evaluate(a.created_ms, a.last_activity_ms, a.now_ms, a.idle_ms, a.absolute_ms));
