import type { Redis } from 'ioredis';

/** Runs before every request. Returns the id of the session's user, or '' if there is no such session. */
export async function authenticate(redis: Redis, prefix: string, id: string, nowMs: number, idleSeconds: number): Promise<string> {
  const key = prefix + id;
  const session = await redis.hgetall(key);
  if (!session.userId) return '';
  // HSET records the visit. Only EXPIRE moves the deadline. A logout just
  // after the read above is still a danger: see the exercise "resurrection".
  const replies = await redis.multi().hset(key, 'lastSeen', nowMs).expire(key, idleSeconds).exec();
  for (const [error] of replies!) if (error) throw error;
  return session.userId;
}
