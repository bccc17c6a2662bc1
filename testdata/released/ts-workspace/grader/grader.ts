// Answers the requests of `rehearse grade`: one JSON object a line on stdin, and
// one back on stdout. Whatever else you print is shown as your log. You need not
// change this file.
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';

type Handler = (redis: Redis, args: Record<string, any>, op: string) => unknown;

/** Passes each request to handle, until stdin closes. */
export async function serve(handle: Handler): Promise<void> {
  if (!process.env.REDIS_URL) throw new Error('REDIS_URL is not set: start this program with `rehearse grade`');
  // A command that is sent again may run twice.
  const redis = new Redis(process.env.REDIS_URL, { autoResendUnfulfilledCommands: false });

  for await (const line of createInterface({ input: process.stdin })) {
    const { call, op, args } = JSON.parse(line);
    let answer;
    try {
      answer = { result: op === 'hello' ? null : await handle(redis, args, op) };
    } catch (error) {
      answer = { error: (error instanceof Error && error.stack) || String(error) };
    }
    // Lets any command that was not awaited reach Redis before the grader looks.
    await redis.ping();
    // The first line break ends any line that you left unfinished.
    process.stdout.write(`\n${JSON.stringify({ reply: call, ...answer })}\n`);
  }
  redis.disconnect();
}
