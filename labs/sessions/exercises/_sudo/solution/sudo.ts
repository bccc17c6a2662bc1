import type { Redis } from 'ioredis';

/** Gives a session the field sudo for windowSeconds. */
export async function grantSudo(redis: Redis, prefix: string, id: string, windowSeconds: number): Promise<void> {
  const key = prefix + id;
  // HSET clears a field's timer, so HEXPIRE has to follow it every time.
  // From Redis 8.0, HSETEX does both in one command.
  const replies = await redis.multi().hset(key, 'sudo', '1').hexpire(key, windowSeconds, 'FIELDS', 1, 'sudo').exec();
  for (const [error] of replies!) if (error) throw error;
}
