import type { Redis } from 'ioredis';

/** Runs before every request. Returns the id of the session's user, or '' if there is no such session. */
export async function authenticate(redis: Redis, prefix: string, id: string, nowMs: number, idleSeconds: number): Promise<string> {
  const key = prefix + id;
  const session = await redis.hgetall(key);
  if (!session.userId) return '';
  // Keeps the session alive.
  await redis.hset(key, 'lastSeen', nowMs);
  return session.userId;
}
