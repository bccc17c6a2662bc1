// This file connects your code to the grader. Your work goes in sudo.ts.
import { serve } from '../../grader/grader.ts';
import { grantSudo } from './sudo.ts';

serve((redis, a) => grantSudo(redis, a.prefix, a.id, a.window_ms / 1000));
