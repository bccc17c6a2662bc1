// This speaks to Redis by hand, so that it runs with nothing installed. With a
// client library it would begin: new Redis(process.env.REDIS_URL)
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const url = new URL(process.env.REDIS_URL);
const socket = connect(Number(url.port), url.hostname);
const replies = createInterface({ input: socket })[Symbol.asyncIterator]();

async function send(command) {
  socket.write(`${command}\r\n`);
  return (await replies.next()).value.slice(1);
}

if (process.env.REHEARSE_VARIANT === 'head-start') await send('SET visits 10');
for (const visit of [1, 2, 3]) {
  console.log(`visit ${visit} is number ${await send('INCR visits')}`);
}
socket.end();
