import type { Redis } from 'ioredis';

/** Returns the session's fields and restarts its countdown, or null if there is no such session. */
export async function touch(redis: Redis, prefix: string, id: string, idleSeconds: number): Promise<Record<string, string> | null> {
  const key = prefix + id;
  // EXPIRE does nothing to a missing key, and HGETALL gives an empty hash.
  const replies = await redis.multi().hgetall(key).expire(key, idleSeconds).exec();
  for (const [error] of replies!) if (error) throw error;
  const session = replies![0][1] as Record<string, string>;
  return Object.keys(session).length > 0 ? session : null;
}
