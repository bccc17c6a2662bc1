// This file connects your code to the grader. Your work goes in order.ts.
import { serve } from '../../grader/grader.ts';
import { validate } from './order.ts';

serve((redis, a) => validate(redis, a.prefix, a.id, a.now_ms, a.idle_ms));
