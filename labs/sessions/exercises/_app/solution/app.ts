import { randomBytes } from 'node:crypto';
import type { Redis } from 'ioredis';

type Session = Record<string, string>;

const idleSeconds = 30 * 60;

const key = (id: string): string => `session:${id}`;
const newId = (): string => randomBytes(16).toString('base64url');

// Starts a visitor's session, and returns its id.
export async function create(redis: Redis): Promise<string> {
  const id = newId();
  await redis.multi().hset(key(id), 'items', 0).expire(key(id), idleSeconds).exec();
  return id;
}

// Returns a session's fields, or none if it is over.
export async function load(redis: Redis, id: string): Promise<Session> {
  await redis.expire(key(id), idleSeconds);
  return redis.hgetall(key(id));
}

// Makes a visitor's session a user's, and returns the id for the cookie.
export async function logIn(redis: Redis, id: string, user: string): Promise<string> {
  const fresh = newId();
  await redis.rename(key(id), key(fresh));
  await redis.hset(key(fresh), 'user', user);
  return fresh;
}

const addIfAlive = `
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
return redis.call('HINCRBY', KEYS[1], 'items', 1)`;

// Puts one more item in the cart of a session that load has returned.
export async function addItem(redis: Redis, id: string, session: Session): Promise<void> {
  await redis.eval(addIfAlive, 1, key(id));
}

// Ends a session. The route clears the cookie.
export async function logOut(redis: Redis, id: string): Promise<void> {
  await redis.unlink(key(id));
}

// The Set-Cookie header for a session. A site on HTTPS adds Secure.
export function cookie(id: string): string {
  return `sid=${id}; Path=/; HttpOnly; SameSite=Lax`;
}
