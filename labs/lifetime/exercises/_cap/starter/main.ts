// This file connects your code to the grader. Your work goes in cap.ts.
import { serve } from '../../grader/grader.ts';
import { validate } from './cap.ts';

serve((redis, a) => validate(redis, a.prefix, a.id, a.now_ms, a.idle_ms, a.absolute_ms));
