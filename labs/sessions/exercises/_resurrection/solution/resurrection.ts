import type { Redis } from 'ioredis';

// A transaction cannot look at a reply and then decide. A script can, and no
// other client's command runs in the middle of it.
const visit = `
local user = redis.call('HGET', KEYS[1], 'userId')
if not user then return '' end
redis.call('HSET', KEYS[1], 'lastSeen', ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
return user
`;

/** Runs before every request. Returns the id of the session's user, or '' if there is no such session. */
export async function authenticate(redis: Redis, prefix: string, id: string, nowMs: number, idleSeconds: number): Promise<string> {
  return (await redis.eval(visit, 1, prefix + id, nowMs, idleSeconds)) as string;
}
