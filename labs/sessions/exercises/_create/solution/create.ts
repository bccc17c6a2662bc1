import type { Redis } from 'ioredis';

/** Stores a new session that expires after idleSeconds. */
export async function create(redis: Redis, prefix: string, id: string, fields: Record<string, string>, idleSeconds: number): Promise<void> {
  const key = prefix + id;
  // Redis runs nothing until EXEC arrives, so a crash before then leaves
  // nothing behind.
  const replies = await redis.multi().hset(key, fields).expire(key, idleSeconds).exec();
  for (const [error] of replies!) if (error) throw error;
}
