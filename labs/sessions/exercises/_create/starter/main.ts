// This file connects your code to the grader. Your work goes in create.ts.
import { serve } from '../../grader/grader.ts';
import { create } from './create.ts';

serve((redis, a) => create(redis, a.prefix, a.id, a.fields, a.idle_ms / 1000));
