// This file connects your code to the grader. Your work goes in keepalive.ts.
import { serve } from '../../grader/grader.ts';
import { authenticate } from './keepalive.ts';

serve((redis, a) => authenticate(redis, a.prefix, a.id, a.now_ms, a.idle_ms / 1000));
