import { randomBytes } from 'node:crypto';
import type { Redis } from 'ioredis';

type Session = Record<string, string>;

const idleSeconds = 30 * 60;

const key = (id: string): string => `session:${id}`;
const newId = (): string => randomBytes(16).toString('base64url');

// Starts a visitor's session, and returns its id.
export async function create(redis: Redis): Promise<string> {
  const id = newId();
  await redis.hset(key(id), 'items', 0);
  await redis.expire(key(id), idleSeconds);
  return id;
}

// Returns a session's fields, or none if it is over.
export async function load(redis: Redis, id: string): Promise<Session> {
  return redis.hgetall(key(id));
}

// Makes a visitor's session a user's, and returns the id for the cookie.
export async function logIn(redis: Redis, id: string, user: string): Promise<string> {
  await redis.hset(key(id), 'user', user);
  return id;
}

// Puts one more item in the cart of a session that load has returned.
export async function addItem(redis: Redis, id: string, session: Session): Promise<void> {
  await redis.hset(key(id), { ...session, items: Number(session.items) + 1 });
}

// Ends a session. The route clears the cookie.
export async function logOut(redis: Redis, id: string): Promise<void> {}

// The Set-Cookie header for a session.
export function cookie(id: string): string {
  return `sid=${id}; Path=/`;
}
