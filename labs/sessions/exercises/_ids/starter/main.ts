// This file connects your code to the grader. Your work goes in ids.ts.
import { serve } from '../../grader/grader.ts';
import { newId } from './ids.ts';

serve((_, a) => Array.from({ length: a.count }, () => newId(a.user_id)));
