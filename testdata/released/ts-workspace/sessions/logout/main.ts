// This file connects your code to the grader. Your work goes in logout.ts.
import { serve } from '../../grader/grader.ts';
import { logout } from './logout.ts';

serve((redis, a) => logout(redis, a.prefix, a.id));
