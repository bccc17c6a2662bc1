// This file connects your code to the grader. Your work goes in resurrection.ts.
import { serve } from '../../grader/grader.ts';
import { authenticate } from './resurrection.ts';

serve((redis, a) => authenticate(redis, a.prefix, a.id, a.now_ms, a.idle_ms / 1000));
