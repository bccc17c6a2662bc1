import type { Redis } from 'ioredis';

/**
 * Runs on every request. Returns why the session is refused, or '' to let the
 * request through. Times and limits are in milliseconds.
 */
export async function validate(redis: Redis, prefix: string, id: string, now: number, idle: number, absolute: number): Promise<string> {
  const key = prefix + id;
  const [createdAt, lastActivity] = await redis.hmget(key, 'createdAt', 'lastActivity');
  if (createdAt === null) return 'no_session';
  // TODO: end a session that is older than absolute.
  if (idle > 0 && now - Number(lastActivity) > idle) {
    await redis.del(key);
    return 'idle_timeout';
  }
  await stamp(redis, key, 'createdAt', now, 'lastActivity', now);
  return '';
}

/** Sets fields of the record, unless a logout has just deleted it. */
async function stamp(redis: Redis, key: string, ...namesAndValues: (string | number)[]): Promise<void> {
  const script = "return redis.call('EXISTS', KEYS[1]) == 1 and redis.call('HSET', KEYS[1], unpack(ARGV)) or 0";
  await redis.eval(script, 1, key, ...namesAndValues);
}
