// This file connects your code to the grader. Your work goes in touch.ts.
import { serve } from '../../grader/grader.ts';
import { touch } from './touch.ts';

serve((redis, a) => touch(redis, a.prefix, a.id, a.idle_ms / 1000));
