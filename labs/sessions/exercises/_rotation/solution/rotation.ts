import type { Redis } from 'ioredis';

/** Moves a session to a new id, and reports whether there was one to move. */
export async function rotate(redis: Redis, prefix: string, oldID: string, newID: string): Promise<boolean> {
  // RENAME takes the data and every timer along. Asking EXISTS first would
  // not help: the session could expire between the two commands.
  try {
    await redis.rename(prefix + oldID, prefix + newID);
    return true;
  } catch (error) {
    if (error instanceof Error && error.message.includes('no such key')) return false;
    throw error;
  }
}
