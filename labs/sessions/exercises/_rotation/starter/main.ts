// This file connects your code to the grader. Your work goes in rotation.ts.
import { serve } from '../../grader/grader.ts';
import { rotate } from './rotation.ts';

serve((redis, a) => rotate(redis, a.prefix, a.old_id, a.new_id));
