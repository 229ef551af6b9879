"""Stores each JSON POST to /in/PORT, or PUT with X-Port, in the Redis on PORT.

Arguments: PORT, the HTTP port.
"""

import socket
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

redis = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).makefile("rwb")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.store(
            (self.path, self.headers["Content-Type"]) == (f"/in/{sys.argv[1]}", "application/json")
        )

    def do_PUT(self) -> None:
        self.store(
            (self.headers["X-Port"], self.headers.get_all("Content-Type"))
            == (sys.argv[1], ["text/x-event"])
        )

    def store(self, is_expected: bool) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not is_expected:
            self.send_error(404)
            return
        redis.write(b"*3\r\n$5\r\nRPUSH\r\n$6\r\nevents\r\n$%d\r\n%s\r\n" % (len(body), body))
        redis.flush()
        self.send_response(204 if redis.readline().startswith(b":") else 503)
        self.end_headers()


HTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
