// This file connects your code to the grader. Your work goes in vault.ts.
import { serve } from '../../grader/grader.ts';
import { storeToken } from './vault.ts';

serve((redis, a) => storeToken(redis, a.prefix, a.id, a.token, a.lifetime_ms / 1000));
