import type { Redis } from 'ioredis';

/** Runs before every request. Returns the id of the session's user, or '' if there is no such session. */
export async function authenticate(redis: Redis, prefix: string, id: string, nowMs: number, idleSeconds: number): Promise<string> {
  const key = prefix + id;
  const replies = await redis.multi().hgetall(key).hset(key, 'lastSeen', nowMs).expire(key, idleSeconds).exec();
  const session = replies![0][1] as Record<string, string>;
  return session.userId ?? '';
}
