import type { Redis } from 'ioredis';

/** Gives a session the field sudo for windowSeconds. */
export async function grantSudo(redis: Redis, prefix: string, id: string, windowSeconds: number): Promise<void> {
  // TODO: set the field sudo to 1, with a timer of its own.
}
