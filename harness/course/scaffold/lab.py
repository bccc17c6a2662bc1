# This speaks to Redis by hand, so that it runs with nothing installed. With a
# client library it would begin: redis.from_url(os.environ["REDIS_URL"])
import os
import socket
from urllib.parse import urlparse

url = urlparse(os.environ["REDIS_URL"])
server = socket.create_connection((url.hostname, url.port))
replies = server.makefile()


def send(command):
    server.sendall(f"{command}\r\n".encode())
    return replies.readline().strip()[1:]


if os.environ.get("REHEARSE_VARIANT") == "head-start":
    send("SET visits 10")
for visit in (1, 2, 3):
    print(f"visit {visit} is number {send('INCR visits')}")
