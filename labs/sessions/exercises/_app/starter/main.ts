// This file has the shop's routes. Your work goes in app.ts.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { Redis } from 'ioredis';
import { addItem, cookie, create, load, logIn, logOut } from './app.ts';

const redis = new Redis(process.env.REDIS_URL ?? '');

async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const action = `${request.method} ${request.url}`;
  const form = new URLSearchParams(await text(request));
  const id = /(?:^|; )sid=([^;]*)/.exec(request.headers.cookie ?? '')?.[1] ?? '';
  const session = await load(redis, id);
  const known = Object.keys(session).length > 0;
  if (action === 'GET /') {
    if (!known) response.setHeader('Set-Cookie', cookie(await create(redis)));
  } else if (action === 'POST /login' && known && form.get('password') === 'secret') {
    response.setHeader('Set-Cookie', cookie(await logIn(redis, id, form.get('user') ?? '')));
  } else if (!session.user) {
    response.statusCode = 401;
  } else if (action === 'GET /me') {
    response.write(`${session.items} items\n`);
  } else if (action === 'POST /cart') {
    await addItem(redis, id, session);
  } else if (action === 'POST /logout') {
    await logOut(redis, id);
    response.setHeader('Set-Cookie', 'sid=; Path=/; Max-Age=0');
  } else {
    response.statusCode = 404;
  }
}

createServer(async (request, response) => {
  try {
    await route(request, response);
  } catch (error) {
    console.error(error);
    response.statusCode = 500;
  }
  response.end();
}).listen(Number(process.env.PORT), '127.0.0.1');
